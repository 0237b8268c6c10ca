"""From the posts of each update to the stream that a file of them all would have given."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from burstline.detectors.contract import State
from burstline.kernels.arrays import Array
from burstline.posts import SCHEMA, TIME, Posts, instants
from burstline.run.online.clock import LATENESS, LEAP, NEVER, Clock, Turn
from burstline.run.online.repeats import Repeats
from burstline.sources.cleaning.identity import identify, post_keys, with_ids

_NO_POSTS = SCHEMA.to_frame()
_HELD = ("waiting", "doubted", "dissenting")
_NAMED = 5  # late posts
_UNUSUAL = 16  # times the usual gap between posts


class Arrivals:
    """Drops repeats, and puts the other posts on the clock."""

    def __init__(self) -> None:
        self.clock, self._repeats = Clock(), Repeats()
        self._waiting = _NO_POSTS  # of the latest instant, since those go in order of id
        self._doubted = _NO_POSTS  # from a post that leaps ahead, until it has its votes
        self._dissenting = _NO_POSTS  # late, but they may yet prove the clock wrong
        self._settled: list[Posts | Turn] = []  # what `settled` will return
        self.late = self.repeated = self.corrections = 0
        self.last_late = _NO_POSTS.select("id", "time")  # a few, by which to find them in the input

    def in_order(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Sorted by time, except that wrong times are not gathered at the ends, where they would agree."""
        if len(rows) < 2 or rows["time"].is_sorted():
            return rows
        times, order = _times(rows), np.arange(len(rows))
        late, stamps = times < self.clock.time - LATENESS, self.clock.trial(times)
        steady = stamps[np.abs(stamps - times) <= LEAP]
        ahead = np.zeros(len(rows), bool)
        if 2 * len(steady) > np.count_nonzero(~late):  # the given order means something
            margin = max(LATENESS, _UNUSUAL * np.median(np.diff(steady, prepend=steady[0])))
            ahead = (stamps != NEVER) & (times - stamps > margin)
        for places in map(np.flatnonzero, (late, ~late & ~ahead)):
            order[places] = places[np.argsort(times[places], kind="stable")]
        return rows[order]

    def add(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Return the rows that are no repeats. Without an id, no row is one."""
        if not len(rows):
            return rows
        places, is_new, start = np.arange(len(rows)), np.zeros(len(rows), bool), 0
        if rows["id"].has_nulls():
            is_new |= rows["id"].is_null().to_numpy()
            places = places[~is_new]
        keys = post_keys(_kept(rows, ~is_new))
        while start < len(rows):
            fresh, done = self._repeats.enter(keys)
            is_new[places[fresh]] = True
            stop = int(places[done - 1]) + 1 if self._repeats.is_full else len(rows)
            self._stamp(_kept(rows.slice(start, stop - start), is_new[start:stop]), ended=False)
            self._repeats.age(self.clock.time)
            keys, places, start = keys[done:], places[done:], stop
        self.repeated += len(rows) - int(np.count_nonzero(is_new))
        return _kept(rows, is_new)

    def end(self) -> None:
        """No more posts will come to vote."""
        self._stamp(_NO_POSTS, ended=True)
        if len(self._dissenting) and len(again := self._hear()):
            self._stamp(again, ended=True)
        self._settle(len(self._waiting))

    def settled(self) -> list[Posts | Turn]:
        """The posts whose place has been settled since the last call, and the clock's turns between them."""
        settled, self._settled = self._settled, []
        return settled

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        """Blank the text, links and author of the posts held here that are among these."""
        gone = pl.col("id").is_in(ids) | pl.col("author").is_in(authors)
        blanks = {"text": pl.lit(""), "author": None, "url": None, "links": None}
        columns = {name: pl.when(gone).then(blank).otherwise(name) for name, blank in blanks.items()}
        self._waiting, self._doubted, self._dissenting = (
            rows.with_columns(**columns) if len(rows) else rows for rows in self._held()
        )

    def held_ids(self) -> pl.Series:
        return pl.concat(rows["id"] for rows in self._held()).drop_nulls()

    def save(self) -> State:
        counts = np.array([self.late, self.repeated, self.corrections])
        held: State = dict(zip(_HELD, self._held(), strict=True))
        return {**held, **self.clock.save(), **self._repeats.save(), "arrivals": counts}

    def restore(self, state: State) -> None:
        self._waiting, self._doubted, self._dissenting = (pl.DataFrame(state[name]) for name in _HELD)
        self.late, self.repeated, self.corrections = np.array(state["arrivals"]).tolist()
        self.clock.restore(state)
        self._repeats.restore(state)

    def _held(self) -> tuple[pl.DataFrame, ...]:
        return self._waiting, self._doubted, self._dissenting

    def _stamp(self, rows: pl.DataFrame, ended: bool) -> None:
        if rows.width > len(SCHEMA):  # no detector sees, or saves, a carried column
            rows = rows.select(SCHEMA.names())
        rows = self._doubted.vstack(rows) if len(self._doubted) else rows
        times = _times(rows)
        while True:
            mark, stamps = self.clock.mark, self.clock.stamp(times, ended)
            done = len(stamps)
            self._place(rows.slice(0, done), times[:done], stamps)
            rows, times = rows.slice(done), times[done:]
            if self.clock.mark not in (mark, None):
                self._turn(Turn.MARK)
            elif not self.clock.must_hear:
                break
            elif len(again := self._hear()):
                rows = again.vstack(rows)
                times = _times(rows)
        self._doubted = rows.rechunk() if len(times) else _NO_POSTS
        if len(self._waiting):
            self._waiting = self._waiting.rechunk()
            self._settle(int(_times(self._waiting).searchsorted(self.clock.reached)))

    def _place(self, rows: pl.DataFrame, times: Array, stamps: Array) -> None:
        if (stamps != times).any():
            if len(late := rows.filter(stamps == NEVER)):
                self.late += len(late)
                self.last_late = self.last_late.vstack(late["id", "time"]).tail(_NAMED).rechunk()
                self._dissenting = self._dissenting.vstack(late).rechunk()
            rows = rows.with_columns(time=pl.Series(stamps).cast(TIME)).filter(stamps != NEVER)
        if len(self._dissenting):
            self._dissenting = self._dissenting.tail(self.clock.dissent)
        self._waiting = self._waiting.vstack(rows)

    def _hear(self) -> pl.DataFrame:
        """The late posts that count after all."""
        late = self._dissenting
        turn = self.clock.hear(_times(late), self._repeats.known_since)
        self._dissenting = late.tail(self.clock.dissent)
        if turn is None:
            return _NO_POSTS
        self.late, self.corrections = self.late - len(late), self.corrections + 1
        self.last_late = self.last_late.clear()
        if turn != Turn.WAIT:
            self._turn(turn)
        return late

    def _turn(self, turn: Turn) -> None:
        self._settle(len(self._waiting))
        self._settled.append(turn)

    def _settle(self, count: int) -> None:
        if count:
            posts, self._waiting = self._waiting.slice(0, count), self._waiting.slice(count).rechunk()
            self._settled.append(
                with_ids(posts) if count == 1 else identify(posts, Counter()).sort("time", "id")
            )


def _kept(rows: pl.DataFrame, keep: Array) -> pl.DataFrame:
    return rows if keep.all() else rows.filter(keep)


def _times(rows: pl.DataFrame) -> Array:
    return instants(rows["time"]).copy()
