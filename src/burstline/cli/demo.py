"""`burstline demo`."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import burstline
from burstline.cli.detect import run
from burstline.cli.options import method_option, output_options
from burstline.cli.outputs import Outputs
from burstline.system import progress

if TYPE_CHECKING:
    from burstline.result import Result

_SIMULATED = "This stream is simulated: every post and event in it is invented."
_NEXT = "For your own posts, run: burstline detect FILE -o report.html"


@click.command()
@output_options
@method_option
@click.option(
    "--seed", metavar="N", type=click.IntRange(min=0), default=0, help="Word the posts differently."
)
def demo(method: str, seed: int, **options: Any) -> None:
    """Find the events in a simulated stream.

    A week of invented news is hidden among small talk and spam.
    Without -o, it writes the report burstline-demo.html.
    """

    def find() -> "Result":
        from burstline.evaluation.demo import demo_posts

        progress.report("Simulating posts")
        result = burstline.detect(demo_posts(seed).drop("label"), method=method, columns=False)
        return replace(result, notes=[*result.notes, _SIMULATED, _NEXT], simulated=True)

    wanted = Outputs(**options)
    run(find, [], replace(wanted, outputs=wanted.outputs or [str(_report_path())]), method)


def _report_path() -> Path:
    """The first name in this folder that is free, or holds an earlier demo's report."""
    from burstline.output.report import is_demo

    paths = (Path.cwd() / f"burstline-demo{f'-{n}' if n > 1 else ''}.html" for n in count(1))
    return next(path for path in paths if not path.is_symlink() and (not path.exists() or is_demo(path)))
