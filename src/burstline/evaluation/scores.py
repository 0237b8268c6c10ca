"""How well reported events match labelled ones. docs/evaluation.md defines each score."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from burstline.errors import BurstlineError

MIN_EVENT_POSTS = 10  # a smaller label need not be found
_SEPARATE_AFTER = timedelta(hours=6)
_POSTS_BEFORE_REPORT = 3  # no event counts as reported before this many of its posts exist


@dataclass(frozen=True)
class EventScores:
    """A score is None where there is nothing to average."""

    detections: int
    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0
    duplicates: float | None = None
    repeat_alerts: float | None = None
    purity: float | None = None
    coverage: float | None = None
    posts_to_detect: float | None = None


def with_labels(posts: pl.DataFrame) -> pl.DataFrame:
    """The posts that have a label. It is an error if none has."""
    if not posts["label"].count():
        raise BurstlineError("No post has a label. Put each event's name in the label column of its posts.")
    return posts.drop_nulls("label")


def labels_to_find(posts: pl.DataFrame) -> pl.DataFrame:
    """The labels that recall counts, with their sizes. Without any, nothing can be scored."""
    sizes = with_labels(posts).group_by("label").agg(size=pl.len())
    wanted = sizes.filter(pl.col("size") >= MIN_EVENT_POSTS)
    if wanted.is_empty():
        raise BurstlineError(
            f"No label has {MIN_EVENT_POSTS} posts, the least that counts as an event. "
            "Give all the posts about one event the same label."
        )
    return wanted


def score_events(posts: pl.DataFrame, detections: pl.DataFrame) -> EventScores:
    """Score the result of `to_detections` against posts that have an id, a time and a label."""
    wanted = labels_to_find(posts)
    members = _members(posts, detections)
    real = _real_detections(members)
    if real.is_empty():
        return EventScores(detections.height)

    distinct = _count_distinct(real)
    found = _found_labels(posts, real, wanted)
    recall = found.height / wanted.height
    distinct_share = distinct / detections.height
    return EventScores(
        detections=detections.height,
        precision=real.height / detections.height,
        recall=recall,
        f1=2 * distinct_share * recall / (distinct_share + recall),
        duplicates=1 - distinct / real.height,
        repeat_alerts=1 - distinct / (real.height + int(detections["absorbed"].sum())),
        purity=real.select(pl.mean("purity")).item(),
        coverage=found.select(pl.mean("coverage")).item(),
        posts_to_detect=found.select(pl.median("seen")).item(),
    )


def precision_at(posts: pl.DataFrame, detections: pl.DataFrame, ranks: Iterable[int]) -> dict[int, float]:
    """For each rank n that the detections reach, the share of the first n that are real."""
    real = _real_detections(_members(posts, detections))["detection"]
    return {n: int((real < n).sum()) / n for n in ranks if n <= detections.height}


def _members(posts: pl.DataFrame, detections: pl.DataFrame) -> pl.DataFrame:
    """A row for each detection and post, in order of time."""
    members = (
        detections.with_row_index("detection")
        .select("detection", "detected_at", id="post_ids")
        .explode("id")
        .drop_nulls("id")
        .unique(["detection", "id"])
        .join(posts.select("id", pl.col("time").dt.convert_time_zone("UTC"), "label"), on="id", how="left")
    )
    unknown = members.filter(pl.col("time").is_null())["id"].unique().sort()
    if len(unknown):
        raise BurstlineError(
            f"The labelled posts lack {len(unknown):,} of the events' post ids, such as {unknown[0]!r}. "
            "Detect and evaluate on the same file, with the same options."
        )
    return members.sort("time", "id")


def _real_detections(members: pl.DataFrame) -> pl.DataFrame:
    """The detections whose posts are mostly labelled, each credited to its commonest label."""
    time = pl.col("time")
    claimed = pl.coalesce(pl.first("detected_at"), time.last())
    real = (
        members.group_by("detection")
        .agg(
            size=pl.len(),
            labelled=pl.count("label"),
            day=time.get(pl.len() // 2).dt.date(),
            reported=pl.max_horizontal(claimed, time.head(_POSTS_BEFORE_REPORT).last()),
        )
        .filter(2 * pl.col("labelled") > pl.col("size"))
    )
    commonest = (
        members.drop_nulls("label")
        .group_by("detection", "label", maintain_order=True)
        .agg("id", own=pl.len(), start=time.first(), end=time.last())
        .sort("own", descending=True, maintain_order=True)  # a tie goes to the label that came first
        .unique("detection", keep="first")
    )
    return real.join(commonest, on="detection").with_columns(purity=pl.col("own") / pl.col("size"))


def _count_distinct(real: pl.DataFrame) -> int:
    """How many detections are on a new day for their label, and well after its earlier ones."""
    pause = pl.col("start") - pl.col("end").cum_max().shift()
    is_distinct = pl.col("day").is_first_distinct() & (pause > _SEPARATE_AFTER).fill_null(True)
    return real.sort("start", "end", "day").filter(is_distinct.over("label")).height


def _found_labels(posts: pl.DataFrame, real: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    """For each wanted label that was found: its coverage, and its posts seen by the first report."""
    found = real.group_by("label").agg(pl.min("reported"))
    held = real.select("label", "id").explode("id").group_by("label").agg(held=pl.n_unique("id"))
    seen = (
        posts.join(found, on="label")
        .group_by("label")
        .agg(seen=(pl.col("time").dt.convert_time_zone("UTC") <= pl.col("reported")).sum())
    )
    labels = wanted.join(held, on="label").join(seen, on="label").sort("label")
    return labels.select("seen", coverage=pl.col("held") / pl.col("size"))
