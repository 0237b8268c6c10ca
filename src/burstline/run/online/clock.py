"""The stream's clock, which follows the times that most posts agree on.

Forward, it leaps only once the next posts have voted for the leap. Back, it goes only when late posts
outnumber those that brought it here. Both depend on the order of arrival alone, and not on the batches.
"""

import math
from copy import deepcopy
from enum import Enum, auto

import numpy as np

from burstline.detectors.contract import State
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner, kernel
from burstline.posts import DAY, HOUR, MINUTE

LATENESS = 15 * MINUTE  # a post that is further behind the clock is left out
LEAP = MINUTE  # a post that is further ahead needs votes
NEVER = -(2**62)
QUORUM = 64  # late posts that can set the clock back, unless it has taken fewer than that
RECENT = 1 << 14  # posts that can speak for the clock
_FEWEST_VOTES, _MOST_VOTES = 3, 200  # with the leaping post's own
_PACE = 256  # posts over which the usual gap is measured
_FIRST_HEARING = 8
_FAR, _RARE = 3 * HOUR, 24  # a leap of this length, which needs this many votes, is worth a way back
_BEARABLE = DAY  # without a way back, a method that is no further ahead waits, and so keeps its history
_STRAY = 20 * 365 * DAY  # a first post that is so long before the second has a placeholder for a date
_UNDECIDED = -NEVER

_FACTS = np.dtype(
    [
        (name, np.int64)
        for name in (
            "time",
            "reached",  # the last stamp, which is ahead of `time` after the clock has been set back a little
            "taken",  # posts
            "lead",  # of late posts over others, since they were last level
            "dissent",  # the late posts in that time
            "hearing",  # the dissent at which they are next heard
            "start",  # the first time
            "gap_start",  # of the longest leap
            "gap_end",
            "mark",  # the stamp before a rare leap, or NEVER
            "marked",  # the posts taken by then
        )
    ]
)


class Turn(Enum):
    """What the clock asks of a method, whose time only runs forward."""

    MARK = auto()  # keep a copy, since a rare leap follows
    BACK = auto()  # that leap was wrong: go on from the copy
    WAIT = auto()  # stand still until the clock has caught up
    ANEW = auto()  # start again


