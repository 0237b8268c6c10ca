import random

import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.kernels.hashing import find_all, index_of
from burstline.text.frequencies import known_languages
from burstline.text.languages import _build_ballots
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


def test_words_with_spaces_vote_alike_whether_or_not_the_batch_has_other_scripts():
    (few, their_votes), (all_keys, votes) = _build_ballots(False), _build_ballots(True)
    assert len(few) < len(all_keys)
    assert (votes[find_all(index_of(all_keys), few)] == their_votes[:-1]).all()
