"""The page in Chromium, following a store."""

import codecs
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from burstline.evaluation.simulate import simulate
from burstline.run.watch.status import Heartbeat
from burstline.sources.platforms import Deletions
from burstline.store import deletions, events
from tests.output.samples import NOON, POSTS, development, event
from tests.web.browsing import headlines, wake

PATIENCE = 120_000  # milliseconds, as `watch` may have to compile first


@pytest.fixture
def visit(page, store, client):
    def visit(address="", state="running"):
        now = datetime.now(UTC)
        store.set("heartbeat", Heartbeat("posts", True, state, now, now, now, 1.0, False, 2.0, 4, 0, 0, 2, 1))
        page.goto(f"{client.base_url}{address}")

    return visit


def arrive(store, numbers):
    """Events in order of their numbers, each later and stronger than the last."""
    with store.transaction():
        for n in numbers:
            time = NOON + timedelta(hours=13, seconds=n)
            times = {"start": time, "end": time, "detected_at": time}
            events.write(store.db, event(id=f"e{n}", headline=f"Event {n}", score=2 + n, **times))


def row(page, name):
    return page.locator(f'.card[data-id="{name}"]')


def test_it_opens_on_active_events_with_their_latest_developments(page, store, visit):
    morning = NOON - timedelta(hours=3)
    events.write(store.db, event(id="old", headline="Fog", score=9, start=morning, end=morning))
    parts = [development(5, headline="Lifeboats launch"), development(10, headline="Tugs refloat her")]
    events.write(store.db, event(developments=parts))
    visit()
    expect(page.locator("#state")).to_have_text("Live")
    expect(page.locator("#events h2, #events h3")).to_have_text(
        ["Active in the last hour", event().headline, "Earlier", "Fog"]
    )
    expect(page.locator(".latest")).to_have_text("Latest, 12:10 Tugs refloat her")
    expect(page.locator("#unseen")).to_be_hidden()


def test_the_unseen_count_lasts_through_a_reload_and_an_outage_and_clears_as_rows_are_seen(
    page, store, visit
):
    visit()
    expect(headlines(page)).to_have_count(1)
    arrive(store, range(12))
    wake(page)
    expect(page.locator("#unseen")).to_have_text("12 unseen")
    page.route("**/api/**", lambda route: route.abort())
    wake(page)
    expect(page.locator("#state")).to_have_text("Disconnected")
    arrive(store, [12])
    page.unroute("**/api/**")
    page.reload()
    expect(page).to_have_title("(13) 14 events · Burstline")

    row(page, "e12").hover()
    expect(row(page, "e12").locator(".mark.seen")).to_have_text("New")
    expect(row(page, "e0").locator(".mark.new")).to_have_text("New")
    expect(page.locator("#unseen")).to_have_text(re.compile(r"^\d unseen"))
    page.click("#see-all")
    expect(page.locator("#unseen")).to_be_hidden()

    events.write(store.db, event(developments=[development(minute=14 * 60)]))
    page.reload()
    expect(row(page, "ferry").locator(".mark.new, .mark.seen")).to_have_text("Updated")


def test_a_paused_page_only_counts(page, store, visit):
    visit()
    page.click("#pause")
    expect(page.locator("#state")).to_have_text("Paused")
    arrive(store, range(2))
    wake(page)
    expect(page.locator("#unseen")).to_have_text("2 unseen")
    expect(headlines(page)).to_have_count(1)
    page.get_by_role("button", name="Resume").click()
    expect(headlines(page)).to_have_count(3)


def test_seven_tabs_all_follow(page, store, visit):
    visit()
    tabs = [page, *(page.context.new_page() for _ in range(6))]
    for tab in tabs[1:]:
        tab.goto(page.url)
    arrive(store, [0])
    for tab in tabs:
        wake(tab)
        expect(headlines(tab)).to_have_count(2)


def test_slow_answers_are_shown_however_often_it_wants_newer_ones(page, store, visit):
    page.add_init_script(
        """const quick = fetch;
        fetch = async (...given) => (await new Promise((done) => setTimeout(done, 100)), quick(...given));
        setInterval(() => dispatchEvent(new Event("online")), 20);"""
    )
    numbers = iter(range(1000))
    page.route("**/api/summary*", lambda route: (arrive(store, [next(numbers)]), route.continue_()))
    visit()
    expect(row(page, "e1")).to_be_visible()
    page.unroute_all(behavior="wait")


def test_a_silent_server_is_noticed_and_a_failed_request_is_made_again(page, store, visit):
    page.route("**/api/listing*", lambda route: route.fulfill(status=502, body="Bad gateway"))
    visit(state="finished")
    expect(page.locator("#state")).to_have_text("Disconnected")
    page.unroute("**/api/listing*")
    wake(page)
    expect(page.locator("#state")).to_have_text("Not watching")
    expect(headlines(page)).to_have_count(1)

    page.evaluate("() => { AbortSignal.timeout = AbortSignal.timeout.bind(AbortSignal, 50) }")
    held = []
    page.route("**/api/**", lambda route: held.append(route))
    wake(page)
    expect(page.locator("#state")).to_have_text("Disconnected")
    page.unroute_all(behavior="ignoreErrors")


