"""Time `burstline wiki build` against `bzip2 -dc` on a generated dump, and weigh it.

python -m benchmarks.wiki_build [--megabytes 1000] [--single-stream] [--memory 8]
"""

import bz2
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import polars as pl

from burstline.system.workers import in_parallel

_SYLLABLES = pl.Series([first + second for first in "bcdfghklmnprstvz" for second in "aeiouy"])
_HEAD = b'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">\n'
_PAGES, _SENTENCES = 100, 40  # in a stream, and in a page
_STREAM_BYTES = 950_000  # at least
_WORDS, _NAMES = 5_000_000, 30_000_000
_ENGLISH_BYTES = 25.5e9  # of bz2, in late 2026
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def spelt(ranks: np.ndarray) -> pl.Expr:
    """A word for each number. Common words are short."""
    size = len(_SYLLABLES)
    syllables = (
        pl.when(pl.Series(ranks >= size**at)).then(pl.lit(_SYLLABLES.gather(ranks // size**at % size)))
        for at in range(4)
    )
    return pl.concat_str(*syllables, ignore_nulls=True)


def stream(seed: int) -> bytes:
    """Pages of prose, links and references. Words and names have long tails, so both keep growing."""
    random, count = np.random.default_rng(seed), _PAGES * _SENTENCES

    def words(many: int) -> pl.Expr:
        ranks = (_WORDS ** random.random((many, count)) ** 1.3).astype(np.int64)
        return pl.concat_str(*map(spelt, ranks), separator=" ")

    def name() -> pl.Expr:
        ranks = (_NAMES ** random.random(count) ** 0.6).astype(np.int64)
        return pl.concat_str(spelt(1 + ranks % 4999), spelt(1 + ranks // 40), separator=" ")

    sentence = pl.format("{} [[{}]] {} ''{}'' {}.", words(8), name(), words(8), name(), words(6))
    note = pl.format("{} {}", words(3), pl.Series(random.integers(1900, 2027, count)))
    reference = pl.concat_str(
        pl.lit("&lt;ref&gt;{{cite web |url=https://example.org/"),
        words(1),
        pl.lit(" |title="),
        note,
        pl.lit(" |date={{date|1 May}}}}&lt;/ref&gt; "),
    )
    texts = pl.select(pl.concat_str(sentence, reference)).to_series()
    return "".join(
        f"  <page>\n<title>Page {seed} {page}</title><ns>0</ns><id>{page}</id>\n<revision><text>"
        f"{texts.slice(page * _SENTENCES, _SENTENCES).str.join('').item()}</text></revision>\n</page>\n"
        for page in range(_PAGES)
    ).encode()


def write_dump(path: Path, megabytes: int, single_stream: bool) -> int:
    """Returns the size of its XML."""

    def packed(seed: int) -> tuple[int, bytes]:
        text = stream(seed)
        return len(text), text if single_stream else bz2.compress(text)

    head, tail = (text if single_stream else bz2.compress(text) for text in (_HEAD, b"</mediawiki>\n"))
    total = 0
    with bz2.open(path, "wb") if single_stream else path.open("wb") as file:
        file.write(head)
        for size, data in in_parallel(packed, range(megabytes * 10**6 // _STREAM_BYTES + 1)):
            file.write(data)
            total += size
        file.write(tail)
    return total


def timed(*command: str | Path) -> tuple[float, int]:
    """Seconds, and peak bytes of memory."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise click.ClickException(f"{command[0]} failed.")
    return time.perf_counter() - start, usage.ru_maxrss * _BYTES_PER_RSS_UNIT


@click.command()
@click.option("--megabytes", default=1000, help="Of text, at least.")
@click.option("--single-stream", is_flag=True, help="A file that cannot be read in parts.")
@click.option("--memory", default="8", help="The build's limit, in GB.")
def main(megabytes: int, single_stream: bool, memory: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dump, small = folder / "dump.xml.bz2", folder / "small.xml.bz2"
        text = write_dump(dump, megabytes, single_stream)
        write_dump(small, 0, single_stream)
        command = sys.executable, "-m", "burstline", "wiki", "build", "--memory", memory, "-o", folder
        timed(*command, small)  # compiles
        unpacking, _ = timed("bzip2", "-dc", dump)
        building, peak = timed(*command, dump)
        table, size = pl.read_parquet(folder / "phrases.parquet"), dump.stat().st_size
    click.echo(f"{text / 1e6:,.0f} MB of XML, {size / 1e6:,.0f} MB of bz2")
    click.echo(f"{table['title'].count():,} linked phrases, {len(table):,} rows")
    click.echo(f"bzip2 -dc {unpacking:.1f} s, build {building:.1f} s: {building / unpacking:.2f} times")
    click.echo(f"Peak memory {peak / 1e9:.2f} GB")
    click.echo(f"English Wikipedia, extrapolated by size: {building * _ENGLISH_BYTES / size / 3600:.1f} h")


if __name__ == "__main__":
    main()
