"""What a briefing says of each period: which events, and which of their developments and figures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from burstline.briefing.periods import Period
from burstline.errors import BurstlineError
from burstline.events import ONGOING, Development, Event
from burstline.settings import PERIODS
from burstline.text.folding import folded

_DEVELOPMENTS = 2  # in an entry, at most
_WEAKEST = 0.2  # a development's score, as a share of its event's
_NEW_FIGURE = 0.5  # what a later figure counts for, as a share of its event's score
_REPEAT = 0.5  # the share of a headline that an earlier one must have, for it to say nothing new
_SAME_MOMENT = timedelta(minutes=10)
_EVER = datetime.min.replace(tzinfo=UTC)


class Quoted(NamedTuple):
    """An event's first report, or the post that its headline is from."""

    time: datetime
    url: str | None


class Entry(NamedTuple):
    event: Event  # with only the developments to tell, and the figures up to the period's end
    score: float  # of what happened in this period
    continued: bool  # it began in an earlier period
    link: str | None  # to its first report


class Section(NamedTuple):
    period: Period
    entries: list[Entry]  # strongest first
    others: int  # the entries that were too weak

    def storylines(self) -> list[list[Entry]]:
        """In order of their strongest entries. Within each, the entries are in order of time."""
        lines = defaultdict(list)
        for entry in self.entries:
            lines[entry.event.storyline or entry.event.id].append(entry)
        return [sorted(line, key=lambda entry: entry.event.start.timestamp()) for line in lines.values()]

    def strongest(self, top: int) -> "Section":
        return Section(self.period, self.entries[:top], self.others + len(self.entries[top:]))


@dataclass(frozen=True)
class Plan:
    every: str
    top: int  # entries in a period
    zone: tzinfo
    since: datetime | None = None
    live: bool = False  # a period is told as it ends, so what is detected later belongs to the next

    def __post_init__(self) -> None:
        if self.every not in PERIODS:
            raise BurstlineError(f"There is no briefing by {self.every!r}. Give {' or '.join(PERIODS)}.")
        if not isinstance(self.top, int) or self.top < 1:
            raise BurstlineError(f"--top {self.top} would keep no event. Give a whole number from 1.")

    def period(self, moment: datetime) -> Period:
        return Period.around(moment, self.every, self.zone)

    def period_of(self, burst: Event | Development) -> Period:
        # A window is detected at its very end, which may be midnight.
        return self.period(
            max(burst.start, burst.detected_at - timedelta(microseconds=1)) if self.live else burst.start
        )


def quoted_ids(events: Iterable[Event]) -> list[str]:
    """The posts that `sections` needs."""
    return [name for event in events for name in (event.first_post_id, event.headline_post_id) if name]


def sections(events: Iterable[Event], posts: Mapping[str, Quoted], plan: Plan) -> list[Section]:
    """In order of time, for the periods in which something happened. Topics may be among `events`."""
    found = defaultdict(list)
    for event in events:
        for period, entry in _entries(event, posts, plan):
            found[period].append(entry)
    return [
        Section(period, sorted(entries, key=lambda entry: (-entry.score, entry.event.id)), 0).strongest(
            plan.top
        )
        for period, entries in sorted(found.items(), key=lambda item: item[0].start)
        if period.end > (plan.since or _EVER)
    ]


def _entries(event: Event, posts: Mapping[str, Quoted], plan: Plan) -> Iterator[tuple[Period, Entry]]:
    """One where the event opens, and one for each later period that adds to it."""
    opening, first = _opening(event, posts, plan), posts.get(event.first_post_id)
    parts = defaultdict(list)
    for part in event.developments:
        if part.headline and part.score >= _WEAKEST * event.score and part.end >= (plan.since or _EVER):
            parts[plan.period_of(part)].append(part)
    revised = {plan.period(figure.time) for figure in event.figures}
    told: list[Event | Development] = [event]
    for period in sorted({opening, *parts, *revised}, key=lambda period: period.start):
        if period.start < opening.start:
            continue
        new: list[Development] = []
        for part in sorted(parts[period], key=lambda part: -part.score):
            if len(new) < _DEVELOPMENTS and not any(_repeats(part, earlier) for earlier in (*told, *new)):
                new.append(part)
        told += new
        scores = [part.score for part in new]
        if period == opening:
            scores = [event.score]
        elif period in revised:
            scores.append(_NEW_FIGURE * event.score)
        if scores:
            figures = [figure for figure in event.figures if figure.time < period.end]
            new.sort(key=lambda part: part.start.timestamp())
            so_far = replace(event, developments=new, figures=figures)
            yield period, Entry(so_far, max(scores), period != opening, first.url if first else None)


def _opening(event: Event, posts: Mapping[str, Quoted], plan: Plan) -> Period:
    """Never before its headline was written: that would give Friday the result of Saturday's vote."""
    periods = [plan.period_of(event)]
    if not plan.live and (source := posts.get(event.headline_post_id or "")):
        periods.append(plan.period(source.time))
    if plan.since and event.status != ONGOING:
        periods.append(plan.period(plan.since))
    return max(periods, key=lambda period: period.start)


def _repeats(part: Development, earlier: Event | Development) -> bool:
    """Bursts often restate their event. A while later, though, a new number is news in any wording."""
    ours, theirs = folded(part.headline), folded(earlier.headline)
    new_numbers = set(re.findall(r"\d+", ours)) - set(re.findall(r"\d+", theirs))
    if new_numbers and abs(part.start - earlier.start) > _SAME_MOMENT:
        return False
    pieces = _pieces(ours), _pieces(theirs)
    shared = len(pieces[0] & pieces[1])
    return ours == theirs or (shared > 0 and shared >= _REPEAT * min(map(len, pieces)))


def _pieces(text: str) -> set[str]:
    """Runs of four letters, which match across word endings and in scripts without spaces."""
    return set(re.findall(r"(?=(\w{4}))", text))
