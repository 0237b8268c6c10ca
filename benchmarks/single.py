"""`Detector.update` with one post a call, against a fitted TfidfVectorizer's `transform` of one post.

python -m benchmarks.single [--stream S ...] [--calls 3000]
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

import click
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import streams
from burstline import Detector

_PAST = 12_000  # posts that both have seen before they are timed
_STREAMS = (
    "haystack",
    "reddit-2013",
    "congress-2020",
    "wallstreetbets",
    "matches/germany-serbia",
    "events2012",
)


def cpu_microseconds(call: Callable[[Any], object], items: Sequence[Any]) -> float:
    began = time.process_time()
    for item in items:
        call([item])
    return (time.process_time() - began) / len(items) * 1e6


@click.command()
@click.option("--stream", "names", multiple=True, default=_STREAMS)
@click.option("--calls", type=click.IntRange(1), default=3000)
def main(names: Sequence[str], calls: int) -> None:
    """Each post is a dict, with its time as text, as a queue's consumer would have it."""
    click.echo(f"{'µs of CPU a call':24}{'transform':>10}{'update':>8}{'ratio':>7}")
    for name in names:
        posts = pl.read_parquet(streams.SOURCES / f"{name}.parquet").drop("label", strict=False).sort("time")
        past, timed = (
            posts[:_PAST],
            posts[_PAST : _PAST + calls].with_columns(pl.col("time").dt.to_string("%+")),
        )
        vectoriser, detector = TfidfVectorizer().fit(past["text"]), Detector()
        detector.update(past)
        theirs = cpu_microseconds(vectoriser.transform, timed["text"].to_list())
        ours = cpu_microseconds(detector.update, timed.to_dicts())
        click.echo(f"{name:24}{theirs:10.0f}{ours:8.0f}{theirs / ours:7.2f}")


if __name__ == "__main__":
    main()
