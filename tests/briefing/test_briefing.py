import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from markdown_it import MarkdownIt

from burstline.briefing.periods import Period
from burstline.errors import BurstlineError
from burstline.events import Figure
from burstline.settings import ReadOptions
from tests.output.samples import FACTS, NOON, POSTS, development, disaster, event, result

DAY = timedelta(1)


def later(name, hours, **changes):
    start = NOON + timedelta(hours=hours)
    return event(
        **{"id": name, "headline": name, "start": start, "end": start, "first_post_id": ""} | changes
    )


def days(text):
    return dict(section.split("\n\n", 1) for section in text.split("\n## ")[1:])


def test_an_entry_has_its_time_headline_facts_size_link_and_developments(tmp_path):
    found = result([disaster(developments=[development(headline="Airport closes")])])
    assert found.briefing().splitlines() == [
        "# Briefing",
        "",
        "Times are in UTC. Headlines and figures are claims in posts. Nothing has checked them.",
        "",
        "## Wednesday 1 May 2024",
        "",
        "1.  **12:00** Quake shakes Nicosia  ",
        f"    {FACTS}. 3 posts. [First report](https://posts.example/1)",
        "    - **12:10** Airport closes",
    ]
    found.write(tmp_path / "brief.md", every="week")
    assert "## Week of Monday 29 April 2024\n\n1.  **Wed 12:00**" in (tmp_path / "brief.md").read_text()
    assert result([]).briefing().endswith("No events.\n")


@pytest.mark.parametrize("options", [{"every": "month"}, {"top": 0}, {"top": 1.5}])
def test_bad_options_are_refused(options):
    with pytest.raises(BurstlineError, match="Give"):
        result([]).briefing(**options)


def test_each_day_of_the_readers_zone_has_its_own_strongest():
    events = [later("late", 11, score=9), later("noon", 0, score=5), later("early", -10, score=1)]
    [only] = days(result(events).briefing(top=2)).values()
    assert "early" not in only
    assert only.endswith("1 weaker event not shown.\n")
    first, second = days(result(events, "Asia/Tokyo").briefing(top=2)).items()
    assert ("**21:00** noon" in first[1], "**11:00** early" in first[1]) == (True, True)
    assert (second[0], "**08:00** late" in second[1]) == ("Thursday 2 May 2024", True)


@pytest.mark.parametrize(
    ("zone", "month", "day", "hours"),
    [("Europe/Paris", 3, 31, 23), ("Europe/Paris", 10, 27, 25), ("America/Santiago", 9, 8, 23)],
)
def test_a_day_ends_at_midnight_when_the_clocks_change(zone, month, day, hours):
    period = Period.around(datetime(2024, month, day, 12, tzinfo=UTC), "day", ZoneInfo(zone))
    assert period.end - period.start == timedelta(hours=hours)
    assert Period.around(period.start, "day", period.zone) == period


def test_a_storyline_stands_together_in_order_of_time():
    events = [
        later("rescue", 2, score=9, storyline="s"),
        later("vote", 1, score=5),
        later("wreck", 0, storyline="s"),
    ]
    lines = [line.rstrip() for line in result(events).briefing().splitlines() if "**" in line]
    assert lines == ["1.  **12:00** wreck", "    **14:00** rescue", "2.  **13:00** vote"]


def test_a_toll_climbs_from_day_to_day_and_a_quiet_day_has_no_entry():
    figures = [
        Figure("dead", value, NOON + day * DAY, "1", 2) for day, value in ((0, 70), (1, 160), (3, 300))
    ]
    turn = development(24 * 60, headline="Owner arrested")
    told = days(result([disaster(end=NOON + 4 * DAY, figures=figures, developments=[turn])]).briefing())
    assert [text.split("claim ")[1].split(" dead")[0] for text in told.values()] == ["70", "160", "300"]
    assert ["Owner arrested" in text for text in told.values()] == [False, True, False]
    assert "**Continued**" in told["Saturday 4 May 2024"]


