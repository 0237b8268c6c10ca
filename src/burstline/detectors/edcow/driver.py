"""Starting EDCoW. It looks at one window alone, so a file and a live stream give the same events."""

import sys
from functools import partial

from burstline.detectors.contract import State
from burstline.detectors.driver import Describe, Job, WindowDriver
from burstline.detectors.edcow.method import detect_window
from burstline.detectors.windowed import Windowed, read_again
from burstline.detectors.windows import BATCH, Period, Span, spans, whole
from burstline.findings import Described, Found
from burstline.posts import Posts
from burstline.settings import zone
from burstline.system.progress import reported
from burstline.text.words import WordReader

_MISSED = "EDCoW reports only a few words that burst together, and misses most events. Try another method."


class EdcowDriver(WindowDriver):
    def detector(self) -> Windowed:
        return Windowed(_LiveEdcow(), self.settings)

    def search(self, job: Job) -> tuple[list[Described], list[str]]:
        found = reported(job.mapper(partial(self._test, job.describe), job.periods()), "Finding events")
        windows = [window for some in found for window in some]
        return windows, [] if any(window.events for window in windows) else [_MISSED]

    def _test(self, describe: Describe, period: Period) -> list[Described]:
        posts, reader, found = whole(period), WordReader(self.settings.lang, stems=False), []
        for span in spans(posts, self.settings.window_length, zone(self.settings.timezone)):
            window = posts[span.first : span.stop]
            batches = (reader.read(batch["text"], batch["lang"]) for batch in window.iter_slices(BATCH))
            found.append(describe(detect_window(window, batches, span)))
        return found


class _LiveEdcow:
    """A `WindowMethod` with nothing to remember."""

    part = sys.maxsize  # a period is read in one piece

    def test(self, posts: Posts, span: Span) -> Found:
        return detect_window(posts, read_again(posts), span)

    def save(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass
