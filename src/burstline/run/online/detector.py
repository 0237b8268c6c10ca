"""Detecting events in posts as they arrive."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from datetime import datetime, timedelta
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
import polars as pl

from burstline.choosing import split_choice
from burstline.describe.background import Background
from burstline.describe.events import describe
from burstline.describe.linking import Linker
from burstline.describe.signatures import signatures
from burstline.detectors.contract import State, StreamingDetector
from burstline.detectors.driver import driver_for
from burstline.errors import BurstlineError
from burstline.events import ONGOING, Event, with_storyline
from burstline.findings import NOTHING, Found
from burstline.methods import DEFAULT_METHOD, METHODS
from burstline.posts import MINUTE, Posts, moment
from burstline.run.batch import ranked, split_options
from burstline.run.feed import BATCH, feed
from burstline.run.online import snapshot
from burstline.run.online.arrivals import Arrivals
from burstline.run.online.clock import LATENESS, NEVER, Turn
from burstline.run.online.edits import WORDING, Edits, unquoting
from burstline.run.online.updates import Update, Updates
from burstline.run.online.upgrade import RELEASED
from burstline.settings import CHOICES, require_effect
from burstline.sources.cleaning.narrow import Narrowing
from burstline.system.forks import require_threads
from burstline.text.words import WordReader
from burstline.wording import counted

_READ_OPTIONS = ("timezone", "lang", "date_order")
# Describing an event costs as much as taking dozens of posts singly. So after an update of under _SMALL
# posts, events that have only grown wait, for _PATIENCE posts at most.
_SMALL, _PATIENCE = 20, 1000
_COPY = "copy of "  # before the names of its parts in a saved state
CORRECTED = "The clock was set back, since most posts are behind it. Some earlier posts had a wrong time."


class Detector:
    """Takes posts in batches of any size, and finds the events that `detect` finds in them all.

    Twevent is the exception: `detect` compares each window with the whole input, and this with the past.

    The options are timezone, lang, date_order and the method's own. With `ongoing`, topics that were under
    way at the start are returned too. Options such as kind and near choose among the events returned.
    """

    def __init__(self, method: str = DEFAULT_METHOD, *, ongoing: bool = False, **options: Any) -> None:
        if method not in METHODS:
            raise BurstlineError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
        allowed = (*METHODS[method].options, *_READ_OPTIONS, "wiki", "ongoing", *CHOICES)
        if unknown := options.keys() - allowed:
            raise BurstlineError(
                f"A {method} Detector has no option {min(unknown)!r}. Choose from {', '.join(allowed)}."
            )
        self._choice, options = split_choice(options)
        # The ids that the choice kept out of the last answer, to drop if they are held.
        self.unchosen: list[str] = []
        self._options = {"method": method, **options}
        self._reading, self.settings = split_options(self._options)
        require_effect(self.settings)
        require_threads()
        self._ongoing, self._finished = ongoing, False
        self._updates = Updates(self._reading)
        self._patience = _PATIENCE  # posts that may yet come before mere growth is returned
        self._arrivals, self._reader = Arrivals(), WordReader(self.settings.lang)
        self._detector = driver_for(self.settings).detector()
        self._copy: StreamingDetector | None = None  # from before a leap that may prove wrong
        self._abandoned: list[StreamingDetector] = []  # left ahead by the clock, with findings still owed
        self._background, self._copy_background = (Background(self.settings.lang) for _ in range(2))
        self._edits, self._linker = Edits(), Linker()
        self._owed: list[Event] = []  # described before it was loaded, and not yet returned

    def update(self, posts: Update) -> list[Event]:
        """Take the next posts, and return the events that are new or changed, strongest first.

        Each replaces the earlier one with its id, and those whose ids are in its `absorbed`. Posts of the
        latest instant count once a later post has come. A post up to 15 minutes late counts as arriving now.
        With under 20 posts a call, an event that has only grown may wait for up to 1,000 more.
        """
        require_threads()
        rows, late, corrections = self._updates.read(posts), self.late, self.corrections
        self.unchosen = []
        settled = self.add(self._arrivals.in_order(rows))
        if self.corrections > corrections:
            warnings.warn(CORRECTED, stacklevel=2)
        if self.late > late:
            warnings.warn(
                f"Left out {counted(self.late - late, 'post')} over {LATENESS // MINUTE} minutes late.",
                stacklevel=2,
            )
        self._patience -= len(rows)
        return self.changes(new_only=len(rows) < _SMALL and self._patience > 0) if settled else []

    def add(self, posts: pl.DataFrame) -> bool:
        """Take posts with the columns of `read_posts`, in order of arrival. Return whether any counts yet."""
        self.admit(posts)
        return self._take_settled()

    def admit(self, posts: pl.DataFrame) -> pl.DataFrame:
        """Only put posts on the clock, and return those that were no repeats. `catch_up` must follow."""
        require_threads()
        if self._finished:
            raise BurstlineError("This Detector has finished. Make a new one, or load one saved earlier.")
        return self._arrivals.add(posts)

    def catch_up(self) -> list[Event]:
        """Detect in the admitted posts, and return what is new. The clock may be read meanwhile."""
        return self.changes(new_only=True) if self._take_settled() else []

    def reconsider(self, posts: pl.DataFrame) -> None:
        """Take posts again that were counted as late."""
        self._arrivals.late -= min(len(posts), self.late)
        self.add(posts)

    def changes(self, *, new_only: bool = False) -> list[Event]:
        """The events that are new or changed since they were last returned. `new_only` costs far less."""
        require_threads()
        events = self._events(self._detector.changes(new_only=new_only))
        if not new_only:
            self._background.trim()
            self._patience = _PATIENCE
        return events

    def forget(self, ids: Sequence[str] = (), authors: Sequence[str] = ()) -> None:
        """Blank the text, links and author of deleted posts. Their ids stay, and so do the counts."""
        require_threads()
        if ids or authors:
            self._patience = 0  # an event may quote these
            self._arrivals.forget(ids, authors)
            for detector in self._methods():
                detector.forget(ids, authors)
            self._edits.forget(ids, authors)
            self._owed = [unquoting(event, set(ids)) for event in self._owed]

    def reword(self, posts: Sequence[Mapping[str, Any]]) -> None:
        """Have events quote edited posts as they are now. Each has an id, author, text and links."""
        if posts:
            self.forget([post["id"] for post in posts])
            self._edits.add(pl.DataFrame(posts, WORDING))

    def held_ids(self) -> pl.Series:
        """The posts that are part of an open event, or may yet be."""
        return pl.concat([*(method.held_ids() for method in self._methods()), self._arrivals.held_ids()])

    @property
    def clock(self) -> datetime | None:
        """How far the stream has come, in the posts' own time."""
        clock = self._arrivals.clock.time
        return None if clock == NEVER else moment(clock)

    @property
    def late(self) -> int:
        """How many posts came too late to count."""
        return self._arrivals.late

    @property
    def last_late(self) -> pl.DataFrame:
        """The `id` and `time` of the last few of them."""
        return self._arrivals.last_late

    @property
    def repeats(self) -> int:
        """How many posts were dropped because they had come before."""
        return self._arrivals.repeated

    @property
    def corrections(self) -> int:
        """How often the clock was set back."""
        return self._arrivals.corrections

    @property
    def open_stories(self) -> int:
        return self._detector.open_stories

    @property
    def warming_up(self) -> bool:
        return self._detector.warming_up

    def finish(self) -> list[Event]:
        """End the stream, and return the events that are still owed."""
        require_threads()
        if not self._finished:
            self._arrivals.end()
            self._take_settled()
        found, self._finished = NOTHING if self._finished else self._detector.finish(), True
        return self._events(found)

    def save(self, path: str | PathLike[str] | BinaryIO) -> None:
        """Write all that `load` needs to one file, which replaces an earlier one only once it is complete."""
        options = {
            name: f"{value.total_seconds():f}s" if isinstance(value, timedelta) else value
            for name, value in self._options.items()
        }
        self._close_abandoned()
        facts = {
            "options": options | self._choice.options,
            "ongoing": self._ongoing,
            "finished": self._finished,
            "columns": self._updates.seen,
            "patience": self._patience,
        }
        state = {**self._detector.save(), **self._arrivals.save(), "languages": self._reader.history}
        state |= self._background.save()
        if self._copy:
            copy = {**self._copy.save(), **self._copy_background.save()}
            state |= {_COPY + name: part for name, part in copy.items()}
        if len(self._edits):
            self._edits.keep_only(self.held_ids())
        state |= self._edits.save()
        state["owed"] = np.frombuffer(msgspec.json.encode(self._owed), np.uint8)
        state["storylines"] = np.frombuffer(self._linker.save(), np.uint8)
        snapshot.write(_place(path), facts, state)

    @classmethod
    def load(cls, path: str | PathLike[str] | BinaryIO) -> "Detector":
        """A detector that goes on exactly as the saved one would have. One of 0.1.0 may be rebuilt."""
        loaded = cls._read(path)
        loaded.take_over(None)
        return loaded

    @classmethod
    def inherited(cls, saved: BinaryIO | None, **options: Any) -> "Detector":
        """The detector of a store of 0.1.0. Add the posts that came after its snapshot, then `take_over`."""
        if saved:
            return cls._read(saved)
        detector = cls(**options)
        detector._detector = driver_for(detector.settings).upgraded(None)
        return detector

    def take_over(self, events: Iterable[Event] | None) -> bool:
        """End an upgrade, as `Driver.take_over` does."""
        kept = None if events is None else map(self._linker.keep, events)
        return driver_for(self.settings).take_over(self._detector, kept)

    @classmethod
    def _read(cls, path: str | PathLike[str] | BinaryIO) -> "Detector":
        with snapshot.reading(_place(path)) as (facts, state):
            if not METHODS[facts["options"]["method"]].phrases:  # 0.1.0 took a table that it did not use
                facts["options"].pop("wiki", None)
            loaded = cls(ongoing=facts["ongoing"], **facts["options"])
            loaded._finished, loaded._updates.seen = facts["finished"], facts.get("columns", {})
            loaded._patience = facts.get("patience", 0)
            if RELEASED in state:
                loaded._detector = driver_for(loaded.settings).upgraded(state)
            else:
                loaded._detector.restore(state)
            if copy := {name.removeprefix(_COPY): state[name] for name in state if name.startswith(_COPY)}:
                loaded._copy = loaded._restored(copy)
                loaded._copy_background.restore(copy)
            loaded._background.restore(state)
            loaded._arrivals.restore(state)
            loaded._edits.restore(state)
            loaded._reader.history[:] = np.asarray(state["languages"])
            owed = msgspec.json.decode(np.asarray(state["owed"]).tobytes(), type=list[Event])
            loaded._owed = list(map(with_storyline, owed))
            if "storylines" in state:
                loaded._linker.restore(np.asarray(state["storylines"]).tobytes())
        return loaded

    def _take_settled(self) -> bool:
        settled = self._arrivals.settled()
        for step in settled:
            if not isinstance(step, Turn):
                self._take(step)
            elif step == Turn.MARK:
                self._copy = self._restored(self._detector.save())
                self._copy_background = deepcopy(self._background)
            else:
                self._abandoned.append(self._detector)
                copy = self._copy if step == Turn.BACK else None
                self._background = self._copy_background if copy else Background(self.settings.lang)
                self._detector, self._copy = copy or driver_for(self.settings).detector(), None
        if self._copy and not self._arrivals.clock.mark:
            self._copy = None
        return bool(settled)

    def _restored(self, state: State) -> StreamingDetector:
        (method := driver_for(self.settings).detector()).restore(state)
        return method

    def _methods(self) -> list[StreamingDetector]:
        return [self._detector, *self._abandoned, *([self._copy] if self._copy else [])]

    def _close_abandoned(self) -> None:
        while self._abandoned:
            self._owed += self._described(self._abandoned.pop(0).finish())

    def _described(self, found: Found) -> list[Event]:
        findings = [one for one in found.findings if self._ongoing or one.status != ONGOING]
        edited = Found(findings, self._edits.applied(found.posts))
        events = describe(edited, self.settings, self._background)
        return self._linker.link(events, signatures(edited, self._linker.knows))

    def _take(self, posts: Posts) -> None:
        posts = self._edits.applied(posts)
        if self._reading.lang and posts["lang"].null_count() < len(posts):
            posts = Narrowing(self._reading).apply(posts, [])
        for _ in feed(self._background.passing(posts.iter_slices(BATCH)), self._reader, self._detector):
            pass

    def _events(self, found: Found) -> list[Event]:
        self._close_abandoned()
        if not (found.findings or self._owed):
            self.unchosen = []
            return []
        events = {event.id: event for event in self._owed + self._described(found)}.values()
        self._owed = []
        wanted, others = self._choice.divide([e for e in events if self._ongoing or e.status != ONGOING])
        self.unchosen = [name for event in others for name in (event.id, *event.absorbed)]
        return ranked(wanted)


def _place(path: str | PathLike[str] | BinaryIO) -> Path | BinaryIO:
    return Path(path) if isinstance(path, str | PathLike) else path
