"""Times as people and programs write them, read a column at a time."""

import re
from datetime import UTC, datetime

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import SECOND, TIME
from burstline.settings import ReadOptions
from burstline.sources.table import quoted

_EARLIEST, _LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# Hours ahead of UTC. Names with several meanings, such as CST and IST, are not read.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4, "pst": -8, "pdt": -7}

_CLOCK = (
    r"(?:t|\bat |\b)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d+))?)?"
    r" ?(?:(?<half>[ap])\.?m\b\.?)?"
    rf" ?(?<zone>{'|'.join(_ZONES)})? ?(?:(?<sign>[+-])(?<ahead>[01]?\d):?(?<minutes_ahead>[0-5]\d)?\b)?"
)
# What may stand beside a date and adds nothing: a weekday, or a zone's name after its offset.
_ORNAMENT = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|\([a-z ]+ time\)$|\[[a-z_/]+\]$"
_COMPACT = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)"


class UnsettledError(Exception):
    """These dates cannot be read before more of their column has been seen."""


class DateOrder:
    """Whether a column has the day or the month first, by all that has been seen of it."""

    def __init__(self, given: str | None, *, patient: bool = False) -> None:
        self._given = given
        self.patient = patient  # more of the column may follow
        self._examples: dict[str, str] = {}

    def settle(self, dates: pl.Series, first: pl.Series, second: pl.Series, source: str) -> str:
        if self._given:
            return self._given
        for order, day, month in (("dmy", first, second), ("mdy", second, first)):
            if len(telling := dates.filter(day.is_between(13, 31) & (month <= 12))):
                self._examples.setdefault(order, quoted(telling[0]))
        if len(self._examples) == 1:
            return next(iter(self._examples))
        either = dates.filter((first != second) & (first <= 12))
        if self._examples:
            cause = "has both {dmy} (day first) and {mdy} (month first)".format_map(self._examples)
        elif len(either) and self.patient:
            raise UnsettledError
        # Dates with dots have the day first wherever they are in use.
        elif len(undotted := either.filter(~either.str.contains(".", literal=True))):
            cause = f"does not show whether {quoted(undotted[0])} has the day or the month first"
        else:
            return "dmy"
        raise BurstlineError(f"{source} {cause}. Give --date-order dmy or --date-order mdy.")


def read_times(
    values: pl.Series, options: ReadOptions, source: str, order: DateOrder | None = None
) -> tuple[pl.Series, bool]:
    """The values in UTC, null where unreadable, and whether any stated no zone."""
    if isinstance(values.dtype, pl.Datetime) and values.dtype.time_zone:
        times, zoneless = values.dt.convert_time_zone("UTC").cast(TIME, strict=False), False
    elif values.dtype in (pl.Datetime, pl.Date):
        times, zoneless = _localised(values.cast(pl.Datetime("us"), strict=False), options.timezone), True
    else:
        times, zoneless = _from_text(
            values.cast(pl.String), options, source, order or DateOrder(options.date_order)
        )
    plausible = times.is_between(_EARLIEST, _LATEST)
    return (times if plausible.all() else times.set(~plausible, None)), zoneless


def read_bound(value: str | datetime, options: ReadOptions, flag: str) -> datetime:
    """The moment that --since or --until names."""
    moment: datetime | None = read_times(pl.Series([str(value)]), options, flag)[0].item()
    if moment is None:
        raise BurstlineError(f"{flag} {quoted(value)} is not a time. Write it like 2024-03-01 14:30.")
    return moment


