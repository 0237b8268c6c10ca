"""The contract again, for the default method on streams that have events within events."""

from copy import deepcopy
from dataclasses import replace

import pytest

from burstline.evaluation.scripts import SCRIPTS, invent
from burstline.evaluation.simulate import at, chatter, combine, event
from tests.detectors.fused.streams import match
from tests.detectors.running import Run, as_posts

STREAMS = {
    "developments": lambda: [
        chatter(2, 2000),
        *match(at(1, 9), 6, 700),
        event(at(1, 12), 60, script=SCRIPTS[0]),
    ],
    "subject": lambda: [*match(at(), 1, 4000), event(at(hour=0.6), 60, hours=0.1, script=invent(3))],
    "crowd": lambda: [chatter(1 / 48, 48 * 12_000), *match(at(), 0.5, 3000)],
}


@pytest.fixture(scope="module", params=STREAMS)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def posts(kind):
    return as_posts(combine(*STREAMS[kind]()))


@pytest.fixture(scope="module")
def whole(posts):
    return Run().feed(posts, len(posts), closed_only=True).finish()


def moments(events, until):
    """When each event, and each of its developments, was detected."""
    return {
        key: [found.detected_at, *sorted(p.detected_at for p in found.developments if p.detected_at <= until)]
        for key, found in events.items()
        if found.detected_at <= until
    }


def test_the_stream_has_what_it_is_named_for(kind, whole):
    topics = {key for key, found in whole[0].items() if found.status == "ongoing"}
    events = [found for found in whole[0].values() if found.status == "event"]
    born = [found for found in events if found.topic in topics]
    developed = [found for found in events if len(found.developments) >= 2]
    if kind == "subject":
        assert len(born) >= 3
    else:
        assert [found in born for found in developed] == [kind == "crowd"]


@pytest.mark.parametrize(
    ("size", "options"), [(97, {}), (701, {"closed_only": True}), (211, {"new_only": True})]
)
def test_neither_batches_nor_asking_changes_anything(posts, whole, size, options):
    assert Run().feed(posts, size, **options).finish() == whole


def test_asking_only_for_what_is_new_delays_no_event_or_development(posts):
    def news(**options):
        run, first = Run(), {}
        for call, batch in enumerate(posts.iter_slices(151)):
            run.feed(batch, **options)
            for found in run.events.values():
                for part in (found, *found.developments):
                    first.setdefault((found.id, part.detected_at), call)
        return first

    assert news(new_only=True) == news() != {}


@pytest.mark.parametrize("share", [0.53, 0.77])
def test_a_restored_state_gives_the_same_events(posts, whole, share):
    cut = int(share * len(posts))
    after = Run().feed(posts[:cut])
    state, after.detector = deepcopy(after.detector.save()), Run().detector
    after.detector.restore(state)
    assert after.feed(posts[cut:]).finish() == whole


def test_forgetting_changes_only_the_words(posts, whole):
    def outline(events):
        return {
            key: (
                found.detected_at,
                found.post_ids,
                [replace(p, score=0, headline="", headline_post_id=None) for p in found.developments],
            )
            for key, found in events.items()
        }

    run = Run()
    for batch in posts.iter_slices(len(posts) // 7):
        run.feed(batch).detector.forget(batch["id"][::3].to_list(), batch["author"][::50].to_list())
    events, placed = run.finish()
    assert (outline(events), placed) == (outline(whole[0]), whole[1])


def test_a_stream_that_is_cut_short_gives_the_same_ids_and_times(posts, whole):
    absorbed = {key for found in whole[0].values() for key in found.absorbed}
    times = [time for found in moments(whole[0], posts["time"][-1]).values() for time in found]
    stops = {posts["time"].search_sorted(time, side) for time in times for side in ("left", "right")}
    for stop in sorted(stops):
        until = posts["time"][stop - 1]
        early, late = moments(Run().feed(posts[:stop], stop).finish()[0], until), moments(whole[0], until)
        assert {key: found for key, found in early.items() if key not in absorbed} == late
