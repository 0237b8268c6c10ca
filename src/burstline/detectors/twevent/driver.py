"""Starting Twevent. A file and a live stream differ only in where the statistics come from."""

from functools import partial

from burstline.detectors.driver import Describe, Job, WindowDriver
from burstline.detectors.twevent.bursts import Usage
from burstline.detectors.twevent.live import LiveTwevent
from burstline.detectors.twevent.method import Parameters, detect_window
from burstline.detectors.twevent.statistics import Past, survey
from burstline.detectors.twevent.window import between
from burstline.detectors.windowed import Windowed
from burstline.detectors.windows import Period, spans, whole
from burstline.findings import Described
from burstline.system.progress import reported
from burstline.system.shelf import Handle, Shelf
from burstline.text.phrase_model import PhraseModel

_FEW_POSTS = 1000  # in a window: the square root of this leaves some thirty segments to cluster


class TweventDriver(WindowDriver):
    @property
    def parameters(self) -> Parameters:
        return Parameters.of(self.settings, unigram=False)

    def detector(self) -> Windowed:
        return Windowed(LiveTwevent(self.parameters, Past(self.parameters)), self.settings)

    def search(self, job: Job) -> tuple[list[Described], list[str]]:
        model, usage, tickets = survey(job, self.parameters)
        test = partial(self._test, job.shelf, job.describe, model, usage)
        work = ((period, [tickets.popleft() for _ in period]) for period in job.periods())
        found = list(reported(job.mapper(test, work), "Finding events"))
        windows = [window for some in found for window in some]
        return windows, _notes(job.posts, len(windows), any(window.events for window in windows))

    def _test(
        self,
        shelf: Shelf,
        describe: Describe,
        model: Handle[PhraseModel],
        usage: Handle[Usage],
        part: tuple[Period, list[int]],
    ) -> list[Described]:
        """The events of each of a period's windows."""
        period, tickets = part
        posts, parameters, found = whole(period), self.parameters, []
        segmented = [shelf.take(ticket) for ticket in tickets]
        for span in spans(posts, parameters.window, parameters.zone):
            window = posts[span.first : span.stop], between(segmented, span.first, span.stop)
            found.append(describe(detect_window(*window, span, model(), usage(), parameters)))
        return found


class UnigramDriver(TweventDriver):
    """The paper's Twevent_u."""

    @property
    def parameters(self) -> Parameters:
        return Parameters.of(self.settings, unigram=True)


def _notes(posts: int, windows: int, found: bool) -> list[str]:
    notes = []
    if windows == 1:
        notes.append(
            "All posts fall in one window, so they were compared with the language at large and not with "
            "other days. A shorter --window lets them be compared with each other."
        )
    if windows and not found and posts / windows < _FEW_POSTS:
        notes.append(
            f"There are too few posts: about {posts // windows:,} a window, where Twevent needs thousands."
        )
    return notes
