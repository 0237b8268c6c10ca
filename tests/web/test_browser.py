"""The page in Chromium, as a report. Where `either` is used, a dashboard must show the same."""

import codecs
import csv
import re
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest
from playwright.sync_api import expect

from burstline.events import Confirmation, Figure, Place
from burstline.output import page as html
from burstline.output import report
from burstline.posts import SCHEMA
from burstline.store import Store, events
from burstline.store import posts as stored_posts
from tests.output.samples import FACTS, NOON, POSTS, development, disaster, event, result
from tests.web.browsing import headlines, watched_page
from tests.web.serving import serving

MARKUP = "</script><!--<script>alert(1)</script><img src=x onerror=alert(2)> $data"
HEADLINES = ["Ferry aground off Port Elwin", "Café roof falls in", "زلزال يضرب المدينة"]


@pytest.fixture(scope="module")
def shared_page(browser):
    with watched_page(browser) as page:
        yield page


@pytest.fixture
def page(shared_page):
    """One serves all these tests, since opening it takes longer than most of them."""
    size = shared_page.viewport_size
    yield shared_page
    shared_page.goto("about:blank")
    shared_page.set_viewport_size(size)


@pytest.fixture
def show(page, tmp_path):
    def show(found, address=""):
        found.write(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri() + address)

    return show


@pytest.fixture(params=["report", "dashboard"])
def either(request, page, show, tmp_path):
    def serve(found, address=""):
        store = stack.enter_context(Store.open(tmp_path / "live.db"))
        batch = next(found.stream.batches(1000)).select(SCHEMA.names())
        with store.transaction():
            stored_posts.add(store.db, batch, 0, (None, None))
            store.set("posts", len(batch))
            for one in found.events:
                events.write(store.db, one)
        page.goto(f"{stack.enter_context(serving(store)).base_url}{address}")

    with ExitStack() as stack:
        yield show if request.param == "report" else serve


def three_days():
    """An event at noon on each of three days, each following the one before."""
    days = [timedelta(days=n) for n in range(3)]
    posts = pl.concat(
        POSTS.with_columns(pl.col("time") + day, id=f"{day.days}-" + pl.col("id")) for day in days
    )
    views = Confirmation("Port_Elwin", NOON, 9.0, 0.8, [3, None, 900, 400], NOON - timedelta(hours=2))
    found = [
        event(
            id=f"e{n}",
            headline=HEADLINES[n],
            segments=[f"phrase {n}"],
            start=NOON + day,
            end=NOON + day + timedelta(minutes=20),
            detected_at=NOON + day + timedelta(minutes=12),
            post_ids=[f"{n}-{post}" for post in (1, 2, 3)],
            expected=0.5,
            storyline="e0",
            wikipedia=None if n else views,
            mostly_copies=n == 1,
            group="<b>north</b>" if n == 1 else None,
            absorbed=[f"old{n}"],
        )
        for n, day in enumerate(days)
    ]
    return result(found, source=posts)


def test_an_event_says_its_kind_place_and_claims(page, show):
    show(result([disaster()]), "#/event/quake")
    expect(page.locator("p.claims")).to_have_text(FACTS)


def test_a_report_opens_from_disk_with_its_events_ranked_and_marked(page, show):
    show(three_days())
    expect(page.locator("#title")).to_have_text("3 events in 12 posts")
    expect(headlines(page)).to_have_text(HEADLINES)
    expect(page.locator(".flag b")).to_have_text(["1", "2", "3"])
    expect(page.locator(".card .mark")).to_have_text(
        ["Confirmed by Wikipedia", "<b>north</b>", "Mostly copies"]
    )
    expect(headlines(page).last).to_have_css("direction", "rtl")
    expect(page.locator("#about")).to_contain_text("method fused")
    page.select_option("#sort", "time")
    expect(headlines(page)).to_have_text(HEADLINES[::-1])
    page.select_option("#sort", "oldest")
    expect(headlines(page)).to_have_text(HEADLINES)


def test_search_ignores_case_accents_and_order(page, show):
    show(three_days())
    page.fill("#q", "ROOF cafe")
    expect(headlines(page)).to_have_text([HEADLINES[1]])
    expect(page.locator(".card .rank")).to_have_text("2")
    page.fill("#q", "marmalade")
    expect(page.locator("#empty")).to_contain_text("No event matches")


def test_dragging_zooms_and_narrows_the_list(page, show):
    show(three_days())
    box = page.locator("#timeline .u-over").bounding_box()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 40, steps=4)
    page.mouse.up()
    expect(headlines(page)).to_have_text([HEADLINES[1]])
    expect(page.locator("#from")).to_have_value(re.compile("2024-05-02T07:"))
    expect(page.locator("#volume-key")).to_have_text("All posts per 2 minutes")
    page.click("#reset")
    expect(headlines(page)).to_have_count(3)


