import bz2
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from burstline.cli.wiki import wiki
from burstline.errors import BurstlineError
from burstline.system import progress
from burstline.wikipedia.dumps import build as building
from burstline.wikipedia.dumps import pages, steps
from burstline.wikipedia.phrases import load_phrases
from tests.naive.link_probability import link_probabilities, words

HEAD = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">\n'
    '<siteinfo><namespaces><namespace key="0"/><namespace key="14">Kategorie</namespace></namespaces>'
    "</siteinfo>\n"
)
TAIL = "</mediawiki>\n"


def page(title, text="", redirect=None, ns=0):
    arrow = f"<redirect title={quoteattr(redirect)}/>" if redirect else ""
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"  <page><title>{title}</title><ns>{ns}</ns>{arrow}{revision}</page>\n"


PAGES = [
    page(
        "A", "[[Port Velm|Velm]] lies on the [[river_Oss#Mouth|River Oss]]. [[Port Velm|Velm]] has [[bus]]es."
    ),
    page("B", "[[Velm (town)|'''velm''']] and [[Old Velm|Velm]] trade. The river is wide."),
    page("C", "Velm, again. [[Velm (band)|Velm]] sang. [[Velm (band)|Velm]]! [[Velm (band)|Velm]]!"),
    page("D", "Nobody links Velm, or the river Oss. [[Café Ünter den Linden]]"),
    page("Velm (town)", "#REDIRECT [[Port Velm]]", "Port Velm"),
    page("Old Velm", "#REDIRECT [[Velm (town)]]", "Velm (town)"),
    page("Talk:A", "[[Gossip]] about Velm", ns=1),
    page("Empty"),
]
XML = (HEAD + "".join(PAGES) + TAIL).encode()
STREAMS = [bz2.compress(text.encode()) for text in (HEAD, *PAGES, TAIL)]


