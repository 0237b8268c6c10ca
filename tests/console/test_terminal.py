import io
from datetime import timedelta

import pytest
from rich.cells import cell_len
from rich.console import Console

from burstline.console import terminal
from burstline.wording import chart
from tests.output.samples import NOON, development, disaster, event, result


def shown(events, top=20, encoding="utf-8", ongoing=(), details=True):
    file = io.TextIOWrapper(io.BytesIO(), encoding)
    terminal.show_events(
        Console(file=file, width=80, force_terminal=False), events, list(ongoing), top, details
    )
    return file.buffer.getvalue().decode(encoding)


def test_the_list_leads_with_the_headline_and_is_short():
    parts = [development(n, score=n, headline=f"Act {n} " + "and on " * 30) for n in range(1, 9)]
    quake = disaster(developments=parts, figures=[], links=["https://a.example"], mostly_copies=True)
    assert shown([quake, event()], details=False).splitlines() == [
        "1. Quake shakes Nicosia",
        "   █▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▅  2024-05-01 12:00 to 12:20, 3 posts",
        "   Disaster in Nicosia (CY). [mostly copies]  quake",
        *(f"   + 12:0{n}  Act {n} {'and on ' * 8}and..." for n in (7, 8)),
        "",
        "2. Ferry aground off Port Elwin",
        "   █▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▅  2024-05-01 12:00 to 12:20, 3 posts",
        "   port elwin, ferry",
        "",
    ]


def test_the_details_have_its_phrases_size_and_detection():
    assert shown([event()]).splitlines() == [
        "1. Ferry aground off Port Elwin",
        "   port elwin, ferry",
        "   █▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▅  2024-05-01 12:00 to 12:20",
        "   3 posts, 3 authors, score 1.25",
        "   detected 2024-05-02 00:00",
        "",
    ]


def test_the_evidence_is_shown():
    evidence = {"expected": 0.42, "independent_authors": 1, "copies": 2, "mostly_copies": True}
    tags = {"links": ["https://a.example/1", "https://a.example/2"], "hashtags": ["#ferry"]}
    topic = event(id="storm", segments=["storm"], status="ongoing", absorbed=["gale"])
    lines = shown([event(**evidence, **tags, topic="gale")], ongoing=[topic]).splitlines()
    assert lines[1] == "   port elwin, ferry [mostly copies]"
    assert lines[3:13] == [
        "   3 posts against 0.4 expected, 3 authors, score 1.25",
        "   1 independent author against 2 copies",
        "   detected 2024-05-02 00:00",
        "   #ferry https://a.example/1",
        "   Within ongoing topic 1 (storm)",
        "",
        "Ongoing topics: the posts' own subject, or under way when they begin",
        "",
        "1. Ferry aground off Port Elwin",
        "   storm",
    ]


def test_storylines_of_several_events_are_listed():
    rescue = event(id="rescue", storyline="ferry", follows="ferry", end=NOON + timedelta(hours=3))
    lines = shown([event(), event(id="fire", segments=["fire"]), rescue]).splitlines()
    assert lines[-7:] == [
        "   Follows event 1 (port elwin, ferry)",
        "",
        "Storylines",
        "",
        "port elwin, ferry",
        "   2024-05-01 12:00 to 15:00, 6 posts, events 1, 3",
        "",
    ]


def test_entities_read_as_characters_and_stay_harmless():
    ferry = event(headline="Q&amp;A &amp;amp; &lt;b&gt; ?a&copy=1 x&#x202e;y")
    assert "Q&A & <b> ?a&copy=1 xy" in shown([ferry])
    assert "Q&amp;A &amp; &lt;b&gt; ?a&amp;copy=1 xy" in result([ferry])._repr_html_()
    assert result([ferry]).to_frame()["headline"].item() == ferry.headline


def test_it_says_how_many_events_are_left_out():
    text = shown([event(id=name) for name in "abcde"], top=2)
    assert text.count("port elwin") == 2
    assert "3 more events not shown" in text
    assert "more" not in shown([event()] * 2, top=2)


@pytest.mark.parametrize("headline", ["word " * 500, "x" * 500, "火事です" * 100, "🔥" * 200])
def test_long_headlines_are_cut_to_two_lines_that_fit(headline):
    lines = shown([event(headline=headline)]).splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert lines[1].endswith("...")
    assert "█" in lines[3]


@pytest.mark.parametrize("details", [False, True])
def test_posts_cannot_steer_the_terminal(details):
    hostile = "a\x1b[2J\x9b\x07\u202e\u2066b\r\nc [bold]d[/] :fire:"
    text = shown([event(headline=hostile, segments=[hostile])], details=details)
    assert text.count("a[2Jb c [bold]d[/] :fire:") == 2


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_the_chart_is_ascii_on_other_consoles(encoding):
    assert "#______________________=" in shown([event()], encoding=encoding)


def test_a_single_post_shows_beside_a_peak():
    assert chart([0, 1, 1000]) == "▁▂█"
    assert chart([0, 0]) == "▁▁"


def test_the_strongest_developments_follow_their_event_in_order_of_time():
    parts = [development(n, score=n % 5, headline=f"Turn {n} &amp; <i>\x1b") for n in range(10)]
    ferry = event(developments=parts, peak=NOON + timedelta(minutes=4))
    lines = shown([ferry]).splitlines()
    assert lines[4:] == [
        "   detected 2024-05-02 00:00, peak 12:04",
        *(f"   + 12:0{n}  2 posts: Turn {n} & <i>" for n in (1, 2, 3, 4, 6, 7, 8, 9)),
        "   2 weaker developments not shown",
        "",
    ]
    assert "+ 12:04 (2 posts) Turn 4 & <i>" in repr(result([ferry]))
    html = result([ferry])._repr_html_()
    assert "+ 12:04 (2 posts) Turn 4 &amp; &lt;i&gt;" in html
    assert "peak 12:04" in html


def test_short_periods_have_seconds_and_long_ones_days():
    moment, part = NOON + timedelta(seconds=42), development(0.5, end=NOON + timedelta(minutes=1))
    text = shown([event(end=part.end, detected_at=moment, peak=moment, developments=[part])])
    assert "2024-05-01 12:00:00 to 12:01:00" in text
    assert "detected 2024-05-01 12:00:42, peak 12:00:42\n   + 12:00:30 " in text
    text = shown([event(end=NOON + timedelta(2), developments=[development(1440, headline="🔥" * 200)])])
    assert "+ 2024-05-02 12:00 " in text
    assert max(map(cell_len, text.splitlines())) <= 80
