"""Shared options. Those of `ReadOptions` and `Settings` reach a command under their fields' names."""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

import click

from burstline.events import KINDS
from burstline.methods import DEFAULT_METHOD, METHODS
from burstline.settings import (
    DEFAULT_BRIEFED,
    DEFAULT_MIRROR,
    DEFAULT_NEW_PAGE_VIEWS,
    DEFAULT_PROJECT,
    DEFAULT_RADIUS,
    PERIODS,
)

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]

DEFAULT_TOP = 20
DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8150


def _option(names: str, metavar: str, about: str, **details: Any) -> Decorator:
    return click.option(*names.split(), metavar=metavar, help=about, show_default=True, **details)


def given_options() -> set[str]:
    """The names of those that are on the running command's line."""
    context = click.get_current_context()
    typed = click.core.ParameterSource.COMMANDLINE
    return {name for name in context.params if context.get_parameter_source(name) is typed}


def _group(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


read_options = _group(
    _option(
        "--since", "TIME", "Begin at this time, such as 2024-05-01. Detection learns from earlier posts."
    ),
    _option("--until", "TIME", "Keep posts before this date or time."),
    _option("--timezone", "ZONE", "For times that state none, windows and the output.", default="UTC"),
    _option("--lang", "CODE", "The posts' language, such as en. Posts tagged otherwise are left out."),
    _option("--date-order", "dmy|mdy|ymd", "How to read dates such as 01/02/2024."),
    _option("--encoding", "NAME", "The encoding of text files that are not in UTF-8, such as cp1252."),
    *(
        _option(
            f"--{part}-column", "NAME", f"The column, its number or a nested.field with each post's {part}."
        )
        for part in ("text", "time", "author", "id")
    ),
    click.option("--strict", is_flag=True, help="Stop at the first bad row, instead of skipping it."),
)

choice_options = _group(
    *(
        _option(name, metavar, f"{about}; repeatable.", multiple=True)
        for name, metavar, about in (
            ("--kind", "KIND", f"Choose events of this kind: {', '.join(KINDS)}"),
            ("--not-kind", "KIND", "Leave out events of this kind"),
            ("--country", "COUNTRY", "Choose events in this country, such as FR or France"),
            ("--only", "PHRASE", "Choose events with this phrase"),
            ("--mute", "PHRASE", "Leave out events with this phrase"),
            ("--near", "PLACE", "Choose events near this place, or near latitude,longitude"),
        )
    ),
    _option("--radius", "DISTANCE", f"How near, such as 50km or 30mi.  [default: {DEFAULT_RADIUS}]"),
)

method_option = _option("--method", "NAME", f"One of {', '.join(METHODS)}.", default=DEFAULT_METHOD)

sensitivity_option = _option(
    "--sensitivity", "NUMBER", "Above 1 reports weaker bursts, below 1 fewer.  [default: 1]", type=float
)
wiki_option = _option("--wiki", "DIR", "Use the phrases that `wiki build` wrote here, not the shipped ones.")
min_size_option = _option(
    "--min-size", "N", "Posts that a first-story thread needs.  [default: 30]", type=int
)
store_option = _option("--db", "FILE", "The store that `burstline watch` named.", required=True)

spike_options = _group(
    _option(
        "--project", "CODE", "The Wikipedia whose page views count, such as fr.", default=DEFAULT_PROJECT
    ),
    _option(
        "--new-page-views",
        "N",
        "Views that a page unseen for 24 hours needs in order to spike: 0 for all, inf for none.",
        type=click.FloatRange(min=0),
        default=DEFAULT_NEW_PAGE_VIEWS,
    ),
)

mirror_option = _option("--mirror", "URL", "The server of page views.", default=DEFAULT_MIRROR)

contact_option = _option("--contact", "ADDRESS", "Your email or web address, which Wikimedia asks for.")

scheduler_option = _option("--scheduler", "ADDRESS", "Run on the workers of this Dask scheduler.")

by_option = _option("--by", "COLUMN", "Find events apart in each group, such as a language or community.")

address_options = _group(
    _option(
        "--host",
        "ADDRESS",
        "Where to serve. Beyond this computer, set BURSTLINE_TOKEN.",
        default=DEFAULT_HOST,
    ),
    _option("--port", "N", "0 takes any free port.", type=click.IntRange(0, 65535), default=DEFAULT_PORT),
)

method_options = _group(
    method_option,
    sensitivity_option,
    wiki_option,
    _option("--window", "LENGTH", "The time window of Twevent and EDCoW, such as 1h.  [default: 1d]"),
    _option(
        "--subwindows", "N", "Parts of a window in which segments are compared.  [default: 12]", type=int
    ),
    _option("--neighbours", "N", "Nearest segments that may share an event.  [default: 3]", type=int),
    _option("--tau", "NUMBER", "Higher keeps more events.  [default: 4; 3 for twevent-unigram]", type=float),
    min_size_option,
    _option("--deferral", "LENGTH", "How long first-story waits for follow-ups.  [default: 10m]"),
    _option("--rank", "size|users", "How first-story orders its events.  [default: users]"),
)

settings_options = _group(
    method_options,
    _option(
        "--pageviews", "PATH", "Confirm events by these Wikipedia page views; repeatable.", multiple=True
    ),
    spike_options,
)


_periods = click.Choice(list(PERIODS), case_sensitive=False)

output_options = _group(
    _option(
        "-o --output outputs",
        "FILE",
        "Write events to an .html report, an .md briefing, a .png, .svg or .pdf figure, "
        ".jsonl, .csv, .parquet or .geojson; repeatable.",
        multiple=True,
    ),
    _option("--posts", "FILE", "Write the events' posts, a row each, to .jsonl, .csv or .parquet."),
    _option("--storylines", "FILE", "Write the storylines, a row each, to .jsonl, .csv or .parquet."),
    _option("--engagement", "FILE", "Write each event's top authors, likes and reposts, likewise."),
    click.option("--ongoing", is_flag=True, help="Also write the ongoing topics, such as the subject."),
    _option("--every", "day|week", "Give a briefing: the strongest events of each period.", type=_periods),
    _option(
        "--top",
        "N",
        "Show and write only the N strongest events, or N for each period of a briefing.  "
        f"[default: show {DEFAULT_TOP}, write all, brief {DEFAULT_BRIEFED}]",
        type=click.IntRange(min=1),
    ),
    click.option("--details", is_flag=True, help="List each event's evidence, links and developments too."),
)

digest_options = _group(
    _option("--digest", "day|week", "Send the webhooks a briefing as each period ends.", type=_periods),
    _option(
        "--top", "N", f"Events in that briefing.  [default: {DEFAULT_BRIEFED}]", type=click.IntRange(min=1)
    ),
)
