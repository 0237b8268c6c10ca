"""Sources that deliver posts as they come: Bluesky, Mastodon, standard input and replayed files."""

import hashlib
import threading
from pathlib import Path

from burstline.sources.live.feed import Arrival, Feed, FeedOptions
from burstline.sources.live.replay import replay

__all__ = ["Arrival", "Feed", "FeedOptions", "open_feed"]


def open_feed(sources: list[str], options: FeedOptions, cursor: str | None, stop: threading.Event) -> Feed:
    """Follow "bluesky", "mastodon", "-" or files from after `cursor`, until `stop` or the input's end."""
    paths = sorted(Path(source).expanduser().resolve() for source in sources)
    name = "replay-" + hashlib.sha256(b"\0".join(map(bytes, paths))).hexdigest()[:12]
    return Feed(name, True, replay(sources, options, cursor, stop))
