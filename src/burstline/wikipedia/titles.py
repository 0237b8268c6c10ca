"""One spelling for each page, and which pages are articles."""

import re
from urllib.parse import unquote

import polars as pl

from burstline.errors import BurstlineError

# These names work on every Wikipedia.
_NAMESPACES = (
    "special|media|talk|user|wikipedia|wp|wt|project|file|image|mediawiki|template|help|category|portal"
    "|book|draft|timedtext|module|mos|event|topic|gadget|education program|https?"
)
_NO_ARTICLE = (
    rf"^(?:(?i-u:(?:{_NAMESPACES})(?: talk)?:)|(?:-|Main Page|/?w/\w+\.php|index\.(?:php|html)|)$)"
    r"|[#<>\[\]{}|\x00-\x1f\x{fffd}]"  # no title may hold these
)
# Other languages add names of their own. In an article's title, a space nearly always follows a colon.
_LOCAL_NAMESPACE = r"|^[\p{L}\p{M} ]+:\S"


def language_of(project: str) -> str:
    """The code that Wikimedia's files use for a Wikipedia: en for en, EN and en.wikipedia.org."""
    if found := re.fullmatch(r"([a-z]+(?:-[a-z]+)*)(?:\.wikipedia(?:\.org)?)?", project.strip().lower()):
        return found[1]
    raise BurstlineError(f"--project {project!r} names no Wikipedia. Give its code, such as en or de.")


def articles(rows: pl.DataFrame, language: str) -> pl.DataFrame:
    """The rows whose `title` is an article's, with that title as a reader sees it."""
    titles = rows["title"]
    if len(places := titles.str.contains(r'%[0-9A-Fa-f]{2}|\\"').arg_true()):
        titles = titles.scatter(places, _decoded(titles.gather(places)))
    rows = rows.with_columns(titles.str.replace_all("_", " ", literal=True).str.strip_chars(" "))
    unwanted = _NO_ARTICLE if language in ("en", "simple") else _NO_ARTICLE + _LOCAL_NAMESPACE
    return rows.filter(~pl.col("title").str.contains(unwanted))


def _decoded(titles: pl.Series) -> pl.Series:
    """Without percent-encoding, and without the quotes and backslashes of Wikimedia's CSV writer."""
    titles = titles.str.replace(r'^"(.*\\".*)"$', "$1").str.replace_all('\\"', '"', literal=True)
    # A line break would part one title in two. The bar is as illegal, so the title still goes.
    lines = titles.str.replace_all(r"%0[Aa]|\n", "|").str.join("\n").item()
    return pl.Series(unquote(lines).split("\n"))