def built(folder, *contents):
    folder.mkdir(exist_ok=True)
    paths = [folder / f"dump{number}.xml" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    return table_of(paths, folder / "wiki")


def table_of(paths, folder):
    return pl.read_parquet(building.build(paths, folder, 8 * 10**9).path, glob=False)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(pages, "PART_BYTES", 200)
    monkeypatch.setattr(pages, "BATCH_CHARACTERS", 50)
    monkeypatch.setattr(building, "_RANGE_ROWS", 2)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return built(tmp_path_factory.mktemp("whole"), XML)


def test_counts_articles_and_follows_redirects(expected):
    rows = {phrase: rest for phrase, *rest in expected.rows()}
    assert rows["velm"] == [pytest.approx(3 / (4 + 1)), "Port Velm", 9]
    assert rows["river oss"] == [pytest.approx(1 / (2 + 1)), "River Oss", 2]
    assert rows["buses"] == [0.5, "Bus", 1]
    assert rows["river"] == [0, None, 3]
    assert rows["ünter den"] == [0, None, 1]
    assert "gossip" not in rows


@pytest.mark.parametrize(
    "hidden",
    [
        "{{box|a={{inner|[[Secret]]}} {x} [[Secret]]}}",
        "<!-- [[Secret]] -->",
        '<ref name="a">[[Secret]]</ref>',
        "[[File:A.ogg|thumb|A [[Secret]] seen]]",
        "[[kategorie:Secret]] [[fr:Secret]] [[Bild:Secret.JPG|left]]",
        "[[#Secret]]",
    ],
)
def test_only_links_to_articles_in_prose_count(tmp_path, hidden):
    text = f"[[First]]<ref name=a /> {hidden} [[Saga: Last|last]] <ref>x</ref>"
    table = built(tmp_path, (HEAD + page("A", text) + TAIL).encode())
    assert sorted(table.select("phrase", "title").rows()) == [("first", "First"), ("last", "Saga: Last")]


@pytest.mark.parametrize(
    "contents",
    [
        [XML],
        [XML.decode().encode("utf-16")],
        [bz2.compress(XML)],
        [b"".join(STREAMS)],
        [b"".join(bz2.compress(XML[at : at + 99]) for at in range(0, len(XML), 99))],
        [bz2.compress((HEAD + "".join(some) + TAIL).encode()) for some in (PAGES[:2], PAGES[2:])],
    ],
    ids=["plain", "utf-16", "bz2", "multistream", "streams that split pages", "two files"],
)
def test_every_layout_and_division_gives_the_same_table(tmp_path, expected, small_parts, contents):
    assert built(tmp_path, *contents).equals(expected)


@pytest.mark.parametrize(
    "content",
    [XML[:-20], bz2.compress(XML)[:-4], b"".join(STREAMS[:-1]), b"".join(STREAMS)[:-90], b"", b"<html/>"],
    ids=["plain", "bz2", "between streams", "within a stream", "empty", "other XML"],
)
def test_a_damaged_dump_is_named_and_the_old_table_stays(tmp_path, expected, small_parts, content):
    built(tmp_path, XML)
    with pytest.raises(BurstlineError, match=r"dump0\.xml is (cut short|not a MediaWiki)"):
        built(tmp_path, content)
    assert pl.read_parquet(tmp_path / "wiki" / "phrases.parquet").equals(expected)


def test_refuses_two_languages_and_a_dump_without_links(tmp_path):
    with pytest.raises(BurstlineError, match="Build a table for each"):
        built(tmp_path, XML, XML.replace(b'"en"', b'"fr"'))
    with pytest.raises(BurstlineError, match="no articles with links"):
        built(tmp_path, (HEAD + page("A", "Plain.") + TAIL).encode())


@pytest.mark.parametrize("changed", [False, True])
def test_resumes_unless_the_dump_changed(tmp_path, expected, small_parts, monkeypatch, changed):
    def interrupt(activity, done):
        if activity.startswith("Counting") and done:
            raise KeyboardInterrupt

    with progress.listening(interrupt), pytest.raises(KeyboardInterrupt):
        built(tmp_path, XML.replace(b"Velm", b"Other") if changed else XML)
    with pytest.raises(BurstlineError, match="no readable phrase table"):
        load_phrases(tmp_path / "wiki")
    if changed:
        (tmp_path / "dump0.xml").write_bytes(XML)
    read = []
    monkeypatch.setattr(steps, "batches", lambda part: read.append(part) or pages.batches(part))
    assert table_of([tmp_path / "dump0.xml"], tmp_path / "wiki").equals(expected)
    assert bool(read) == changed
    assert [path.name for path in (tmp_path / "wiki").iterdir()] == ["phrases.parquet"]


def test_the_command_writes_a_table_that_detectors_load(tmp_path):
    (tmp_path / "a.xml").write_bytes(XML)
    folder = tmp_path / "my [wiki]"
    result = CliRunner().invoke(wiki, ["build", *[str(tmp_path / "a.xml")] * 2, "-o", str(folder)])
    assert "4 linked phrases in 5 articles (en)." in result.output
    assert load_phrases(folder).link_probabilities.max() == pytest.approx(0.6)


@pytest.mark.parametrize("name", ["enwiki-206-pages", "enwiki-table-markup", "bgwiki-sample"])
def test_agrees_with_a_full_parser_on_real_dumps(shared, tmp_path, name):
    path = shared / "data" / "wikipedia" / f"{name}.xml.bz2"
    linked = table_of([path], tmp_path).drop_nulls()
    ours = dict(zip(map(words, linked["phrase"]), linked["link_probability"], strict=True))
    reference = link_probabilities(path)
    both = ours.keys() & reference.keys()
    assert len(both) > 0.97 * len(ours.keys() | reference.keys())
    pairs = np.array([(ours[phrase], reference[phrase]) for phrase in both]).T
    assert np.isclose(*pairs).mean() > 0.95
    if name.startswith("en"):  # the Bulgarian sample has one article, so Q does not vary
        assert np.corrcoef(pairs)[0, 1] > 0.95
