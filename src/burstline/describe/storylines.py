"""A storyline's name, period and score. They are read off its events as those stand, and never stored."""

import math
from collections import defaultdict
from collections.abc import Iterable

from burstline.events import Event, Storyline

_NAMING = 3  # segments


def storylines_of(events: Iterable[Event]) -> list[Storyline]:
    """Strongest first."""
    lines = defaultdict(list)
    for event in events:
        lines[event.storyline].append(event)
    return sorted(map(storyline_of, lines.values()), key=lambda line: (-line.score, line.start, line.id))


def storyline_of(events: list[Event]) -> Storyline:
    events = sorted(events, key=lambda event: (event.start, event.id))
    return Storyline(
        id=events[0].storyline,
        name=_name(events),
        start=events[0].start,
        end=max(event.end for event in events),
        score=math.hypot(*(event.score for event in events)),  # so that many slight events make no great one
        events=len(events),
        posts=sum(event.posts for event in events),
        event_ids=[event.id for event in events],
        group=events[0].group,
    )


def _name(events: list[Event]) -> str:
    """The segments whose words name most of its events. Ties go to the strongest event."""
    votes = defaultdict[str, float](float)
    for event in events:
        places = {word: at for at, name in reversed(list(enumerate(event.segments))) for word in name.split()}
        for word, place in places.items():
            votes[word] += 1 + 1 / (place + 1)
    strongest = sorted(events, key=lambda event: -event.score)
    candidates = {name: name.split() or [name] for event in strongest for name in event.segments}
    names: list[str] = []
    used: set[str] = set()
    for name, words in sorted(candidates.items(), key=lambda item: -min(votes[word] for word in item[1])):
        if used.isdisjoint(words) and len(names) < _NAMING:
            names.append(name)
            used.update(words)
    return ", ".join(names)


def storylines_with(chosen: list[Event], others: list[Event]) -> list[Storyline]:
    """Those that have a chosen event. Each is whole, as if none had been left out."""
    wanted = {event.storyline for event in chosen}
    return storylines_of([event for event in (*chosen, *others) if event.storyline in wanted])