def test_dates_and_notes_follow_the_chosen_zone(page, show):
    late = NOON + timedelta(hours=4)
    notes = [
        "The warm-up ended at 2024-05-01 12:05.",
        "Tested from 2024-05-01 01:00 to 2024-05-01 20:00 UTC.",
    ]
    show(result([event(start=late, end=late)], "Europe/Paris", notes))
    expect(page.locator(".card time")).to_have_text("1 May 2024, 18:00")
    page.fill("#from", "2024-05-02")
    page.fill("#to", "2024-05-02")
    expect(page.locator("#count")).to_have_text("0 of 1 event, 2 May 2024")
    page.select_option("#zone", "Asia/Tokyo")
    expect(page.locator("#count")).to_have_text("1 of 1 event, 2 May 2024")
    expect(page.locator(".card time")).to_have_text("2 May 2024, 01:00")
    expect(page.locator("#to")).to_have_value("2024-05-02")
    expect(page.locator("#about p")).to_have_text(
        ["The warm-up ended at 1 May 2024, 19:05.", "Tested from 1 May 2024, 10:00 to 2 May 2024, 05:00."]
    )
    page.fill("#from", "2024-05-03")
    expect(page.locator("#empty")).to_contain_text("From is later than To")


def test_an_event_opens_and_closes_from_the_keyboard(page, show):
    show(three_days())
    link = page.locator(".card h3 a").first
    link.press("Enter")
    expect(page).to_have_url(re.compile("#/event/e0$"))
    expect(page.locator("#event h1")).to_be_focused()
    expect(page.locator(".figures")).to_contain_text("against 0.5 expected")
    expect(page.locator(".moment")).to_have_text(["First post 12:00", "Detected 12:12"])
    expect(page.locator(".key.views")).to_be_visible()
    expect(page.locator(".post a").first).to_have_attribute("href", "https://posts.example/1")
    expect(page.locator(".storyline a")).to_have_text(HEADLINES[1:])
    page.locator(".storyline a").last.press("Enter")
    expect(page.locator("#event h1")).to_have_text(HEADLINES[2])
    page.keyboard.press("Escape")
    expect(link).to_be_focused()


@pytest.mark.parametrize(("name", "title"), [("old1", HEADLINES[1]), ("%", "No such event")])
def test_an_address_leads_to_its_event_or_says_why_not(page, show, name, title):
    show(three_days(), f"#/event/{name}")
    expect(page.locator("#event h1")).to_have_text(title)


def test_markup_and_script_links_stay_text(page, show):
    posts = POSTS.with_columns(text=pl.lit(MARKUP), author=pl.lit(MARKUP), url=pl.lit("javascript:alert(3)"))
    escaped = "&lt;b&gt;bold"
    show(result([event(headline=MARKUP, segments=[escaped], links=["javascript:alert(4)"])], source=posts))
    expect(headlines(page)).to_have_text([MARKUP])
    expect(page.locator(".chip")).to_have_text("<b>bold")
    page.click(".card h3 a")
    expect(page.locator(".post p").first).to_have_text(MARKUP)
    expect(page.locator(".links")).to_have_text("javascript:alert(4)")
    expect(page.locator("img, main script, a:not([href^='#'])")).to_have_count(0)


def test_the_download_is_safe_in_a_spreadsheet(page, show):
    show(result([event()]), "#/event/ferry")
    with page.expect_download() as download:
        page.get_by_text("Download posts").click()
    assert download.value.path().read_bytes().startswith(codecs.BOM_UTF8)
    rows = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert [row["text"] for row in rows] == [*POSTS["text"][:2], "'=1+1 ferry"]


def test_an_empty_report_says_why(page, show):
    show(result([], notes=["Too few posts to tell."]))
    expect(page.locator("#empty")).to_contain_text(re.compile("4 posts gave none.*Too few posts to tell."))


