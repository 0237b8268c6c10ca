"""Naming a group of posts by its segments. Only its own posts and Wikipedia are consulted."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from burstline.describe.sample import Sample
from burstline.events import NAMING_SEGMENTS
from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.hashing import find_all, number, spread
from burstline.kernels.tally import Rows, count_holders
from burstline.text.counts import Counts
from burstline.text.ngrams import LONGEST, LONGEST_LEARNT, ngrams
from burstline.text.phrase_model import PhraseModel, Phrases
from burstline.text.segments import segment
from burstline.text.spelling import Spelled
from burstline.text.words import NOT_CONTENT, Words
from burstline.wikipedia.phrases import Wiki, phrase_index

_LEARNT_SHARE = 0.2  # of a group's wordings must use an unlisted phrase, or "storm hits" would be a name
_CANDIDATES = 4 * NAMING_SEGMENTS


class Name(NamedTuple):
    segments: list[str]
    newsworthiness: float  # their mean, as in Twevent's Definition 4


def name_groups(sample: Sample, wiki: Wiki) -> list[Name]:
    """Prefer segments that many wordings share, that are rare in the language and that Wikipedia links."""
    group_of_post = row_of_items(sample.groups)
    post_of_word = row_of_items(sample.words.offsets)
    # With keys of its own, each group learns its phrases as if it were alone.
    own = sample.words._replace(keys=sample.words.keys ^ spread(group_of_post + 1)[post_of_word])
    wording, originals = number(wording_keys(own))
    wordings = np.bincount(group_of_post[originals], minlength=len(sample.groups) - 1)
    is_original = originals[wording] == np.arange(len(wording))
    least_uses = (_LEARNT_SHARE * wordings)[group_of_post[post_of_word]]
    model = _own_model(sample.words, own, is_original[post_of_word], least_uses, wiki)

    spelled = Spelled(sample.tokens.text.tobytes(), own, segment(own, model))
    found = spelled.segments
    holders = count_holders(Rows(found.offsets, found.ids), len(model.keys), wording)
    firsts = number(spread(found.ids))[1]
    rarity = -np.log(np.maximum(found.priors[firsts], 1e-7) * 100)
    weight = (holders[found.ids[firsts]] - 0.9) * rarity * (1 + found.newsworthiness[firsts])
    bounds = np.searchsorted(firsts, found.offsets[sample.groups])
    return [
        _choose(spelled, firsts[start + np.argsort(-weight[start:stop], kind="stable")[:_CANDIDATES]])
        for start, stop in pairwise(bounds)
    ]


def wording_keys(words: Words) -> Array:
    """Equal for the posts of a group that have the same content words."""
    sums = np.cumsum(np.append(np.uint64(0), words.keys * (words.flags & NOT_CONTENT == 0)))
    return np.diff(sums[words.offsets])


def _own_model(words: Words, own: Words, counted: Array, least_uses: Array, wiki: Wiki) -> PhraseModel:
    index, phrases = phrase_index(wiki)
    listed, learnt = [], []
    levels = zip(ngrams(words, LONGEST), ngrams(own, LONGEST), strict=True)
    for size, ((positions, keys), (_, own_keys)) in enumerate(levels, 1):
        rows = find_all(index, keys)
        listed.append((own_keys[rows >= 0], rows[rows >= 0]))
        if size <= LONGEST_LEARNT:
            numbers, first = number(own_keys)
            uses = np.bincount(numbers, counted[positions], len(first))
            kept = (uses >= least_uses[positions[first]]) | (size == 1)
            learnt.append((own_keys[first[kept]], uses[kept]))
    keys, entries = map(np.concatenate, zip(*listed, strict=True))
    distinct = number(keys)[1]
    learnt_keys, learnt_uses = map(np.concatenate, zip(*learnt, strict=True))
    counts = Counts(learnt_keys, learnt_uses, total=0)
    entries = entries[distinct]
    own_phrases = Phrases(keys[distinct], phrases.link_probabilities[entries], phrases.shares[entries])
    return PhraseModel.of(own_phrases, counts)


def _choose(spelled: Spelled, ranked: Array) -> Name:
    """The best segments, passing over any that repeats a word of a better one."""
    names: list[str] = []
    stems: set[str] = set()
    newsworthiness = 0.0
    for position in ranked.tolist():
        name = spelled.spell(position)
        parts = name.replace("-", " ").split()
        own = {part.removesuffix("s")[:5] for part in parts if len(part) > 3 or len(parts) == 1} or {name}
        if stems.isdisjoint(own):
            names.append(name)
            stems |= own
            newsworthiness += float(spelled.segments.newsworthiness[position])
            if len(names) == NAMING_SEGMENTS:
                break
    return Name(names, newsworthiness / max(len(names), 1))
