import csv
import re
import subprocess
import sys
from datetime import timedelta

import polars as pl
import pytest
from playwright.sync_api import expect

from burstline.evaluation.simulate import simulate
from burstline.events import Confirmation
from tests.output.samples import FACTS, NOON, POSTS, disaster, event, result
from tests.web.browsing import chromium, watched_page

MARKUP = "</script><!--<script>alert(1)</script><img src=x onerror=alert(2)> $data"
HEADLINES = ["Ferry aground off Port Elwin", "Café roof falls in", "زلزال يضرب المدينة"]
PATIENCE = 120_000  # milliseconds, as `watch` may have to compile first


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


@pytest.fixture
def show(page, tmp_path):
    def show(found, address=""):
        found.write(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri() + address)

    return show


def three_days():
    """An event at noon on each of three days, each following the one before."""
    days = [timedelta(days=n) for n in range(3)]
    posts = pl.concat(
        POSTS.with_columns(pl.col("time") + day, id=f"{day.days}-" + pl.col("id")) for day in days
    )
    views = Confirmation("Port_Elwin", NOON, 9.0, 0.8, [3, None, 900, 400], NOON - timedelta(hours=2))
    events = [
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
    return result(events, source=posts)


def headlines(page):
    return page.locator("#events h3")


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


def test_search_ignores_case_accents_and_order(page, show):
    show(three_days())
    page.fill("#search", "ROOF cafe")
    expect(headlines(page)).to_have_text([HEADLINES[1]])
    expect(page.locator(".card .rank")).to_have_text("2")
    page.fill("#search", "marmalade")
    expect(page.locator("#empty")).to_contain_text("No event matches")


def test_dragging_zooms_and_narrows_the_list(page, show):
    show(three_days())
    box = page.locator("#timeline .u-over").bounding_box()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 40, steps=4)
    page.mouse.up()
    expect(headlines(page)).to_have_text([HEADLINES[1]])
    expect(page.locator("#since")).to_have_value("2024-05-02")
    expect(page.locator("#volume-key")).to_have_text("All posts per 2 minutes")
    page.click("#reset")
    expect(headlines(page)).to_have_count(3)


def test_times_and_dates_follow_the_chosen_zone(page, show):
    late = NOON + timedelta(hours=4)
    show(result([event(start=late, end=late)]))
    expect(page.locator(".card time")).to_have_text("1 May 2024, 16:00")
    page.fill("#since", "2024-05-02")
    expect(headlines(page)).to_have_count(0)
    page.select_option("#zone", "Asia/Tokyo")
    page.click("#reset")
    page.fill("#since", "2024-05-02")
    page.fill("#until", "2024-05-02")
    expect(page.locator("#count")).to_contain_text("1 of 1 event, 2 May 2024, 00:00")
    expect(page.locator(".card time")).to_have_text("2 May 2024, 01:00")


def test_an_event_opens_and_closes_from_the_keyboard(page, show):
    show(three_days())
    link = page.locator(".card a").first
    link.press("Enter")
    expect(page).to_have_url(re.compile("#/event/e0$"))
    expect(page.locator("#event h1")).to_be_focused()
    expect(page.locator(".figures")).to_contain_text("against 0.5 expected")
    expect(page.locator(".moment")).to_have_text(["First post 12:00", "Detected 12:12"])
    expect(page.locator(".key.views")).to_be_visible()
    expect(page.locator(".post a").first).to_have_attribute("href", "https://posts.example/1")
    expect(page.locator(".storyline a")).to_have_text(HEADLINES[1:])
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
    page.click(".card a")
    expect(page.locator(".post p").first).to_have_text(MARKUP)
    expect(page.locator(".links")).to_have_text("javascript:alert(4)")
    expect(page.locator("img, main script, a:not([href^='#'])")).to_have_count(0)


def test_the_download_is_safe_in_a_spreadsheet(page, show):
    show(result([event()]), "#/event/ferry")
    with page.expect_download() as download:
        page.get_by_text("Download posts").click()
    rows = csv.DictReader(download.value.path().read_text(encoding="utf-8").splitlines())
    assert [row["text"] for row in rows] == [*POSTS["text"][:2], "'=1+1 ferry"]


def test_an_empty_report_says_why(page, show):
    show(result([], notes=["Too few posts to tell."]))
    expect(page.locator("#empty")).to_contain_text("Too few posts to tell.")


@pytest.mark.parametrize(("address", "chart"), [("", ".flag"), ("#/event/e0", ".moment")])
def test_nothing_overflows_a_phone(page, show, address, chart):
    page.set_viewport_size({"width": 340, "height": 700})
    show(three_days(), address)
    expect(page.locator(chart).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


@pytest.fixture
def watch(tmp_path):
    """A `watch --serve` that reads standard input."""
    words = ["watch", "-", "--db", tmp_path / "live.db", "--serve", "--port", "0"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "burstline", *words], encoding="utf-8", **pipes) as process:
        yield process
        process.kill()


def test_live_events_arrive_without_moving_the_reader(page, watch):
    posts = simulate(days=3, posts_per_day=1000, events=10).drop("label")

    def send(part):
        watch.stdin.write(part.write_ndjson())
        watch.stdin.flush()

    page.goto(next(found[0] for line in watch.stderr if (found := re.search(r"http://\S+/", line))))
    expect(page.locator("#state")).to_have_text("Warming up", timeout=PATIENCE)
    expect(page.locator("#empty")).to_contain_text("No events yet")
    expect(page.locator("#timeline")).to_be_hidden()

    page.select_option("#sort", "time")
    cut = len(posts) * 3 // 4
    send(posts[:cut])
    expect(page.locator("#state")).to_have_text("Live", timeout=PATIENCE)
    expect(headlines(page).nth(2)).to_be_visible(timeout=PATIENCE)
    page.set_viewport_size({"width": 1100, "height": 200})
    newest = page.locator(".card").first.get_attribute("data-id")
    read = page.locator(f'.card[data-id="{newest}"]')
    read.locator("a").focus()
    read.evaluate("row => row.scrollIntoView()")

    send(posts[cut:])
    expect(page.locator(".card").first).not_to_have_attribute("data-id", newest, timeout=PATIENCE)
    expect(page.locator(".card .mark.new").first).to_be_attached()
    assert read.bounding_box()["y"] == pytest.approx(0, abs=2)
    expect(read.locator("a")).to_be_focused()

    page.keyboard.press("Enter")
    expect(page.get_by_text("Download posts")).to_have_attribute("href", re.compile("posts.csv$"))
    watch.kill()
    expect(page.locator("#state")).to_have_text("Disconnected", timeout=PATIENCE)
    expect(page.locator(".post").first).to_be_attached()


def test_a_report_searches_the_first_post_as_the_dashboard_does(page, show):
    show(result([event(id="a", headline="Ferry", first_post="A loud scraping"), event(id="b")]))
    page.fill("#search", "scraping")
    expect(headlines(page)).to_have_text(["Ferry"])
