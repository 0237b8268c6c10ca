"""Time `burstline detect`, from file to events, against scikit-learn's TfidfVectorizer on the same texts.

python -m benchmarks.speed [--method M ...] [--stream fortnight|dense-day] [--runs 3] [--cold]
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
from pathlib import Path
from typing import NamedTuple, TypeVar

import click
import polars as pl

from benchmarks import streams
from burstline.settings import DEFAULT_METHOD, METHODS

T = TypeVar("T")

_BURSTLINE = Path(sysconfig.get_path("scripts")) / "burstline"
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    events: int


def time_yardstick(path: Path) -> float:
    """Seconds for `fit_transform` alone: importing and reading are not charged to the yardstick."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = pl.read_parquet(path, columns=["text"])["text"].to_list()
    start = time.perf_counter()
    TfidfVectorizer().fit_transform(texts)
    return time.perf_counter() - start


def time_detect(path: Path, method: str, *, cold: bool = False) -> Run:
    """One whole process. A cold one starts with an empty cache, as on the first run ever."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        output = Path(folder) / "events.jsonl"
        command: list[str | Path] = [_BURSTLINE, "detect", path, "--method", method, "-o", output]
        environment = os.environ | ({"BURSTLINE_CACHE": str(Path(folder) / "cache")} if cold else {})
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            code = os.waitstatus_to_exitcode(status)
            raise click.ClickException(f"burstline detect ended with code {code}.\n{log.read()}")
        return Run(seconds, usage.ru_maxrss * _BYTES_PER_RSS_UNIT, output.read_bytes().count(b"\n"))


def compare(path: Path, methods: Sequence[str], runs: int, *, cold: bool) -> None:
    """Print each method's best time beside the yardstick's, with its highest peak of memory."""
    for method in methods:
        time_detect(path, method)  # fills the compile cache
    yardsticks = []
    timed: dict[str, list[Run]] = {method: [] for method in methods}
    # Taking turns spreads any other load on the machine over both sides.
    for _ in range(runs):
        yardsticks.append(_in_fresh_process(time_yardstick, path))
        for method in methods:
            timed[method].append(time_detect(path, method))
    if cold:
        timed |= {f"{method}, first run": [time_detect(path, method, cold=True)] for method in methods}

    posts = pl.scan_parquet(path).select(pl.len()).collect().item()
    click.echo(f"{path.stem}: {posts:,} posts, {os.cpu_count()} cores, best of {runs}")
    click.echo(f"{'':28}{'seconds':>9}{'ratio':>8}{'peak MB':>9}{'events':>8}")
    click.echo(f"{'TfidfVectorizer':28}{min(yardsticks):9.2f}{1:8.2f}")
    for name, results in timed.items():
        best, peak = min(results), max(result.peak_bytes for result in results)
        ratio = min(yardsticks) / best.seconds
        click.echo(f"{name:28}{best.seconds:9.2f}{ratio:8.2f}{peak / 1e6:9.0f}{best.events:8}")


def _in_fresh_process(function: Callable[..., T], *arguments: object) -> T:
    """Keep this process small, because a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


@click.command()
@click.option("--method", "methods", type=click.Choice(list(METHODS)), multiple=True, help="May be repeated.")
@click.option("--stream", type=click.Choice(list(streams.DAYS)), default="fortnight", show_default=True)
@click.option("--runs", type=click.IntRange(1), default=3, show_default=True)
@click.option("--cold", is_flag=True, help="Also time a first run, with nothing compiled.")
def main(methods: tuple[str, ...], stream: str, runs: int, cold: bool) -> None:
    """Time `burstline detect` against TfidfVectorizer. A ratio above 1 means that Burstline is faster."""
    compare(_in_fresh_process(streams.build, stream), methods or (DEFAULT_METHOD,), runs, cold=cold)


if __name__ == "__main__":
    main()
