"""What every reader hands on: the columns that matter, under our names, with their values as found."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeAlias

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import FEW
from burstline.settings import ReadOptions
from burstline.sources.platforms.found import REMOVED, Deletions

Wanted: TypeAlias = Mapping[str, list[str]]
"""Each of our columns with the names that it goes by, the likeliest first. See also `overrides`.

The key `MARK` asks for carried columns: those that it lists, or all if it lists none.
"""
MARK = "+"
OWN_FIELDS = "the platform's own fields"  # in place of chosen columns
CHOSEN = "chosen"  # any one column that an option asks for, as text


class NoPostsError(BurstlineError):
    """A file is empty, or holds something other than posts."""


class Override(list[str]):
    """In `Wanted`, the one name that the user gave for a column. It may be a dotted, nested path."""

    def __init__(self, names: list[str], option: str = "") -> None:
        super().__init__(names)
        self.option = option


POST_COLUMNS: Wanted = {
    "id": ["id", "id_str", "comment_id", "post_id", "tweet_id", "status_id", "message_id", "uri"],
    "time": [
        *("time", "created_at", "created_utc", "timestamp", "timestamp_utc", "timestamp_ms", "datetime"),
        *("created", "created_time", "posted_at", "published_at", "published", "date", "ts"),
    ],
    "zone": ["timezone", "tz", "zone", "utc_offset", "offset"],
    "author": [
        *("author", "username", "screen_name", "user_screen_name", "handle", "author_handle", "user"),
        *("author_id", "user_id", "author_name", "account"),
    ],
    "text": ["text", "full_text", "content", "tweet", "tweet_text", "post_text", "message", "body", "post"],
    "lang": ["lang", "language"],
    "url": ["url", "permalink", "post_url", "tweet_url", "link"],
    "repost_of": ["repost_of"],
    "reply_to": ["reply_to"],
    "links": ["links"],
    "local_id": ["local_id"],
}
MISSING = ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "None", "null", "NULL", r"\N", *REMOVED]


@dataclass
class Table:
    """An input, or a run of its rows. `place` is each row's line or row number in the input, from 1.

    Of the other columns, only `time` and `text` must be there. With an `edited` column (of times, or of
    numbers that grow with each edit), the greatest wins among rows with one id.
    """

    name: str
    rows: pl.DataFrame
    unit: str = "row"
    skipped: dict[str, pl.Series] = field(default_factory=dict)  # places, by reason
    notes: list[str] = field(default_factory=list)
    separator: str | None = None  # of a CSV file, whose text may stand for numbers
    gone: Deletions = field(default_factory=Deletions)  # what the notices among its records say
    chosen: str = ""  # the columns of the time, text and author, for the summary
    guessed: bool = False  # no name showed which is the time or the text


def wanted_columns(options: ReadOptions) -> Wanted:
    """Those of a post, without carried ones."""
    wanted = dict(POST_COLUMNS)
    for ours in ("id", "time", "author", "text"):
        if (name := getattr(options, f"{ours}_column")) is not None:
            wanted[ours] = Override([name])
    if options.by not in (None, "lang"):  # each platform has its own name for lang
        wanted[CHOSEN] = Override([str(options.by)], "--by")
    return wanted


def overrides(wanted: Wanted) -> dict[str, str]:
    """The columns that the user named. They beat a platform's mapping, and each one must be in the input."""
    return {ours: names[0] for ours, names in wanted.items() if isinstance(names, Override)}


def unmapped(wanted: Wanted) -> Wanted:
    """What no platform's mapping settles: the columns that the user named, and those that no post has."""
    settled = {*POST_COLUMNS, MARK} - overrides(wanted).keys()
    return {ours: names for ours, names in wanted.items() if ours not in settled}


def match_columns(names: Iterable[str], wanted: Wanted) -> dict[str, str]:
    """The input's name for each of our columns that it has, whatever the case and spacing."""
    names = sorted(names)  # of "Text" and "text", the latter
    spelt = {bare(name): name for name in names}
    found = {}
    for ours, aliases in wanted.items():
        if isinstance(aliases, Override) and aliases[0] in names:
            found[ours] = aliases[0]
        elif ours != MARK and (matches := [spelt[bare] for bare in map(bare, aliases) if bare in spelt]):
            found[ours] = matches[0]
    return found


def without_missing(texts: pl.Series) -> pl.Series:
    """With null for each way of writing that there is no value."""
    if len(texts) <= FEW and {*texts.to_list()}.isdisjoint(MISSING):
        return texts
    return texts.set(missing, None) if (missing := texts.is_in(MISSING)).any() else texts


def quoted(value: object) -> str:
    """A stranger's value, made short and harmless enough for a message."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "...")


def whole_characters(text: str) -> str:
    """The text with any half of an emoji replaced, since UTF-8 cannot hold one."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@lru_cache(4096)
def bare(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
