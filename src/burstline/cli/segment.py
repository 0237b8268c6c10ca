"""`burstline segment`."""

import click

from burstline.cli.options import wiki_option


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--lang", metavar="CODE", help="The text's language, such as en.  [default: inferred]")
@wiki_option
def segment(words: tuple[str, ...], lang: str | None, wiki: str | None) -> None:
    """Show how a text splits into phrases, and their scores."""
    from rich.console import Console

    from burstline.console import activity, terminal
    from burstline.run.explain.segment import segment_text

    with activity.showing(Console(stderr=True)):
        segments = segment_text(" ".join(words), lang, wiki)
    terminal.show_segments(Console(), segments)
