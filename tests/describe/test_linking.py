import math
import random

import pytest

from burstline.describe import linking
from burstline.describe.linking import ALIKE, FADING, HORIZON, Linker
from burstline.describe.storylines import storylines_of
from burstline.findings import Signature
from burstline.posts import DAY, HOUR
from tests.output.samples import event


def signed(name, hour, *stems, absorbed_at=None):
    return Signature(hour * HOUR, 0, name, dict.fromkeys(stems, 1.0), absorbed_at and absorbed_at * HOUR)


def placed(signatures, linker=None):
    events = (linker or Linker()).link([event(id=one.id) for one in signatures], signatures)
    return {one.id: (one.storyline, one.follows) for one in events}


def crowd(count, seed=0):
    rng = random.Random(seed)
    return [
        Signature(n * 7 * HOUR, 0, f"e{n}", {stem: rng.random() + 0.1 for stem in rng.sample(range(150), 5)})
        for n in range(count)
    ]


def literally(signatures):
    past, places = [], {}
    for one in signatures:
        past = [(other, vector) for other, vector in past if one.time - other.time <= HORIZON]
        own = {
            stem: weight * math.log((len(past) + 1) / (sum(stem in vector for _, vector in past) + 0.5))
            for stem, weight in one.words.items()
        }
        own = {stem: weight / math.hypot(*own.values()) for stem, weight in own.items()}
        best, places[one.id] = ALIKE, (one.id, None)
        for line in {places[other.id][0] for other, _ in past}:
            members = [(other, vector) for other, vector in past if places[other.id][0] == line]
            mean = sum(own[stem] * vector.get(stem, 0) for _, vector in members for stem in own) / len(
                members
            )
            last = members[-1][0]
            if (likeness := mean / (1 + FADING * math.log1p((one.time - last.time) / DAY))) > best:
                best, places[one.id] = likeness, (line, last.id)
        past.append((one, own))
    return places


def test_it_links_as_its_definition_says_in_any_order_and_across_restarts():
    signatures, saved, stepwise = crowd(300), Linker().save(), {}
    for first in range(0, 300, 20):
        (linker := Linker()).restore(saved)
        stepwise |= placed(signatures[first : first + 20], linker)
        saved = linker.save()
    assert stepwise == placed(signatures[::-1]) == literally(signatures)
    assert 30 < len({line for line, _ in stepwise.values()}) < 270


def test_a_word_that_every_event_has_joins_none():
    places = placed([signed(f"e{n}", n, 0, 2 * n + 1, 2 * n + 2) for n in range(30)])
    assert len({line for line, _ in places.values()}) >= 29


def test_an_event_keeps_its_place_when_it_is_told_again():
    linker = Linker()
    first = placed([signed("a", 0, 1, 2), signed("b", 1, 1, 2), signed("c", 2000, 3, 4)], linker)
    assert placed([signed("b", 1, 3, 4)], linker) == {"b": first["b"]} == {"b": ("a", "a")}


def test_an_event_that_has_grown_into_another_affair_moves_unless_it_is_followed():
    early = [signed("a", 0, 1, 2), signed("b", 1, 3, 4), signed("c", 2, 1, 2)]
    grown = signed("c", 4, 3, 4)
    assert placed([*early, grown])["c"] == ("b", "b")
    assert placed([*early, signed("d", 3, 1, 2), grown])["c"] == ("a", "a")


def test_an_absorbed_event_is_followed_no_more():
    signatures = [
        signed("a", 0, 1, 2),
        signed("b", 1, 1, 2, absorbed_at=3),
        signed("c", 2, 1, 2, absorbed_at=3),
    ]
    assert placed([*signatures, signed("d", 4, 1, 2)])["d"] == ("a", "a")
    [survivor] = Linker().link([event(id="c", absorbed=["b"])], [*signatures[:2], signed("c", 2, 1, 2)])
    assert survivor.follows == "a"


def test_an_event_without_words_stands_alone():
    assert placed([signed("a", 0), signed("b", 1)]) == {"a": ("a", None), "b": ("b", None)}


def test_its_memory_stops_growing(monkeypatch):
    monkeypatch.setattr(linking, "MOST_KEPT", 280)
    linker, signatures = Linker(), crowd(900)
    placed(signatures[:300], linker)
    early = len(linker.save())
    placed(signatures[300:], linker)
    assert len(linker.save()) == pytest.approx(early, rel=0.1)


def test_a_storyline_is_named_by_what_its_events_share_and_many_slight_ones_rank_low():
    names = (["aground", "port elwin"], ["rescue", "port elwin"], ["inquiry", "elwin"])
    ferry = [event(id=f"f{n}", storyline="f0", segments=own, score=3 + n) for n, own in enumerate(names)]
    routine = [event(id=f"r{n}", storyline="r0", score=1) for n in range(20)]
    first, second = storylines_of([*routine, *ferry])
    assert (first.name, first.events, first.posts, second.id) == ("elwin, inquiry, rescue", 3, 9, "r0")
