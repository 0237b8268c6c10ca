import polars as pl
import pytest

from burstline import BurstlineError, detect
from burstline.evaluation import simulate as sim
from burstline.run.parallel import groups
from tests.output.reports import contents


@pytest.fixture(scope="module")
def twins():
    """Two regions that post the very same things."""
    posts = sim.simulate(days=3, events=2)
    return pl.concat(
        posts.with_columns(pl.col("id") + name, region=pl.lit(name)) for name in ("North", "South")
    )


@pytest.mark.parametrize("method", ["fused", "twevent"])
def test_each_group_gets_the_events_of_its_posts_alone(twins, method, monkeypatch):
    monkeypatch.setattr(groups, "_CHUNK", 5000)
    result = detect(twins, by="region", method=method)
    alone = detect(twins.filter(region="South"), method=method)
    assert len({event.id for event in result}) == 2 * len(alone) > 0
    assert [e.post_ids for e in result if e.group == "South"] == [e.post_ids for e in alone]


def test_stories_are_those_of_each_group_and_never_span_two(twins, monkeypatch):
    monkeypatch.setattr(groups, "_CHUNK", 5000)
    rows = detect(twins, by="region").assignments()
    alone = detect(twins.filter(region="South")).assignments()
    south = rows.filter(pl.col("id").str.ends_with("South"))
    dense = pl.col("story").rank("dense")
    assert south.with_columns(dense).equals(alone.with_columns(dense))
    assert rows["story"].n_unique() == 2 * alone["story"].n_unique()


@pytest.mark.parametrize("write", ["write_csv", "write_ndjson"])
def test_spellings_join_and_posts_without_a_value_are_a_group(twins, tmp_path, write):
    north = pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit("north ")).otherwise(pl.lit("NORTH"))
    posts = twins.select("id", "time", "author", "text", Region=pl.when(region="North").then(north))
    getattr(posts, write)(tmp_path / "posts")
    result = detect(tmp_path / "posts", by="region")
    assert {event.group and event.group.lower() for event in result} == {"north", None}
    assert "The posts fall in 2 groups." in result.notes


def test_the_group_is_shown_and_written(twins, tmp_path):
    result = detect(twins.rename({"region": "language"}).drop("lang", strict=False), by="lang")
    result.write(tmp_path / "events.csv")
    result.write(tmp_path / "report.html")
    assert set(pl.read_csv(tmp_path / "events.csv")["group"]) == {"North", "South"}
    assert '"group": "North"' in contents(tmp_path / "report.html")
    assert "[North]" in repr(result)


@pytest.mark.parametrize(
    ("by", "cause"), [("town", "Give --by one"), ("id", "over 9 groups"), ("gap", "No post")]
)
def test_a_column_that_makes_no_groups_is_refused(twins, by, cause, monkeypatch):
    monkeypatch.setattr(groups, "MOST_GROUPS", 9)
    with pytest.raises(BurstlineError, match=cause):
        detect(twins.with_columns(gap=pl.lit("")), by=by)


def test_a_groups_name_stays_text(twins):
    result = detect(twins.filter(region="North").with_columns(region=pl.lit("<img>\x1b[2J")), by="region")
    assert "[&lt;img&gt;[2J]" in result._repr_html_()
    assert "\x1b" not in repr(result)
