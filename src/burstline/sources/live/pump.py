"""From a blocking source of JSON frames to arrivals, through a thread and a bounded queue."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from queue import Full, Queue
from typing import TypeAlias, TypeVar

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources.carried.names import CARRIED
from burstline.sources.cleaning.account import Account
from burstline.sources.cleaning.clean import clean
from burstline.sources.cleaning.identity import with_ids
from burstline.sources.cleaning.narrow import Narrowing
from burstline.sources.cleaning.notices import edits_in
from burstline.sources.cleaning.times import DateOrder
from burstline.sources.formats.choice import Seen
from burstline.sources.formats.json_records import read_frames
from burstline.sources.live.feed import MOST, NO_POSTS, TICK, Arrival
from burstline.sources.platforms import Deletions
from burstline.sources.table import MARK, wanted_columns

T = TypeVar("T")
Item: TypeAlias = tuple[bytes, str | None] | list[bytes] | str
"""A frame with the cursor that resumes after it, several that have no cursor, or a note."""
Source: TypeAlias = Callable[[threading.Event], Iterator[Item]]
"""It runs in its own thread, and should end soon after the event is set."""

LONGEST_FRAME = 1 << 24  # bytes
_QUIET = 60  # seconds between reports of malformed frames


def pump(
    source: Source, reader: "FrameReader", cursor: str | None, stop: threading.Event, most: int = MOST
) -> Iterator[Arrival]:
    """An arrival is made of `most` items or fewer."""
    queue: Queue[Item | Exception | None] = Queue(2 * most)
    halt = threading.Event()
    threading.Thread(target=fill, args=(source, queue, halt), name="feed", daemon=True).start()
    try:
        while not stop.is_set():
            if queue.qsize() < most:
                stop.wait(TICK)
            frames, notes, failure, ended = [], [], None, False
            for _ in range(min(queue.qsize(), most)):
                item = queue.get_nowait()
                if isinstance(item, tuple):
                    frames.append(item[0])
                    cursor = item[1] or cursor
                elif isinstance(item, list):
                    frames += item
                elif isinstance(item, str):
                    notes.append(item)
                else:
                    failure, ended = item, True
            posts, deletions = reader.read(frames)
            yield Arrival(posts, deletions, cursor, notes + reader.notes(ended), *reader.dropped())
            if failure:
                raise failure
            if ended:
                reader.require_posts()
                return
    finally:
        halt.set()


def fill(
    source: Callable[[threading.Event], Iterator[T]],
    queue: Queue[T | Exception | None],
    halt: threading.Event,
) -> None:
    """Queue the source's items, and then its error or None."""

    def put(item: T | Exception | None) -> bool:
        while not halt.is_set():
            with suppress(Full):
                queue.put(item, timeout=TICK)
                return True
        return False

    try:
        if all(map(put, source(halt))):
            put(None)
    except Exception as error:  # raised again in the thread that reads the feed
        put(error)


def lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    return chain.from_iterable(lines_by_chunk(chunks))


def lines_by_chunk(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Each line as soon as it is whole. An endless one is cut, and so counts as malformed."""
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield whole
        if len(rest) > LONGEST_FRAME:
            yield [rest[:1]]
            rest = b""
    if rest:
        yield [rest]


class FrameReader:
    """The file readers' parsing, a few frames at a time."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self._name, self._options = name, options
        self._narrowing, self._order = Narrowing(options), DateOrder(options.date_order)
        self._account = Account(name, "frame", options.strict)
        self._notices = Deletions()
        self._seen: Seen = {}
        self._said: set[str] = set()
        self._frames = self._posts = self._unreadable = self._unwanted = 0
        self._quiet_until = 0.0

    def read(self, frames: list[bytes]) -> tuple[pl.DataFrame, Deletions]:
        if not frames:
            return NO_POSTS, Deletions()
        wanted = {**wanted_columns(self._options), MARK: []}
        table, deletions = read_frames(frames, self._name, wanted, self._notices, self._seen)
        self._notices = deletions
        table.rows = table.rows.with_columns(pl.col("place") + self._frames)
        table.skipped = {reason: places + self._frames for reason, places in table.skipped.items()}
        self._frames += len(frames)
        self._unreadable += sum(map(len, table.skipped.values()))
        self._posts += bool(deletions)  # notices alone are worth sending
        if not len(table.rows):
            self._account.skip(table.skipped)
            return NO_POSTS, deletions
        rows = clean(table, self._options, self._account, self._order)
        self._posts += len(rows)
        self._unreadable += len(table.rows) - len(rows)
        deletions.edits += edits_in(rows)
        if deletions.edits:  # one version of a post will do, since the edits bring it up to date
            edited = pl.col("id").is_in([edit.id for edit in deletions.edits])
            rows = rows.remove(edited & ~pl.col("id").is_first_distinct())
        left_out: list[tuple[str, int]] = []
        rows = with_ids(self._narrowing.apply(rows, left_out))
        self._unwanted += sum(count for _, count in left_out)
        return rows.select(*SCHEMA, pl.selectors.by_name("author_id", require_all=False), CARRIED), deletions

    def dropped(self) -> tuple[int, int]:
        """How many were unreadable, and how many unwanted, since the last call."""
        counts, self._unreadable, self._unwanted = (self._unreadable, self._unwanted), 0, 0
        return counts

    def notes(self, ended: bool) -> list[str]:
        """What was assumed, once, and what was skipped, now and then."""
        if not ended and time.monotonic() < self._quiet_until:
            return []
        notes = [note for note in dict.fromkeys(self._account.summary()) if note not in self._said]
        self._said.update(self._account.notes)
        self._account = Account(self._name, "frame", self._options.strict)
        if notes:
            self._quiet_until = time.monotonic() + _QUIET
        return notes

    def require_posts(self) -> None:
        if self._frames and not self._posts:
            raise BurstlineError(
                f"{self._name} held no posts. Send one JSON object a line, each with a time and a text."
            )
