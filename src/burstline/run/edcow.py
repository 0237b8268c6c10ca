"""EDCoW over a whole input, a window at a time."""

from collections.abc import Iterable
from functools import partial

from burstline.describe.events import describe
from burstline.detectors.edcow.method import detect_window
from burstline.detectors.windows import BATCH, spans
from burstline.events import Event
from burstline.run.parallel.parts import Period, reported, whole
from burstline.settings import Settings, duration, zone
from burstline.system.workers import Mapper
from burstline.text.words import WordReader


def run(periods: Iterable[Period], settings: Settings, mapper: Mapper) -> tuple[list[Event], list[str]]:
    found = reported(mapper(partial(_test, settings), periods), "Finding events")
    events = [event for some in found for event in some]
    missed = "EDCoW reports only a few words that burst together, and misses most events. Try another method."
    return events, [] if events else [missed]


def _test(settings: Settings, period: Period) -> list[Event]:
    length, local = duration(settings.window or "1d"), zone(settings.timezone)
    posts, reader, events = whole(period), WordReader(settings.lang, stems=False), []
    for span in spans(posts, length, local):
        window = posts[span.first : span.stop]
        batches = (reader.read(batch["text"], batch["lang"]) for batch in window.iter_slices(BATCH))
        events += describe(detect_window(window, batches, span), settings)
    return events
