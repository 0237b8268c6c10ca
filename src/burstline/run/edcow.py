"""EDCoW over a whole input, a window at a time."""

import polars as pl

from burstline import progress
from burstline.detectors.edcow import detect_window
from burstline.detectors.windows import spans
from burstline.events import Event
from burstline.run.twevent import BATCH
from burstline.settings import Settings, duration, zone
from burstline.sources import Stream
from burstline.text.words import WordReader


def run(stream: Stream, settings: Settings) -> tuple[list[Event], list[str]]:
    batches, local = list(stream.batches(BATCH)), zone(settings.timezone)
    times = (batch["time"].to_physical().to_numpy() for batch in batches)
    windows = list(spans(times, duration(settings.window or "1d"), local))
    reader, events = WordReader(settings.lang), []
    for done, window in enumerate(windows):
        progress.report("Finding events", done / len(windows))
        posts = pl.concat(batches[batch][first:stop] for batch, first, stop in window.pieces)
        events += detect_window(posts, window.start, window.end, reader, local)
    missed = "EDCoW reports only a few words that burst together, and misses most events. Try another method."
    return events, [] if events else [missed]
