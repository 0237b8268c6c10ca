import random
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from burstline.describe.background import Background
from burstline.describe.events import describe
from burstline.findings import Finding, Found
from burstline.posts import MINUTE, TIME
from burstline.settings import Settings
from burstline.text.phrase_model import PhraseModel
from burstline.text.spelling import Spelled
from burstline.text.words import WordReader
from burstline.wikipedia.phrases import load_phrases

_FILLER = """apple basket candle dinner engine forest garden hammer island jacket kettle ladder meadow needle
orange pencil rabbit saddle tunnel valley window yellow anchor bottle carpet donkey feather guitar helmet
lemon marble napkin oyster pillow ribbon spider turtle violin wallet zipper"""
FILLER = _FILLER.split()


def varied(*patterns, count=24):
    """Each pattern in turn, followed by a sentence of its own."""
    rng = random.Random(1)
    return [f"{patterns[i % len(patterns)]}. {', '.join(rng.sample(FILLER, 3))}" for i in range(count)]


def frame(texts, first=0, authors=None):
    rows = np.arange(first, first + len(texts))
    return pl.DataFrame(
        {
            "id": rows.astype(str),
            "time": pl.Series(rows * MINUTE).cast(TIME),
            "text": texts,
            "author": authors or rows.astype(str),
            "lang": "en",
            "links": pl.Series([None] * len(texts), dtype=pl.List(pl.String)),
            "language": WordReader("en").read(pl.Series(texts)).languages,
        }
    )


def described(*groups, past=(), authors=None):
    background = Background("en")
    if past:
        background.add(frame(list(past)))
    posts = frame([text for group in groups for text in group], len(past), authors)
    members = np.split(np.arange(len(posts)), np.cumsum([len(group) for group in groups])[:-1])
    findings = [Finding(str(i), 0, rows) for i, rows in enumerate(members)]
    return describe(Found(findings, posts), Settings(), background)


def names(texts, **options):
    return described(texts, **options)[0].segments


def test_the_streams_subject_names_none_of_its_events():
    texts = varied("Zorvirus closes the Brindlemoor festival", "No Brindlemoor this year, thanks to zorvirus")
    assert "zorvirus" in " ".join(names(texts)[:2])
    against_past = names(texts, past=varied("Thinking of zorvirus", "More about the zorvirus", count=300))
    assert "brindlemoor" in against_past[0]
    assert "zorvirus" not in " ".join(against_past)


def test_a_signature_is_no_name():
    texts = varied("The ferry is aground. Subscribe to Quillgram", "A ferry sank")
    assert "quillgram" in " ".join(names(texts))
    signed = names(texts, authors=["channel" if i % 2 == 0 else str(i) for i in range(len(texts))])
    assert signed[0] == "ferry"
    assert "quillgram" not in " ".join(signed)


def test_one_authors_event_has_names():
    assert {"ferry", "elwin"} <= set(
        names(varied("The ferry is at Elwin", "Elwin has a ferry"), authors=["a"] * 24)
    )


def test_a_name_is_given_whole_and_once():
    found = names(
        varied("Judge Ola Venn Tarrow was chosen", "They picked Ola Venn Tarrow", "Ola Venn Tarrow wins")
    )
    assert found[0] == "ola venn tarrow"
    assert not {"ola", "venn", "tarrow"} & set(" ".join(found[1:]).split())


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("#FMQs", "fmqs"),
        ("#SaveTheFerry", "save the ferry"),
        ("anti-zorvath", "anti-zorvath"),
        ("Elwin's", "elwin"),
    ],
)
def test_no_name_is_part_of_a_written_word(written, name):
    assert names(varied(written))[0] == name


@pytest.mark.parametrize(
    "forms",
    [
        ("evacuation", "evacuated", "evacuating"),
        ("quake", "earthquake"),
        ("Zorvath Maritime Office", "ZMO"),
        ("#portelwin", "Port Elwin"),
    ],
)
def test_no_two_names_say_the_same(forms):
    assert len([name for name in names(varied(*forms)) if name not in FILLER]) == 1


def test_words_that_only_begin_alike_are_both_names():
    assert {"protest", "protein"} <= set(
        names(varied("A protest about the protein", "Protein, and a protest"))
    )


def test_an_event_is_named_as_if_it_were_alone():
    groups = (
        varied("Ferry aground off Port Elwin", "The ferry is stuck"),
        ["", ""],
        ["lone words"],
        varied("Port Elwin votes", count=300),
    )
    for pair in combinations(groups, 2):
        together = [(event.segments, event.features) for event in described(*pair)]
        assert together == [(event.segments, event.features) for own in pair for event in described(own)]
    assert names(groups[1]) == []
    assert names(groups[2])


def test_a_run_of_notices_has_jargon_and_no_focus():
    rng = random.Random(2)
    firms = ["".join(rng.choices("bdkvzaou", k=9)).title() for _ in range(330)]
    notices = [f"{firm} reports quarterly results" for firm in firms]
    routine, news = described(notices[300:], varied("Zorvath resigns", "Zorvath is gone"), past=notices[:300])
    assert routine.features.jargon > 1 > news.features.jargon
    assert routine.features.focus < news.features.focus


@pytest.mark.parametrize(
    ("text", "expected"),
    [("#G20Summit", "g20"), ("#PMQs", "pmqs"), ("#ferry sinks", "ferry"), ("#Ferry or harbour", "harbour")],
)
def test_a_segment_of_twevent_cuts_no_marked_word_of_a_hashtag(text, expected):
    texts = pl.Series([text])
    spelled = Spelled.of(texts, WordReader("en").read(texts).languages, PhraseModel.of(load_phrases()), 5)
    found = {word for i in range(len(spelled.segments.ids)) for word in spelled.name(i).split()}
    assert found <= {expected, "summit", "ferry", "sinks"}
    assert found
