"""`burstline wiki lag`."""

from collections.abc import Sequence
from typing import Any

import click

import burstline
from burstline.cli.options import min_size_option, read_options, spike_options


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "--pageviews", metavar="PATH", multiple=True, required=True, help="Page-view file or folder; repeatable."
)
@spike_options
@click.option("--method", metavar="NAME", default="first-story", show_default=True, help="Finds the events.")
@min_size_option
@read_options
def lag(
    inputs: Sequence[str], pageviews: Sequence[str], project: str, new_page_views: float, **options: Any
) -> None:
    """Measure how far Wikipedia's readers lag behind your posts.

    Finds the events in the INPUT files, and gives their distance to the nearest spiking title at each shift
    in hours. A negative latency means that Wikipedia comes later.
    """
    from rich.console import Console

    from burstline.console import activity, terminal
    from burstline.wikipedia.lag import conclusion, lag_table
    from burstline.wikipedia.pageviews import list_files
    from burstline.wikipedia.spikes import find_spikes

    views = list_files(pageviews)  # a wrong path fails before a long run
    with activity.showing(Console(stderr=True)):
        result = burstline.detect(list(inputs), **options)
        spikes = find_spikes(views, project=project, new_page_views=new_page_views)
        rows = lag_table(result.events, spikes.table, spikes.hours, options["lang"])

    click.echo("Latency (hours)  Mean distance  Standard deviation")
    for row in rows:
        click.echo(f"{row.latency:>15}  {row.mean:>13.3f}  {row.deviation:>18.3f}")
    terminal.say(Console(), [conclusion(rows), *result.summary(), *spikes.notes])
