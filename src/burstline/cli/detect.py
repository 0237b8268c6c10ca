"""`burstline detect`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

import burstline
from burstline.cli.options import (
    by_option,
    choice_options,
    given_options,
    output_options,
    read_options,
    scheduler_option,
    settings_options,
)
from burstline.cli.outputs import Outputs
from burstline.methods import METHODS
from burstline.settings import Settings, require_assignments, require_effect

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
def detect(inputs: Sequence[str], **options: Any) -> None:
    """Find the events in files of posts.

    Each INPUT is a file, a folder, a pattern, or - for standard input. It holds an export from X,
    Bluesky, Mastodon, Reddit or Telegram, or any table with a time and a text column.
    """
    wanted = Outputs.taken_from(options)
    if wanted.assignments is not None:
        require_assignments(options["method"])
    require_effect(Settings(pageviews=options["pageviews"]), given_options())
    options["columns"] = wanted.posts is not None or wanted.engagement is not None
    run(
        lambda: burstline.detect(list(inputs), **options),
        [*inputs, *options["pageviews"]],
        wanted,
        options["method"],
    )


def run(find: "Callable[[], Result]", inputs: Sequence[str], wanted: Outputs, method: str) -> None:
    """Find events with progress on show, then write and list them."""
    from rich.console import Console

    from burstline.console import activity
    from burstline.kernels.ahead import compiling_ahead

    wanted.check(inputs)
    slow = METHODS[method].slow_to_compile if method in METHODS else None  # `find` refuses an unknown one
    with compiling_ahead(slow), activity.showing(Console(stderr=True)):
        result = find()
        told = wanted.write(result)
    wanted.show(result, told)
