"""`burstline convert`."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import click

from burstline.cli.options import read_options
from burstline.settings import ReadOptions
from burstline.system import progress

_BATCH = 100_000


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", required=True, help="A .parquet, .jsonl or .csv file.")
@read_options
def convert(inputs: Sequence[str], output: str, **options: Any) -> None:
    """Write the posts in any export as one plain table.

    Each INPUT is a file, a folder, a pattern, or - for standard input.
    """
    from rich.console import Console

    from burstline.console import activity, terminal
    from burstline.output import files
    from burstline.output.paths import check_paths
    from burstline.posts import SCHEMA
    from burstline.sources import open_stream
    from burstline.sources.carried.names import unmarked
    from burstline.wording import counted

    reading = ReadOptions(**options, columns=True)
    check_paths([output], inputs)
    with activity.showing(Console(stderr=True)):
        stream = open_stream(list(inputs), reading)
        progress.report(f"Writing {output}")
        batches = map(unmarked, stream.batches(_BATCH, carried=True))
        first = next(batches, SCHEMA.to_frame())
        files.write_batches(chain([first], batches), first.schema, output)
    written = f"Wrote {counted(stream.summary.posts, 'post')} to {output}"
    terminal.say(Console(), [*filter(None, [stream.summary.columns, *stream.summary.notes]), written])
