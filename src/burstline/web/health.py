"""How the `watch` behind a store is doing, for people and for monitors."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import msgspec
from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from burstline.run.watch.status import Heartbeat
from burstline.store import Store

_LONGEST_WITHOUT_BEAT = timedelta(minutes=1)
_LONGEST_WITHOUT_POST = timedelta(minutes=5)


def heartbeat(store: Store) -> Heartbeat | None:
    return msgspec.convert(store.get("heartbeat"), Heartbeat | None)


def state(beat: Heartbeat | None) -> str:
    if beat is None or beat.state != "running":
        return "stopped"
    now = datetime.now(UTC)
    # A paced replay is quiet whenever its file is.
    is_quiet = not beat.is_replay and now - beat.quiet_since > _LONGEST_WITHOUT_POST
    if is_quiet or now - beat.at > _LONGEST_WITHOUT_BEAT:
        return "stalled"
    if beat.dropping:
        return "dropping"
    return "warming-up" if beat.warming_up else "ready"


def is_healthy(beat: Heartbeat | None) -> bool:
    """Posts are arriving, or the input was read to its end, and most of them count."""
    if beat is None or beat.dropping:
        return False
    return beat.state == "finished" or state(beat) in ("ready", "warming-up")


def metrics(beat: Heartbeat | None) -> bytes:
    return generate_latest(_Readings(beat))


class _Readings(Collector):
    def __init__(self, beat: Heartbeat | None) -> None:
        self._beat = beat

    def collect(self) -> Iterator[Metric]:
        beat = self._beat
        yield GaugeMetricFamily("burstline_healthy", "1 while /healthz passes.", is_healthy(beat))
        if beat is None:
            return
        for name, about, count in (
            ("posts", "Posts stored.", beat.posts),
            ("late_posts", "Posts that came too late to count.", beat.late),
            ("repeated_posts", "Posts that this run dropped as repeats.", beat.repeats),
            ("unreadable_posts", "Frames that this run could not read as posts.", beat.unreadable),
        ):
            yield CounterMetricFamily(f"burstline_{name}", about, count)
        for name, about, value in (
            ("events", "Events in the store.", beat.events),
            ("open_stories", "Stories that can still take posts.", beat.stories),
            ("warming_up", "1 while the detector learns what is usual.", beat.warming_up),
            ("lag_seconds", "How far the posts' time trails the clock.", beat.lag),
            ("heartbeat_timestamp_seconds", "When watch last reported.", beat.at.timestamp()),
        ):
            if value is not None:
                yield GaugeMetricFamily(f"burstline_{name}", about, value)
