"""Time one full-size hour of page views against `gzip -dc`, and weigh 48 hours of the spike test's state.

python -m benchmarks.pageviews [--hours 52]
"""

import gzip
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import click
import numpy as np
import polars as pl

from burstline.wikipedia.dump_files import HOUR
from burstline.wikipedia.pageviews import read_hours
from burstline.wikipedia.spikes import SpikeTest

_START = datetime(2026, 10, 1, tzinfo=UTC)
_PAGES = 18_000_000  # English Wikipedia's articles and redirects
_LINES = {"de": 2_000_000, "en": 900_000, "en.m": 1_100_000, "fr": 2_000_000}
_SYLLABLES = pl.Series([first + second for first in "bcdfghklmnprstvz" for second in "aeiouy"])
_TIMED = 3  # the last hours go through files
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def viewed(lines: int, random: np.random.Generator) -> pl.DataFrame:
    """Distinct pages with a long tail: the popular return every hour, the obscure seldom."""
    ranks = np.sort((_PAGES * random.random(2 * lines) ** 5).astype(np.int64))
    ranks = random.permutation(ranks[np.diff(ranks, prepend=-1) > 0])[:lines]
    scrambled = ranks * 2_654_435_761 % len(_SYLLABLES) ** 6
    parts = [
        pl.lit(_SYLLABLES.gather(scrambled // len(_SYLLABLES) ** at % len(_SYLLABLES))) for at in range(6)
    ]
    title = pl.concat_str(*parts[:3], pl.lit("_of_the_"), *parts[3:]).alias("title")
    return pl.select(title, views=pl.Series(1 + random.poisson(1e6 / (ranks + 30)), dtype=pl.UInt32))


def write_hour(path: Path, random: np.random.Generator) -> None:
    with gzip.open(path, "wb", compresslevel=1) as file:
        for code, lines in _LINES.items():
            rows = viewed(lines, random).sort("title").select(pl.lit(code), "title", "views", bytes=0)
            file.write(rows.write_csv(separator=" ", include_header=False).encode())


@click.command()
@click.option("--hours", default=52, type=click.IntRange(min=30), help="Hours fed to the test.")
def main(hours: int) -> None:
    random, test = np.random.default_rng(0), SpikeTest()
    state, slowest = 0, 0.0
    for step in range(hours - _TIMED):
        pages = pl.concat([viewed(_LINES[code], random) for code in ("en", "en.m")])
        pages = pages.with_columns(pl.col("title").str.replace_all("_", " ", literal=True))
        began = time.perf_counter()
        test.update(_START + step * HOUR, pages)
        state, slowest = max(state, test.nbytes), max(slowest, time.perf_counter() - began)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_PER_RSS_UNIT
    click.echo(f"State {state / 1e9:.2f} GB (limit 2); peak with the generator {peak / 1e9:.2f} GB")
    click.echo(f"Slowest update {slowest:.2f} s")

    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        template = Path(folder) / "hour.gz"
        write_hour(template, random)
        for step in range(hours - _TIMED, hours):
            path = Path(folder) / f"pageviews-{_START + (step + 1) * HOUR:%Y%m%d-%H}0000.gz"
            path.hardlink_to(template)
            began = time.perf_counter()
            subprocess.run(["gzip", "-dc", path], stdout=subprocess.DEVNULL, check=True)
            theirs.append(time.perf_counter() - began)
            began = time.perf_counter()
            hour, pages = next(read_hours(path, "en", []))
            read = time.perf_counter() - began
            test.update(hour, pages)
            ours.append(time.perf_counter() - began)
            click.echo(f"{len(pages):,} rows: read in {read:.2f} s, tested in {ours[-1] - read:.2f} s")
        size = template.stat().st_size
    taken, unpacked = statistics.median(ours), statistics.median(theirs)
    click.echo(
        f"{size / 1e6:.0f} MB: {taken:.2f} s; gzip -dc {unpacked:.2f} s; limit {2 * unpacked + 1:.2f} s"
    )
    sys.exit(taken >= 2 * unpacked + 1 or max(state, test.nbytes) > 2e9)


if __name__ == "__main__":
    main()
