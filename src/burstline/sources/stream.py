"""Any number of inputs as one stream of posts, ordered by time and then id."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import SCHEMA, Posts, detached
from burstline.settings import ReadOptions
from burstline.sources.carried.names import CARRIED, ROW, unmarked
from burstline.sources.cleaning.account import YEAR, Account
from burstline.sources.cleaning.identity import Ids, identify, identify_parts, identity_notes
from burstline.sources.cleaning.narrow import Narrowing, narrowing_notes
from burstline.sources.cleaning.notices import Notices
from burstline.sources.inputs import Inputs, Source, items_of
from burstline.sources.origin import Origin, has_pipe
from burstline.sources.spool import Sorter, Spool
from burstline.sources.table import CHOSEN, MARK, OWN_FIELDS, Override, Wanted, wanted_columns
from burstline.system.forks import require_threads
from burstline.wording import counted

_DEFAULTS = ReadOptions()
_STRAY_GAP = 20  # years without a post; what lies beyond is a placeholder or a broken clock


@dataclass(frozen=True)
class InputSummary:
    """What was read."""

    inputs: list[str]
    posts: int
    first: datetime | None  # in UTC, and None without posts
    last: datetime | None
    notes: list[str]  # sentences for the user: what was skipped, left out or assumed
    columns: str = ""  # a sentence on which columns were taken for the time, text and author


class Stream:
    """Posts in order, in memory or on disk, which can be gone through any number of times."""

    def __init__(self, parts: Iterable[Posts], summary: InputSummary, again: "Again | None" = None) -> None:
        self._parts = parts
        self.summary = summary
        self.again = again  # set if the carried columns were left unread

    def batches(self, size: int, *, carried: bool = False) -> Iterator[Posts]:
        """Batches of exactly `size` posts, but for the last. Carried columns have their names marked."""
        rest = SCHEMA.to_frame()
        for part in self._with_carried() if carried else (part.drop(CARRIED) for part in self._parts):
            posts = pl.concat([rest, part]) if len(rest) else part
            whole = len(posts) - len(posts) % size
            yield from posts[:whole].iter_slices(size)
            rest = posts[whole:]
        if len(rest):
            yield rest

    def columns(self, *names: str) -> Iterator[pl.DataFrame]:
        """Just these columns, in parts of any size but none."""
        return (part.select(names) for part in self._parts if len(part))

    def select(self, ids: pl.Series) -> Posts:
        """The posts with these ids, in the stream's order."""
        return _among((part.drop(CARRIED) for part in self._parts), ids)

    def carried(self, ids: pl.Series) -> pl.DataFrame:
        """The `id` and all carried columns of the posts with these ids."""
        return unmarked(_among((part.select("id", CARRIED) for part in self._with_carried()), ids))

    def carried_column(self, name: str) -> pl.DataFrame | None:
        """The `id` and one carried column of every post, or None if the input has no such column."""
        marked = pl.selectors.by_name(MARK + name, require_all=False)
        rows = pl.concat(part.select("id", marked) for part in self._with_carried(name))
        return unmarked(rows) if rows.width > 1 else None

    def _with_carried(self, *names: str) -> Iterable[pl.DataFrame]:
        return self.again.read(names) if self.again else self._parts


@dataclass(frozen=True)
class Again:
    """A second reading. It gives the same posts, since their ids depend on no carried column."""

    origin: Origin
    options: ReadOptions

    def read(self, names: Sequence[str]) -> Iterable[pl.DataFrame]:
        return _read(self.origin.inputs(), self.options, {**wanted_columns(self.options), MARK: [*names]})[0]


def open_stream(source: Source, options: ReadOptions = _DEFAULTS) -> Stream:
    """Read files, folders or frames of posts. By default, carried columns are read only when asked for."""
    wanted = wanted_columns(options)
    if options.columns or (options.columns is None and has_pipe(items_of(source))):
        return Stream(*_read(source, options, {**wanted, MARK: []})[:2])
    parts, summary, inputs = _read(source, options, wanted)
    return Stream(parts, summary, Again(inputs.origin, options) if options.columns is None else None)


def open_with_notices(source: Source, options: ReadOptions) -> tuple[Stream, Notices]:
    """With all columns, for a store that may hold some of the posts already. Notices alone will do."""
    parts, summary, inputs = _read(source, options, {**wanted_columns(options), MARK: []}, for_store=True)
    return Stream(parts, summary), inputs.notices


def read_posts(source: Source, **options: Any) -> pl.DataFrame:
    """The posts that Burstline understands in files, folders or frames, ordered by time.

    The options are those of `burstline convert`, such as text_column="body" or since="2024-03-01".
    The input's other columns come last, unless columns=False.
    """
    known = sorted(field.name for field in fields(ReadOptions) if field.name != "by")
    if unknown := options.keys() - known:
        raise BurstlineError(f"There is no option {min(unknown)!r}. Choose from {', '.join(known)}.")
    reading = ReadOptions(**options)
    stream = open_stream(source, replace(reading, columns=reading.columns is not False))
    return unmarked(pl.concat(stream._parts).drop(MARK + ROW, strict=False))