def test_a_refused_token_and_a_refused_question_are_named(page, visit):
    visit("#/?kind=weather")
    expect(page.locator("#notice")).to_contain_text("There is no kind 'weather'")
    page.click("#home")
    wake(page)
    expect(page.locator("#state")).to_have_text("Live")
    page.route("**/api/**", lambda route: route.fulfill(status=401, json={"error": "No."}))
    wake(page)
    expect(page.locator("#state")).to_have_text("Token refused")


def test_the_row_being_read_stays_put_among_arrivals_and_after_a_visit_to_its_event(page, store, visit):
    arrive(store, range(45))
    visit()
    read = row(page, "e10")
    read.locator("h3 a").focus()
    read.evaluate("row => row.scrollIntoView()")
    top = pytest.approx(read.bounding_box()["y"], abs=2)
    arrive(store, range(45, 105))
    wake(page)
    expect(row(page, "e104")).to_be_attached()
    assert read.bounding_box()["y"] == top
    expect(page.locator("#state")).to_be_in_viewport()

    page.keyboard.press("Enter")
    expect(page.locator("#event h1")).to_have_text("Event 10")
    arrive(store, range(105, 165))
    wake(page)
    expect(page.locator("#unseen")).to_be_visible()
    page.keyboard.press("Escape")
    expect(row(page, "e164")).to_be_attached()
    expect(read.locator("h3 a")).to_be_focused()
    assert read.bounding_box()["y"] == top


def test_an_update_keeps_the_posts_in_order_and_the_selection_and_a_merge_is_told(page, store, visit):
    events.write(store.db, event(headline_post_id="2"))
    visit("#/event/ferry")
    expect(page.locator(".post").nth(1)).to_contain_text(POSTS["text"][1])
    before = page.locator(".post p").all_inner_texts()
    page.locator(".post p").nth(1).select_text()
    events.write(store.db, event(headline="Ferry stuck", headline_post_id="3"))
    wake(page)
    expect(page.locator("#event h1")).to_have_text("Ferry stuck")
    assert page.locator(".post p").all_inner_texts()[: len(before)] == before
    assert page.evaluate("String(getSelection())") == POSTS["text"][1]

    events.write(store.db, event(id="wreck", headline="Wreck", absorbed=["ferry"]))
    wake(page)
    expect(page.locator("#event .notice")).to_contain_text("merged")
    expect(page.locator("#event h1")).to_have_text("Wreck")


def test_a_merge_is_marked_in_the_list(page, store, visit):
    visit()
    expect(row(page, "ferry")).to_be_visible()
    events.write(store.db, event(id="wreck", absorbed=["ferry"]))
    wake(page)
    expect(row(page, "wreck").locator(".merged")).to_be_visible()
    expect(row(page, "ferry")).to_have_count(0)


@pytest.mark.parametrize(("post", "words"), [("1", "elwin"), ("2", "the ferry is")])
def test_a_deleted_post_leaves_an_open_page(page, store, visit, post, words):
    """The second changes nothing in the event itself."""
    visit("#/event/ferry", state="finished")
    expect(page.locator("#event")).to_contain_text(words, ignore_case=True)
    with store.transaction():
        deletions.honour(store.db, Deletions(ids=[post]), 4)
    wake(page)
    expect(page.locator("html")).not_to_contain_text(words, ignore_case=True, use_inner_text=True)
    assert words not in page.title().lower()


def test_show_more_fetches_each_event_once(page, store, visit):
    arrive(store, range(320))
    fetched = []
    page.on("request", lambda request: fetched.extend(parse_qs(urlsplit(request.url).query).get("id", [])))
    visit("#/?show=list")
    expect(headlines(page)).to_have_count(50)
    fetched.clear()
    for count in (100, 150, 200, 250, 300, 321):
        page.click("#more-events")
        expect(headlines(page)).to_have_count(count)
    assert len(fetched) == len(set(fetched)) == 121  # the 200 strongest came with the timeline


def test_a_download_is_named_after_its_event_and_opens_in_excel(page, visit):
    visit("#/event/ferry")
    with page.expect_download() as download:
        page.get_by_text("Download posts").click()
    assert download.value.suggested_filename == "event-ferry-posts.csv"
    assert download.value.path().read_bytes().startswith(codecs.BOM_UTF8 + b"event_id")


@pytest.fixture
def watch(tmp_path):
    """A `watch --serve` that reads standard input."""
    words = ["watch", "-", "--db", tmp_path / "live.db", "--serve", "--port", "0"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "burstline", *words], encoding="utf-8", **pipes) as process:
        yield process
        process.kill()


def test_it_follows_a_real_watch_from_warming_up_to_its_end(page, watch):
    page.goto(next(found[0] for line in watch.stderr if (found := re.search(r"http://\S+/", line))))
    expect(page.locator("#state")).to_have_text("Warming up", timeout=PATIENCE)
    expect(page.locator("#empty")).to_contain_text("No events yet")

    watch.stdin.write(simulate(days=3, posts_per_day=1000, events=10).drop("label").write_ndjson())
    watch.stdin.flush()
    expect(page.locator("#state")).to_have_text("Live", timeout=PATIENCE)
    expect(page.locator(".card .mark.new").first).to_be_attached(timeout=PATIENCE)

    page.locator(".card h3 a").first.click()
    expect(page.locator(".post").first).to_be_attached()
    watch.kill()
    wake(page)
    expect(page.locator("#state")).to_have_text("Disconnected", timeout=PATIENCE)
    expect(page.locator(".post").first).to_be_attached()
