"""Sources that deliver posts as they come: Bluesky, Mastodon, standard input and replayed files."""

import hashlib
import os
import sys
import threading
import unicodedata
from collections.abc import Iterator, Sequence

from burstline.errors import BurstlineError
from burstline.sources.live.feed import PIPE, Arrival, Feed, FeedOptions, Unread
from burstline.sources.live.pump import FrameReader, Item, lines_by_chunk, pump
from burstline.sources.live.reconnect import address, server_name
from burstline.sources.live.replay import replay
from burstline.system.paths import expanded

__all__ = ["PIPE", "Arrival", "Feed", "FeedOptions", "open_feed"]

_SERVICES = ("bluesky", "mastodon")
_CHUNK, _CHUNKS = (
    1 << 16,
    256,
)  # bytes that are read from standard input at once, and such reads in an arrival


def open_feed(
    sources: list[str],
    options: FeedOptions,
    cursor: str | None,
    stop: threading.Event,
    unread: Unread | None = None,
) -> Feed:
    """Follow a service from `cursor`, "-", or the `unread` rows of files, until `stop` or the end."""
    live = _live_source(sources, options)
    url, reading = options.url, options.reading
    if live == "bluesky":
        from burstline.sources.live.jetstream import Jetstream

        reader = FrameReader("Bluesky", reading)
        return Feed(live, False, pump(Jetstream(url, cursor), reader, cursor, stop))
    if live == "mastodon":
        from burstline.sources.live.mastodon import Mastodon

        if not url:
            raise BurstlineError("Mastodon has many servers. Name yours, like --url https://example.org.")
        name, tags = f"mastodon-{server_name(address(url, 'https', 'http'))}", _hashtags(options.hashtags)
        if tags:
            name += "-" + hashlib.sha256(" ".join(tags).encode()).hexdigest()[:12]
        reader = FrameReader("Mastodon", reading)
        return Feed(name, False, pump(Mastodon(url, tags, cursor), reader, cursor, stop))
    if live:
        reader = FrameReader("Standard input", reading)
        return Feed(PIPE, False, pump(_standard_input, reader, None, stop, _CHUNKS))
    paths = sorted(expanded(source).resolve() for source in sources)
    name = "replay-" + hashlib.sha256(b"\0".join(map(bytes, paths))).hexdigest()[:12]
    return Feed(name, True, replay(sources, options, unread, stop))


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
    if options.hashtags and live != "mastodon":
        raise BurstlineError("--hashtag chooses Mastodon's streams. Leave it out, or watch mastodon.")
    return live


def _hashtags(given: Sequence[str]) -> list[str]:
    tags = sorted({unicodedata.normalize("NFKC", tag).strip().removeprefix("#").lower() for tag in given})
    for tag in tags:
        # Besides letters, their marks and digits, Mastodon allows these joiners.
        if not tag or not all(unicodedata.category(c)[0] in "LMN" or c in "_\u00b7\u30fb\u200c" for c in tag):
            raise BurstlineError(f"--hashtag {tag!r} is not one hashtag. Repeat the option for each.")
    return tags


def _standard_input(_: threading.Event) -> Iterator[Item]:
    # Unbuffered, because a thread that waits inside a buffer's lock keeps Python from exiting.
    chunks = iter(lambda: os.read(sys.stdin.fileno(), _CHUNK), b"")
    for lines in lines_by_chunk(chunks):
        yield [line.removeprefix(b"\xef\xbb\xbf") for line in lines if line.strip()]
