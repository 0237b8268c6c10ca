"""Time whole Burstline processes against scikit-learn's TfidfVectorizer on the same texts.

python -m benchmarks.speed [--method M ...] [--interface I ...] [--stream S ...] [--runs 3] [--cold]

With no options it times every method through every interface on every stream.
"""

import multiprocessing
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeVar

import click
import polars as pl

from benchmarks import streams
from burstline.methods import METHODS

T = TypeVar("T")

_BURSTLINE = Path(sysconfig.get_path("scripts")) / "burstline"
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


INTERFACES = ("cli", "python", "live")
_SCRIPT = "import sys, burstline; burstline.detect(sys.argv[1], method=sys.argv[2]).write(sys.argv[3])"


class Run(NamedTuple):
    seconds: float
    peak_bytes: int


def time_yardstick(path: Path) -> float:
    """Seconds for `fit_transform` alone: importing and reading are not charged to the yardstick."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = pl.read_parquet(path, columns=["text"])["text"].to_list()
    start = time.perf_counter()
    TfidfVectorizer().fit_transform(texts)
    return time.perf_counter() - start


def time_process(*command: str | Path, environment: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            raise click.ClickException(
                f"{command} ended with {os.waitstatus_to_exitcode(status)}.\n{log.read()}"
            )
        return Run(seconds, usage.ru_maxrss * _BYTES_PER_RSS_UNIT)


def time_detect(path: Path, method: str, interface: str = "cli", *, cold: bool = False) -> Run:
    """From file to events. A cold run starts with an empty cache, as the first one ever does."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        commands = {
            "cli": [_BURSTLINE, "detect", path, "--method", method, "-o", folder / "events.jsonl"],
            "python": [sys.executable, "-c", _SCRIPT, path, method, folder / "events.jsonl"],
            "live": [_BURSTLINE, "watch", path, "--method", method, "--db", folder / "live.db"],
        }
        environment = os.environ | ({"BURSTLINE_CACHE": str(folder / "cache")} if cold else {})
        return time_process(*commands[interface], environment=environment)


def compare(path: Path, cases: Sequence[tuple[str, str]], runs: int, *, cold: bool) -> None:
    """Print each case's best time beside the yardstick's, with its highest peak of memory."""
    yardsticks = []
    timed: dict[str, list[Run]] = {" ".join(case): [] for case in cases}
    # Taking turns spreads any other load on the machine over both sides.
    for _ in range(runs):
        yardsticks.append(in_fresh_process(time_yardstick, path))
        for case in cases:
            timed[" ".join(case)].append(time_detect(path, *case))
    if cold:
        timed |= {f"{' '.join(case)}, first run": [time_detect(path, *case, cold=True)] for case in cases}

    click.echo(f"\n{path.stem:32}{'seconds':>9}{'ratio':>8}{'peak MB':>9}")
    click.echo(f"{'TfidfVectorizer':32}{min(yardsticks):9.2f}{1:8.2f}")
    for name, results in timed.items():
        best, peak = min(results).seconds, max(result.peak_bytes for result in results)
        click.echo(f"{name:32}{best:9.2f}{min(yardsticks) / best:8.2f}{peak / 1e6:9.0f}")


def in_fresh_process(function: Callable[..., T], *arguments: object) -> T:
    """Keep this process small, because a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


@click.command()
@click.option("--method", "methods", type=click.Choice(list(METHODS)), multiple=True, default=list(METHODS))
@click.option("--interface", "interfaces", type=click.Choice(INTERFACES), multiple=True, default=INTERFACES)
@click.option("--stream", "names", type=click.Choice(streams.NAMES), multiple=True, default=streams.NAMES)
@click.option("--runs", type=click.IntRange(1), default=3, show_default=True)
@click.option("--cold", is_flag=True, help="Also time a first run, with nothing compiled.")
def main(
    methods: Sequence[str], interfaces: Sequence[str], names: Sequence[str], runs: int, cold: bool
) -> None:
    """Time Burstline against TfidfVectorizer. A ratio above 1 means that Burstline is faster."""
    cases = list(product(methods, interfaces))
    for case in cases:  # fills the cache of compiled code
        time_detect(in_fresh_process(streams.build, "small"), *case)
    click.echo(f"{os.cpu_count()} cores, best of {runs}")
    starts = {
        "import polars, numba": (sys.executable, "-c", "import polars, numba"),
        "--help": (_BURSTLINE, "--help"),
    }
    for name, command in starts.items():
        click.echo(f"{name:32}{min(time_process(*command) for _ in range(runs)).seconds:9.2f}")
    for name in names:
        compare(in_fresh_process(streams.build, name), cases, runs, cold=cold)


if __name__ == "__main__":
    main()
