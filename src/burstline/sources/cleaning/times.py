"""Times as people and programs write them, read a column at a time."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import DAY, SECOND, TIME
from burstline.settings import ReadOptions, zone
from burstline.sources.table import quoted

_EARLIEST, _LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)
_UNIX_DAY = 25_569  # 1970-01-01, as spreadsheets count days
# Hours ahead of UTC. Names with several meanings, such as CST and IST, are read only with their --timezone.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
_REGION = r"[A-Z][a-z]+/[A-Z][A-Za-z_/-]+"
ZONE = rf"^((UTC|GMT)?[+-]\d\d?(:?\d\d)?|Z|[A-Z]{{3,4}}|{_REGION})$"
CLOCK_ONLY = r"^\d\d?[:.h]\d\d([:.,]\d+)*( ?[AaPp]\.?[Mm]\.?)?( ?[A-Z]{1,4})?( ?[+-][\d:]+)?$"
_CLOCK = r"(\d\d?)[:时時시] ?(\d\d)(?:[:分분] ?(\d\d)(?:[.,](\d+))?[秒초]?|[分분])?"
_PAIR = r"(^|[^\d/.:+-])(\d\d?)[-/.] ?(\d\d?)(?:-(\d{4})|[/.] ?(\d{4}|\d\d))\b"
_YEAR_FIRST = {"dmy": "$4$5-$3-$2", "mdy": "$4$5-$2-$3", "ymd": "$2-$3-$4$5"}
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 3)  # a whole date is the same with either
_COMPACT = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)"
# What dateutil would refuse or misread, in the distinct spellings that it is given.
_RESPELT = {
    r"\([A-Za-z ]+ Time\)$|[·()\[\]]|[日일]": " ",
    r" ?[年月년월] ?": "-",
    r"(?:下午|午後|오후) ?(1:00)": "$1 PM",
    r"(?:上午|午前|오전) ?(1:00)": "$1 AM",
    r"(?i)(?:GMT|UTC) ?([+-]\d)": "$1",
    r"(?i)([ap])\.m\b\.?": "${1}m",
    r" - |\s+": " ",
}


class UnsettledError(Exception):
    """These dates cannot be read before more of their column has been seen."""


class DateOrder:
    """Whether a column has the day or the month first, by all that has been seen of it."""

    def __init__(self, given: str | None, *, patient: bool = False) -> None:
        self._given = given
        self.patient = patient  # more of the column may follow
        self._examples: dict[str, str] = {}

    def settle(self, dates: pl.Series, parts: pl.DataFrame, source: str) -> str:
        if self._given:
            return self._given
        first, second, last = (column.cast(pl.Int32) for column in parts)
        if (last <= 31).all() and (second <= 12).all() and first.n_unique() < last.n_unique():
            raise BurstlineError(
                f"{source} does not show whether {quoted(dates[0])} has the year first. "
                "Give --date-order ymd, dmy or mdy."
            )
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
    times, zoneless = _from_utc(texts), False
    if times.null_count() == texts.null_count():
        return times, False
    left = (times.is_null() & texts.is_not_null()).arg_true()
    texts = texts.str.strip_chars(" \"'=")
    if texts.str.contains(r"^20[0-2]\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d$").all():  # an hour, and no Unix time
        texts += "00"
    for pattern, read_them in (
        (r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$", _by_layout("%+")),
        (r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?$", _by_layout("%Y-%m-%dT%H:%M:%S%.f")),
        (r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?$", _by_layout("%Y-%m-%d %H:%M:%S%.f")),
        (r"^(\d{9,10}|\d{13}|\d{16}|\d{19})(\.\d+)?$", _from_unix),
        (r"^[3-6]\d{4}([.,]\d+)?$", _from_serial),
    ):
        fits = texts.gather(left).str.contains(pattern)
        if fits.any():
            places, left = left.filter(fits), left.filter(~fits)
            if (read := read_them(texts.gather(places))).dtype != TIME:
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
    return _by_layout(f"%Y-%m-%d{like[1]}%H:%M:%S{fraction}{like[3]}")(texts).cast(TIME)


def _by_layout(layout: str) -> Callable[[pl.Series], pl.Series]:
    zone = "UTC" if layout == "%+" else None
    return lambda texts: texts.str.to_datetime(
        layout, time_unit="us", time_zone=zone, strict=False, cache=False
    )


def _from_unix(texts: pl.Series) -> pl.Series:
    """Seconds, or milli-, micro- or nanoseconds: the digits of each are the first of the next."""
    whole, fraction = pl.col("field_0"), pl.col("field_1").fill_null("")
    digits = (whole.str.zfill(10) + fraction).str.pad_end(16, "0").str.head(16)
    parts = texts.str.split_exact(".", 1).struct.unnest()
    return parts.select(digits.cast(pl.Int64, strict=False).cast(TIME)).to_series()


def _from_serial(texts: pl.Series) -> pl.Series:
    """A spreadsheet's date that lost its format is a number of days."""
    seconds = (texts.str.replace(",", ".").cast(pl.Float64, strict=False) - _UNIX_DAY) * (DAY // SECOND)
    return (seconds.round().cast(pl.Int64) * SECOND).cast(pl.Datetime("us"))


def _from_any_spelling(
    texts: pl.Series, options: ReadOptions, source: str, order: DateOrder
) -> tuple[pl.Series, bool]:
    """dateutil takes 50 µs a value. With every clock set to 1:00, it has only about one a day to read."""
    texts = texts.str.replace(_COMPACT + r"[Tt ]?(\d\d)(\d\d)(\d\d)?(Z|[+-]\d{4})?$", "$1-$2-$3 $4:$5:$6$7")
    texts = texts.str.replace(r"^([^:]*\d,?[ T_]\d\d?)[.h-](\d\d)(?:[.-](\d\d))?( [^:]*|Z)?$", "$1:$2:$3$4")
    clock = texts.str.extract_groups(_CLOCK).struct.unnest()
    dates = texts.str.replace(_CLOCK + ":?", "1:00")
    days = _read_days(dates.unique(maintain_order=True), options, source, order)
    rows = clock.with_columns(date=dates).join(days, "date", how="left", maintain_order="left")
    hour, minute, second = (pl.col(name).cast(pl.Int64, strict=False).fill_null(0) for name in "123")
    fraction = pl.col("4").str.pad_end(6, "0").str.head(6).cast(pl.Int64, strict=False).fill_null(0)
    hours = pl.when("halves").then(hour % 12).otherwise(hour) - pl.col("1").is_not_null()
    time = pl.col("day") + pl.duration(microseconds=(hours * 3600 + minute * 60 + second) * SECOND + fraction)
    local = rows.select(pl.when(hour < 24, minute < 60, second <= 60).then(time)).to_series()
    read = local.cast(TIME).set(rows["zone"].is_not_null(), None)
    for region in days["zone"].drop_nulls().unique():
        with suppress(BurstlineError):  # a region that does not exist
            read = _localised(local, region or options.timezone).zip_with(
                rows["zone"].eq_missing(region), read
            )
    return read, (local.is_not_null() & (rows["zone"] == "")).any()


def _read_days(dates: pl.Series, options: ReadOptions, source: str, order: DateOrder) -> pl.DataFrame:
    """Each spelling's moment. It is in UTC, unless it has a `zone`: a region, or "" for the user's."""
    pairs = dates.str.extract_groups(_PAIR).struct.unnest()
    pairs = pairs.select(date=dates.str.extract(_PAIR, 0), a="2", b="3", c=pl.coalesce("4", "5")).drop_nulls()
    layout = order.settle(pairs["date"], pairs["a", "b", "c"], source)
    spelt = dates.str.replace(r"^(\d\d)-(\d\d)-(\d\d)\b", "$1/$2/$3") if options.date_order else dates
    spelt = spelt.str.replace(_PAIR, "$1§" + _YEAR_FIRST[layout])  # the sign marks where a century may go
    spelt = spelt.str.replace(r"§([0-6]\d-)", "20$1").str.replace(r"§(\d\d-)", "19$1").str.replace("§", "")
    for pattern, replacement in ({_REGION: ""} | _RESPELT).items():
        spelt = spelt.str.replace_all(pattern, replacement)
    own = [datetime(2024, month, 1, tzinfo=zone(options.timezone)) for month in (1, 7)]
    zones = {name: timedelta(hours=ahead) for name, ahead in _ZONES.items()}
    zones |= {str(day.tzname()): day.utcoffset() or timedelta() for day in own}
    days, stated = zip(*(_parsed(text, zones) for text in spelt), strict=True)
    return pl.DataFrame({"date": dates, "day": pl.Series(days, dtype=pl.Datetime("us"))}).with_columns(
        zone=pl.when(~pl.Series(stated)).then(dates.str.extract(_REGION, 0).fill_null("")),
        halves=spelt.str.contains(r"(?i)1:00 ?[ap]m\b"),
    )


def _parsed(text: str, zones: dict[str, timedelta]) -> tuple[datetime | None, bool]:
    """A whole date, in UTC if it states a zone, and whether it does. dateutil would guess at much less."""
    from dateutil.parser import parse

    def offset(name: str | None, seconds: int | None) -> int | None:
        return int(zones[name].total_seconds()) if name and seconds is None else seconds

    with suppress(ValueError, ArithmeticError, LookupError):
        if len(text) < 60 and re.search(r"(?<!\d)(19|2[01])\d\d[-/. ]+\d|^\d{8}$|[A-Za-z]{3}", text):
            one, other = (parse(text, default=day, tzinfos=offset) for day in _DEFAULTS)
            if one == other and not re.match(r"\d\d?-\d\d?-\d", text):
                return one.replace(tzinfo=None) - (one.utcoffset() or timedelta()), bool(one.tzinfo)
    return None, False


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
