import threading
from types import SimpleNamespace

import polars as pl

from burstline.posts import SCHEMA
from burstline.sources.live import FeedOptions, open_feed


def gather(source, until=None, cursor=None, unread=None, **options):
    """All that comes, up to the post with the text `until`."""
    stop = threading.Event()
    timer = threading.Timer(30, stop.set)
    timer.start()
    arrivals = []
    try:
        for arrival in open_feed([str(source)], FeedOptions(**options), cursor, stop, unread):
            assert arrival.posts.schema == SCHEMA
            arrivals.append(arrival)
            if until in arrival.posts["text"].to_list():
                stop.set()
    finally:
        timer.cancel()
    posts = pl.concat(arrival.posts for arrival in arrivals).unique("id", maintain_order=True)
    notices = [arrival.deletions for arrival in arrivals]
    return SimpleNamespace(
        posts=posts,
        texts=posts["text"].to_list(),
        notes=" ".join(note for arrival in arrivals for note in arrival.notes),
        gone=[name for gone in notices for name in (*gone.ids, *gone.local_ids, *gone.authors)],
        edits=[edit.text for gone in notices for edit in gone.edits],
        cursor=arrivals[-1].cursor,
    )


def numbers(*bounds):
    return list(map(str, range(*bounds)))