class Clock:
    def __init__(self) -> None:
        self._facts, self._recent = np.zeros(1, _FACTS), np.full(RECENT, NEVER)  # a ring of its times
        self._set(time=NEVER, reached=NEVER, mark=NEVER, hearing=_FIRST_HEARING)

    @classmethod
    def at(cls, time: int, recent: Array, *, doubtful: bool) -> "Clock":
        """A clock that has run for long, of whose posts only some recent times are known."""
        clock, recent = cls(), np.sort(recent)[-RECENT:]
        clock._recent[RECENT - len(recent) :] = recent
        clock._set(time=time, reached=time, taken=RECENT, start=time if doubtful else NEVER)
        return clock

    @property
    def time(self) -> int:
        return self._get("time")

    @property
    def reached(self) -> int:
        return self._get("reached")

    @property
    def dissent(self) -> int:
        """How many of the latest late posts may yet prove the clock wrong."""
        return self._get("dissent")

    @property
    def mark(self) -> tuple[int, int] | None:
        """Where a copy of the method is wanted. It lapses once enough posts have borne the leap out."""
        return None if self._get("mark") == NEVER else (self._get("mark"), self._get("marked"))

    @property
    def must_hear(self) -> bool:
        return self.dissent >= self._get("hearing")

    def stamp(self, times: Array, ended: bool) -> Array:
        """The time at which each post counts, or NEVER. Times that are in order stay as they are.

        It stops short before a post that still needs votes, at a new `mark`, and after one that makes it
        `must_hear`.
        """
        stamps = np.full(len(times), NEVER)
        return stamps[: _stamp(times, ended, self._facts, self._recent, stamps)]

    def trial(self, times: Array) -> Array:
        """The stamps that these would get as the end of the stream. The clock stays as it is."""
        clock = deepcopy(self)
        clock._set(reached=self.time, hearing=len(times) + self.dissent + 1, lead=len(times) + 1)
        clock._set(mark=0, marked=-NEVER)
        return clock.stamp(times, ended=True)

    def hear(self, late: Array, known_since: int) -> Turn | None:
        """Weigh the times of the dissent. If they win, go back so that they can be stamped again.

        Before `known_since`, a post might be a repeat and nobody would know.
        """
        stamps, taken = Clock().trial(late), self._get("taken")
        agreeing = stamps[np.abs(stamps - late) <= LATENESS]
        backwards = late[-1] < late[0] and np.mean(np.diff(late) < 0) > 0.75
        is_stream = 2 * len(agreeing) > len(late) and not backwards
        if is_stream:
            theirs = int(agreeing[3 * len(agreeing) // 4])
            support = max(int(np.count_nonzero(self._recent > theirs + LATENESS)), min(QUORUM - 1, taken))
            skipped = theirs < self._get("start") or self._get("gap_start") <= theirs < self._get("gap_end")
            if len(late) > support and (skipped or theirs >= known_since):
                return self._go_back(theirs, len(late))
        if len(late) > RECENT or (len(late) >= QUORUM and not is_stream):
            self._end_dissent()
        else:
            self._set(hearing=len(late) * 3 // 2)
        return None

    def save(self) -> State:
        return {"clock": self._facts, "clock_recent": self._recent}

    def restore(self, state: State) -> None:
        self._facts[:], self._recent[:] = state["clock"], state["clock_recent"]

    def _go_back(self, time: int, posts: int) -> Turn:
        self._end_dissent()
        np.minimum(self._recent, time, out=self._recent)
        mark, ahead = self._get("mark"), self.reached - time
        self._set(time=NEVER, mark=NEVER)
        if mark != NEVER and mark - LATENESS <= time and ahead > _FAR:
            self._set(reached=mark + 1)
            return Turn.BACK
        if ahead <= _BEARABLE and self._get("taken") >= posts:
            return Turn.WAIT
        self._recent[:] = NEVER
        self._set(reached=NEVER, taken=0, gap_start=0, gap_end=0)
        return Turn.ANEW

    def _end_dissent(self) -> None:
        self._set(lead=0, dissent=0, hearing=_FIRST_HEARING)

    def _get(self, name: str) -> int:
        return int(self._facts[name][0])

    def _set(self, **facts: int) -> None:
        for name, value in facts.items():
            self._facts[name] = value


@kernel
def _stamp(times: Array, ended: bool, facts: Array, recent: Array, stamps: Array) -> int:
    clock = facts[0]
    for post in range(len(times)):
        time, later = times[post], times[post + 1 :]
        while time > clock.time + LEAP:
            needed = _votes_needed(time, clock.time, clock.taken, recent)
            chosen = _vote(time, later, clock.time, needed, ended)
            if chosen == _UNDECIDED:
                return post
            if chosen == time:
                if clock.mark == NEVER and needed >= _RARE and time > clock.reached + _FAR:
                    clock.mark, clock.marked = clock.reached, clock.taken
                    return post
                break
            time = chosen  # which needs votes in its turn
        if time == NEVER or time < clock.time - LATENESS:
            clock.lead, clock.dissent = clock.lead + 1, clock.dissent + 1
            if clock.dissent >= clock.hearing:
                return post + 1
            continue
        if not clock.taken:
            clock.start = time
        elif clock.time != NEVER and time - clock.time > clock.gap_end - clock.gap_start:
            clock.gap_start, clock.gap_end = clock.time, time
        recent[clock.taken % RECENT] = clock.time = max(clock.time, time)
        # While it waits for the clock, each post is an instant of its own, so that none waits for the next.
        stamps[post] = clock.reached = clock.time if clock.time >= clock.reached else clock.reached + 1
        clock.taken, clock.lead = clock.taken + 1, max(clock.lead - 1, 0)
        if clock.taken > clock.marked + RECENT:
            clock.mark = NEVER
        if not clock.lead:
            clock.dissent, clock.hearing = 0, _FIRST_HEARING
    return len(times)


@inner
def _votes_needed(time: int, clock: int, taken: int, recent: Array) -> int:
    """The root of how many posts the leap would skip. So the wait is far shorter than the leap itself."""
    if clock == NEVER:
        return _FEWEST_VOTES
    posts = min(taken, _PACE)
    usual_gap = max(clock - recent[(taken - posts) % RECENT], 1) / posts
    return max(_FEWEST_VOTES, int(min(math.sqrt((time - clock) / usual_gap), _MOST_VOTES, taken)))


@inner
def _vote(time: int, later: Array, clock: int, needed: int, ended: bool) -> int:
    """`time` once it leads by enough votes, or an earlier time once it has lost its lead.

    Late posts have no vote. A tie goes against the leap, except at the start.
    """
    lead, earliest, most = 1, -NEVER, 4 * needed + QUORUM
    for other in later[:most]:
        if other < clock - LATENESS:
            continue
        lead, earliest = lead + (1 if other >= time - LEAP else -1), min(earliest, other)
        if lead < (clock != NEVER):
            return int(max(earliest, clock))
        if lead >= needed:
            return NEVER if clock == NEVER and earliest > time + _STRAY else time
    if len(later) >= most:
        return min(time, earliest) if clock == NEVER else clock
    return time if ended else _UNDECIDED
