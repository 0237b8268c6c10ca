"""The links and hashtags that a group of posts uses most."""

import html

import numpy as np
import polars as pl

from burstline.describe.sample import Sample
from burstline.kernels.arrays import row_of_items
from burstline.kernels.hashing import number, spread
from burstline.text.tokens import HASHTAG, LINK

_LISTED = 3


def commonest_links(sample: Sample, expanded: pl.Series) -> list[list[str]]:
    """Where the platform says what the posts link to, that is preferred to the short links in their text."""
    lists = commonest(sample, LINK)
    if expanded.null_count() < len(expanded):
        uses = pl.DataFrame({"group": row_of_items(sample.groups), "link": expanded.gather(sample.rows)})
        counts = uses.explode("link").drop_nulls().group_by("group", "link", maintain_order=True).len()
        ranked = counts.sort("len", descending=True, maintain_order=True).group_by("group")
        for group, links in ranked.agg(pl.col("link").head(_LISTED)).iter_rows():
            lists[group] = links
    return lists


def commonest(sample: Sample, kind: int) -> list[list[str]]:
    """For each group, its commonest tokens of one kind, as first written."""
    tokens = sample.tokens
    found = np.flatnonzero(tokens.flags & kind)
    groups = row_of_items(tokens.offsets[sample.groups])[found]
    rows, first = number(tokens.keys[found] ^ spread(groups))
    ranked = first[np.lexsort((-np.bincount(rows), groups[first]))]
    ranked = ranked[np.arange(len(ranked)) - np.searchsorted(groups[ranked], groups[ranked]) < _LISTED]
    lists: list[list[str]] = [[] for _ in sample.groups[1:]]
    for group, token in zip(groups[ranked].tolist(), found[ranked].tolist(), strict=True):
        written = tokens.text[tokens.starts[token] : tokens.ends[token]].tobytes().decode()
        lists[group].append(
            "#" + html.unescape(written) if kind == HASHTAG else written.replace("&amp;", "&")
        )
    return lists
