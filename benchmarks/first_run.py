"""Time the first `burstline demo` after installing, which compiles, and the second, which does not.

python -m benchmarks.first_run [OTHER ...]

Each OTHER is the `burstline` executable of another installation, to be timed in the same run.
"""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.speed import time_process


@click.command()
@click.argument("others", nargs=-1, type=click.Path(exists=True, dir_okay=False))
def main(others: Sequence[str]) -> None:
    """CPU time includes that of any process that the command starts."""
    click.echo(f"{'':8}{'seconds':>9}{'CPU':>9}")
    for program in [(sys.executable, "-m", "burstline"), *((other,) for other in others)]:
        click.echo(" ".join(program))
        with tempfile.TemporaryDirectory() as folder:
            environment = os.environ | {"BURSTLINE_CACHE": str(Path(folder, "cache"))}
            for name in ("first", "second"):
                before = _children_cpu()
                run = time_process(*program, "demo", "-o", Path(folder, "demo.html"), environment=environment)
                click.echo(f"{name:8}{run.seconds:9.1f}{_children_cpu() - before:9.1f}")


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    main()
