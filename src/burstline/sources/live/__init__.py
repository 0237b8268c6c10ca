"""Sources that deliver posts as they come: Bluesky, Mastodon, standard input and replayed files."""

import hashlib
import os
import sys
import threading
from collections.abc import Iterator

from burstline.errors import BurstlineError
from burstline.sources.live.feed import Arrival, Feed, FeedOptions
from burstline.sources.live.pump import FrameReader, Item, lines, pump
from burstline.sources.live.reconnect import address, server_name
from burstline.sources.live.replay import replay
from burstline.system.paths import expanded

__all__ = ["Arrival", "Feed", "FeedOptions", "open_feed"]

_SERVICES = ("bluesky", "mastodon")


def open_feed(sources: list[str], options: FeedOptions, cursor: str | None, stop: threading.Event) -> Feed:
    """Follow "bluesky", "mastodon", "-" or files from after `cursor`, until `stop` or the input's end."""
    live = _live_source(sources, options)
    url, reading = options.url, options.reading
    if live == "bluesky":
        from burstline.sources.live.jetstream import Jetstream

        reader = FrameReader("Bluesky", reading)
        return Feed(live, False, pump(Jetstream(url, cursor), reader, cursor, stop))
    if live == "mastodon":
        from burstline.sources.live.mastodon import Mastodon, not_after_now

        if not url:
            raise BurstlineError("Mastodon has many servers. Name yours, like --url https://example.org.")
        name = f"mastodon-{server_name(address(url, 'https', 'http'))}"
        reader = FrameReader("Mastodon", reading, not_after_now)
        return Feed(name, False, pump(Mastodon(url, cursor), reader, cursor, stop))
    if live:
        return Feed("stdin", False, pump(_standard_input, FrameReader("Standard input", reading), None, stop))
    paths = sorted(expanded(source).resolve() for source in sources)
    name = "replay-" + hashlib.sha256(b"\0".join(map(bytes, paths))).hexdigest()[:12]
    return Feed(name, True, replay(sources, options, cursor, stop))


def _live_source(sources: list[str], options: FeedOptions) -> str | None:
    """The live source that is named, or None for files."""
    live = next((source.lower() for source in sources if source.lower() in (*_SERVICES, "-")), None)
    if live and len(sources) > 1:
        raise BurstlineError(f"The source {live} cannot be mixed with others. Watch each on its own.")
    if live and options.speed is not None:
        raise BurstlineError("--speed is for replaying files. Leave it out for a live source.")
    if live and options.reading.encoding is not None:
        raise BurstlineError("--encoding is for replaying files. A live source must send UTF-8.")
    if options.url is not None and live not in _SERVICES:
        raise BurstlineError("--url is for bluesky and mastodon. Leave it out, or watch one of those.")
    return live


def _standard_input(_: threading.Event) -> Iterator[Item]:
    # Unbuffered, because a thread that waits inside a buffer's lock keeps Python from exiting.
    chunks = iter(lambda: os.read(sys.stdin.fileno(), 1 << 16), b"")
    return ((line.removeprefix(b"\xef\xbb\xbf"), None) for line in lines(chunks) if line.strip())
