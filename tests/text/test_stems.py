import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
import Stemmer

from burstline.text import stems as stemming
from burstline.text.frequencies import known_languages, listed_words
from burstline.text.tokens import tokenise
from burstline.text.words import WordReader, words_of


def stems(text, lang="en"):
    return WordReader(lang).read(pl.Series([text])).stems.tolist()


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("flood Floods #floods flooded FLOODING flood's ｆｌｏｏｄｓ", "en"),
        ("evacuate evacuated evacuation", "en"),
        ("city cities", "en"),
        ("Zorvath Zorvaths Zorvath’s Zorvath&#39;s zórvathing #Zorvathed", "en"),
        ("grève grèves greves GRÈVES gre\u0300ves", "fr"),
        ("manifestant manifestations", "fr"),
        ("evacuación evacuacion evacuaciones evacuados", "es"),
        ("zorvatación zorvatacion zorvataciones", "es"),
        ("inundação inundacoes inundações", "pt"),
        ("Straße Strassen", "de"),
        ("взрыв взрыва Взрывом взрывов", "ru"),
        ("зорватский зорватской зорватского", "ru"),
        ("kitap kitapta kitaplar", "tr"),
        ("паром парома паромом", "ru"),
        ("liman limanında", "tr"),
        ("İzmir İzmir'deki İzmir’in", "tr"),
        ("patlama patlaması patlamada", "tr"),
        ("بيروت ببيروت وبيروت لبيروت", "ar"),
        ("سفينة والسفينة سفينه", "ar"),
        ("जहाज़ जहाज जहाज़ों", "hi"),
        ("지진 지진이 지진으로 지진입니다", "ko"),
        ("臺灣 台湾", "zh"),
        ("banjir kebanjiran", "ms"),
        ("землетрус землетрусу землетрусом", "uk"),
    ],
)
def test_inflections_and_spellings_share_a_stem(text, lang):
    found = stems(text, lang)
    assert found == found[:1] * len(text.split())


@pytest.mark.parametrize(
    "text", ["washing Washington", "personhood person", "flood floor", "iran iraq", "bus bu", "7.1kms 71kms"]
)
def test_other_words_stay_apart(text):
    assert len(set(stems(text))) == 2


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("1234567 @floods https://example.org/floods 地震 " + "zo" * 40 + "ing", "en"),
        ("pagbabago floods", "fil"),
    ],
)
def test_what_stays_whole(text, lang):
    words = WordReader(lang).read(pl.Series([text]))
    assert len(words.stems) == len(text.split())
    assert words.stems.tolist() == (words.keys >> np.uint64(32)).tolist()


def test_a_name_matches_in_every_language_that_leaves_it_alone():
    assert len({tuple(stems("Zorv", lang)) for lang in known_languages()}) == 1
    assert stems("Zorvaths", "en") == stems("Zorvath", "ko")


def test_each_post_is_stemmed_in_its_own_language():
    languages = np.array([known_languages().index(lang) for lang in ("es", "en", "es")], np.int8)
    found = words_of(tokenise(pl.Series(["zorvatando"] * 3)), languages, stems=True).stems
    assert found.tolist() == stems("zorvat zorvatando zorvat", "ko")


@pytest.mark.parametrize("lang", ["en", "fr", "pt", "el", "hi", "ta"])
def test_listed_words_get_snowballs_stems_of_their_commonest_spellings(lang):
    listed = listed_words(lang, 2e-5)[0]
    listed = listed.filter(listed.str.contains(r"^[\pL\pM]+$"))
    keys = tokenise(listed).keys
    listed = listed.gather(np.unique(keys, return_index=True)[1])
    words = WordReader(lang).read(listed)
    kept = listed.filter(np.diff(words.offsets) == 1).to_list()
    expected = [stem or word for word, stem in zip(kept, Stemmer.Stemmer(lang).stemWords(kept), strict=True)]
    assert len(expected) > 1000
    assert words.stems.tolist() == (tokenise(pl.Series(expected)).keys >> np.uint64(32)).tolist()


def test_order_batches_threads_and_forgetting_change_nothing(monkeypatch):
    rng = random.Random(0)
    parts = "zor|Vat|é|e|ée|ing|ación|acion|s|'s| | | #|ой|7.1|ﬃ".split("|")  # noqa: SIM905
    texts = ["".join(rng.choices(parts, k=12)) for _ in range(400)]
    languages = [known_languages().index(rng.choice(["en", "fr", "es", "ru"])) for _ in texts]

    def read(rows):
        tokens = tokenise(pl.Series([texts[row] for row in rows]))
        return words_of(
            tokens, np.array([languages[row] for row in rows], np.int8), stems=True
        ).stems.tolist()

    together = read(range(len(texts)))
    assert read(range(len(texts))) == together
    small = np.zeros((8, 2), np.uint64)
    monkeypatch.setattr(stemming, "_memory", lambda: small)
    with ThreadPoolExecutor(3) as pool:
        backwards = list(pool.map(read, [[row] for row in reversed(range(len(texts)))]))
    assert [stem for post in reversed(backwards) for stem in post] == together
