"""`burstline explain`."""

from collections.abc import Sequence
from typing import Any

import click

from burstline.cli.options import read_options, sensitivity_option, wiki_option


@click.command()
@click.argument("phrase")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@read_options
@sensitivity_option
@wiki_option
def explain(phrase: str, inputs: Sequence[str], **options: Any) -> None:
    """Say why a phrase did or did not become an event.

    Counts the posts that hold PHRASE, and gives the stories that they joined and the test that each
    passed or failed. Case, accents, hashtags and simple endings make no difference.
    """
    from rich.console import Console

    from burstline.console import activity
    from burstline.console.explanation import show_explanation
    from burstline.run.explain.trace import trace

    with activity.showing(Console(stderr=True)):
        explanation = trace(phrase, list(inputs), **options)
    show_explanation(Console(), explanation)
