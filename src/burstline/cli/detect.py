"""`burstline detect`."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

import burstline
from burstline.cli.options import (
    DEFAULT_TOP,
    by_option,
    choice_options,
    given_options,
    output_options,
    read_options,
    scheduler_option,
    settings_options,
)
from burstline.settings import Settings, require_assignments, require_effect
from burstline.system import progress

if TYPE_CHECKING:
    from burstline.result import Result


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@output_options
@click.option("--assignments", metavar="FILE", help="Write the story and novelty of every post, a row each.")
@choice_options
@read_options
@settings_options
@by_option
@scheduler_option
def detect(
    inputs: Sequence[str],
    outputs: Sequence[str],
    posts: str | None,
    storylines: str | None,
    engagement: str | None,
    ongoing: bool,
    top: int | None,
    assignments: str | None,
    **options: Any,
) -> None:
    """Find the events in files of posts.

    Each INPUT is a file, a folder, a pattern, or - for standard input. It holds an export from X,
    Bluesky, Mastodon, Reddit or Telegram, or any table with a time and a text column.
    """
    if assignments is not None:
        require_assignments(options["method"])
    require_effect(Settings(pageviews=options["pageviews"]), given_options())
    sources = [*inputs, *options["pageviews"]]
    options["columns"] = posts is not None or engagement is not None
    run(
        lambda: burstline.detect(list(inputs), **options),
        sources,
        outputs,
        posts,
        storylines,
        engagement,
        ongoing,
        top,
        assignments,
    )


def run(
    find: "Callable[[], Result]",
    inputs: Sequence[str],
    outputs: Sequence[str],
    posts: str | None,
    storylines: str | None,
    engagement: str | None,
    ongoing: bool,
    top: int | None,
    assignments: str | None = None,
) -> None:
    """Find events with progress on show, then write and list them."""
    from rich.console import Console

    from burstline.console import activity, terminal
    from burstline.output import files, geojson, tables
    from burstline.output.paths import check_paths, is_plot, is_report

    paths = [path for path in (*outputs, posts, storylines, engagement, assignments) if path is not None]
    check_paths(paths, inputs, reports=outputs, maps=outputs)
    with activity.showing(Console(stderr=True)):
        result = find()
        kept = replace(result, events=result.events[:top], ongoing=result.ongoing[:top])
        # Files come first, so that they are written even when a pipe's reader leaves early.
        if len(kept) < len(result):
            kept = replace(kept, notes=[*kept.notes, f"--top kept {top:,} of {len(result):,} events."])
        with warnings.catch_warnings(record=True) as remarks:  # such as on a figure's fonts
            for path in outputs:
                progress.report(f"Writing {path}")
                kept.write(path, ongoing=ongoing)
        if posts is not None:
            progress.report(f"Writing {posts}")
            files.write(kept.posts(ongoing=ongoing), posts)
        if storylines is not None:
            files.write(tables.storyline_table(result.storylines[:top], result.settings.timezone), storylines)
        if engagement is not None:
            files.write(kept.engagement(ongoing=ongoing), engagement)
        if assignments is not None:
            progress.report(f"Writing {assignments}")
            files.write(result.assignments(), assignments)

    console = Console()
    terminal.show_events(console, result.events, result.ongoing, top or DEFAULT_TOP)
    terminal.say(console, result.summary())
    terminal.say(console, (f"Wrote {path}" for path in paths))
    terminal.say(console, dict.fromkeys(str(remark.message) for remark in remarks))
    terminal.say(console, geojson.notes([*kept.events, *(kept.ongoing if ongoing else [])], outputs))
    if (
        result.ongoing
        and not ongoing
        and (posts or not all(is_report(path) or is_plot(path) for path in outputs))
    ):
        terminal.say(console, ["Ongoing topics are written to tables only with --ongoing."])
