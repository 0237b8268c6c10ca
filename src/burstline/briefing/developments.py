"""Which of an event's developments are worth a line, where there is room for few."""

import re
from collections.abc import Iterable
from datetime import timedelta

from burstline.events import Development, Event
from burstline.text.folding import folded

_MOST = 2
_WEAKEST = 0.2  # a development's score, as a share of its event's
_REPEAT = 0.4  # the share of the shorter of two headlines that both must have, for one to say nothing new
_SAME_MOMENT = timedelta(minutes=10)
_NUMBER = re.compile(r"(?<![^\W\d]-)\b\d+")  # not one that ends a name


def worth_telling(
    event: Event, parts: Iterable[Development], told: Iterable[Development] = ()
) -> list[Development]:
    """The strongest of `parts` that say something new, in order of time."""
    known: list[Event | Development] = [event, *told]
    new: list[Development] = []
    for part in sorted(parts, key=lambda part: -part.score):
        if len(new) == _MOST or part.score < _WEAKEST * event.score:
            break
        if part.headline and not any(_repeats(part, earlier) for earlier in (*known, *new)):
            new.append(part)
    return sorted(new, key=lambda part: part.start.timestamp())


def _repeats(part: Development, earlier: Event | Development) -> bool:
    """Bursts often restate their event. A while later, though, a new number is news in any wording."""
    ours, theirs = folded(part.headline), folded(earlier.headline)
    new_numbers = set(_NUMBER.findall(ours)) - set(re.findall(r"\d+", theirs))
    if new_numbers and abs(part.start - earlier.start) > _SAME_MOMENT:
        return False
    pieces = _pieces(ours), _pieces(theirs)
    shared = len(pieces[0] & pieces[1])
    return ours == theirs or (shared > 0 and shared >= _REPEAT * min(map(len, pieces)))


def _pieces(text: str) -> set[str]:
    """Runs of four letters, which match across word endings and in scripts without spaces."""
    return set(re.findall(r"(?=(\w{4}))", text))
