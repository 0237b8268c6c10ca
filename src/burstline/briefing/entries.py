"""What a briefing says of each period: which events, and which of their developments and figures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo
from typing import NamedTuple

from burstline.briefing.developments import worth_telling
from burstline.briefing.periods import Period
from burstline.errors import BurstlineError
from burstline.events import Development, Event, Figure
from burstline.settings import PERIODS

_NEW_FIGURE = 0.5  # what a later figure counts for, as a share of its event's score
_EVER = datetime.min.replace(tzinfo=UTC)


class Quoted(NamedTuple):
    """An event's first report, or the post that its headline is from."""

    time: datetime
    url: str | None


class Entry(NamedTuple):
    event: Event  # with only the developments and figures to tell
    time: datetime  # its start, or the time of its headline if that puts it in a later period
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
        return [sorted(line, key=lambda entry: entry.time.timestamp()) for line in lines.values()]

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
        Section(period, _ranked(entries), 0).strongest(plan.top)
        for period, entries in sorted(found.items(), key=lambda item: item[0].start)
        if period.end > (plan.since or _EVER)
    ]


def _entries(event: Event, posts: Mapping[str, Quoted], plan: Plan) -> Iterator[tuple[Period, Entry]]:
    """One where the event opens, and one for each later period that adds to it."""
    (opening, time), first = _opening(event, posts, plan), posts.get(event.first_post_id)
    parts = defaultdict(list)
    for part in event.developments:
        if part.end >= (plan.since or _EVER):
            parts[plan.period_of(part)].append(part)
    revised = {plan.period(figure.time) for figure in event.figures}
    told: list[Development] = []
    for period in sorted({opening, *parts, *revised}, key=lambda period: period.start):
        if period.start < opening.start:
            continue
        new, continued = worth_telling(event, parts[period], told), period != opening
        told += new
        scores = [part.score for part in new] if continued else [event.score]
        figures: list[Figure] = []
        if period in revised or not continued:
            figures = [figure for figure in event.figures if figure.time < period.end]
            scores.append(_NEW_FIGURE * event.score)
        if scores:
            so_far = replace(event, developments=new, figures=figures)
            yield period, Entry(so_far, time, max(scores), continued, first.url if first else None)


def _opening(event: Event, posts: Mapping[str, Quoted], plan: Plan) -> tuple[Period, datetime]:
    """Never before its headline was written: that would give Friday the result of Saturday's vote."""
    openings = [(plan.period_of(event), event.start)]
    if not plan.live and (source := posts.get(event.headline_post_id or "")):
        openings.append((plan.period(source.time), source.time))
    if plan.since:
        openings.append((plan.period(plan.since), event.start))
    return max(openings, key=lambda opening: opening[0].start)


def _ranked(entries: list[Entry]) -> list[Entry]:
    counting = [entry for entry in entries if entry.event.figures]
    kept = [entry for entry in entries if not _is_overtaken(entry, counting)]
    return sorted(kept, key=lambda entry: (-entry.score, entry.event.id))


def _is_overtaken(entry: Entry, others: list[Entry]) -> bool:
    """Whether all that it adds is a figure, and another entry on the same affair has that or a later one."""
    if not entry.continued or entry.event.developments:
        return False
    ours = entry.event.figures[-1]
    return any(
        theirs.time > ours.time or (theirs.value == ours.value and not other.continued)
        for other in others
        if _are_kin(entry.event, other.event)
        for theirs in other.event.figures
        if theirs.what == ours.what
    )


def _are_kin(one: Event, other: Event) -> bool:
    same_scene = one.place is not None and (one.kind, one.place) == (other.kind, other.place)
    return same_scene or one.storyline == other.storyline
