"""`burstline wiki build`."""

from collections.abc import Sequence

import click

from burstline.cli.options import scheduler_option


@click.command()
@click.argument("dumps", metavar="DUMP...", nargs=-1, required=True)
@click.option("-o", "--output", "folder", metavar="DIR", required=True, help="The folder for the table.")
@click.option(
    "--memory",
    metavar="GB",
    type=click.IntRange(min=2),
    default=8,
    show_default=True,
    help="The most memory to use, here or in each worker.",
)
@scheduler_option
def build(dumps: Sequence[str], folder: str, memory: int, scheduler: str | None) -> None:
    """Learn names and phrases from a Wikipedia dump, for use with --wiki DIR.

    Each DUMP is MediaWiki XML, plain or bz2. Give all the parts of a split dump. Run the command again
    to resume.
    """
    from rich.console import Console

    from burstline.console import activity, terminal
    from burstline.system.paths import expanded
    from burstline.wikipedia.dumps.build import build as build_table
    from burstline.wording import counted

    with activity.showing(Console(stderr=True)):
        built = build_table(list(map(expanded, dumps)), expanded(folder), memory * 10**9, scheduler)
    found = f"{counted(built.phrases, 'linked phrase')} in {counted(built.articles, 'article')}"
    terminal.say(Console(), [f"{found} ({built.language}).", f"Wrote {built.path}"])
