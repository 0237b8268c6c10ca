"""What each platform's exports look like, and where a post is in them."""

from typing import Any

from burstline.sources.platforms import bluesky, mastodon, telegram, x_notices, x_v1, x_v2
from burstline.sources.platforms.found import Deletions, Platform, Record, inside
from burstline.sources.platforms.tables import Adapter, adapt_table

__all__ = ["Adapter", "Deletions", "adapt_table", "recognise", "unwrap"]

_PLATFORMS: list[Platform[Any]] = [
    telegram.PLATFORM,
    x_v1.PLATFORM,
    x_v2.PLATFORM,
    bluesky.JETSTREAM,
    bluesky.VIEWS,
    mastodon.PLATFORM,
    x_notices.PLATFORM,
]


def recognise(record: Record) -> Platform[Any] | None:
    return next((platform for platform in _PLATFORMS if platform.claims(record)), None)


def unwrap(record: Record) -> list[Any] | None:
    """What a platform's page or wrapper holds: nothing for a notice, and None if it is no wrapper."""
    for opened in (x_v2.unwrap, x_v1.unwrap, bluesky.unwrap, telegram.unwrap):
        if (held := opened(record)) is not None:
            return held
    data = record.get("data")
    if isinstance(data, dict):
        if record.get("kind") in ("more", "t2", "t5"):  # Reddit's stubs, accounts and forums
            return []
        if record.get("kind") in ("Listing", "t1", "t3"):
            replies = inside(data, "replies")
            return [data, replies] if isinstance(replies, dict) else [data]
        if "source_platform" in record or len(record) == 1:  # Zeeschuimer, or a lone answer
            return [data]
    return None
