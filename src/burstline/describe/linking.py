"""Giving each event a storyline, in order of time.

An event joins the storyline whose events are on average most like it, or else begins one. The average keeps
a storyline from drifting: one event that touches on two affairs does not bring in the second. An
event that has grown is placed again, unless another follows it. No other event is ever moved.
"""

import math
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from burstline.events import Event
from burstline.findings import Signature
from burstline.posts import DAY, microseconds

ALIKE = 0.15  # the mean cosine at which an event joins a storyline that has just had another
FADING = 0.25  # the share by which that bar rises, for each factor of e in the days of silence
HORIZON = 35 * DAY  # for which an event is compared with later ones
MOST_KEPT = 1 << 15  # events; far more than can be open at once

_UNIT = 1 << 16  # Vectors are whole numbers of this length, so that their sums are exact in any order.


class _Place(NamedTuple):
    storyline: str
    follows: str | None
    detected_at: int
    time: int  # of its latest signature


class _Recent(NamedTuple):
    storyline: str
    time: int
    vector: dict[int, int]  # by stem


class Linker:
    """It holds ids and hashes, and no text."""

    def __init__(self) -> None:
        self._places = OrderedDict[str, _Place]()  # by event; kept longer, since a topic may tell it again
        self._recent = OrderedDict[str, _Recent]()  # by event
        # These follow from the recent events.
        self._lines = defaultdict[str, list[str]](list)  # by storyline: its events, in order
        self._holders = Counter[int]()  # by stem: the events that have it
        self._sums = defaultdict[int, dict[str, int]](dict)  # by stem and storyline

    def link(self, events: Sequence[Event], signatures: Sequence[Signature]) -> list[Event]:
        """The events with their storylines. The signatures must include all detected before any of them."""
        steps = [(one.time, False, one.start, one.id, one) for one in signatures]
        steps += [
            (one.absorbed_at, True, 0, one.id, one) for one in signatures if one.absorbed_at is not None
        ]
        for time, is_absorbed, _, name, signature in sorted(steps, key=lambda step: step[:-1]):
            if is_absorbed:
                self._drop(name)
            elif not self.knows(name, time):
                self._place(signature)
        linked = [self._placed(event) for event in events]
        while len(self._places) > MOST_KEPT:
            self._drop(self._places.popitem(last=False)[0])
        return linked

    def knows(self, name: str, time: int) -> bool:
        """Whether it has had an event's signature of this time."""
        return name in self._places and time <= self._places[name].time

    def keep(self, event: Event) -> Event:
        """Leave an event in the storyline that it has."""
        self._places[event.id] = _Place(
            event.storyline, event.follows, *[microseconds(event.detected_at)] * 2
        )
        return event

    def save(self) -> bytes:
        return msgspec.msgpack.encode((list(self._places.items()), list(self._recent.items())))

    def restore(self, saved: bytes) -> None:
        kind = tuple[list[tuple[str, _Place]], list[tuple[str, _Recent]]]
        places, recent = msgspec.msgpack.decode(saved, type=kind)
        self._places.update(places)
        for name, event in recent:
            self._add(name, event)

    def _placed(self, event: Event) -> Event:
        if event.id not in self._places:  # a topic
            return event
        storyline, follows, *_ = self._places[event.id]
        while follows is not None and follows in event.absorbed:
            follows = self._places[follows].follows if follows in self._places else None
        return replace(event, storyline=storyline, follows=follows)

    def _place(self, signature: Signature) -> None:
        name, now = signature.id, signature.time
        while self._recent:
            first, oldest = next(iter(self._recent.items()))
            if abs(now - oldest.time) <= HORIZON and len(self._recent) < MOST_KEPT // 2:
                break
            self._drop(first)
        self._drop(name)
        vector, before = self._weighed(signature.words), self._places.get(name)
        if before and any(
            self._places[other].follows == name for other in self._lines.get(before.storyline, ())
        ):
            place = before._replace(time=now)
        else:
            storyline, since = (
                self._nearest(vector.items(), now) or name,
                before.detected_at if before else now,
            )
            earlier = {self._places[other].detected_at: other for other in self._lines.get(storyline, ())}
            previous = max((time for time in earlier if time <= since), default=None)
            place = _Place(storyline, None if previous is None else earlier[previous], since, now)
        self._places[name] = place
        self._add(name, _Recent(place.storyline, now, vector))

    def _weighed(self, words: dict[int, float]) -> dict[int, int]:
        """A word that many events have, such as the stream's subject, says little of any."""
        events = len(self._recent) + 1
        weights = [weight * math.log(events / (self._holders[stem] + 0.5)) for stem, weight in words.items()]
        length = math.hypot(*weights)
        return {stem: math.ceil(_UNIT * weight / length) for stem, weight in zip(words, weights, strict=True)}

    def _nearest(self, vector: Iterable[tuple[int, int]], now: int) -> str | None:
        products = defaultdict[str, int](int)
        for stem, weight in vector:
            for storyline, total in self._sums.get(stem, {}).items():
                products[storyline] += weight * total
        best: tuple[float, str] = (ALIKE, "")
        for storyline, product in products.items():
            line = self._lines[storyline]
            if (likeness := product / len(line) / _UNIT**2) > ALIKE:
                days = abs(now - self._recent[line[-1]].time) / DAY
                best = max(best, (likeness / (1 + FADING * math.log1p(days)), storyline))
        return best[1] or None

    def _add(self, name: str, event: _Recent) -> None:
        self._recent[name] = event
        self._lines[event.storyline].append(name)
        for stem, weight in event.vector.items():
            sums = self._sums[stem]
            sums[event.storyline] = sums.get(event.storyline, 0) + weight
            self._holders[stem] += 1

    def _drop(self, name: str) -> None:
        if (event := self._recent.pop(name, None)) is None:
            return
        self._lines[event.storyline].remove(name)
        if not self._lines[event.storyline]:
            del self._lines[event.storyline]
        for stem, weight in event.vector.items():
            sums = self._sums[stem]
            sums[event.storyline] -= weight
            self._holders[stem] -= 1
            if not sums[event.storyline]:
                del sums[event.storyline]
            if not sums:
                del self._sums[stem], self._holders[stem]
