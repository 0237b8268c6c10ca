import threading
from datetime import UTC, datetime, timedelta

import pytest

from burstline import BurstlineError
from burstline.sources.live import FeedOptions, open_feed
from tests.servers.mastodon import TOKEN, MastodonServer, id_at, status
from tests.sources.live.gather import gather, numbers

START = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=9)
PUBLIC = [("live_feeds", "local"), ("live_feeds", "remote")]
HASHTAGS = [("hashtag_feeds", "local"), ("hashtag_feeds", "remote")]


def at(second):
    return START + timedelta(seconds=second)


def post(second, **more):
    return status(id_at(at(second)), second, at(second).isoformat(), **more)


def resumed(server, **options):
    """After second 0, up to a post on the live stream."""
    server.send("update", post(30_000))
    return gather("mastodon", "30000", str(id_at(START)), url=server.url, **options)


def test_mastodon_fills_a_gap_and_keeps_its_token_to_itself():
    with MastodonServer([status(number, number) for number in range(1, 100)], [429, 502]) as server:
        server.period = 0.3
        server.send("update", status(1, "1"))
        server.drop()
        server.send("update", "{")
        server.send("status.update", status(200, "an edit"))
        server.send("delete", "7")
        server.send("update", status(100, "one\u2028two", "2099-01-01T00:00:00Z"))
        got = gather("mastodon", "one\u2028two", url=server.url)
    assert got.texts == [*numbers(1, 100), "one\u2028two"]
    assert (got.gone, got.cursor) == (["7"], "100")
    assert got.edits == ["an edit"]
    assert got.posts["time"].max().year < 2099
    assert "429). Trying again in 0." in got.notes
    assert TOKEN not in got.notes


def test_mastodon_streams_from_the_host_that_the_instance_names():
    with MastodonServer() as instance, MastodonServer() as streaming:
        instance.streaming = streaming.url
        streaming.send("update", status(1, "here"))
        assert gather("mastodon", "here", url=instance.url).texts == ["here"]


@pytest.mark.parametrize(("token", "cause"), [("", "needs a token"), ("wrong", "refused the token")])
def test_mastodon_names_a_bad_token(token, cause, monkeypatch):
    monkeypatch.setenv("MASTODON_TOKEN", token)
    with MastodonServer() as server, pytest.raises(BurstlineError, match=cause):
        gather("mastodon", url=server.url)


@pytest.mark.parametrize("wrong", ["2099-01-01T00:00:00Z", at(7200).isoformat()])
def test_a_post_is_no_later_than_the_server_received_it(wrong):
    timeline = [post(second) | ({"created_at": wrong} if second < 4 else {}) for second in range(1, 9)]
    with MastodonServer(timeline) as server:
        assert resumed(server).posts["time"].to_list() == [*map(at, range(1, 9)), at(30_000)]


def test_where_ids_hold_no_time_a_post_from_the_future_takes_that_of_the_next():
    times = ["2099-01-01T00:00:00Z"] * 3 + [at(5).isoformat()]
    with MastodonServer([status(number, number, time) for number, time in enumerate(times, 2)]) as server:
        assert gather("mastodon", "5", "1", url=server.url).posts["time"].to_list() == [at(5)] * 4


@pytest.mark.parametrize(("disabled", "cure"), [(PUBLIC, "--hashtag"), (PUBLIC + HASHTAGS, "Give --url")])
def test_a_feed_that_is_switched_off_is_an_error_that_offers_what_works(disabled, cure):
    with MastodonServer([post(1)], disabled=disabled) as server:
        with pytest.raises(BurstlineError, match=f"switched off its public feed.*{cure}") as error:
            resumed(server)
        assert ("--hashtag" in str(error.value)) == (cure == "--hashtag")


def test_an_account_that_may_see_a_switched_off_feed_follows_it():
    with MastodonServer([post(1)], disabled=PUBLIC) as server:
        server.may_view_feeds = True
        assert resumed(server).texts == ["1", "30000"]


def test_half_a_feed_is_followed_and_named():
    with MastodonServer([post(1, local=True), post(2)], disabled=PUBLIC[:1]) as server:
        got = resumed(server)
    assert got.texts == ["2", "30000"]
    assert "keeps its own users' posts out" in got.notes


def test_hashtags_are_followed_and_caught_up_in_order_where_the_public_feed_is_off():
    tags = [["ferry"], ["färja"], ["ferry", "färja"], ["other"]]
    with MastodonServer([post(n, tags=tags[n % 4]) for n in range(1, 200)], disabled=PUBLIC) as server:
        server.send("update", post(500, tags=["färja"]), "färja")
        got = gather("mastodon", "500", str(id_at(START)), url=server.url, hashtags=["#Ferry", "färja"])
    assert got.texts == [*(str(n) for n in range(1, 200) if n % 4 != 3), "500"]
    assert "Gap" not in got.notes


def test_each_set_of_hashtags_has_a_store_of_its_own():
    options = [FeedOptions("localhost", hashtags=tags) for tags in ([], ["a"], ["a", "b"], ["#B", "a"])]
    names = [open_feed(["mastodon"], given, None, threading.Event()).name for given in options]
    assert (len(set(names)), names[0], names[2]) == (3, "mastodon-localhost", names[3])


@pytest.mark.parametrize(("source", "tag"), [("bluesky", "a"), ("mastodon", "a/b"), ("mastodon", "#")])
def test_a_hashtag_that_cannot_be_followed_is_refused(source, tag):
    with pytest.raises(BurstlineError, match="--hashtag"):
        open_feed([source], FeedOptions("localhost", hashtags=[tag]), None, threading.Event())


@pytest.mark.parametrize("limit", ["allowance", "errors", "pages"])
def test_a_catch_up_that_is_cut_short_keeps_the_newest_posts_and_names_the_gap(limit, monkeypatch):
    with MastodonServer(map(post, range(1, 201))) as server:
        if limit == "allowance":
            server.allowance = 2
        elif limit == "errors":
            server.page_faults = [None, 502, None, *[503] * 99]
        else:
            monkeypatch.setattr("burstline.sources.live.timelines._MOST_PAGES", 2)
        got = resumed(server)
    assert got.texts == [*numbers(121, 201), "30000"]
    assert f"from {START:%Y-%m-%d %H:%M:%S} UTC to {at(121):%Y-%m-%d %H:%M:%S} UTC" in got.notes
    assert "Caught up" not in got.notes
    assert server.pages <= (7 if limit == "errors" else 3)


def test_no_page_is_asked_for_until_the_limit_is_reset():
    with MastodonServer([post(1)]) as server:
        server.allowance = 0
        server.drop()
        assert resumed(server).notes.count("Gap in the data") == 2
    assert server.pages == 1


def test_a_limit_that_is_about_to_be_reset_is_waited_for():
    with MastodonServer([post(1)]) as server:
        server.page_faults, server.period = [429], 0.2
        assert resumed(server).texts == ["1", "30000"]


def test_catching_up_ends_although_posts_come_faster_than_pages():
    with MastodonServer(map(post, range(1, 101))) as server:
        server.before_page = lambda: server.timeline.extend(
            [post(len(server.timeline) + n) for n in range(1, 51)]
        )
        got = resumed(server)
    assert got.texts == [*numbers(1, 151), "30000"]
    assert "Caught up" in got.notes


def test_an_outage_before_the_first_post_is_filled_too():
    with MastodonServer(
        [post(1), status(id_at(datetime.now(UTC) + timedelta(minutes=9)), "missed")]
    ) as server:
        server.drop()
        assert gather("mastodon", "missed", url=server.url).texts == ["missed"]