def _from_text(
    texts: pl.Series, options: ReadOptions, source: str, order: DateOrder
) -> tuple[pl.Series, bool]:
    """Each way of reading gets what the quicker ones before it left."""
    times = _from_utc(texts)
    left = (times.is_null() & texts.is_not_null()).arg_true()
    zoneless = False
    for pattern, layout in (
        (r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$", "%+"),
        (r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?$", "%Y-%m-%dT%H:%M:%S%.f"),
        (r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?$", "%Y-%m-%d %H:%M:%S%.f"),
        (r"^(\d{9,10}|\d{13}|\d{16}|\d{19})(\.\d+)?$", None),
    ):
        fits = texts.gather(left).str.contains(pattern)
        if fits.any():
            places, left = left.filter(fits), left.filter(~fits)
            read = _from_layout(texts.gather(places), layout) if layout else _from_unix(texts.gather(places))
            if read.dtype != TIME:
                read, zoneless = _localised(read, options.timezone), True
            times.scatter(places, read)
    if len(left):
        read, lacks_zone = _from_any_spelling(texts.gather(left), options, source, order)
        times.scatter(left, read)
        zoneless |= lacks_zone
    return times, zoneless


def _from_utc(texts: pl.Series) -> pl.Series:
    """The times that are in UTC and spelt like the first. polars is quickest with a fixed layout."""
    like = re.fullmatch(
        r"\d{4}-\d\d-\d\d([T ])[\d:]{8}(\.\d{3}|\.\d{6})?(Z|\+00:?00)", texts.head(1).str.join().item()
    )
    if not like:
        return pl.repeat(None, len(texts), dtype=TIME, eager=True)
    fraction = f".%{len(like[2]) - 1}f" if like[2] else ""
    return _from_layout(texts, f"%Y-%m-%d{like[1]}%H:%M:%S{fraction}{like[3]}").cast(TIME)


def _from_layout(texts: pl.Series, layout: str) -> pl.Series:
    zone = "UTC" if layout == "%+" else None
    return texts.str.to_datetime(layout, time_unit="us", time_zone=zone, strict=False, cache=False)


def _from_unix(texts: pl.Series) -> pl.Series:
    """Seconds, or milli-, micro- or nanoseconds: the digits of each are the first of the next."""
    whole, fraction = pl.col("field_0"), pl.col("field_1").fill_null("")
    digits = (whole.str.zfill(10) + fraction).str.pad_end(16, "0").str.head(16)
    parts = texts.str.split_exact(".", 1).struct.unnest()
    return parts.select(digits.cast(pl.Int64, strict=False).cast(TIME)).to_series()


def _from_any_spelling(
    texts: pl.Series, options: ReadOptions, source: str, order: DateOrder
) -> tuple[pl.Series, bool]:
    tidy = (
        texts.str.to_lowercase()
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
        .str.replace_all(_ORNAMENT, "")
        .str.replace(_COMPACT + r"[t ]?(\d\d)(\d\d)(\d\d)(z|[+-]\d{4})?$", "$1-$2-$3 $4:$5:$6$7")
        .str.replace(_COMPACT + "$", "$1-$2-$3")
        .str.replace(r"(\d)t(\d)", "$1 $2")
    )
    parts = tidy.str.extract_groups(_CLOCK).struct.unnest()
    dates = tidy.str.replace(_CLOCK, " ").str.strip_chars(" ,.·-")
    spellings = dates.unique(maintain_order=True)  # few, however many posts there are
    days = dates.replace_strict(spellings, _read_dates(spellings, order, source))

    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64, strict=False).fill_null(0)

    hour, minute, second, half = number("hour"), number("minute"), number("second"), pl.col("half")
    valid = (hour < 24) & (minute < 60) & (second <= 60)
    hour = pl.when(half.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + (half == "p") * 12)
    fraction = pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64, strict=False).fill_null(0)
    ahead = (number("ahead") * 60 + number("minutes_ahead")) * pl.when(sign="-").then(-1).otherwise(1)
    ahead += pl.col("zone").replace_strict(_ZONES, default=0, return_dtype=pl.Int64) * 60
    clock = pl.duration(microseconds=(hour * 3600 + (minute - ahead) * 60 + second) * SECOND + fraction)
    times = parts.select(pl.when(valid).then(pl.lit(days).cast(pl.Datetime("us")) + clock)).to_series()
    zoned = parts["zone"].is_not_null() | parts["sign"].is_not_null()
    read = times.dt.replace_time_zone("UTC").zip_with(zoned, _localised(times, options.timezone))
    return read, (times.is_not_null() & ~zoned).any()


def _read_dates(dates: pl.Series, order: DateOrder, source: str) -> pl.Series:
    """Dates with the year first, with the month's name, or with day and month in an order to be settled."""
    gap, day, year = r"[-/., ]+", r"(?<day>\d\d?)(?:st|nd|rd|th)?", r"(?<year>\d{4}|\d\d)"
    month = rf"(?<month>{'|'.join(_MONTHS)})[a-z]*"
    pair = dates.str.extract_groups(r"^(?<a>\d\d?)[-/.] ?(?<b>\d\d?)(?:-\d{4}|[/.] ?(?:\d{4}|\d\d))$")
    first, second = (pair.struct.field(name).cast(pl.Int32, strict=False) for name in "ab")
    day_first = order.settle(dates, first, second, source) == "dmy"
    either = r"(?<day>\d\d?)[-/.] ?(?<month>\d\d?)" if day_first else r"(?<month>\d\d?)[-/.] ?(?<day>\d\d?)"

    readings = []
    for pattern, candidates in (
        (rf"(?<year>\d{{4}}){gap}(?<month>\d\d?|[a-z]{{3}}){gap}{day}", dates),
        (f"{day}{gap}{month}{gap}{year}", dates),
        (f"{month}{gap}{day}{gap}{year}", dates),
        (f"{either}{gap}{year}", dates.set(first.is_null(), None)),
    ):
        parts = candidates.str.extract_groups(f"^{pattern}$").struct.unnest()
        number = pl.col("month").replace(_MONTHS, [str(place) for place in range(1, 13)])
        full_year = pl.col("year").str.replace(r"^([0-6]\d)$", "20$1").str.replace(r"^(\d\d)$", "19$1")
        iso = pl.concat_str(full_year, number, "day", separator="-")
        readings.append(parts.select(iso.str.to_date("%Y-%m-%d", strict=False)).to_series())
    return pl.select(pl.coalesce(readings)).to_series()


def _localised(times: pl.Series, zone: str) -> pl.Series:
    """When clocks go back, a time is its first occurrence. One that they skip keeps the old offset."""

    def in_utc(local: pl.Series) -> pl.Series:
        zoned = local.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        return zoned.dt.convert_time_zone("UTC")

    try:
        read = in_utc(times)
    except pl.exceptions.ComputeError:
        raise BurstlineError(f"There is no time zone {zone!r}. Give a name such as Europe/Paris.") from None
    if read.null_count() > times.null_count():
        read = read.fill_null(in_utc(times.dt.offset_by("-1d")).dt.offset_by("1d"))
    return read
