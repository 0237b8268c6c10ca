from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from burstline.describe import background as module
from burstline.describe.background import Background
from burstline.describe.sample import Past, read_sample
from burstline.events import ONGOING
from burstline.findings import Finding
from burstline.posts import MINUTE, TIME, microseconds
from burstline.text.words import WordReader

START = datetime(2024, 3, 4, tzinfo=UTC)


def stream(texts):
    """A post a minute."""
    times = pl.Series([START + timedelta(minutes=n) for n in range(len(texts))], dtype=TIME)
    languages = WordReader("en").read(pl.Series(texts)).languages
    return pl.DataFrame({"time": times, "text": texts, "language": languages}).with_columns(
        lang=pl.lit(None, pl.String)
    )


POSTS = stream([f"{'ferries' if n < 3000 else 'volcano'} {'harbour' * (n % 5 == 0)}" for n in range(9000)])


def learnt(posts, size=10**6, background=None):
    background = background or Background("en")
    for batch in posts.iter_slices(size):
        background.add(batch)
    return background


def shares(background, text, minute):
    stems = WordReader("en").read(pl.Series([text])).stems
    times = np.array([microseconds(START) + minute * MINUTE])
    return background.shares(stems, np.zeros(len(stems), int), times).tolist()


def test_shares_are_those_of_the_past_alone():
    background = learnt(POSTS)
    assert shares(background, "ferry harbour volcano", 3000) == pytest.approx([1, 0.2, 0], abs=0.04)
    assert shares(background, "ferry volcano", 3000) == shares(learnt(POSTS[:3000]), "ferry volcano", 3000)
    ferry, volcano = shares(background, "ferry volcano", 9000)
    assert volcano > 2 * ferry
    assert shares(background, "ferry", 20) == [0]


@pytest.mark.parametrize("cut", [0, 100, 4001])
def test_batches_and_restoring_change_nothing(cut):
    (restored := Background("en")).restore(learnt(POSTS[:cut], 7).save())
    np.testing.assert_equal(learnt(POSTS[cut:], 333, restored).save(), learnt(POSTS).save())


def test_trimming_bounds_it_and_keeps_the_recent_past(monkeypatch):
    monkeypatch.setattr(module, "_TABLES", 3)
    background = learnt(POSTS)
    recent = shares(background, "volcano", 9000)
    background.trim()
    assert (len(background.save()["background_times"]), shares(background, "volcano", 9000)) == (3, recent)


def test_a_word_is_as_usual_as_the_language_the_stream_or_the_posts_just_before_say():
    posts, members = POSTS[:3100], np.arange(3050, 3051)
    findings = [
        Finding("a", 0, members),
        Finding("b", 0, members, before=range(3001, 3050)),
        Finding("c", 0, members, status=ONGOING),
    ]
    texts = pl.Series(["ferry volcano"])
    sample = read_sample([np.arange(1)] * 3, texts, posts["language"].to_numpy())
    usual = Past(findings, posts, learnt(posts)).usual(sample)
    assert usual.min() > 0
    assert (usual > 0.5).reshape(3, 2).tolist() == [[True, False], [True, True], [False, False]]