def read_labelled(
    source: Source, options: ReadOptions = _DEFAULTS, label_column: str = "label"
) -> pl.DataFrame:
    """The posts that `open_stream` gives, with a `label` column of text that is null where empty."""
    wanted = {**wanted_columns(options), CHOSEN: Override([label_column], "--label-column")}
    return pl.concat(_read(source, options, wanted)[0]).rename({CHOSEN: "label"})


def _among(parts: Iterable[pl.DataFrame], ids: pl.Series) -> pl.DataFrame:
    chosen = pl.col("id").is_in(ids.cast(pl.String).implode())
    return pl.concat([detached(part.filter(chosen)) for part in parts])


def _read(
    source: Source, options: ReadOptions, wanted: Wanted, *, for_store: bool = False
) -> tuple[Iterable[pl.DataFrame], InputSummary, Inputs]:
    require_threads()
    narrowing, inputs, sorter, ids = Narrowing(options), Inputs(options, wanted), Sorter(), Ids()
    for rows in inputs.read(source):
        sorter.add(rows)
        ids.add(rows)
    if not any(account.years for account in inputs.accounts):
        if for_store and inputs.with_notices:
            return [], InputSummary(inputs.names, 0, None, None, []), inputs
        subject = f"{inputs.names[0]} holds no" if len(inputs.names) == 1 else "None of the inputs holds any"
        raise BurstlineError(f"{subject} posts. Give a table with a row for each post.")
    empty = [account.name for account in inputs.accounts if not account.years]
    notes = [f"{name} holds no posts." for name in empty if name not in inputs.with_notices]

    parts, tally = sorter.parts(), Counter[str]()
    if strays := _skip_stray_years(inputs.accounts):
        parts = (part.remove((pl.col("time").to_physical() // YEAR).is_in(strays)) for part in parts)
    kept: Spool | list[pl.DataFrame] = Spool() if sorter.on_disk else []
    if not ids.are_distinct():
        parts = identify_parts(parts, tally) if sorter.on_disk else (identify(part, tally) for part in parts)
    del sorter, ids  # so that the sorter's file goes as soon as it has been read

    count = anonymous = blank = 0
    left_out: list[tuple[str, int]] = []
    read_ends, ends = [], []
    for part in inputs.notices.apply(parts):
        author_ids = part.get_column("author_id", default=pl.lit(None, pl.String))
        part = part.drop("author_id", strict=False)
        if for_store and inputs.has_author_ids:  # a later notice may name an account by this
            part = part.with_columns(author_id=author_ids)
        part = inputs.kinds.settle(_in_order(part))
        kept.append(posts := narrowing.apply(part, left_out))
        count, anonymous = count + len(posts), anonymous + posts["author"].null_count()
        blank += int((posts["text"].str.len_bytes() == 0).sum())
        read_ends += [*part["time"].head(1), *part["time"].tail(1)]
        ends += [*posts["time"].head(1), *posts["time"].tail(1)]

    notes += [note for account in inputs.accounts for note in account.summary()]
    notes += inputs.notes + identity_notes(tally) + inputs.notices.notes() + narrowing_notes(left_out)
    if read_ends and not count:
        earliest, latest = (f"{read_ends[end]:%Y-%m-%d %H:%M}" for end in (0, -1))
        notes.append(f"No post is left. The input runs from {earliest} to {latest} UTC.")
    if anonymous:
        subject = "The input has" if anonymous == count else f"For {counted(anonymous, 'post')} there are"
        notes.append(f"{subject} no authors, so each post counts as its own author.")
    first, last = (ends[0], ends[-1]) if count else (None, None)
    if 2 * blank > count and inputs.chosen.keys() - {OWN_FIELDS, ""}:
        notes.append(f"{blank:,} of the posts have no text. If it is in another column, give --text-column.")
    if last and last > datetime.now(UTC) + timedelta(days=1):
        notes.append(f"Times run into the future, to {last:%Y-%m-%d}. Check --time-column and --date-order.")
    chosen = list(filter(None, inputs.chosen))
    columns = f"Columns: {'; or '.join(chosen[:3])}{'; and others' * (len(chosen) > 3)}." if chosen else ""
    return kept, InputSummary(inputs.names, count, first, last, list(dict.fromkeys(notes)), columns), inputs


def _skip_stray_years(accounts: list[Account]) -> list[int]:
    """The years of any small group of posts that lies decades from the others."""
    posts = Counter[int]()
    for account in accounts:
        posts.update({year: rows.count for year, rows in account.years.items()})
    years = np.array(sorted(posts))
    groups = [group.tolist() for group in np.split(years, np.flatnonzero(np.diff(years) > _STRAY_GAP) + 1)]
    sizes = [sum(posts[year] for year in group) for group in groups]
    strays = [
        year for group, size in zip(groups, sizes, strict=True) if 2 * size <= max(sizes) for year in group
    ]
    for account in accounts:
        account.skip_years(strays)
    return strays


def _in_order(posts: pl.DataFrame) -> pl.DataFrame:
    """Most inputs are in order already, and checking costs far less than sorting."""
    if posts["time"].is_sorted():
        time, ids = posts["time"], posts["id"]
        if not ((time[1:] == time[:-1]) & (ids[1:] < ids[:-1])).any():
            return posts
    return posts.sort("time", "id")
