"""What each platform's exports look like, and where a post is in them."""

from burstline.sources.platforms.tables import Adapter, adapt_table

__all__ = ["Adapter", "adapt_table"]
