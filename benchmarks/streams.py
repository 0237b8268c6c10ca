"""Large streams of real posts for timing, built once and kept in build/benchmarks/.

python -m benchmarks.streams [fortnight|dense-day]
"""

from datetime import UTC, datetime
from pathlib import Path

import click
import polars as pl

from burstline.posts import DAY, SECOND, TIME

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ROOT.parent / "shared" / "data" / "streams"
BUILT = ROOT / "build" / "benchmarks"

START = datetime(2024, 1, 1, tzinfo=UTC)
# The same posts in each stream, spread over this many days.
DAYS = {"fortnight": 14, "dense-day": 1}
REAL = (
    "events2012",
    "event2018-fr",
    "reddit-2012",
    "congress-2020",
    "haystack",
    "reddit-2013",
    "wallstreetbets",
)
NAMES = ("small", *REAL, *DAYS)
_SMALL = 2000  # posts


def build(name: str, sources: Path = SOURCES, folder: Path = BUILT) -> Path:
    """The path of a stream's Parquet file, which is made if it is missing."""
    path = (sources if name in REAL else folder) / f"{name}.parquet"
    if not path.exists():
        posts = _read_all(sources)
        posts = _retime(posts, DAYS[name]) if name in DAYS else posts.head(_SMALL)
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        posts.write_parquet(partial)
        partial.replace(path)
    return path


def _read_all(sources: Path) -> pl.DataFrame:
    files = sorted(sources.glob("*.parquet"))
    if not files:
        raise click.ClickException(f"There are no Parquet files in {sources}. Put the real streams there.")
    return pl.concat([pl.read_parquet(file) for file in files], how="diagonal_relaxed")


def _retime(posts: pl.DataFrame, days: int) -> pl.DataFrame:
    """The posts in the same order, with fresh ids and at even intervals."""
    row = pl.int_range(posts.height, dtype=pl.Int64)
    return posts.select(
        id=row.cast(pl.String).str.zfill(len(str(posts.height))),
        time=(int(START.timestamp()) * SECOND + row * (days * DAY // posts.height)).cast(TIME),
        author="author",
        text="text",
    )


@click.command()
@click.argument("name", type=click.Choice(list(DAYS)), default="fortnight")
def main(name: str) -> None:
    """Build a benchmark stream and print its path."""
    click.echo(build(name))


if __name__ == "__main__":
    main()
