"""A table made by `wiki build` takes the place of the shipped one."""

import polars as pl
import pytest

import burstline
from burstline.evaluation.scripts import Script
from burstline.evaluation.simulate import at, chatter, combine, event
from burstline.run.explain.segment import segment_text
from burstline.wikipedia.matching import match

ROWS = [
    ("lady zorva", 0.9, "Lady Zorva", 400),
    ("zorva", 0.4, "Lady Zorva", 900),
    ("lady", 0.0, None, 50_000),
    ("good weather", 0.001, "Weather", 10),
]


def table(folder, version="1"):
    frame = pl.DataFrame(ROWS, ["phrase", "link_probability", "title", "count"], orient="row")
    facts = {"burstline_format": version, "language": "en", "words": "1000000000"}
    frame.write_parquet(folder / "phrases.parquet", metadata=facts)
    return folder


def concert():
    wordings = (
        "{Zorva|Lady Zorva} {cancels|scraps|drops} her {tour|concert|show}{ tonight| again| in Oslo|}",
    )
    return combine(chatter(2), event(at(1, 12), 400, script=Script("tour", "", "", wordings))).drop("label")


def test_its_phrases_hold_together_unless_its_counts_say_otherwise(tmp_path):
    found = segment_text("Lady Zorva good weather", "en", table(tmp_path))
    assert [part.text for part in found] == ["lady zorva", "weather"]
    assert found[0].link_probability == pytest.approx(0.9)
    assert "lady zorva" not in [part.text for part in segment_text("Lady Zorva", "en")]


@pytest.mark.parametrize("method", ["fused", "twevent"])
def test_it_makes_an_event_about_its_names_more_newsworthy(tmp_path, method):
    def score(**options):
        events = burstline.detect(concert(), method=method, **options)
        return max((found.score for found in events if "zorva" in " ".join(found.segments)), default=0)

    assert score(wiki=table(tmp_path)) > 1.25 * score()


def test_a_page_is_known_by_the_phrases_that_link_to_it(tmp_path):
    [found] = burstline.detect(concert().with_columns(pl.col("text").str.replace("Lady ", "")))
    spikes = pl.DataFrame(
        {"hour": [at(1, 13)], "title": ["Ilse Maren Tollefsrud"], "views": [5000], "z": [9.0]}
    )
    frame = pl.DataFrame({"phrase": ["zorva"], "link_probability": [0.4], "title": spikes["title"]})
    frame.write_parquet(tmp_path / "phrases.parquet", metadata={"burstline_format": "1", "language": "en"})
    assert match([found], spikes) == [None]
    assert match([found], spikes, wiki=tmp_path)[0].title == "Ilse Maren Tollefsrud"


def test_a_missing_or_newer_table_is_refused(tmp_path):
    with pytest.raises(burstline.BurstlineError, match="no readable phrase table"):
        segment_text("fire", wiki=tmp_path)
    with pytest.raises(burstline.BurstlineError, match="newer"):
        segment_text("fire", wiki=table(tmp_path, "2"))


def test_options_that_would_do_nothing_are_refused(tmp_path):
    wiki = table(tmp_path)
    with pytest.raises(burstline.BurstlineError, match="--wiki does not apply to the edcow"):
        burstline.detect("posts.csv", method="edcow", wiki=wiki)
    with pytest.raises(burstline.BurstlineError, match="--wiki does not apply to the edcow"):
        burstline.Detector("edcow", wiki=wiki)
    with pytest.raises(burstline.BurstlineError, match="--project is for page views"):
        burstline.detect("posts.csv", project="fr")


def test_an_edcow_detector_that_was_saved_with_a_table_still_loads(tmp_path):
    detector = burstline.Detector("edcow")
    detector._options["wiki"] = str(tmp_path)
    detector.save(tmp_path / "saved")
    assert burstline.Detector.load(tmp_path / "saved").settings.method == "edcow"
