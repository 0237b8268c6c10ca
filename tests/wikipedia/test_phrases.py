import polars as pl
import pytest

from burstline.run.explain.segment import segment_text
from burstline.text.ngrams import count_ngrams
from burstline.text.phrase_model import PhraseModel
from burstline.text.segments import segment
from burstline.text.words import WordReader
from burstline.wikipedia.phrases import SHIPPED, load_phrases


def test_the_table_is_compact():
    assert SHIPPED.stat().st_size <= 6_000_000


@pytest.mark.parametrize("phrase", ["steve jobs", "mtv movie awards", "south korea"])
def test_a_listed_phrase_holds_together_without_a_stream(phrase):
    assert [found.text for found in segment_text(f"the {phrase.title()} rumour")] == [phrase, "rumour"]


def test_punctuation_parts_a_listed_phrase():
    assert [found.text for found in segment_text("south, korea")] == ["south", "korea"]


@pytest.mark.parametrize(("uses", "sizes"), [(2, [1, 1]), (30, [2])])
def test_an_unlisted_phrase_is_learnt_from_the_stream(uses, sizes):
    words = WordReader().read(pl.Series(["granite violin"] * uses))
    found = segment(words, PhraseModel.of(load_phrases(), count_ngrams(words)))
    assert found.sizes.tolist() == sizes * uses
