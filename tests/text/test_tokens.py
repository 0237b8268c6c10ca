import random
import unicodedata

import numpy as np
import polars as pl
import pytest

from burstline.run.explain.segment import segment_text
from burstline.text import tokens as module
from burstline.text.tokens import LINK, MENTION, STARTS, tokenise
from burstline.text.words import WordReader, words_of
from tests.naive import kernels


def cut(text, flag=0):
    tokens = tokenise(pl.Series([text]))
    rows = zip(tokens.starts, tokens.ends, tokens.flags, strict=True)
    return [text.encode()[start:end].decode() for start, end, flags in rows if flags & flag == flag]


def keys(text):
    return tokenise(pl.Series([text])).keys.tolist()


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("QUAKE Straße МОСКВА", "quake strasse москва"),
        ("Café São cœur İzmir", "cafe sao coeur izmir"),
        ("ｆｉｒｅ 𝐟𝐢𝐫𝐞", "fire fire"),
        ("Obama's Obama’s we'll don't l'affaire", "obama obama we dont l affaire"),
        ("U.S.A. 3,000", "usa 3000"),
        ("caf&eacute; &amp; caf&#233; caf&#xE9; &lt;b", "cafe cafe cafe b"),
        ("fire🔥👩‍🚒crew❤️", "fire crew"),
        ("@Ana_B #Fire", "@ana_b fire"),
        ("ｶﾞｽ", "ガス"),
    ],
)
def test_spellings_of_a_word_share_a_key(written, plain):
    assert keys(written) == keys(plain)
    assert len(keys(plain)) == len(plain.split())


@pytest.mark.parametrize("text", ["élève Việt", "서울 지진", "ガスパイプ", "ですが", "أخبار", "йод"])
def test_decomposed_text_reads_like_composed(text):
    assert keys(unicodedata.normalize("NFD", text)) == keys(text)


def test_different_words_keep_different_keys():
    assert len(set(keys("7.1 71 ガス カス form from 서울 사울"))) == 8


def test_scripts_without_spaces_are_cut_into_words():
    assert cut("東京で地震、ビルが燃えた") == ["東京", "で", "地震", "ビル", "が", "燃えた"]
    assert cut("回复@小林:渡轮搁浅[泪] ok") == ["回复", "@小林", "渡轮", "搁浅", "ok"]
    assert cut("ผู้โดยสารอพยพ")[-2:] == ["โดยสาร", "อพยพ"]
    assert cut("ທີ່ວຽງຈັນ នៅភ្នំពេញ") == ["ທີ່", "ວຽງຈັນ", "នៅ", "ភ្នំពេញ"]


@pytest.mark.parametrize("dash", "ー–−一")
def test_a_look_alike_dash_reads_as_a_hyphen(dash):
    text, plain = (tokenise(pl.Series([f"#COVID{mark}19uk COVID{mark}19"])) for mark in (dash, "-"))
    assert len(plain.keys) == 3
    assert (text.keys.tolist(), text.flags.tolist()) == (plain.keys.tolist(), plain.flags.tolist())


@pytest.mark.parametrize(
    "link", ["https://example.org/a?b=1#c", "www.example.fr", "example.com", "ex.am/pl3"]
)
def test_a_link_is_one_token_without_the_punctuation_round_it(link):
    assert cut(f"see {link}. Or ({link}) ended.Then", LINK) == [link, link]


def test_mentions_and_repost_markers():
    assert cut("RT @ana: ask @bo_1, @cy.example.org.", MENTION) == ["@bo_1", "@cy.example.org"]
    texts = pl.Series(["RT @ana: fire", "mt @ana fire", "wow RT @ana: fire", "at @ana", "RT this"])
    assert tokenise(texts).reposts.tolist() == [True, True, False, False, False]


def test_punctuation_and_emoji_end_a_phrase():
    assert cut("big fire, old town 🔥 help well-known", STARTS) == ["big", "old", "help"]


@pytest.mark.parametrize(
    ("tag", "words"),
    [
        ("#SteveJobs", "steve jobs"),
        ("#stevejobs", "steve jobs"),
        ("#MTVAwards2018", "mtv awards 2018"),
        ("#world_cup", "world cup"),
        ("#YouTube", "youtube"),
        ("#" + "fire" * 20, "fire" * 20),
    ],
)
def test_hashtags_split_into_words(tag, words):
    assert WordReader("en").read(pl.Series([tag])).keys.tolist() == keys(words)


def test_plain_text_matches_its_twin():
    rng = random.Random(0)
    pieces = ["fire", "Éte", "x", "42", "@ana", "http://example.org/1", "Москва"]
    text = "".join(rng.choice(pieces) + rng.choice([" ", "  ", ", ", "\n"]) for _ in range(500))
    assert cut(text) == kernels.tokens(text)


def test_random_unicode_stays_inside_its_own_post():
    rng = random.Random(0)
    pieces = [
        *"aZs1 .,:/@#&;'_-\0日ガでไ\u0301\u3099\u200d🔥",
        "RT @",
        "&#",
        "&#x",
        "&amp;",
        "http://",
        ".com",
    ]

    def piece():
        return (
            rng.choice(pieces)
            if rng.random() < 0.9
            else chr(rng.choice([0, 0xE000, 0x102000]) + rng.randrange(0xD800))
        )

    texts = pl.Series(["".join(piece() for _ in range(rng.randrange(14))) for _ in range(3000)])
    together = tokenise(texts)
    assert together.offsets[-1] == len(together.keys)
    words = words_of(together, np.zeros(len(texts), np.int8), spans=True)
    assert words.offsets[-1] == len(words.keys)
    for i, text in enumerate(texts):
        alone = tokenise(pl.Series([text]))
        assert alone.keys.tolist() == together.keys[together.offsets[i] : together.offsets[i + 1]].tolist()
        assert ((alone.starts < alone.ends) & (alone.ends <= len(text.encode()))).all()
    assert all(found.text for found in segment_text(" ".join(texts)))


@pytest.mark.parametrize(
    "unit", ["a", "ab.", "a:", "a'", "#a", "@a ", "&", "&#1", "1,", "日", "a\u0301", "a@b "]
)
def test_a_huge_repetitive_text_is_read(unit):
    """A quadratic rule would take minutes here."""
    tokens = tokenise(pl.Series([unit * 200_000 + " end"]))
    assert tokens.offsets[-1] == len(tokens.keys)
    assert tokens.keys[-1] == keys("end")[0]


def test_the_short_way_for_plain_words_agrees_with_the_rules(monkeypatch):
    rng = random.Random(0)
    pieces = [
        *"  ,.:/@#-'&_!é7\0\n",
        "RT",
        "a",
        "Fire",
        "www",
        "com",
        "http",
        "extraordinarily",
        "&amp;",
        "東",
    ]
    texts = pl.Series(["".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(20_000)])
    quick = tokenise(texts)
    monkeypatch.setattr(module, "_endings", lambda: np.full((256, 256), module._UNSURE, np.uint8))
    for found, expected in zip(quick, tokenise(texts), strict=True):
        assert np.array_equal(found, expected)
