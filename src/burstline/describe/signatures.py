"""The few words by which an event is known when it is given a storyline."""

from collections.abc import Callable

import numpy as np

from burstline.describe.background import pair_keys
from burstline.describe.sample import Sample, evenly, read_posts
from burstline.describe.wordings import wording_keys
from burstline.events import EVENT
from burstline.findings import OPENING, Finding, Found, Opening, Signature
from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.hashing import number, spread
from burstline.text.words import NOT_CONTENT

_WORDS = 16
_COMMONEST, _RAREST = 3e-3, 1e-6  # frequencies in the language, beyond which rarity is not told apart


def signatures(found: Found, is_known: Callable[[str, int], bool] = lambda *_: False) -> list[Signature]:
    """Of the events, and of those that they absorbed. An opening that is known is not read again."""
    openings = [one for finding in found.findings if finding.status == EVENT for one in _openings(finding)]
    if not openings:
        return []
    rows = [np.array([] if is_known(one.id, one.time) else one.rows, np.int64) for one in openings]
    words: list[dict[int, float]] = [{} for _ in openings]
    if any(map(len, rows)):
        sample = read_posts(rows, found.posts["text"], found.posts["language"].to_numpy())
        for group, stem, weight in zip(*(column.tolist() for column in _heaviest(sample)), strict=True):
            words[group][stem] = weight
    starts = found.posts["time"].gather([one.rows[0] for one in openings]).to_physical()
    return [
        Signature(one.time, start, one.id, own, one.absorbed_at)
        for one, start, own in zip(openings, starts, words, strict=True)
    ]


def _openings(finding: Finding) -> list[Opening]:
    if any(one.id == finding.id for one in finding.openings):
        return list(finding.openings)
    rows = evenly(finding.members, OPENING).tolist()
    return [Opening(finding.id, finding.detected_at, rows), *finding.openings]


def _heaviest(sample: Sample) -> tuple[Array, Array, Array]:
    """Rows of group, stem and weight: the share of the group's wordings that repeat it, times its rarity."""
    words, group_of_post = sample.words, row_of_items(sample.groups)
    originals = number(wording_keys(words) ^ spread(group_of_post + 1))[1]
    wordings = np.bincount(group_of_post[originals], minlength=len(sample.groups) - 1)
    posts = row_of_items(words.offsets)
    uses = np.flatnonzero((words.flags & NOT_CONTENT == 0) & np.isin(posts, originals))
    uses = uses[number(pair_keys(posts[uses], words.stems[uses]))[1]]  # once in a post
    terms, first = number(pair_keys(group_of_post[posts[uses]], words.stems[uses]))
    groups, stems = group_of_post[posts[uses[first]]], words.stems[uses[first]]
    frequencies = np.full(len(first), _RAREST)
    np.maximum.at(frequencies, terms, words.frequencies[uses])  # of its commonest form
    # One use shows nothing, unless there is only one wording.
    repeats = np.bincount(terms) - (wordings[groups] > 1)
    weights = repeats / wordings[groups] * np.log(_COMMONEST / frequencies)

    order = np.lexsort((stems, -weights, groups))
    places = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    kept = order[(places < _WORDS) & (weights[order] > 0)]
    return groups[kept], stems[kept], weights[kept]