def test_a_figure_that_another_event_has_overtaken_is_left_out():
    def toll(value, hours):
        return Figure("dead", value, NOON + timedelta(hours=hours), "1", 2)

    first = disaster(end=NOON + DAY, figures=[toll(70, 0), toll(149, 20)])
    for place, shown in ((first.place, False), (None, True)):
        second = later("toll", 22, kind="disaster", place=place, figures=[toll(260, 22)])
        assert ("149 dead" in result([first, second]).briefing()) == shown
    same = later("toll", 19, storyline="quake", figures=[toll(149, 19)])
    assert result([first, same]).briefing().count("149 dead") == 1


def test_developments_that_restate_or_are_weak_are_left_out():
    parts = [
        development(1, headline="A ferry is aground near Port Elwin", score=9),
        development(2, headline="Lunch is served", score=0.1),
        development(60, headline="Ferry aground off Port Elwin with 200 aboard"),
    ]
    text = result([event(developments=parts)]).briefing()
    assert [line for line in text.splitlines() if "- **" in line] == [f"    - **13:00** {parts[2].headline}"]


def test_no_day_gets_a_headline_that_was_written_after_it():
    found = result([event(start=NOON - DAY, headline_post_id="2")])
    assert list(days(found.briefing())) == ["Wednesday 1 May 2024"]
    assert "**12:10** Ferry" in found.briefing()


def test_a_briefing_begins_with_since():
    found = replace(result([later("old", -48), later("new", 0)]), reading=ReadOptions(since="2024-05-01"))
    assert list(days(found.briefing())) == ["Wednesday 1 May 2024"]


PIECES = [
    *"\\`*_[]()<>!#&|~$:@=-+ \n\u2028",
    *("[a](https://a.example)", "![a](//a.example/i.png)", "<img src=x>", "<!--", "<https://a.example>"),
    *("\n# a", "\n===", "[a]: https://a.example", "www.a.example", "a.com", "a@b.org", "http://localhost"),
    *("``", "**", "~~", "a", "1. ", "пример.рф"),
]


def test_posts_stay_text_in_a_real_renderer():
    rng, renderer = random.Random(0), MarkdownIt("gfm-like")
    texts = [*PIECES, *("".join(rng.choices(PIECES, k=6)) for _ in range(400))]
    texts = [f"{text}a" if n % 2 else f"a{text}" for n, text in enumerate(texts)]
    events = [event(id=str(n), headline=text, group=text) for n, text in enumerate(texts)]
    events += [
        event(id=f"d{n}", headline="z", developments=[development(headline=t)]) for n, t in enumerate(texts)
    ]
    tokens = renderer.parse(result(events).briefing(top=len(events)))
    blocks = {token.type.removesuffix("_open").removesuffix("_close") for token in tokens}
    assert blocks == {"heading", "paragraph", "inline", "ordered_list", "bullet_list", "list_item"}
    assert sum(token.type == "heading_open" for token in tokens) == 2
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type.split("_")[0] for child in inline} == {"text", "code", "strong", "hardbreak", "link"}
    links = [child.attrs["href"] for child in inline if child.type == "link_open"]
    assert links == ["https://posts.example/1"] * len(events)
    assert sum(child.type == "strong_open" for child in inline) == len(events) + len(texts)
    shown = "".join(child.content for child in inline)
    assert [text for text in texts if " ".join(text.split()) not in shown] == []


@pytest.mark.parametrize(
    ("url", "links"),
    [
        ("javascript:alert(1)", []),
        ("https://a.example/x y", []),
        ("https://a.example/)![i](//b.example)", ["https://a.example/%29%21%5Bi%5D%28//b.example%29"]),
        ("https://a.example/@ana/1?a=b&c", ["https://a.example/@ana/1?a=b&c"]),
    ],
)
def test_only_a_web_address_is_linked(url, links):
    text = result([event()], source=POSTS.with_columns(url=pl.lit(url))).briefing()
    inline = [child for token in MarkdownIt().parse(text) for child in token.children or ()]
    assert [child.attrs["href"] for child in inline if child.attrs] == links
