"""Wikimedia's page-view files: hourly `pageviews` and `pagecounts`, and daily `pageview_complete`."""

import bz2
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from isal import igzip, isal_zlib

from burstline.errors import BurstlineError
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel
from burstline.sources.table import quoted
from burstline.wikipedia.titles import articles
from burstline.wording import counted

HOUR = timedelta(hours=1)
DAMAGE: tuple[type[Exception], ...] = (OSError, EOFError, isal_zlib.error)  # type: ignore[assignment]
"""What unpacking a damaged file raises."""

_NAME = re.compile(r"(pageviews|pagecounts)-(\d{8})-(?:(\d\d)\d{4}|user)(?:\.gz|\.bz2)?", re.IGNORECASE)
_OPENERS: dict[str, Callable[..., Any]] = {".gz": igzip.open, ".bz2": bz2.open}
_BLOCK = 1 << 23  # bytes of text at a time
_STRAY_SHARE = 0.01  # pagecounts logs requests as they came, so a few of its lines are nonsense
_NEWLINE, _SPACE, _DOT = b"\n ."


@dataclass(frozen=True)
class DumpFile:
    path: Path
    start: datetime  # of its first hour
    hours: int
    raw: bool  # the old pagecounts

    @classmethod
    def named(cls, path: Path) -> "DumpFile | None":
        """The file as its name describes it, or None if Wikimedia gives no such name."""
        if not (found := _NAME.fullmatch(path.name)):
            return None
        try:
            time = datetime.strptime(found[2] + (found[3] or "00"), "%Y%m%d%H").replace(tzinfo=UTC)
            # An hourly file is named after the end of its hour.
            start, hours = (time - HOUR, 1) if found[3] else (time, 24)
        except (ValueError, OverflowError):
            raise BurstlineError(f"{path} is named after no real time. Restore its name.") from None
        return cls(path, start, hours, found[1].lower() == "pagecounts")

    def read(self, language: str, notes: list[str]) -> dict[datetime, pl.DataFrame]:
        """The `title` and `views` of articles, by the start of their hour. A title may have several rows."""
        parse = _hourly_rows if self.hours == 1 else _daily_rows
        parts: dict[datetime, list[pl.DataFrame]] = {}
        good, stray, example = 0, 0, ""
        for lines in self._lines(language):
            rows = parse(lines, language)
            broken = rows["views"].is_null()
            if broken.any():
                stray, example = stray + int(broken.sum()), example or rows["title"].filter(broken)[0]
            good += int((~broken).sum())
            rows = articles(rows.filter(pl.col("views") > 0), language)
            for (hour,), part in rows.partition_by("hour", as_dict=True, include_key=False).items():
                parts.setdefault(self.start + hour * HOUR, []).append(part)
        if stray > _STRAY_SHARE * good * self.raw:
            raise self._damaged(f"the line for {quoted(example)} cannot be read")
        if stray:
            notes.append(f"{self.path}: skipped {counted(stray, 'unreadable line')}.")
        if not parts:
            raise BurstlineError(
                f"{self.path} holds no views of {language}.wikipedia's articles. "
                "Check --project, or download the file again."
            )
        return {hour: pl.concat(parts[hour]) for hour in sorted(parts)}

    def _lines(self, language: str) -> Iterator[pl.Series]:
        """The lines of this language's wikis. All is unpacked, since the checksum comes last."""
        code = np.frombuffer(language.encode(), np.uint8)
        try:
            with _OPENERS.get(self.path.suffix.lower(), open)(self.path, "rb") as file:
                while block := file.read(_BLOCK):
                    block += file.readline(_BLOCK)
                    if not block.endswith(b"\n"):
                        raise self._damaged("it ends in the middle of a line")
                    kept = np.empty(len(block), np.uint8)
                    if size := _keep_lines(np.frombuffer(block, np.uint8), code, kept):
                        text = kept[: size - 1].tobytes().decode(errors="replace")
                        yield pl.Series("line", [text]).str.split("\n").explode()
        except (PermissionError, FileNotFoundError) as error:
            raise BurstlineError(f"Cannot read {self.path}: {error.strerror}. Check its rights.") from None
        except DAMAGE:
            raise self._damaged("it cannot be unpacked") from None

    def _damaged(self, cause: str) -> BurstlineError:
        return BurstlineError(
            f"{self.path} is damaged or cut short: {cause}. Download it again, or remove it to go without."
        )


def _hourly_rows(lines: pl.Series, language: str) -> pl.DataFrame:
    """From `code title views bytes`. The views of a broken line are null."""
    fields = lines.str.splitn(" ", 4).struct.rename_fields(["code", "title", "views", "bytes"])
    codes = [language, f"{language}.m", f"{language}.zero"]
    whole = pl.col("bytes").str.strip_suffix("\r").cast(pl.UInt64, strict=False).is_not_null()
    return (
        fields.struct.unnest()
        .filter(pl.col("code").str.to_lowercase().is_in(codes))
        .select("title", pl.when(whole).then(pl.col("views").cast(pl.UInt32, strict=False)), hour=0)
    )


def _daily_rows(lines: pl.Series, language: str) -> pl.DataFrame:
    """From `project title [id] access total hourly`, where B7 is 7 views in the hour from 01:00."""
    fields = lines.filter(lines.str.starts_with(f"{language}.wikipedia ")).str.strip_suffix("\r")
    last = pl.col("line").list.last()
    whole = pl.col("line").list.len().is_in([5, 6]) & last.str.contains(r"^(?:[A-X]\d+)+$")
    counts = pl.when(whole).then(last).otherwise(pl.lit("A?")).str.extract_all(r"[A-X][\d?]+")
    return (
        fields.str.split(" ")
        .to_frame()
        .select(title=pl.col("line").list.get(1), count=counts)
        .explode("count")
        .select(
            "title",
            views=pl.col("count").str.slice(1).cast(pl.UInt32, strict=False),
            hour=pl.col("count").str.head(1).str.to_integer(base=36) - 10,
        )
    )


@kernel
def _keep_lines(text: Array, code: Array, kept: Array) -> int:
    """Copy the lines that start with the code, in either case, and a space or dot. Returns their size."""
    at = size = 0
    while at < len(text):
        same = 0
        while same < len(code) and text[at + same] | 0x20 == code[same]:
            same += 1
        end = np.uint64(at)
        while text[end] != _NEWLINE:
            end += np.uint64(1)
        length = int(np.int64(end)) + 1 - at
        if same == len(code) and (text[at + same] == _SPACE or text[at + same] == _DOT):
            for step in range(length):
                kept[np.uint64(size + step)] = text[np.uint64(at + step)]
            size += length
        at += length
    return size
