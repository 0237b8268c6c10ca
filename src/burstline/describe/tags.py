"""The links and hashtags that a group of posts uses most, and hashtags written as words."""

import html
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import polars as pl

from burstline.describe.sample import Sample
from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.hashing import number, spread
from burstline.text.tokens import HASHTAG, LINK, Tokens, tokenise
from burstline.text.words import words_of

_LISTED = 3
_SPELLINGS = 16  # of a group's links, the commonest, among which copies of one address are sought
_FAMILIAR = 1e-6  # the frequency of a word that a hashtag may be cut into
_WHOLE = re.compile(r"(?:\w+://)?(?:www\.)?([^/?#]+\.[^/?#.]{2,})([/?#].*)?", re.IGNORECASE)
_TRACKING = re.compile(r"(?<=[?&])(?:utm_\w+|fbclid|gclid)=[^&#]*&?|#(?![!/]).*")
_HASHTAG = re.compile(r"(?<![A-Za-z0-9])[#＃](?!\d+\b)(\w+)#?")
_HUMP = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z])")


def commonest_links(sample: Sample, expanded: pl.Series) -> list[list[str]]:
    """Where the platform says what the posts link to, that is preferred to the short links in their text."""
    found = np.flatnonzero(sample.tokens.flags & LINK)
    written = _counted(sample, found[~_is_cut(sample.tokens, found)], _SPELLINGS)
    lists = [_by_address((link.replace("&amp;", "&"), uses) for link, uses in links) for links in written]
    if expanded.null_count() < len(expanded):
        uses = pl.DataFrame({"group": row_of_items(sample.groups), "link": expanded.gather(sample.rows)})
        counts = uses.explode("link").drop_nulls().group_by("group", "link", maintain_order=True).len()
        ranked = counts.sort("len", descending=True, maintain_order=True).group_by("group")
        for group, links, sizes in ranked.agg(pl.col("link", "len").head(_SPELLINGS)).iter_rows():
            lists[group] = _by_address(zip(links, sizes, strict=True)) or lists[group]
    return lists


def commonest_hashtags(sample: Sample) -> list[list[str]]:
    """As first written."""
    counted = _counted(sample, np.flatnonzero(sample.tokens.flags & HASHTAG), _LISTED)
    return [["#" + html.unescape(tag) for tag, _ in tags] for tags in counted]


def as_words(sentences: pl.Series, languages: Array) -> list[str]:
    """With #PortElwin as Port Elwin."""
    texts = sentences.to_list()
    tagged = sentences.str.contains("[#＃]").arg_true().to_list()
    tags = list({(tag, languages[row]) for row in tagged for tag in _HASHTAG.findall(texts[row])})
    spelled = dict(zip(tags, _spelled(tags), strict=True)) if tags else {}
    for row in tagged:
        pieces = _HASHTAG.split(texts[row])
        pieces[1::2] = [spelled[tag, languages[row]] for tag in pieces[1::2]]
        texts[row] = "".join(pieces).strip()
    return texts


def _spelled(tags: list[tuple[str, int]]) -> Iterable[str]:
    """Each tag in its language. Unless all its words are familiar, only its writer's own marks part them."""
    tokens = tokenise(pl.Series(["#" + tag for tag, _ in tags]))
    words = words_of(tokens, np.array([language for _, language in tags]), spans=True)
    text, start = tokens.text.tobytes(), 1
    for (tag, _), (first, stop) in zip(tags, pairwise(words.offsets.tolist()), strict=True):
        end = start + len(tag.encode())
        if tag.isascii() and (words.frequencies[first:stop] >= _FAMILIAR).all():
            cuts = sorted({start, end, *words.spans[first:stop].ravel().tolist()})
            parts = [text[a:b].decode().replace("_", " ") for a, b in pairwise(cuts)]
        else:
            parts = _HUMP.split(tag)
        yield " ".join(" ".join(parts).split())
        start = end + 2


def _is_cut(tokens: Tokens, links: Array) -> Array:
    """Whether an ellipsis follows each, as it does where a platform has shortened the post."""
    after = tokens.text[tokens.ends[links, None] + np.arange(5)]
    marks = (mark.encode() for mark in ("…", "...", " …\0", " ...\0"))
    return np.asarray(np.any([(after[:, : len(mark)] == list(mark)).all(axis=1) for mark in marks], axis=0))


def _by_address(links: Iterable[tuple[str, int]]) -> list[str]:
    """The commonest addresses, each in its commonest spelling. The links come with their uses, most first."""
    uses, spellings = Counter[str](), dict[str, str]()
    for link, count in links:
        if whole := _WHOLE.fullmatch(link):
            address = whole[1].lower() + _TRACKING.sub("", whole[2] or "").rstrip("/?&")
            uses[spellings.setdefault(address, link)] += count
    return [link for link, _ in uses.most_common(_LISTED)]


def _counted(sample: Sample, found: Array, most: int) -> list[list[tuple[str, int]]]:
    """For each group, the commonest of these tokens, as first written, and their uses."""
    tokens = sample.tokens
    groups = np.searchsorted(tokens.offsets[sample.groups], found, "right") - 1
    rows, first = number(tokens.keys[found] ^ spread(groups))
    uses = np.bincount(rows)
    ranked = first[np.lexsort((-uses, groups[first]))]
    ranked = ranked[np.arange(len(ranked)) - np.searchsorted(groups[ranked], groups[ranked]) < most]
    lists: list[list[tuple[str, int]]] = [[] for _ in sample.groups[1:]]
    columns = groups[ranked], tokens.starts[found[ranked]], tokens.ends[found[ranked]], uses[rows[ranked]]
    text = tokens.text.data
    for group, start, end, count in zip(*(column.tolist() for column in columns), strict=True):
        lists[group].append((str(text[start:end], "utf-8"), count))
    return lists
