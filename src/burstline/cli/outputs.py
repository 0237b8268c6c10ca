"""What `detect`, `demo` and `export` write and show."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from burstline.cli.options import DEFAULT_TOP
from burstline.errors import BurstlineError
from burstline.settings import DAILY, DEFAULT_BRIEFED
from burstline.system import progress

if TYPE_CHECKING:
    from burstline.result import Result


@dataclass(frozen=True)
class Outputs:
    outputs: Sequence[str]
    posts: str | None
    storylines: str | None
    engagement: str | None
    ongoing: bool
    top: int | None
    every: str | None
    details: bool
    assignments: str | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Outputs":
        return cls(**{field.name: options.pop(field.name) for field in fields(cls) if field.name in options})

    @property
    def paths(self) -> list[str]:
        given = (*self.outputs, self.posts, self.storylines, self.engagement, self.assignments)
        return [path for path in given if path is not None]

    def check(self, inputs: Sequence[str]) -> None:
        from burstline.output.paths import check_paths

        if self.every and self.details:
            raise BurstlineError("--details is for the list, which --every replaces. Leave out one of them.")
        check_paths(self.paths, inputs, reports=self.outputs, maps=self.outputs)

    def write(self, result: "Result") -> list[str]:
        """Return what to tell the user of it."""
        from burstline.output import files, geojson, tables
        from burstline.output.paths import is_briefing, is_plot, is_report
        from burstline.run.stored import without_deleted

        kept = self._kept(result)
        with warnings.catch_warnings(record=True) as remarks:  # such as on a figure's fonts
            for path in self.outputs:
                progress.report(f"Writing {path}")
                if is_briefing(path):
                    result.write(path, every=self.every or DAILY, top=self.top or DEFAULT_BRIEFED)
                else:
                    (without_deleted(kept) if is_report(path) else kept).write(path, ongoing=self.ongoing)
        if self.posts is not None:
            progress.report(f"Writing {self.posts}")
            files.write(kept.posts(ongoing=self.ongoing), self.posts)
        if self.storylines is not None:
            lines, briefed = result.storylines, {event.storyline for event in kept}
            lines = [line for line in lines if line.id in briefed] if self.every else lines[: self.top]
            files.write(tables.storyline_table(lines, result.settings.timezone), self.storylines)
        if self.engagement is not None:
            files.write(kept.engagement(ongoing=self.ongoing), self.engagement)
        if self.assignments is not None:
            progress.report(f"Writing {self.assignments}")
            files.write(result.assignments(), self.assignments)

        told = [f"Wrote {path}" for path in self.paths]
        told += dict.fromkeys(str(remark.message) for remark in remarks)
        told += geojson.notes([*kept.events, *(kept.ongoing if self.ongoing else [])], self.outputs)
        has_table = self.posts or not all(
            is_report(path) or is_briefing(path) or is_plot(path) for path in self.outputs
        )
        if result.ongoing and not self.ongoing and has_table:
            told.append("Ongoing topics are written to tables only with --ongoing.")
        return told

    def show(self, result: "Result", told: list[str]) -> None:
        """Write the files first, so that they are there even when a pipe's reader leaves early."""
        from rich.console import Console

        from burstline.console import briefing, terminal
        from burstline.output.briefings import sections_of

        console = Console()
        if self.every:
            briefing.show_briefing(console, sections_of(result, self.every, self.top or DEFAULT_BRIEFED))
        else:
            terminal.show_events(
                console, result.events, result.ongoing, self.top or DEFAULT_TOP, self.details
            )
        terminal.say(console, [*result.summary(), *told])

    def _kept(self, result: "Result") -> "Result":
        from burstline.output.briefings import sections_of

        events, topics = result.events[: self.top], result.ongoing[: self.top]
        if self.every and self.top:
            sections = sections_of(result, self.every, self.top)
            briefed = {entry.event.id for section in sections for entry in section.entries}
            events, topics = (
                [e for e in some if e.id in briefed] for some in (result.events, result.ongoing)
            )
        cut = [f"--top kept {len(events):,} of {len(result):,} events."] if len(events) < len(result) else []
        return replace(result, events=events, ongoing=topics, notes=[*result.notes, *cut])
