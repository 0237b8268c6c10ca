"""How the methods that work by window relate on a file and on a live stream."""

import io
from functools import partial

import polars as pl
import pytest

from burstline import Detector, detect
from burstline.detectors.driver import Job, driver_for
from burstline.detectors.twevent.live import LiveTwevent
from burstline.detectors.twevent.statistics import survey
from burstline.detectors.window_languages import WindowLanguages
from burstline.detectors.windowed import Windowed
from burstline.detectors.windows import cut_periods
from burstline.evaluation.simulate import at, campaign, combine, simulate
from burstline.run.batch import ranked
from burstline.run.search import replay
from burstline.settings import Settings
from burstline.sources import open_stream
from burstline.system.shelf import Shelf
from burstline.text.words import WordReader
from tests.detectors.running import as_posts

BATCH = 700


@pytest.fixture(scope="module")
def posts():
    """Nearly half are French, so the language of the posts just before a short one decides its own."""
    burst = campaign(at(1, 5), 200, hours=1).with_columns(text=pl.lit("Etna erupts"))
    posts = as_posts(combine(simulate(seed=1, days=3, posts_per_day=1200, events=6), burst))
    french = pl.lit("nous sommes dans le train avec les enfants et il pleut")
    text = pl.int_range(pl.len()) % 11
    return posts.with_columns(
        text=pl.when(text < 5).then(french).when(text == 5).then(pl.lit("train")).otherwise("text")
    )


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("burstline.detectors.windows.BATCH", BATCH)
    monkeypatch.setattr(LiveTwevent, "part", BATCH)


class WholeInput:
    """Twevent's `Statistics`, as `detect` has them."""

    def __init__(self, stream, settings):
        with Shelf() as shelf:
            job = Job(
                partial(cut_periods, stream.batches, settings, shelf), stream.summary.posts, map, shelf, None
            )
            self.survey = survey(job, driver_for(settings).parameters)

    def model(self, *_):
        return self.survey.model()

    def usage(self, *_):
        return self.survey.usage()


def live(detector, posts):
    events = [event for batch in posts.iter_slices(450) for event in detector.update(batch)]
    return ranked(events + detector.finish())


@pytest.mark.parametrize(("method", "window"), [("twevent", "1d"), ("twevent-unigram", "6h")])
def test_live_twevent_differs_from_detect_only_by_its_statistics(posts, small_batches, method, window):
    settings, stream = Settings(method=method, window=window), open_stream(posts)
    twevent = LiveTwevent(driver_for(settings).parameters, WholeInput(stream, settings))
    wanted = detect(posts, method=method, window=window).events
    assert ranked(replay(stream, Windowed(twevent, settings), settings).events) == wanted != []
    assert live(Detector(method, window=window), posts) != wanted


def test_live_twevent_knows_nothing_of_later_windows(posts):
    early = posts.filter(pl.col("time").dt.date() < pl.col("time").dt.date().max())
    events = live(Detector("twevent"), early)
    assert (
        [event for event in live(Detector("twevent"), posts) if event.end <= early["time"].max()]
        == events
        != []
    )


@pytest.mark.parametrize("options", [{}, {"window": "7h", "timezone": "Asia/Kolkata"}, {"lang": "en"}])
def test_live_edcow_gives_the_events_of_detect(posts, options):
    assert live(Detector("edcow", **options), posts) == detect(posts, method="edcow", **options).events != []


def test_a_live_post_gets_the_language_that_it_has_in_a_file(posts, small_batches):
    settings, languages = Settings(method="twevent"), []
    parts = [part() for period in cut_periods(posts.iter_slices, settings, Shelf()) for part in period]
    in_file = [language for part in parts for language in WordReader().read(part["text"]).languages]
    state = WindowLanguages(settings, BATCH).save()
    for batch in posts.iter_slices(333):
        (reader := WindowLanguages(settings, BATCH)).restore(state)
        languages += reader.infer(batch).tolist()
        state = reader.save()
    assert languages == in_file != WordReader().read(posts["text"]).languages.tolist()


def test_findings_that_nobody_has_asked_for_are_saved_and_can_be_forgotten(posts):
    detector, saved = Detector("twevent"), io.BytesIO()
    detector.add(posts)
    detector.save(saved)
    events = detector.changes()
    assert Detector.load(saved).changes() == events != []

    loaded = Detector.load(saved)
    loaded.forget(events[0].post_ids)
    [blanked] = (event for event in loaded.changes() if event.id == events[0].id)
    assert (blanked.headline, blanked.first_post, blanked.authors) == ("", "", events[0].authors)
