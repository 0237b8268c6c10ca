"""The steps of a build. Each reads and writes files in the work folder, so any machine can take it.

Text is divided into shards and phrases into ranges of keys. No step holds more than one of either.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.system.atomic import replacing
from burstline.system.workers import threads, through
from burstline.wikipedia.dumps import counting, markup
from burstline.wikipedia.dumps.pages import Part, Site, batches

SMOOTHING = 1  # imagined articles that contain a phrase without linking it

_REDIRECT_HOPS = 2
_ROW_GROUP = 1 << 15  # small, so that a range of keys can be read without the rest


class KeyRange(NamedTuple):
    number: int
    of: int

    def rows(self, work: Path, kind: str) -> pl.LazyFrame:
        low, high = (-(-(n << 64) // self.of) for n in (self.number, self.number + 1))
        bounds = pl.lit(low, pl.UInt64), pl.lit(high - 1, pl.UInt64)
        return scan(work, kind).filter(pl.col("key").is_between(*bounds))


def files(work: Path, kind: str) -> list[Path]:
    return sorted(work.glob(f"{kind}-*.parquet"))


def scan(work: Path, kind: str) -> pl.LazyFrame:
    return pl.scan_parquet(files(work, kind), glob=False, hive_partitioning=False)


def _path(work: Path, kind: str, name: int | str) -> Path:
    return work / f"{kind}-{name:0>6}.parquet"


def _save(table: pl.DataFrame, path: Path) -> None:
    with replacing(path) as file:
        table = table.sort("key") if "key" in table else table
        table.write_parquet(file, compression="lz4", row_group_size=_ROW_GROUP)


def read_part(work: Path, number: int, part: Part, site: Site) -> int:
    """Save the text, links and redirects of a part. Returns how many articles it has."""

    def save(numbered: tuple[int, pl.DataFrame]) -> int:
        shard, pages = f"{number:06}-{numbered[0]:06}", numbered[1]
        texts = markup.prose(pages.filter(pl.col("redirect").is_null())["text"], site.namespaces)
        links = markup.links(texts)
        links = links.with_columns(counting.keys_of(links["phrase"])).drop_nulls()
        links = links.with_columns(linking=pl.struct("key", "article").is_first_distinct())
        summed = links.group_by("key", "phrase", "title").agg(pl.sum("linking"), links=pl.len())
        _save(summed, _path(work, "links", shard))
        _save(pages.filter(pl.col("redirect") != "").drop("text"), _path(work, "redirects", shard))
        _save(markup.visible(texts).to_frame("text"), _path(work, "text", shard))
        return len(texts)

    with threads(1) as saver:
        return sum(through(saver, save, enumerate(batches(part))))


def gather_links(work: Path, keys: KeyRange, fewest: int) -> int:
    """Choose each linked phrase's spelling and page, and list its pieces. Returns how many those are."""
    links = (
        keys.rows(work, "links")
        .group_by("key", "phrase", "title")
        .agg(pl.sum("linking", "links"))
        .collect(engine="streaming")
        .filter(pl.col("linking").sum().over("key") >= fewest)
    )
    for _ in range(_REDIRECT_HOPS):
        wanted = pl.col("title").is_in(links["title"].unique().implode())
        redirects = scan(work, "redirects").filter(wanted).collect(engine="streaming")
        links = links.join(redirects.group_by("title").min(), "title", "left")
        links = links.with_columns(title=pl.coalesce("redirect", "title")).drop("redirect")
    linked = links.group_by("key").agg(pl.sum("linking"))
    linked = linked.join(_commonest(links, "phrase"), "key").join(_commonest(links, "title"), "key")
    pieces = counting.pieces_of(linked["phrase"])
    _save(linked, _path(work, "linked", keys.number))
    _save(pieces, _path(work, "pieces", keys.number))
    return len(pieces)


def _commonest(links: pl.DataFrame, column: str) -> pl.DataFrame:
    summed = links.group_by("key", column).agg(pl.sum("links"))
    most = summed.filter(pl.col("links") == pl.col("links").max().over("key"))
    return most.group_by("key").agg(pl.min(column))


def make_sieve(work: Path, size: int) -> int:
    """Mark the phrases worth counting. Others that slip through only take room until the last step."""
    sieve = np.zeros(size, np.uint8)
    for path in files(work, "pieces"):
        counting.admit(sieve, pl.read_parquet(path, columns=["key"], glob=False)["key"].to_numpy())
    with replacing(work / "sieve") as file:
        file.write(sieve.data)
    return size


def count_shard(work: Path, number: int, shard: Path) -> int:
    """Count the phrases in a shard of text. Returns how many words it has."""
    texts = pl.read_parquet(shard, glob=False)["text"]
    counts, words = counting.count(texts, np.asarray(np.memmap(work / "sieve", mode="r")))
    _save(counts, _path(work, "counts", number))
    return words


def finish_range(work: Path, keys: KeyRange) -> int:
    """Work out the table's rows. Returns how many are linked phrases."""
    pieces = keys.rows(work, "pieces").group_by("key").agg(piece=pl.min("phrase"))
    counts = (
        keys.rows(work, "counts")
        .join(pieces, "key", "semi")
        .group_by("key")
        .agg(pl.col("count", "containing").cast(pl.Int64).sum())
    )
    # The text round a link can change its tokens, as in "[[3]].5". The article still contains the phrase.
    containing = pl.max_horizontal("containing", "linking")
    table = (
        pieces.join(counts, "key", "left")
        .join(keys.rows(work, "linked"), "key", "left")
        .select(
            "key",
            phrase=pl.coalesce("phrase", "piece"),
            link_probability=(pl.col("linking") / (containing + SMOOTHING)).fill_null(0).cast(pl.Float32),
            title="title",
            count=pl.max_horizontal("count", "linking"),
        )
        .drop_nulls("count")
        .collect(engine="streaming")
    )
    _save(table, _path(work, "table", keys.number))
    return table["title"].count()
