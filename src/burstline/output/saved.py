"""A result as one file: a zip of JSON and Parquet, with every post, so that it needs its input no more."""

import json
import os
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import fields
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
import polars as pl

from burstline.detectors.archive import settled
from burstline.detectors.contract import NO_MERGES, Placement
from burstline.errors import BurstlineError
from burstline.events import Event
from burstline.output import tables
from burstline.output.outcome import Outcome
from burstline.output.provenance import SettingsInForce
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions, Settings
from burstline.sources import InputSummary, Stream
from burstline.sources.origin import ChangedError
from burstline.sources.spool import IN_MEMORY, Spool
from burstline.system.atomic import replacing
from burstline.system.paths import expanded
from burstline.system.zips import explaining_damage, packed

VERSION = 1

_MANIFEST = "burstline-result.json"
_LISTS = ("events", "ongoing", "unchosen")
_PART = 1 << 17  # posts

_Outcome = TypeVar("_Outcome", bound=Outcome)


def write(result: Outcome, path: Path) -> None:
    parts, size = 0, 0.0
    with replacing(path, private=True) as file, zipfile.ZipFile(file, "w") as archive:

        def add(name: str, content: memoryview | str) -> None:
            archive.writestr(zipfile.ZipInfo(name), content)  # undated, so a result has the same bytes

        for name in _LISTS:
            add(
                f"{name}.parquet", packed(tables.event_table(getattr(result, name), result.settings.timezone))
            )
        stories, novelty = settled(result.placements)
        add("assignments.parquet", packed(pl.DataFrame({"story": stories, "novelty": novelty})))
        for posts in _posts(result.stream):
            add(f"posts/{parts}.parquet", packed(posts.rechunk()))
            parts, size = parts + 1, size + posts.estimated_size()
        manifest = {
            "version": VERSION,
            "burstline": result.settings.version,
            "input_digest": result.settings.input_digest,
            "settings": _options(result.settings),
            "reading": _options(result.reading),
            "summary": msgspec.to_builtins(result.stream.summary),
            "notes": result.notes,
            "simulated": result.simulated,
            "parts": parts,
            "large": size > IN_MEMORY,
        }
        add(_MANIFEST, json.dumps(manifest, default=_plain, indent=2))


def read(path: Path, kind: type[_Outcome]) -> _Outcome:
    with (
        explaining_damage(path, "saved result", "run detect again"),
        zipfile.ZipFile(expanded(path)) as archive,
    ):
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["version"] > VERSION:
            raise BurstlineError(f"{path} was saved by a newer Burstline. Upgrade to load it.")

        def table(name: str) -> pl.DataFrame:
            return pl.read_parquet(archive.read(f"{name}.parquet"))

        parts: Spool | list[pl.DataFrame] = Spool() if manifest["large"] else []
        for number in range(manifest["parts"]):
            parts.append(table(f"posts/{number}"))
        events, ongoing, unchosen = (msgspec.convert(table(name).to_dicts(), list[Event]) for name in _LISTS)
        stories, novelty = (column.to_numpy() for column in table("assignments"))
        settings, reading = Settings(**manifest["settings"]), ReadOptions(**manifest["reading"])
        return kind(
            events=events,
            ongoing=ongoing,
            unchosen=unchosen,
            settings=SettingsInForce.of(settings, reading, manifest["input_digest"], manifest["burstline"]),
            reading=reading,
            stream=Stream(parts or [SCHEMA.to_frame()], msgspec.convert(manifest["summary"], InputSummary)),
            notes=manifest["notes"],
            placements=[Placement(stories, novelty, NO_MERGES)],
            simulated=manifest["simulated"],
        )


def _posts(stream: Stream) -> Iterator[pl.DataFrame]:
    """With their carried columns, unless those went with the input."""
    parts = stream.batches(_PART, carried=True)
    try:
        return chain(list(islice(parts, 1)), parts)
    except ChangedError as error:
        warnings.warn(str(error), stacklevel=4)
        return stream.batches(_PART)


def _options(options: Settings | ReadOptions) -> dict[str, Any]:
    """Those that are not at their defaults."""
    given = ((field, getattr(options, field.name)) for field in fields(options))
    return {field.name: value for field, value in given if value is not field.default}


def _plain(value: Any) -> Any:
    """An option that JSON has no type for, as it would be typed."""
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}".rstrip("0").rstrip(".") + "s"
    if isinstance(value, np.number):
        return value.item()
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
