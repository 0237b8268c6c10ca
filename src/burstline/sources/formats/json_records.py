"""From JSON records of any platform to rows. Files and live streams share this."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

import msgspec
import polars as pl

from burstline.errors import BurstlineError
from burstline.sources.carried.names import is_wanted
from burstline.sources.carried.values import series_of, texts_of
from burstline.sources.formats.choice import SAMPLE, Seen
from burstline.sources.formats.columns import names_posts, require_columns
from burstline.sources.formats.json_flat import Layout, paths_in
from burstline.sources.formats.json_pages import REPLIES, posts_in
from burstline.sources.formats.json_values import Unreadable, decode
from burstline.sources.platforms import Deletions, recognise, unwrap
from burstline.sources.platforms.found import COUNTS, Platform, Post, Record, inside
from burstline.sources.table import MARK, OWN_FIELDS, POST_COLUMNS, Table, Wanted, match_columns, unmapped

_UNEXPECTED = "fields of an unexpected kind"
_NESTED = frozenset((dict, list))
_NO_POST = "no post in it"
_POST_FIELDS = [name for name in Post.__struct_fields__ if name not in COUNTS]


def read_frames(
    frames: Iterable[bytes],
    name: str = "The stream",
    wanted: Wanted = POST_COLUMNS,
    before: Deletions | None = None,
    seen: Seen | None = None,
) -> tuple[Table, Deletions]:
    """The posts and deletions in a stream's frames. The table counts bad frames as skipped.

    `before` is what the last call gave, since a notice can bear on the frames that follow it.
    """
    records = Records(name, wanted, before, seen)
    records.add_lines(frames, 1)
    records.skip_strays()
    return records.take("frame")


def _is_row(value: object) -> bool:
    return isinstance(value, dict) and _NESTED.isdisjoint(map(type, value.values()))


class Records:
    """Gathers the posts in records, until they are taken as a table."""

    def __init__(
        self, name: str, wanted: Wanted, before: Deletions | None = None, seen: Seen | None = None
    ) -> None:
        self._seen = seen
        self._layout: Layout | None = None
        self._platform: Platform[Any] | None = None  # of the last record that one claimed
        self._name, self._wanted, self._chosen = name, wanted, unmapped(wanted)
        self._decoder: msgspec.json.Decoder[Any] | None = None
        self._row_keys: set[str] | None = None  # of a flat post, whose like no platform need be asked about
        self._chosen_paths: dict[str, tuple[str, ...]] = {}
        self._gone = Deletions() if before is None else before
        self._clear()

    def _clear(self) -> None:
        self._posts: list[Post] = []
        self._places: list[int] = []
        self._origins: list[tuple[Record, Record]] = []  # each post's record and wrapper, for chosen columns
        self._flat: list[Record] = []
        self._flat_places: list[int] = []
        self._skipped: dict[str, list[int]] = defaultdict(list)
        self._gone = Deletions(resync=self._gone.resync)

    def find_layout(self, lines: Iterable[bytes]) -> Layout | None:
        """The layout of lines that each hold one flat post, and None for any others."""
        sample = []
        for record in map(decode, lines):
            if isinstance(record, dict):
                if recognise(record) or self._held(record) or any(record.get(key) == [] for key in REPLIES):
                    return None
                sample.append(record)
        try:
            self._layout = Layout(self._name, sample, self._wanted)
        except BurstlineError:
            return None  # the block as a whole may still show what it is
        return self._layout

    def add_lines(self, lines: Iterable[bytes], first: int) -> None:
        """A line is most likely like the last, and decoding it as such passes over most of its fields."""
        for place, line in enumerate(lines, first):
            if self._decoder and self._platform:
                try:
                    post = self._platform.read(self._decoder.decode(line), self._gone)
                except (ValueError, RecursionError):
                    post = False
                if post is True:
                    continue
                if isinstance(post, Post):
                    self._posts.append(post)
                    self._places.append(place)
                    continue
            if not line.strip():
                continue
            value = decode(line)
            if _is_row(value) and value.keys() == self._row_keys:
                self._flat.append(value)
                self._flat_places.append(place)
                continue
            self.add(value, place)
            if self._flat and self._flat[-1] is value and _is_row(value) and names_posts(value, self._wanted):
                self._row_keys = set(value)

    def add(self, value: object, place: int, wrapper: Record | None = None) -> None:
        try:
            if isinstance(value, Unreadable):
                self._skipped[value.reason].append(place)
            elif isinstance(value, list):
                for item in value:
                    self.add(item, place, wrapper)
            elif not isinstance(value, dict):
                self._skipped[_NO_POST].append(place)
            elif platform := recognise(value):
                self._add_claimed(platform, value, place, wrapper)
            elif (held := self._held(value)) is not None:
                self.add(held, place, wrapper or value)
            else:
                outer = {key: wrapper[key] for key in self._outer_keys(value, wrapper)} if wrapper else {}
                self._flat.append(value | outer if outer else value)
                self._flat_places.append(place)
        except (ValueError, TypeError, RecursionError):
            self._skipped[_UNEXPECTED].append(place)

    def _held(self, record: Record) -> list[Any] | None:
        try:
            if (held := unwrap(record)) is not None:
                return held
        except (TypeError, RecursionError):
            return [Unreadable(_UNEXPECTED)]
        return posts_in(record, self._wanted)

    def _outer_keys(self, record: Record, wrapper: Record) -> set[str]:
        """The wrapper's keys at which the user's dotted paths start."""
        return {
            names[0].partition(".")[0] for names in self._chosen.values()
        } & wrapper.keys() - record.keys()

    def _add_claimed(
        self, platform: Platform[Any], record: Record, place: int, wrapper: Record | None
    ) -> None:
        post = platform.read(msgspec.convert(record, platform.fields, strict=False), self._gone)
        if post is False or isinstance(post, str):
            self._skipped[post or _NO_POST].append(place)
            return
        if platform is not self._platform:
            self._platform = platform
            self._decoder = None if self._chosen else msgspec.json.Decoder(platform.fields)
        if post is not True:
            self._posts.append(post)
            self._places.append(place)
            if self._chosen:
                self._origins.append((record, wrapper or {}))

    def skip_strays(self) -> None:
        """Count objects that no platform claims as skipped, if they have no time and text of their own."""
        if self._flat and not self._layout:
            with suppress(BurstlineError):
                self._layout = Layout(self._name, self._flat[:SAMPLE], self._wanted, self._seen)
            if not self._layout or (self._platform and self._layout.plan.guessed):
                self._skipped[_NO_POST] += self._flat_places
                self._flat, self._flat_places, self._layout = [], [], None

    def take(self, unit: str) -> tuple[Table, Deletions]:
        if self._platform:
            self.skip_strays()
        rows = self._claimed_rows()
        table = Table(self._name, rows, chosen=OWN_FIELDS if len(rows) else "")
        if self._flat:
            self._layout = self._layout or Layout(self._name, self._flat[:SAMPLE], self._wanted)
            table = self._layout.read_records(self._flat, self._flat_places)
            if len(rows):
                table.rows = pl.concat([rows, table.rows], how="diagonal_relaxed").sort("place")
        table.skipped = {reason: pl.Series(places) for reason, places in self._skipped.items()}
        table.unit, table.gone = unit, self._gone
        self._clear()
        return table, table.gone

    def _claimed_rows(self) -> pl.DataFrame:
        columns: dict[str, Any] = {name: list(map(attrgetter(name), self._posts)) for name in _POST_FIELDS}
        if not any(columns["author_id"]):
            del columns["author_id"]
        columns |= self._chosen_values()
        schema = {**dict.fromkeys(columns, pl.String()), "edited": pl.Int64(), "place": pl.Int64()}
        rows = pl.DataFrame(columns | {"place": self._places}, schema, strict=False)
        time = pl.col("time")
        if rows["time"].str.contains(r"^[A-Z]").any():  # X's spelling, which is quicker to read when expected
            read = time.str.to_datetime("%a %b %d %H:%M:%S %z %Y", strict=False)
            rows = rows.with_columns(pl.coalesce(read.dt.to_string("%Y-%m-%dT%H:%M:%SZ"), time))
        return rows.with_columns(pl.col("links").str.extract_all(r"\S+"), *self._counts())

    def _counts(self) -> Iterator[pl.Series]:
        for name in COUNTS:
            if is_wanted(name, self._wanted):
                counts = series_of(list(map(attrgetter(name), self._posts)))
                if counts.count() and not counts.dtype.is_nested():
                    yield counts.cast(pl.Int64, strict=False).alias(MARK + name)

    def _chosen_values(self) -> dict[str, pl.Series]:
        if self._origins and not self._chosen_paths:
            paths = paths_in(record for record, _ in self._origins[:SAMPLE])
            if len(match_columns(paths, self._chosen)) < len(self._chosen):
                paths |= paths_in({id(wrapper): wrapper for _, wrapper in self._origins[:SAMPLE]}.values())
            found = require_columns(self._name, list(paths), self._chosen)
            self._chosen_paths = {ours: paths[theirs] for ours, theirs in found.items()}
        return {
            ours: texts_of([inside(own if path[0] in own else outer, *path) for own, outer in self._origins])
            for ours, path in self._chosen_paths.items()
        }
