"""EDCoW over a whole input, a window at a time."""

from burstline import progress
from burstline.detectors.edcow import detect_window
from burstline.detectors.windows import periods, spans
from burstline.events import Event
from burstline.run.streaming import BATCH
from burstline.settings import Settings, duration, zone
from burstline.sources import Stream
from burstline.text.tokens import tokenise
from burstline.text.words import WordReader


def run(stream: Stream, settings: Settings) -> tuple[list[Event], list[str]]:
    length, local = duration(settings.window or "1d"), zone(settings.timezone)
    events, done = [], 0
    for posts in periods(stream.batches(BATCH), length, local):
        progress.report("Finding events", done / stream.summary.posts)
        reader = WordReader(settings.lang)
        for start, end, first, stop in spans(posts, length, local):
            tokens = tokenise((window := posts[first:stop])["text"])
            events += detect_window(
                window, tokens, reader.languages(tokens, window["lang"]), start, end, local
            )
        done += len(posts)
    missed = "EDCoW reports only a few words that burst together, and misses most events. Try another method."
    return events, [] if events else [missed]
