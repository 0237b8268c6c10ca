"""`burstline demo`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import click

import burstline
from burstline import progress
from burstline.cli.detect import run
from burstline.cli.options import method_option, output_options

if TYPE_CHECKING:
    from burstline.result import Result

_SIMULATED = "This stream is simulated: every post and event in it is invented."
_NEXT = "For your own posts, run: burstline detect FILE"


@click.command()
@output_options
@method_option
@click.option("--seed", metavar="N", type=click.IntRange(min=0), default=0, help="Simulate another stream.")
def demo(
    outputs: Sequence[str], posts: str | None, ongoing: bool, top: int | None, method: str, seed: int
) -> None:
    """Find the events in a simulated stream.

    Invented events are hidden among chatter, daily and weekly rituals, and spam.
    """

    def find() -> "Result":
        from burstline.evaluation.simulate import simulate

        progress.report("Simulating posts")
        result = burstline.detect(simulate(seed=seed).drop("label"), method=method)
        return replace(result, notes=[*result.notes, _SIMULATED, _NEXT])

    run(find, [], outputs, posts, ongoing, top)
