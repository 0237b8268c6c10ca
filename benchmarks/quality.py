"""The quality of the default method, with the data that it was tuned on apart from the data held out.

python -m benchmarks.quality [--data FOLDER] [--referees FOLDER] [PART]...

The data folder has `streams/`, `happenings/` and `wikipedia/`. The referees are `score.py`, for labelled
posts, and `score_news.py`, for known happenings. Each run's events are left in build/quality/, to be read.
"""

import json
import re
import runpy
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import click
import polars as pl

import burstline
from benchmarks.editors import agreement, listed
from benchmarks.mixtures import MATCH, among_titles, background, firehose
from benchmarks.streams import ROOT, SOURCES

HELD_OUT = {"reddit-2013", "matches/germany-serbia", "matches/cameroon-brazil"}
HELD_OUT_FROM = datetime(2012, 10, 25, tzinfo=UTC)  # the haystack's last three days
KEPT = ROOT / "build" / "quality"

_LEADS = (0, 45)  # minutes of chatter before a match's first post
_NEWS_SCORES = (
    "happenings",
    "found",
    "dated",
    "said",
    "told",
    "prominent",
    "kind",
    "vague",
    "cluttered",
    "delay",
    "repeats",
    "place",
    "joined",
    "confused",
    "events",
    "developments",
)
# The commonest of the newswire's regulatory notices. It misses rarer kinds, so read the list too.
_FILING = re.compile(
    r"^REG\b|net asset value|\bform 8\b|own shares|voting rights|holding\(s\)|PDMR", re.IGNORECASE
)

_CURRENT_EVENTS = {
    "london-march": "current-events-2010-2025",
    "newswire-2011": "current-events-2010-2025",
    "congress-2020": "current-events",
    "reddit-2013": "current-events",
}

Row = dict[str, Any]


class Bench:
    def __init__(self, data: Path, referees: Path) -> None:
        self.data = data
        self.labels, self.news = (
            runpy.run_path(str(referees / name)) for name in ("score.py", "score_news.py")
        )

    def names(self, folder: str) -> list[str]:
        return sorted(f"{folder}/{path.stem}" for path in (self.data / "streams" / folder).glob("*.parquet"))

    def read(self, name: str) -> pl.DataFrame:
        posts = pl.read_parquet(self.data / "streams" / f"{name}.parquet")
        return posts.with_columns(pl.col("time").dt.cast_time_unit("us"))

    def on_happenings(self, name: str, posts: pl.DataFrame, events: list[Row]) -> Row:
        known = self.data / "happenings" / f"{name}.jsonl"
        scores = self.news["score_news"](posts, _lines(known) if known.exists() else [], events)
        use = "held out" if name in HELD_OUT else "tuning"
        return {"stream": name, "use": use} | {score: scores[score] for score in _NEWS_SCORES}