@pytest.mark.parametrize(
    ("address", "chart"), [("", ".flag"), ("#/event/e0", ".moment"), ("#/storyline/e0", ".flag")]
)
def test_nothing_overflows_a_phone(page, show, address, chart):
    page.set_viewport_size({"width": 340, "height": 700})
    show(three_days(), address)
    expect(page.locator(chart).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_the_address_holds_the_view_through_a_reload_and_back(page, show):
    show(three_days())
    page.select_option("#zone", "Asia/Tokyo")
    page.fill("#from", "2024-05-02")
    page.fill("#q", "caf")
    expect(headlines(page)).to_have_count(1)
    page.fill("#q", "cafe")
    expect(page).to_have_url(re.compile("q=cafe"))
    headlines(page).click()
    page.reload()
    expect(page.locator(".moment").first).to_have_text("First post 21:00")
    page.go_back()
    expect(headlines(page)).to_have_text([HEADLINES[1]])
    expect(page.locator("#q")).to_have_value("cafe")
    expect(page.locator("#from")).to_have_value("2024-05-02")
    page.go_back()
    expect(headlines(page)).to_have_count(2)
    expect(page.locator("#q")).to_have_value("")


def test_nonsense_in_the_address_is_passed_over(page, show):
    show(three_days(), "#/?zone=Mars&from=2024-13-45&to=x&sort=size&show=now&constructor=1&page=event")
    expect(headlines(page)).to_have_text(HEADLINES)


def test_a_crowded_report_finds_its_weakest_event_and_says_what_it_lacks(page, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "_REPRESENTED", 1)
    crowd = result([event(id=f"e{n}", headline=f"Event {n}") for n in range(60)])
    for name, room in (("whole", report.ROOM), ("tight", 0)):
        (tmp_path / f"{name}.html").write_text(html.render(report.data(crowd, room)), encoding="utf-8")
    page.goto((tmp_path / "whole.html").as_uri())
    page.locator("#more-events").press("Enter")
    expect(headlines(page).nth(50).locator("a")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".post p")).to_have_text(POSTS["text"][:3].to_list())
    page.goto((tmp_path / "tight.html").as_uri() + "#/?q=59")
    headlines(page).click()
    expect(page.locator("aside")).to_contain_text("Its posts are not kept here")


def test_search_takes_words_phrases_and_posts(page, either):
    titles = [
        "Edward resigns",
        "It's war, says envoy",
        "Warning of floods",
        "Øresund shut 東京地震",
        "Cold war ends",
    ]
    found = [
        event(id=f"e{n}", headline=title, score=9 - n, segments=[], post_ids=["4"])
        for n, title in enumerate(titles)
    ]
    either(
        result(
            [
                *found,
                event(headline="Mayday", score=20, segments=[]),
                event(id="x", segments=[], post_ids=["4"]),
            ]
        )
    )
    searches = {
        "war": [titles[1], titles[4]],
        "warn": [titles[2]],
        "it’s": [titles[1]],
        '"war cold"': [],
        "“COLD war”": [titles[4]],
        "flood": [titles[2]],
        "oresund 地震": [titles[3]],
        "aground": [event().headline, "Mayday"],
    }
    for words, expected in searches.items():
        page.evaluate("q => location.hash = `#/?${new URLSearchParams({ q })}`", words)
        expect(headlines(page)).to_have_text(expected)
    expect(page.locator("#events .section")).to_contain_text("Found only in their posts")


def test_days_hold_their_strongest_events_and_begin_at_the_zones_midnight(page, either):
    times = [NOON + timedelta(minutes=30 * n) for n in range(8)]
    found = [event(id=f"e{n}", headline=f"E{n}", score=9 - n, start=at, end=at) for n, at in enumerate(times)]
    either(result(found), "#/?show=days")
    expect(page.locator("#events :is(h2, h3)")).to_have_text(
        ["Wednesday 1 May 2024", "E0", "E1", "E2", "E3", "E4"]
    )
    page.select_option("#zone", "Asia/Tokyo")
    expect(page.locator(".section .muted")).to_have_text(["2 events began", "6 events began"])
    page.get_by_text("The whole day").first.click()
    expect(headlines(page)).to_have_text(["E6", "E7"])


def test_menus_and_the_map_narrow_the_list(page, either):
    page_views = Confirmation("Nicosia", NOON, 9.0, 0.8)
    osaka = disaster(
        id="osaka", headline="Osaka", kind="crime", place=Place("Osaka", "JP", 34.7, 135.5), checked=True
    )
    either(
        result([disaster(wikipedia=page_views, score=3), osaka, event(score=1, checked=False)]), "#/?show=map"
    )
    quake, ferry = disaster().headline, event().headline
    expect(page.locator("#country option")).to_have_text(["Any country", "Cyprus", "Japan"])
    west, east = (page.locator(f'.dot[title^="{name}"]') for name in ("Nicosia", "Osaka"))
    assert west.bounding_box()["x"] < east.bounding_box()["x"]
    east.click()
    expect(page.locator("#count")).to_have_text("1 of 3 events, Osaka (JP)")
    for menu, value, title in (
        ("kind", "disaster", quake),
        ("country", "JP", "Osaka"),
        ("confirmation", "confirmed", quake),
        ("confirmation", "unconfirmed", "Osaka"),
        ("confirmation", "unchecked", ferry),
    ):
        page.click("#reset")
        expect(headlines(page)).to_have_count(3)
        page.select_option(f"#{menu}", value)
        expect(headlines(page)).to_have_text([title])
    expect(page.locator(".card .mark")).to_have_text("Not checked")
    expect(page.locator(".dot")).to_have_count(0)


