"""What scoring needs of each reported event, from a file of events or from a run."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
import polars as pl

from burstline.errors import BurstlineError
from burstline.events import ONGOING
from burstline.posts import TIME

_SCHEMA = pl.Schema({"post_ids": pl.List(pl.String), "detected_at": TIME, "absorbed": pl.Int64()})
_CURE = "Give a .jsonl or .parquet file written by `burstline detect -o`."


class _Detection(msgspec.Struct):
    post_ids: list[str | int]
    detected_at: Annotated[datetime, msgspec.Meta(tz=True)] | None = None
    absorbed: list[str | int] | None = None
    status: object = None


def to_detections(events: Iterable[object]) -> pl.DataFrame:
    """A row for each event or mapping: its post_ids, its detected_at and how many ids it absorbed.

    Ongoing topics are no events, and get no row.
    """
    rows = []
    for number, event in enumerate(events, 1):
        try:
            found = msgspec.convert(event, _Detection, from_attributes=True)
        except msgspec.ValidationError as error:
            raise BurstlineError(f"Event {number} cannot be scored: {error}. {_CURE}") from None
        if found.status != ONGOING:
            rows.append((list(map(str, found.post_ids)), found.detected_at, len(found.absorbed or ())))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def without_posts(detections: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """A detection that had no other posts goes too."""
    others = pl.col("post_ids").list.eval(pl.element().filter(~pl.element().is_in(ids.implode())))
    return detections.with_columns(others).filter(pl.col("post_ids").list.len() > 0)


def read_detections(path: Path) -> pl.DataFrame:
    """The detections in a JSON Lines or Parquet file."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        raise BurstlineError(f"{path} is CSV, which leaves out the post_ids that scoring needs. {_CURE}")
    if suffix not in (".jsonl", ".ndjson", ".parquet"):
        raise BurstlineError(f"{path} is not a kind of events file that can be scored. {_CURE}")
    try:
        events = pl.read_parquet(path.read_bytes()).to_dicts() if suffix == ".parquet" else _lines(path)
    except OSError as error:
        raise BurstlineError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from None
    except pl.exceptions.PolarsError:
        raise BurstlineError(f"{path} is damaged, or is not Parquet. {_CURE}") from None
    except UnicodeDecodeError:
        raise BurstlineError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    return to_detections(events)


def _lines(path: Path) -> list[object]:
    events = []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), 1):
        try:
            if line.strip():
                events.append(msgspec.json.decode(line))
        except msgspec.DecodeError:
            raise BurstlineError(f"Line {number} of {path} is not one JSON object. {_CURE}") from None
    return events