def _lines(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _detect(posts: pl.DataFrame) -> burstline.Result:
    return burstline.detect(posts.drop("label", strict=False))


def _events(name: str, posts: pl.DataFrame) -> list[Row]:
    path = KEPT / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    _detect(posts).write(path)
    return _lines(path)


def _with_pooled(rows: list[Row]) -> list[Row]:
    """Each happening counts once, whichever stream it is in."""
    table = pl.DataFrame(rows, infer_schema_length=None).filter(pl.col("happenings") > 0)
    known, found = pl.col("happenings"), pl.col("happenings") * pl.col("found")
    pooled = (
        known.sum(),
        (pl.col("found", "dated", "said", "told", "prominent") * known).sum() / known.sum(),
        (pl.col("repeats") * found).sum() / found.sum(),
    )
    by_use = table.group_by("use").agg(pooled).sort("use", descending=True).to_dicts()
    whole = [{"use": "all"} | table.select(pooled).row(0, named=True)] if len(by_use) > 1 else []
    return rows + [{"stream": "pooled"} | row for row in by_use + whole]


def _real_streams(bench: Bench, names: list[str]) -> list[Row]:
    streams = ((name, bench.read(name)) for name in names)
    return _with_pooled([bench.on_happenings(name, posts, _events(name, posts)) for name, posts in streams])


def _firehoses(bench: Bench) -> Iterator[Row]:
    """The chatter is shuffled, so an event that is not mostly the match's posts is false."""
    haystack, forum = bench.read("haystack"), bench.read("wallstreetbets")
    for name in bench.names("matches"):
        for lead in _LEADS:
            posts = firehose(bench.read(name), haystack, forum, timedelta(minutes=lead))
            events = _events(f"firehose/{name}-{lead}", posts)
            own = sum(
                2 * sum(post.startswith(MATCH) for post in event["post_ids"]) > event["posts"]
                for event in events
            )
            hours = (posts["time"].max() - posts["time"].min()) / timedelta(hours=1)
            counts = {"lead": lead, "match_events": own, "false_an_hour": (len(events) - own) / hours}
            yield bench.on_happenings(name, posts, events) | counts


def _newswire(bench: Bench) -> Iterator[Row]:
    events = _events("newswire-2011", bench.read("newswire-2011"))
    filings = sum(bool(_FILING.search(event["headline"])) for event in events[:50])
    yield {"stream": "newswire-2011", "use": "tuning", "events": len(events), "filings_in_top_50": filings}


def _order(bench: Bench) -> Iterator[Row]:
    for name, table in _CURRENT_EVENTS.items():
        posts, entries = bench.read(name), pl.read_parquet(bench.data / "wikipedia" / f"{table}.parquet")
        events = _events(name, posts)
        use = "held out" if name in HELD_OUT else "tuning"
        yield {"stream": name, "use": use} | agreement(events, listed(posts, entries, events))


def _haystack(bench: Bench) -> Iterator[Row]:
    """The stream is run whole. A label belongs to the days in which it begins, and so do its detections."""
    posts, score = bench.read("haystack"), bench.labels["score_events"]
    events = _events("haystack", posts)
    label_of = dict(posts.drop_nulls("label").select("id", "label").iter_rows())
    begins = dict(posts.group_by("label").agg(pl.col("time").min()).iter_rows())

    def is_late(event: Row) -> bool:
        labels = Counter(label_of[post] for post in event["post_ids"] if post in label_of)
        is_real = 2 * labels.total() > event["posts"]
        start = begins[labels.most_common(1)[0][0]] if is_real else datetime.fromisoformat(event["start"])
        return start >= HELD_OUT_FROM

    late_label = pl.col("time").min().over("label") >= HELD_OUT_FROM
    for use, late in (("tuning", False), ("held out", True)):
        part = posts.with_columns(label=pl.when(late_label == late).then("label"))
        yield {"stream": "haystack", "use": use} | score(part, [e for e in events if is_late(e) == late])
    yield {"stream": "haystack", "use": "all"} | score(posts, events)

    mixed = among_titles(posts, bench.read("reddit-2013"))
    yield {"stream": "among titles", "use": "held-out chatter"} | score(mixed, _events("titles", mixed))
    alone = _events("background", background(posts))
    yield {"stream": "background alone", "use": "tuning", "detections": len(alone)}


def _assignments(bench: Bench) -> Iterator[Row]:
    for name in ("events2012", "event2018-fr"):
        posts = bench.read(name)
        scores = bench.labels["score_assignments"](posts, _detect(posts).assignments())
        yield {"stream": name, "use": "tuning"} | scores


PARTS: dict[str, Callable[[Bench], list[Row]]] = {
    "haystack": lambda bench: list(_haystack(bench)),
    "news": lambda bench: _real_streams(bench, ["london-march", "congress-2020", "reddit-2013"]),
    "matches": lambda bench: _real_streams(bench, bench.names("matches")),
    "disasters": lambda bench: _real_streams(bench, bench.names("disasters")),
    "newswire": lambda bench: list(_newswire(bench)),
    "order": lambda bench: list(_order(bench)),
    "assignments": lambda bench: list(_assignments(bench)),
    "firehose": lambda bench: _with_pooled(list(_firehoses(bench))),
}


def _show(part: str, rows: list[Row]) -> None:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    click.echo(f"\n{part}\n| {' | '.join(columns)} |")
    for row in rows:
        click.echo(f"| {' | '.join(_cell(row.get(column)) for column in columns)} |")


def _cell(value: object) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.option("--data", type=_FOLDER, default=SOURCES.parent, help="Holds streams/ and happenings/.")
@click.option("--referees", type=_FOLDER, default=SOURCES.parents[1], help="Holds the two scoring scripts.")
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path, referees: Path, parts: tuple[str, ...]) -> None:
    """Print a table for each part, or for those named."""
    bench = Bench(data, referees)
    for part in parts or PARTS:
        _show(part, PARTS[part](bench))


if __name__ == "__main__":
    main()