def test_a_storyline_is_a_timeline_with_its_developments_and_claims(page, either):
    found = three_days()
    tolls = [Figure("dead", value, NOON + timedelta(minutes=value), "0-1", 2) for value in (2, 5, 9)]
    first = replace(found.events[0], figures=tolls, developments=[development(post_ids=["0-2"])])
    either(replace(found, events=[first, *found.events[1:]]))
    page.get_by_text("Storyline of 3").first.click()
    expect(page.locator(".day h2")).to_have_text(
        ["Wednesday 1 May 2024", "Thursday 2 May 2024", "Friday 3 May 2024"]
    )
    expect(page.locator(".entry h3")).to_have_text(HEADLINES)
    expect(page.locator(".entry .developments p")).to_have_text([development().headline])
    expect(page.locator(".claimed b")).to_have_text(["2 dead", "5 dead", "9 dead"])
    assert "Posts claim 9 dead" in tip_at(page, ".tolls", 0.9)
    page.evaluate("location.hash = '#/storyline/e1'")
    expect(page.locator("#storyline h1")).to_have_text("No such storyline")


def test_developments_are_marked_on_the_chart_and_listed_with_their_sources(page, either):
    parts = [development(5, headline_post_id="2"), development(15, headline="Tugs arrive", score=9.0)]
    either(result([event(developments=parts, detected_at=NOON)]), "#/event/ferry")
    expect(page.locator(".evidence .flag")).to_have_text(["2", "1"])
    expect(page.locator(".developments p")).to_have_text(["The ferry is aground", "Tugs arrive"])
    expect(page.locator(".developments a")).to_have_attribute("href", "https://posts.example/2")
    expect(page.locator(".cut")).to_contain_text("The data ends at 1 May 2024, 12:3")


def tip_at(page, chart, share):
    plot = page.locator(f"{chart} .u-over")
    plot.hover(position={"x": share * plot.bounding_box()["width"], "y": 20})
    return page.locator(f"{chart} .tip").inner_text()


def test_a_tooltip_gives_the_bar_under_the_pointer(page, show):
    show(result([event()]))
    assert tip_at(page, "#timeline", 10.8 / 31).split("\n") == ["1 May 2024, 12:10", "1 post"]


def test_long_streams_are_cut_and_dragged_by_the_zones_days(page, show):
    times = [NOON + timedelta(days=n, hours=4) for n in range(200)]
    posts = pl.DataFrame({"id": map(str, range(200)), "time": times, "text": "Tea"})
    found = [event(id=f"e{n}", start=times[n], end=times[n]) for n in range(60, 100)]
    show(result(found, source=posts), "#/?zone=Asia/Tokyo")
    assert tip_at(page, "#timeline", 0.4).endswith(", 00:00\n1 post")
    page.mouse.down()
    tip_at(page, "#timeline", 0.45)
    page.mouse.up()
    expect(page.locator("#count")).to_contain_text("of 40 events")
    dragged, dates = (
        page.locator("#count").inner_text(),
        [page.input_value(name) for name in ("#from", "#to")],
    )
    page.click("#reset")
    page.fill("#from", dates[0])
    page.fill("#to", dates[1])
    expect(page.locator("#count")).to_have_text(dragged)


def test_a_confirmation_is_given_in_views_with_a_link(page, show):
    show(three_days(), "#/event/e0")
    expect(page.locator("aside")).to_contain_text(
        "900 views in the hour from 1 May 2024, 12:00, against about 3"
    )
    expect(page.get_by_role("link", name="Port Elwin", exact=True)).to_have_attribute(
        "href", "https://en.wikipedia.org/wiki/Port_Elwin"
    )


def test_input_without_authors_shows_none(page, show):
    show(result([event(anonymous=True)]))
    expect(page.locator(".size")).to_have_text("3 posts")
    headlines(page).click()
    expect(page.locator(".figures dt")).to_have_text(["Posts", "Detected after"])


def test_odd_text_keeps_its_shape(page, show):
    posts = POSTS.with_columns(author=pl.lit("\u202eana"), text=pl.lit("a&notb; &amp;lt; &#233;"))
    show(result([event(segments=["ferry", "a" * 2000])], source=posts))
    short, long = (chip.bounding_box for chip in (page.locator(".chip").first, page.locator(".chip").last))
    assert short()["height"] == long()["height"]
    headlines(page).click()
    assert page.locator(".post bdi").first.text_content() == "ana"
    expect(page.locator(".post p").first).to_have_text("a&notb; < é")


def test_deleted_posts_are_not_taken_for_a_lack_of_room(page, show):
    show(result([event(post_ids=["2"]), event(id="gone", post_ids=[])]), "#/event/ferry")
    expect(page.locator("aside")).to_contain_text("Download posts")
    expect(page.locator("aside")).not_to_contain_text("holds the first")
