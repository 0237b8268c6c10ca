"""How time and memory grow from one million posts to ten million, and how fast CSV is read.

python -m benchmarks.scale [build|detect|csv]
"""

import timeit
from pathlib import Path

import click
import polars as pl

from benchmarks import streams
from benchmarks.speed import in_fresh_process, time_detect
from burstline import read_posts
from burstline.methods import DEFAULT_METHOD
from burstline.posts import DAY

SIZES = {"one-million": 1_000_000, "ten-million": 10_000_000}


def build(name: str) -> Path:
    """The fortnight over and over, at the same rate, with fresh ids."""
    path = streams.BUILT / f"{name}.parquet"
    if not path.exists():
        fortnight = pl.scan_parquet(streams.build("fortnight"))
        length = streams.DAYS["fortnight"] * DAY
        rounds = [
            fortnight.with_columns(
                id=str(turn) + pl.col("id"), time=pl.col("time") + pl.duration(microseconds=turn * length)
            )
            for turn in range(-(-SIZES[name] // fortnight.select(pl.len()).collect().item()))
        ]
        partial = path.with_suffix(".partial")
        pl.concat(rounds).head(SIZES[name]).sink_parquet(partial)
        partial.replace(path)
    return path


def compare_sizes(paths: list[Path]) -> None:
    time_detect(paths[0], DEFAULT_METHOD)  # fills the compile cache
    runs = [time_detect(path, DEFAULT_METHOD) for path in paths]
    click.echo(f"{'':14}{'seconds':>9}{'ratio':>8}{'peak MB':>9}")
    for path, run in zip(paths, runs, strict=True):
        ratio = run.seconds / runs[0].seconds
        click.echo(f"{path.stem:14}{run.seconds:9.2f}{ratio:8.2f}{run.peak_bytes / 1e6:9.0f}")


def compare_csv(source: Path) -> None:
    path = source.with_suffix(".csv")
    if not path.exists():
        pl.scan_parquet(source).sink_csv(path)
    for name, read in {
        "polars, times left as text": lambda: pl.read_csv(path),
        "polars, times parsed": lambda: pl.read_csv(path, try_parse_dates=True),
        "burstline": lambda: read_posts(path),
    }.items():
        click.echo(f"{name:28}{min(timeit.repeat(read, number=1, repeat=3)):6.2f} s")


@click.command()
@click.argument("task", type=click.Choice(["build", "detect", "csv"]), default="detect")
def main(task: str) -> None:
    """Build the two inputs, time `burstline detect` on both, or time reading the smaller as CSV."""
    paths = [in_fresh_process(build, name) for name in SIZES]
    if task == "detect":
        compare_sizes(paths)
    elif task == "csv":
        compare_csv(paths[0])


if __name__ == "__main__":
    main()
