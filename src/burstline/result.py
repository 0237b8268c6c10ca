"""What a run hands back."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import polars as pl

from burstline.choosing import Choice
from burstline.describe.storylines import storylines_with
from burstline.events import EVENT, Event, Storyline
from burstline.output import briefings, files, notebook, tables
from burstline.output.comparison import comparison
from burstline.output.engagement import engagement
from burstline.output.outcome import Outcome
from burstline.output.pandas_frames import to_pandas
from burstline.output.paths import (
    check_paths,
    check_places,
    is_briefing,
    is_plot,
    is_report,
    require_matplotlib,
)
from burstline.output.timeline import timeline
from burstline.settings import DAILY, DEFAULT_BRIEFED, Settings, require_assignments, zone
from burstline.sources.origin import ChangedError
from burstline.system.forks import require_threads
from burstline.wording import counted, period

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from burstline.sources import InputSummary


@dataclass(frozen=True, repr=False)
class Result(Outcome):
    """The events of one run, strongest first. It can be iterated and indexed like a list of them."""

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events)

    def __len__(self) -> int:
        return len(self.events)

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> list[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | list[Event]:
        return self.events[index]

    @cached_property
    def storylines(self) -> list[Storyline]:
        """Strongest first. Every event is in one, many of them alone. A choice leaves each whole."""
        return storylines_with(self.events, [event for event in self.unchosen if event.status == EVENT])

    def choose(self, **options: Any) -> "Result":
        """Only the events and topics that satisfy kind, not_kind, country, near, radius, only and mute."""
        return chosen(self, Choice(**options))

    def to_frame(self, *, ongoing: bool = False) -> pl.DataFrame:
        """A row per event, with a column for each field of `Event`. Any ongoing topics come last."""
        return tables.event_table(self._rows(ongoing), self.settings.timezone)

    def to_pandas(self, *, ongoing: bool = False) -> Any:
        """`to_frame` as a pandas frame. `burstline.to_pandas` converts the other tables."""
        return to_pandas(self.to_frame(ongoing=ongoing))

    def timeline(self, every: str | timedelta = "1h", *, ongoing: bool = False) -> pl.DataFrame:
        """A row per event and period: event_id, name, time, posts and stream_posts."""
        return timeline(self._rows(ongoing), self.stream, every, self.settings.timezone)

    def compare(self, column: str, *, ongoing: bool = False) -> pl.DataFrame:
        """A row per event and value of an input's column: its posts, authors and share, and the stream's."""
        return comparison(self._rows(ongoing), self.stream, column)

    def engagement(self, *, ongoing: bool = False) -> pl.DataFrame:
        """A row per event: its top authors, and the sums of likes and reposts where the input has them."""
        posts, parts = self.posts(ongoing=ongoing), self.stream.columns("id", "repost_of")
        reposts = pl.concat([pl.Series(dtype=pl.String), *(part.drop_nulls()["id"] for part in parts)])
        return engagement(self._rows(ongoing), posts, reposts)

    def plot(
        self, event: Event | str | Sequence[Event | str] | None = None, *, ongoing: bool = False
    ) -> "Figure":
        """A matplotlib figure of the ten strongest events, of a list of events, or of one in detail."""
        require_threads()
        require_matplotlib()
        from burstline.output import plots

        return plots.plot(self, event, ongoing)

    def posts(self, *, ongoing: bool = False) -> pl.DataFrame:
        """A row per event and post: event_id, post_id, time, author, text, link and the carried columns.

        Those are the input's other columns and, for a data frame, each post's position as `input_row`.
        """
        posts = tables.post_table(self._rows(ongoing), self.stream, self.settings.timezone)
        try:
            return tables.with_carried(posts, self._carried)
        except ChangedError as error:
            warnings.warn(str(error), stacklevel=2)
            return posts

    @cached_property
    def _carried(self) -> pl.DataFrame:
        """Kept, since it may take a second reading of the input."""
        ids = [post_id for event in self._rows(ongoing=True) for post_id in event.post_ids]
        return self.stream.carried(pl.Series(ids, dtype=pl.String))

    def assignments(self) -> pl.DataFrame:
        """A row per post of the input: id, story and novelty (higher is newer). For streaming methods."""
        from burstline.output.assignments import assignments

        require_threads()
        require_assignments(self.settings.method)
        return assignments(self.stream, self.placements)

    def briefing(self, every: str = DAILY, top: int = DEFAULT_BRIEFED) -> str:
        """The `top` strongest events of each "day" or "week", as Markdown."""
        require_threads()
        return briefings.text(self, every, top)

    def write(
        self,
        path: str | PathLike[str],
        *,
        ongoing: bool = False,
        every: str = DAILY,
        top: int = DEFAULT_BRIEFED,
    ) -> None:
        """Write the events to a .jsonl, .csv, .parquet or .geojson file, or a report to an .html file.

        A report always has the ongoing topics. A .png, .svg or .pdf file gets the figure of `plot`,
        and an .md file the `briefing`, which `every` and `top` are for.
        """
        require_threads()
        check_paths([path], self._inputs(), [path], [path])
        if is_report(path):
            from burstline.output import report

            report.write(self, Path(path))
        elif is_briefing(path):
            briefings.write(self.briefing(every, top), path)
        elif is_plot(path):
            from burstline.output import plots

            plots.write(self, Path(path), ongoing)
        else:
            files.write_events(self._rows(ongoing), self.settings.timezone, path)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the whole result, with every post of the input, for `burstline.load`."""
        from burstline.output import saved

        require_threads()
        check_places([path], self._inputs())
        saved.write(self, Path(path))

    def summary(self) -> list[str]:
        """Sentences on what was read and found, followed by any notes."""
        read = self.stream.summary
        others = sum(event.status == EVENT for event in self.unchosen)
        events, topics = len(self) + others, len(self.ongoing) + len(self.unchosen) - others
        return [
            _totals(read, events, topics, self.settings),
            *filter(None, ["" if self.simulated else read.columns, *read.notes]),
            *self.notes,
        ]

    def _inputs(self) -> list[str]:
        return [*self.stream.summary.inputs, *self.settings.pageview_paths]

    def _rows(self, ongoing: bool) -> list[Event]:
        require_threads()
        return [*self.events, *self.ongoing] if ongoing else self.events

    def __repr__(self) -> str:
        return notebook.as_text(self.events, self.ongoing, self.summary())

    def _repr_html_(self) -> str:
        return notebook.as_html(self.events, self.ongoing, self.summary())


def load(path: str | PathLike[str]) -> Result:
    """A result that `Result.save` wrote. It needs no other file."""
    from burstline.output import saved

    require_threads()
    return saved.read(Path(path), Result)


def chosen(result: Result, choice: Choice) -> Result:
    (events, others), (ongoing, topics) = choice.divide(result.events), choice.divide(result.ongoing)
    notes, unchosen = [*result.notes, *choice.notes(events, others)], [*result.unchosen, *others, *topics]
    return replace(result, events=events, ongoing=ongoing, notes=notes, unchosen=unchosen)


def _totals(read: "InputSummary", events: int, ongoing: int, settings: Settings) -> str:
    found = counted(events, "event") if events else "no events"
    if ongoing:
        found += f" and {counted(ongoing, 'ongoing topic')}"
    when = ""
    if read.first and read.last:
        local = zone(settings.timezone)
        when = f" from {period(read.first.astimezone(local), read.last.astimezone(local))} ({local})"
    return f"Read {counted(read.posts, 'post')}{when}. Found {found} with {settings.method}."
