"""Going through the inputs: from paths and frames to clean rows, and an account of each."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import polars as pl

from burstline.errors import BurstlineError
from burstline.settings import ReadOptions
from burstline.sources.carried.kinds import Kinds
from burstline.sources.carried.names import ROW, is_wanted
from burstline.sources.cleaning.account import Account
from burstline.sources.cleaning.clean import clean
from burstline.sources.cleaning.notices import Notices
from burstline.sources.cleaning.times import DateOrder, UnsettledError
from burstline.sources.formats.files import STANDARD_INPUT, read_tables
from burstline.sources.formats.frames import FRAME, PandasFrame, read_pandas, read_polars
from burstline.sources.origin import Input, Origin
from burstline.sources.paths import files_of
from burstline.sources.spool import Spool
from burstline.sources.table import MARK, NoPostsError, Table, Wanted
from burstline.system import progress
from burstline.system.paths import expanded
from burstline.wording import counted

Source: TypeAlias = Input | Sequence[Input]
"""A file, folder or pattern, "-" for standard input, a polars or pandas frame, or a list of those."""


def items_of(source: Source) -> Sequence[Input]:
    return source if isinstance(source, Sequence) and not isinstance(source, str | bytes) else [source]


class Inputs:
    def __init__(self, options: ReadOptions, wanted: Wanted) -> None:
        self._options, self._wanted = options, wanted
        self._frame_rows = 0
        self.names: list[str] = []
        self.accounts: list[Account] = []
        self.notes: list[str] = []
        self.kinds, self.origin, self.notices = Kinds(), Origin(), Notices()
        self.with_notices: set[str] = set()  # names
        self.has_author_ids = False
        self.chosen: dict[str, None] = {}

    def read(self, source: Source, *, guessing: bool = False) -> Iterator[pl.DataFrame]:
        """In a folder, content alone makes a file one of posts only if no file has names that do."""
        passed_over = []
        for name, tables, named in self._open(source):
            self.names.append(name)
            try:
                for rows in self._cleaned(tables, named, named or guessing):
                    # Without ids, identical rows are several posts within an input, and one across inputs.
                    yield rows.with_columns(input=len(self.names)) if rows["id"].has_nulls() else rows
            except NoPostsError as error:
                if named or self._options.strict:
                    raise
                passed_over.append(error)
                self.origin.drop_last()
        if len(passed_over) == len(self.names):
            if guessing:
                raise passed_over[0]
            self.names.clear()
            yield from self.read(source, guessing=True)
        elif passed_over:
            self.notes.append(f"Passed over {counted(len(passed_over), 'file')}. The first: {passed_over[0]}")

    def _open(self, source: Source) -> Iterator[tuple[str, Iterator[Table], bool]]:
        """Each input's name and tables, and whether it was named itself rather than found in a folder."""
        if not (items := items_of(source)):
            raise BurstlineError("There is no input. Give at least one file of posts.")
        seen = set()
        for item in items:
            if isinstance(item, str | os.PathLike):
                paths = [None] if item == "-" else files_of(item)
                for path in paths:
                    if (real := path and os.path.realpath(path)) not in seen:
                        seen.add(real)
                        name, notes = str(path or STANDARD_INPUT), list[str]()
                        progress.report(f"Reading {name}")
                        named = not os.path.isdir(expanded(item))  # noqa: PTH112 (it never raises)
                        self.origin.add(path or "-")
                        yield name, read_tables(path, self._wanted, self._options, notes), named
                        self.notes += notes
            elif isinstance(item, pl.DataFrame | pl.LazyFrame):
                yield FRAME, self._numbered(item, read_polars(FRAME, item.lazy(), self._wanted)), True
            elif isinstance(item, PandasFrame):
                yield FRAME, self._numbered(item, read_pandas(item, self._wanted)), True
            else:
                raise BurstlineError(
                    f"Cannot read posts from a {type(item).__name__}. Give a path, or a data frame."
                )

    def _numbered(self, frame: Input, table: Table) -> Iterator[Table]:
        """The rows of several frames are numbered on, as if they were one."""
        self.origin.add(frame)
        if is_wanted(ROW, self._wanted):
            table.rows = table.rows.with_columns((pl.col("place") - 1 + self._frame_rows).alias(MARK + ROW))
        self._frame_rows += len(table.rows)
        yield table

    def _cleaned(self, tables: Iterator[Table], named: bool, guessing: bool) -> Iterator[pl.DataFrame]:
        """Rows with dates such as 01/02 wait until the whole input has shown which is the month."""
        accounts: dict[str, Account] = {}
        order = DateOrder(self._options.date_order, patient=True)
        waiting, their_rows = [], Spool()
        for table in tables:
            if table.guessed and not guessing:
                raise NoPostsError(f"{table.name} has no column named as a time or a text. Give it by name.")
            self.chosen[table.chosen] = None
            account = accounts.setdefault(table.name, Account(table.name, table.unit, self._options.strict))
            self.notices.add(table.gone)
            self.has_author_ids |= "author_id" in table.rows
            if table.gone:
                self.with_notices.add(table.name)
            try:
                yield self.kinds.add(clean(table, self._options, account, order), table.separator)
            except UnsettledError:
                their_rows.append(table.rows)
                waiting.append(replace(table, rows=pl.DataFrame()))
        order.patient = False
        for table, rows in zip(waiting, their_rows, strict=True):
            posts = clean(replace(table, rows=rows), self._options, accounts[table.name], order)
            yield self.kinds.add(posts, table.separator)
        for account in accounts.values():
            if not (named or account.years or account.unreadable_time or account.name in self.with_notices):
                raise NoPostsError(f"{account.name} holds no posts. Give a table with a row for each post.")
            account.require_most()
            self.accounts.append(account)
