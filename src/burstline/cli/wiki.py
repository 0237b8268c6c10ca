"""`burstline wiki`."""

from collections.abc import Sequence

import click

from burstline.cli.options import contact_option, mirror_option, spike_options
from burstline.cli.wiki_build import build
from burstline.cli.wiki_lag import lag
from burstline.errors import BurstlineError

_SHOWN = 10


@click.group(commands=[build, lag])
def wiki() -> None:
    """Learn phrases from Wikipedia, and find the pages whose views spike."""


@wiki.command()
@click.option("--from", "start", metavar="TIME", required=True, help="The start, such as 2024-05-01 06:00.")
@click.option("--to", "end", metavar="TIME", required=True, help="The end, which is not included.")
@click.option("-o", "--output", "folder", metavar="DIR", required=True, help="The folder for the files.")
@mirror_option
@contact_option
def pageviews(start: str, end: str, folder: str, mirror: str, contact: str | None) -> None:
    """Download hourly page views, about 60 MB an hour.

    Times are UTC unless they state a zone. Start 48 hours before the first hour to be tested. Run the
    command again to resume.
    """
    from rich.console import Console

    from burstline.console import activity, terminal
    from burstline.settings import ReadOptions
    from burstline.sources.cleaning.times import read_bound
    from burstline.system.paths import expanded
    from burstline.wikipedia.download import download

    try:
        period = read_bound(start, ReadOptions(), "--from"), read_bound(end, ReadOptions(), "--to")
    except BurstlineError as error:  # there is no --date-order here
        raise BurstlineError(f"{str(error).rpartition('. ')[0]}. Write it like 2024-03-01 14:00.") from None
    console = Console(stderr=True)
    with activity.showing(console):
        download(*period, expanded(folder), mirror, contact, lambda line: terminal.say(console, [line]))


@wiki.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", help="Write all spikes to .csv, .jsonl or .parquet.")
@spike_options
def spikes(paths: Sequence[str], output: str | None, project: str, new_page_views: float) -> None:
    """Find the pages that are suddenly read far more than usual.

    Each PATH is one of Wikimedia's page-view files, a table with the columns hour_end, title and views,
    or a folder of either.
    """
    from rich.console import Console

    from burstline.console import activity, terminal
    from burstline.output import files
    from burstline.output.paths import check_paths
    from burstline.wikipedia.pageviews import list_files
    from burstline.wikipedia.spikes import find_spikes
    from burstline.wording import counted

    check_paths([output] if output else [], map(str, list_files(paths)))
    with activity.showing(Console(stderr=True)):
        found = find_spikes(paths, project=project, new_page_views=new_page_views)
        if output:
            files.write(found.table, output)

    most_read = found.table.sort("views", descending=True, maintain_order=True)
    shown = most_read.unique("title", keep="first", maintain_order=True).head(_SHOWN)
    lines = [
        f"{hour:%Y-%m-%d %H:%M} {views:>10,} views  z {z:6.1f}  {title}"
        for hour, title, views, z in shown.rows()
    ]
    lines += [
        f"{counted(len(found.table), 'spike')} in {counted(len(found.hours), 'tested hour')} (UTC).",
        *found.notes,
    ]
    terminal.say(Console(), [*lines, f"Wrote {output}"] if output else lines)
