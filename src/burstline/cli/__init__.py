"""The `burstline` command. Each subcommand imports what is heavy only once it runs."""

import io
import os
import sys
from collections.abc import Sequence

import click

from burstline.cli import convert, demo, detect, evaluate, explain, export, segment, serve, watch, wiki
from burstline.cli.process import tuned
from burstline.errors import BurstlineError
from burstline.version import __version__
from burstline.wording import plain

_INTERRUPTED = 130  # as shells report Ctrl-C


@click.group(
    commands=[
        detect.detect,
        watch.watch,
        serve.serve,
        export.export,
        explain.explain,
        convert.convert,
        demo.demo,
        segment.segment,
        evaluate.evaluate,
        wiki.wiki,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="burstline %(version)s")
def burstline() -> None:
    """Turn social-media posts into a short, ranked, explained list of events.

    Try `burstline demo`, then `burstline detect posts.csv`.
    """


def main(args: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. Whatever the user can put right is one line."""
    for stream in (sys.stdout, sys.stderr):
        # Windows would write a file or pipe in a code page that lacks most scripts.
        if isinstance(stream, io.TextIOWrapper):
            redirected = not stream.isatty() and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if redirected else None, errors="replace")
    try:
        return burstline.main(args, prog_name="burstline", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "burstline"
        return _fail(f"{error.format_message()} See `{command} --help`.", error.exit_code)
    except BurstlineError as error:
        return _fail(str(error), 1)
    except click.Abort:
        return _INTERRUPTED


def program() -> int:
    """What the `burstline` executable runs."""
    with tuned():
        return main()


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {plain(message)}", err=True)
    return status
