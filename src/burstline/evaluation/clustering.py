"""How well each post's story and novelty match the labels. docs/evaluation.md defines each score."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import entr, gammaln

from burstline.errors import BurstlineError
from burstline.evaluation.scores import with_labels
from burstline.kernels.arrays import Array

# TDT's C_fa (1 - P_target) / (C_miss P_target)
_FALSE_ALARM_COST = 0.1 * 0.98 / 0.02


@dataclass(frozen=True)
class AssignmentScores:
    bmf1: float
    ami: float
    nmi: float
    ari: float
    c_min: float | None  # None without novelties, or where every post is a first story


def score_assignments(posts: pl.DataFrame, assignments: pl.DataFrame) -> AssignmentScores:
    """Score id, story and perhaps novelty over the labelled ones of `posts`, which are in order of time."""
    labelled = with_labels(posts).select("id", "label")
    if labelled.join(assignments, on="id", how="semi").is_empty():
        raise BurstlineError(
            "The assignments hold no labelled post's id. Detect and evaluate on the same file."
        )
    rows = labelled.join(assignments, on="id", how="left", maintain_order="left")
    rows = rows.with_columns(story=pl.struct("story", alone=pl.when(pl.col("story").is_null()).then("id")))
    cells = rows.group_by("label", "story", maintain_order=True).agg(both=pl.len().cast(pl.Float64))
    cells = cells.with_columns(
        f1=2 * pl.col("both") / sum(pl.sum("both").over(by) for by in ("label", "story"))
    )
    both = cells["both"].to_numpy()
    labels, stories = (cells.group_by(by).agg(pl.sum("both"))["both"].to_numpy() for by in ("label", "story"))
    bmf1 = cells.group_by("label").agg(pl.max("f1")).select(pl.mean("f1")).item()
    c_min = _least_cost(rows) if "novelty" in rows.columns else None
    if len(both) == len(labels) == len(stories):  # the same partition, for which the ratios can be 0 / 0
        return AssignmentScores(bmf1, 1.0, 1.0, 1.0, c_min)

    entropy = (_entropy(labels) + _entropy(stories)) / 2
    mutual, expected = max(2 * entropy - _entropy(both), 0), _expected_information(labels, stories)
    pairs_by_chance = _pairs(labels) * _pairs(stories) / _pairs(np.array([len(rows)]))
    return AssignmentScores(
        bmf1=bmf1,
        ami=(mutual - expected) / (entropy - expected),
        nmi=mutual / entropy,
        ari=(_pairs(both) - pairs_by_chance) / ((_pairs(labels) + _pairs(stories)) / 2 - pairs_by_chance),
        c_min=c_min,
    )


def _entropy(sizes: Array) -> float:
    return float(entr(sizes / sizes.sum()).sum())


def _pairs(sizes: Array) -> float:
    return float((sizes * (sizes - 1) / 2).sum())


def _expected_information(labels: Array, stories: Array) -> float:
    """The mutual information of random partitions with these sizes, whose overlaps are hypergeometric."""
    total, expected = labels.sum(), 0.0
    story_sizes = list(zip(*np.unique(stories, return_counts=True), strict=True))
    for label, label_count in zip(*np.unique(labels, return_counts=True), strict=True):
        for story, story_count in story_sizes:
            both = np.arange(max(1, label + story - total), min(label, story) + 1)
            ways = _log_choose(label, both) + _log_choose(total - label, story - both)
            chance = np.exp(ways - _log_choose(total, story))
            information = both / total * np.log(total * both / (label * story))
            expected += label_count * story_count * float(chance @ information)
    return expected


def _log_choose(total: float, chosen: Array) -> Array:
    return np.asarray(gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1))


def _least_cost(rows: pl.DataFrame) -> float | None:
    """TDT's normalised cost at the best threshold. Calling nothing new costs 1."""
    rows = rows.select(pl.col("novelty").fill_null(0), new=pl.col("label").is_first_distinct())
    if rows["new"].all():
        return None
    steps = rows.group_by("novelty").agg(pl.sum("new"), old=(~pl.col("new")).sum())
    called = steps.sort("novelty", descending=True).select(pl.col("new", "old").cum_sum()).to_numpy()
    hits, false_alarms = (called / called[-1]).T
    return min(1.0, float((1 - hits + _FALSE_ALARM_COST * false_alarms).min()))
