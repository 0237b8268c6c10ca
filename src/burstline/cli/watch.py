"""`burstline watch`."""

import logging
import math
import re
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from burstline.cli.options import (
    address_options,
    choice_options,
    contact_option,
    digest_options,
    given_options,
    method_options,
    mirror_option,
    read_options,
    spike_options,
)
from burstline.errors import BurstlineError
from burstline.settings import DEFAULT_KEEP, duration, require_effect


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--db", metavar="FILE", help="The store.  [default: one for each source, in your data folder]")
@click.option("--url", metavar="URL", help="The Jetstream endpoint or the Mastodon server.")
@click.option(
    "--hashtag",
    "hashtags",
    metavar="TAG",
    multiple=True,
    help="Follow it on Mastodon, not the public feed; repeatable.",
)
@click.option("--speed", metavar="FACTOR", help="Replay files at a pace such as 60x.  [default: full speed]")
@click.option(
    "--keep",
    metavar="LENGTH",
    default=DEFAULT_KEEP,
    show_default=True,
    help="How long posts in no event stay.",
)
@click.option(
    "--alert",
    "urls",
    metavar="URL",
    multiple=True,
    help="A Slack, Discord or JSON webhook; repeatable.  [env var: BURSTLINE_ALERT]",
)
@click.option(
    "--alerts-per-day",
    metavar="N",
    type=click.IntRange(min=0),
    help="Keep alerts to this budget. With --digest, 0 sends only briefings.",
)
@digest_options
@choice_options
@click.option(
    "--pageviews",
    type=click.Choice(["live"], case_sensitive=False),
    help="Confirm events by Wikipedia's page views, a download of about 60 MB an hour.",
)
@click.option("--serve", is_flag=True, help="Also show the events in a browser.")
@address_options
@mirror_option
@contact_option
@spike_options
@method_options
@read_options
def watch(
    sources: Sequence[str],
    db: str | None,
    url: str | None,
    hashtags: Sequence[str],
    speed: str | None,
    keep: str,
    urls: Sequence[str],
    alerts_per_day: int | None,
    digest: str | None,
    top: int | None,
    pageviews: str | None,
    serve: bool,
    host: str,
    port: int,
    mirror: str,
    contact: str | None,
    **options: Any,
) -> None:
    """Follow a stream, and print events as they break.

    SOURCE is bluesky, mastodon, - for standard input, or files to replay. The same command resumes after a
    stop or a crash. --kind, --only and the like choose among its alerts and briefings.
    """
    given = given_options()
    if not serve and given & {"host", "port"}:
        raise BurstlineError("--host and --port say where to serve. Add --serve, or leave them out.")
    if contact is not None and not pageviews:
        raise BurstlineError(
            "--contact is sent with page-view downloads. Add --pageviews live, or leave it out."
        )
    with _stopping() as stop, ExitStack() as stack:
        from rich.console import Console

        from burstline.alerts import AlertOptions
        from burstline.choosing import split_choice
        from burstline.console import status
        from burstline.run.batch import split_options
        from burstline.run.watch import loop
        from burstline.sources.live import FeedOptions

        choice, options = split_choice(options)
        reading, settings = split_options(options)
        require_effect(settings, given, live_views=pageviews is not None)
        chosen = loop.WatchOptions(
            db=db,
            keep=duration(keep),
            settings=settings,
            feed=FeedOptions(
                url=url, speed=None if speed is None else _factor(speed), reading=reading, hashtags=hashtags
            ),
            alerts=AlertOptions(urls=urls, per_day=alerts_per_day, choice=choice, digest=digest, top=top),
            pageviews=pageviews is not None,
            mirror=mirror,
            contact=contact,
        )
        under_way = None
        if serve:
            from burstline.web.server import alongside

            under_way = stack.enter_context(alongside(host, port))
        log = logging.getLogger("burstline")
        screen = status.Screen(Console(), Console(stderr=True))
        with screen.showing():
            last = loop.watch(list(sources), chosen, screen, stop, under_way)
            log.info("%s", status.farewell(last))
            if serve and not stop.is_set():
                log.info("Still serving. Ctrl-C stops it.")
                while not stop.wait(0.5):  # on Windows, Ctrl-C cannot break into a wait
                    pass


def _factor(speed: str) -> float:
    match = re.fullmatch(r"(\d*\.?\d+) *[x×]?", speed.strip().lower())
    if not match or not 0 < float(match[1]) < math.inf:
        raise BurstlineError(f"--speed {speed!r} is not a pace. Give a factor above 0, such as 60x.")
    return float(match[1])


@contextmanager
def _stopping() -> Iterator[threading.Event]:
    """Ctrl-C or SIGTERM asks for a clean stop. A second one ends the process, which the store survives."""
    stop, signals = threading.Event(), (signal.SIGINT, signal.SIGTERM)

    def ask(*_: object) -> None:
        for number in signals:
            signal.signal(number, signal.SIG_DFL)
        # The interrupted code may hold the event's lock.
        threading.Thread(target=stop.set).start()

    earlier = {number: signal.signal(number, ask) for number in signals}
    try:
        yield stop
    finally:
        stop.set()
        for number, handler in earlier.items():
            signal.signal(number, handler)
