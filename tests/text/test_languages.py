import random

import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.text.frequencies import known_languages
from burstline.text.words import WordReader

POSTS = {
    "en": "the bridge is closed and we are waiting for the bus",
    "es": "el puente está cerrado y no hay nada que hacer por la tarde",
    "fr": "le pont est fermé et nous sommes dans la rue avec les enfants",
    "de": "die Brücke ist gesperrt und wir warten auf den Bus",
}


def languages(texts, tags=None, reader=None):
    words = (reader or WordReader()).read(pl.Series(texts), tags and pl.Series(tags, dtype=pl.String))
    return [known_languages()[number] for number in words.languages]


def test_each_post_of_a_mixed_stream_gets_its_own_language():
    assert languages(list(POSTS.values())) == list(POSTS)


def test_a_tag_decides_unless_the_words_plainly_disagree():
    assert languages(["zxqv", "zxqv", POSTS["es"]], ["pt-BR", "iw", "en"]) == ["pt", "he", "es"]


def test_a_post_without_evidence_follows_the_stream():
    assert languages([POSTS["fr"]] * 5 + ["zxqv", ""], [None] * 5 + ["und", None]) == ["fr"] * 7


def test_lang_selects_the_stop_words():
    assert languages([POSTS["es"]], ["es"], WordReader("FR")) == ["fr"]
    assert [len(WordReader(lang).read(pl.Series(["die"])).keys) for lang in ("en", "de")] == [1, 0]
    with pytest.raises(BurstlineError, match="no word list"):
        WordReader("xx")


@pytest.mark.parametrize("size", [1, 7])
def test_batch_size_changes_nothing(size):
    texts, reader = random.Random(0).choices([*POSTS.values(), "zxqv", "no"], k=100), WordReader()
    batched = [languages(texts[i : i + size], reader=reader) for i in range(0, len(texts), size)]
    assert [language for batch in batched for language in batch] == languages(texts)
