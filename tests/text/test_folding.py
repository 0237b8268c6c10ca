import pytest

from burstline.text.folding import folded


@pytest.mark.parametrize(
    ("one", "other"),
    [("CHÁVEZ", "ｃｈａｖｅｚ"), ("Øresund", "oresund"), ("Straße", "STRASSE"), ("زِلْزَال", "زلزال")],
)
def test_case_accents_and_width_make_no_difference(one, other):
    assert folded(one) == folded(other)


@pytest.mark.parametrize(("one", "other"), [("ガス", "カス"), ("काम", "कम")])
def test_marks_that_make_another_word_are_kept(one, other):
    assert folded(one) != folded(other)
