"""The tolls and magnitudes that an event's posts report, each at its first report."""

import math
import re
from collections import defaultdict
from datetime import tzinfo
from functools import cache
from statistics import median_high
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.describe.claims import Claim, claims_of
from burstline.describe.figure_words import vocabularies
from burstline.events import MAGNITUDE, Figure
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts
from burstline.posts import moment
from burstline.text.authors import author_keys
from burstline.text.folding import folded

_SOURCES = 2
_SMALL = 100  # posts; a larger event needs more reports, as a few will mention some other toll in passing
_AROUND = 4  # reports on each side of one, which say what was believed at the time
_NEAR = 0.7  # in magnitude, or in the logarithm of a toll, where it is a factor of two
_AFTERSHOCK = 1  # a magnitude that is lower by more is no revision, but another quake
_REMEMBERED = 200_000  # texts

# By the hash of a text. A live event is described again and again, but each of its posts is read once.
_claims: dict[int, tuple[Claim, ...]] = {}


class _Report(NamedTuple):
    claim: Claim
    row: int
    author: int


def figures_of(posts: pl.DataFrame, offsets: Array, local: tzinfo) -> list[list[Figure]]:
    """For each event, where event i has the posts offsets[i]:offsets[i + 1], in order of time."""
    figures: list[list[Figure]] = [[] for _ in offsets[1:]]
    rows = _rows_with_figures(posts["text"])
    groups = np.searchsorted(offsets, rows, "right") - 1
    enough = np.bincount(groups)[groups] >= _SOURCES
    if not enough.any():
        return figures
    posts = posts.select(
        pl.selectors.by_name("id", "time", "text", "author", "author_key", require_all=False)
    )
    posts = posts[rows[enough]]
    ids, times = posts["id"], posts["time"].to_physical()
    for (group, what), reports in _reports(posts, groups[enough]).items():
        if len(reports) < _SOURCES * math.sqrt((offsets[group + 1] - offsets[group]) / _SMALL):
            continue
        figures[group] += [
            Figure(what, float(first.claim.value), moment(times[first.row], local), ids[first.row], sources)
            for first, sources in _believed(reports)
        ]
    return [sorted(found, key=lambda figure: (figure.time.timestamp(), figure.what)) for found in figures]


def _rows_with_figures(texts: pl.Series) -> Array:
    """Those that may have one. Few do, and only they are read in Python."""
    cue, number = _patterns()
    rows = texts.str.contains(cue).arg_true()
    return rows.filter(texts.gather(rows).str.contains(number)).to_numpy()


@cache
def _patterns() -> tuple[str, str]:
    cues = {cue for language in vocabularies() for cue in language.cues}
    cues -= {cue for cue in cues if " " in cue and not cues.isdisjoint(cue.split())}
    numbers = {
        text for language in vocabularies() for text, word in language.words.items() if word.role == "N"
    }

    def any_of(words: set[str]) -> str:
        return "|".join(sorted(map(re.escape, words | set(map(folded, words)))))

    edge = "[^A-Za-z0-9/]"  # Unicode's own \b is many times slower
    return (
        rf"(?i)(?:^|[^a-z])(?:{any_of(cues)})(?:[^a-z]|$)",
        rf"(?i)(?:^|{edge})(?:m?[0-9]|(?:{any_of(numbers)})(?:{edge}|$))",
    )


def _reports(posts: pl.DataFrame, groups: Array) -> dict[tuple[int, str], list[_Report]]:
    """By event and by what is counted: the first post of each wording."""
    if len(_claims) > max(_REMEMBERED, 2 * len(posts)):
        _claims.clear()
    texts = posts["text"].str.replace_all(r"https?:[!-~]*", "http:")  # copies often differ only in these
    years = posts["time"].cast(pl.Datetime("us")).dt.year()
    columns = (groups, hash_texts(texts), author_keys(posts), years.to_numpy())
    reports, seen = defaultdict[tuple[int, str], list[_Report]](list), set()
    for row, (group, key, author, year) in enumerate(zip(*(one.tolist() for one in columns), strict=True)):
        if (claims := _claims.get(key)) is None:
            claims = _claims[key] = claims_of(texts[row])
        for claim in claims:
            if claim.year >= year and (group, claim.wording) not in seen:
                seen.add((group, claim.wording))
                reports[group, claim.what].append(_Report(claim, row, author))
    return reports


def _believed(reports: list[_Report]) -> list[tuple[_Report, int]]:
    """The first report of each value that enough sources gave, and how many did.

    A report counts if it is near the median of those around it. The median follows a toll up or down, but
    not to that of another disaster, or of some of the victims, which a few posts mention in passing.
    """
    levels = [claim.value if claim.what == MAGNITUDE else math.log(claim.value) for claim, _, _ in reports]
    by_value = defaultdict[float, list[tuple[_Report, bool]]](list)
    for i, report in enumerate(reports):
        usual = median_high(levels[max(i - _AROUND, 0) : i + _AROUND + 1])
        by_value[report.claim.value].append((report, abs(levels[i] - usual) <= _NEAR))

    believed, standing = [], 0.0
    for value, given in by_value.items():
        if given[0][0].claim.what == MAGNITUDE and value < standing - _AFTERSHOCK:
            continue
        # After "232 dead", "more than 200 dead" revises nothing.
        backers = {
            one.author for one, is_near in given if is_near and not (one.claim.rough and value < standing)
        }
        if len(backers) >= _SOURCES:
            believed.append((given[0][0], len({one.author for one, _ in given})))
            standing = value
    return believed
