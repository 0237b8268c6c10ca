import polars as pl
import pytest

from burstline.text.words import WordReader


def stems(text, lang="en"):
    return WordReader(lang).read(pl.Series([text])).stems.tolist()


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("flood Floods #floods", "en"),
        ("evacuate evacuated evacuation", "en"),
        ("bomb bombs", "en"),
        ("Zorvath Zorvathian", "en"),
        ("grève grèves", "fr"),
        ("manifestant manifestations", "fr"),
    ],
)
def test_inflections_share_a_stem(text, lang):
    found = stems(text, lang)
    assert found == found[:1] * len(text.split())


@pytest.mark.parametrize("text", ["flood floor", "iran iraq", "bus bu", "1234567 1234568"])
def test_other_words_and_numbers_stay_apart(text):
    assert len(set(stems(text))) == 2
