"""Which columns hold a post's time, text, author and id: names propose, and the first rows decide."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import polars as pl

from burstline.posts import HOUR, MINUTE
from burstline.settings import ReadOptions
from burstline.sources.cleaning.times import CLOCK_ONLY, ZONE, read_times
from burstline.sources.table import POST_COLUMNS, bare, without_missing

SAMPLE = 1000  # rows
Seen: TypeAlias = dict[str, tuple[float, ...]]
"""What each column was like when first looked at. A stream keeps this, so that its batches agree."""

# Patterns for a name's words. Those of `_OTHERS` show that a column is about something other than the post.
_WORDS = {
    "time": r"\b(date|(date|unix)?time(stamp)?|created?|posted|published|sent|ts|utc|day|hour|clock|epoch)\b",
    "text": r"text\b|\b(content|message|msg|body|comment|caption|review|tweet|post|desc(ription)?|summary)$",
    "title": r"\b(title|headline|subject)$",
    "author": r"\b(author|user|sender|from|owner|uploader|poster|creator|commenter|screen|nick)"
    r"( ?(meta|user|screen|display|nick|unique|name|id|handle))*$",
}
_OTHERS = (
    r"\b(parent|quoted?|retweet(ed)?|repl(y|ied)(?= )|to|fwd|forward(ed)?|mention(ed|s)?|last|count|num)\b"
)
_FOREIGN = _OTHERS + (
    r"|\b(user|author|account|page|profile|channel|link|image|alt|zone|birth"
    r"|(updat|edit|modif|delet|scrap|crawl|collect|retriev|fetch|download|export|join)[a-z]*)\b"
)
_PROSE = r"^[^\[{].*(\s\S|[^\x00-\x7f])|^\[(?s:.*)[^\]]$"  # several words, and no list or object
_NONE, _CLOCK, _DAY, _LOCAL, _EXACT = range(5)  # how much of a moment a column gives


class Look(NamedTuple):
    filled: float  # the share of rows
    varied: float  # this and the next two are shares of the values
    cut: float
    prose: float  # -1 without values
    length: float  # the mean, in bytes

    def repeats_beside(self, other: "Look") -> bool:
        """As a thread's title or id does beside its comments."""
        return 0 < self.varied <= 0.6 * other.varied * other.filled


@lru_cache(4096)
def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _says(name: str, pattern: str) -> bool:
    return bool(re.search(pattern, _words(name)))


@lru_cache(4096)
def _rank(name: str, ours: str) -> int | None:
    """A usual name's place in its list, and a later one for a name that only has the right word in it."""
    usual = [*map(bare, POST_COLUMNS.get(ours, [ours]))]
    if bare(name) in usual:
        return usual.index(bare(name))
    foreign = _says(name, _OTHERS if ours == "author" else _FOREIGN) or name.endswith("._")
    return 100 + name.count(".") if ours in _WORDS and _says(name, _WORDS[ours]) and not foreign else None


def named(names: Iterable[str], ours: str, *, usual: bool = False) -> list[str]:
    """The columns that may be this one of ours by their names, the likeliest first."""
    ranks = {name: rank for name in names if (rank := _rank(name, ours)) is not None}
    found = sorted(ranks, key=lambda name: (ranks[name], not name.islower()))
    return [name for name in found if ranks[name] < 100 or not usual]


class Chooser:
    """Each choice is a list of columns, of which a row uses the first that has a value."""

    def __init__(self, names: list[str], sample: Callable[[str], pl.Series], seen: Seen) -> None:
        self._names, self._sample, self._seen = names, sample, seen

    def choose(self, given: dict[str, list[str]], guessing: bool) -> dict[str, list[str]]:
        """All but what was `given`. Where no name fitted the time or text, content finds the author too."""
        found = ({} if "time" in given else self._time()) | ({} if "text" in given else self._text()) | given
        if "author" not in given:
            authors = self._author() or (self.like("author")[:1] if guessing else [])
            found["author"] = [name for name in authors if name not in found["text"]]
        if "id" not in given and found["text"]:
            found["id"] = self._id(found["text"][0])
        return found

    def likely(self, ours: str) -> list[str]:
        """For an error: all that look right by name or content, even those that were passed over."""
        hinted = [name for name in self._names if ours in _WORDS and _says(name, _WORDS[ours])]
        return named(self._names, ours) + (self.like(ours) if ours in _WORDS else []) + hinted

    def _time(self) -> dict[str, list[str]]:
        """The most exact clock, with any `day` and `zone` that complete it."""
        usual, every = named(self._names, "time", usual=True), named(self._names, "time")
        every = usual + sorted(every[len(usual) :], key=lambda name: -self._look(name).varied)
        dated = [name for name in every if self._clock(name)[0] >= _DAY]
        if not dated and all(self._clock(name)[0] == _CLOCK for name in usual):
            dated = self.like("time")[:1]
        if not dated:
            return {"time": usual[:1]}
        same = [name for name in dated if self._agree(dated[0], name)]
        time = max(same, key=lambda name: (self._clock(name)[0], _says(name, r"\butc\b")))
        kind, found = self._clock(time)[0], {"time": self._completed([time], dated)}
        if kind == _LOCAL and time != dated[0] and _says(time, r"\butc\b"):
            return found | {"utc": [time]}
        if kind == _DAY:
            beside = [n for n in self._names[self._names.index(time) :][:2] if not _says(n, "dur|length")]
            if clocks := [name for name in every + beside if self._clock(name)[0] == _CLOCK]:
                found = {"time": clocks[:1], "day": [time]}
        zones = [name for name in named(self._names, "zone") if self._share(name, ZONE) > 0.5]
        return found | {"zone": zones[:1] if kind < _EXACT else []}

    def _text(self) -> dict[str, list[str]]:
        """A body that is full, varied and uncut, with any `title` of its own."""
        usual, titles = named(self._names, "text", usual=True), named(self._names, "title")[:1]
        looks = {name: self._look(name) for name in named(self._names, "text") + titles}
        bodies = [n for n in looks if n not in titles and (n in usual or not 0 <= looks[n].prose < 0.3)]
        lesser = [name for name in bodies if _says(name, "(desc|description|summary)$")]
        own = [name for name in bodies if name not in lesser]
        bodies = [name for name in own if not any(self._beats(other, name, usual) for other in own)]
        bodies.sort(key=lambda name: not _says(name, r"\b(full|extended)(\b|text)"))
        bodies += [name for name in lesser if not any(looks[name].repeats_beside(looks[t]) for t in titles)]
        text: list[str] = []
        for name in bodies:
            if name in usual or sum(looks[earlier].filled for earlier in text) < 0.5:
                text.append(name)
        text = self._completed(text, bodies)
        if not any(looks[name].filled for name in text + titles):
            text += self.like("text")[:1]
        elif not text and looks[titles[0]].varied <= 0.6:
            text = [n for n in self.like("text")[:1] if looks[titles[0]].repeats_beside(self._look(n))]
        if not text or not titles:
            return {"text": text or titles}
        body = max(text, key=lambda name: self._look(name).filled)
        if not (_says(body, "comment") or looks[titles[0]].repeats_beside(self._look(body))):
            return {"text": text, "title": titles}
        return {"text": text + titles if self._look(body).filled < 0.9 else text}  # a thread's opening row

    def _author(self) -> list[str]:
        """An `account` may be the page on which everybody wrote, so it stands in for nobody."""
        found = sorted(named(self._names, "author"), key=lambda name: bare(name) == "account")
        usual = named(found, "author", usual=True)
        found = [name for name in found if name in usual or not self._share(name, "^https?:|^(true|false)$")]
        bare_name = [name for name in named(self._names, "name") if self._look(name).varied > 0.3]
        return [name for name in found if bare(name) != "account"][:4] or found or bare_name

    def _id(self, text: str) -> list[str]:
        found = [name for name in named(self._names, "id") if not (_says(text, "comment") and "post" in name)]
        if not found:
            return []
        body = self._look(text)
        own = [name for name in found if self._look(name).varied >= 0.5 * body.varied * body.filled]
        return (own or [name for name in found if not self._look(name).filled])[:1]

    def filled(self, choice: list[str]) -> list[str]:
        """Those of a choice that its first rows need."""
        found = [name for name in choice if len(choice) > 1 and self._look(name).filled] or choice[:1]
        return found[:1] if len(found) == 1 or self._look(found[0]).filled == 1 else found

    def like(self, ours: str) -> list[str]:
        """The columns that look right, whatever their names, the best first."""
        free = [name for name in self._names if not _says(name, _FOREIGN)]
        looks = {name: look for name in free if (look := self._look(name)).filled >= 0.5}
        if ours == "time":  # a long number is more often an id, and a short one a count
            times = [name for name in looks if self._clock(name)[0] >= _DAY and not _says(name, r"\bid\b")]
            unix = [name for name in times if self._share(name, r"^1\d{9}(\d{3})?(\.\d+)?$") > 0.5]
            written = [name for name in times if self._share(name, r"^[\d]+([.,]\d+)?$") < 0.5]
            return sorted(written, key=lambda name: -looks[name].varied) + unix
        words = [name for name in looks if self._clock(name)[0] == _NONE]
        if ours == "text":
            prose = [name for name in words if looks[name].prose >= 0.5 and looks[name].length >= 15]
            return sorted(prose, key=lambda name: -looks[name].length * looks[name].varied)
        handles = [name for name in words if self._share(name, r"^@?[\w.-]*[^\W\d][\w.-]*$") > 0.9]
        return sorted((n for n in handles if looks[n].varied > 0.3), key=lambda name: -looks[name].varied)

    def _beats(self, other: str, name: str, usual: list[str]) -> bool:
        rival, look = self._look(other), self._look(name)
        whole = other in usual or _says(other, r"\b(original|raw|long)\b")
        uncut = whole and look.cut > 2 * rival.cut + 0.02 and rival.length > look.length
        return rival.prose >= 0.5 and (uncut or 0 <= look.prose < 0.2 or look.repeats_beside(rival))

    def _completed(self, chosen: list[str], others: list[str]) -> list[str]:
        """With the columns that are filled just where these are not: records differ in their keys."""
        for name in others:
            if name not in chosen and sum(self._look(n).filled for n in [*chosen, name]) < 1.0001:
                chosen = [*chosen, name]
        return chosen

    def _agree(self, name: str, other: str) -> bool:
        """Whether the other column tells the same moment, by another zone's clock or more closely."""
        kind, apart = self._clock(name)[0], abs(self._clock(name)[1] - self._clock(other)[1])
        return apart < 38 * HOUR and (kind == _DAY or (apart + MINUTE) % (15 * MINUTE) <= 2 * MINUTE)

    def _values(self, name: str) -> pl.Series:
        with suppress(pl.exceptions.PolarsError):
            return without_missing(self._sample(name).head(SAMPLE).cast(pl.String))
        return pl.Series([None], dtype=pl.String)

    def _share(self, name: str, pattern: str) -> float:
        if (key := f"{pattern} {name}") not in self._seen:
            hits = self._values(name).drop_nulls().str.contains(pattern)
            self._seen[key] = (int(hits.sum()) / max(len(hits), 1),)
        return self._seen[key][0]

    def _look(self, name: str) -> Look:
        if (key := f"look {name}") not in self._seen:
            value = pl.first().drop_nulls()
            size, count = value.str.len_chars(), value.len().clip(1)
            cut = value.str.contains(r"(…|\.\.\.)( http\S+)?$").sum() + (size == size.max()).sum().clip(1) - 1
            prose, length = value.str.contains(_PROSE).mean().fill_null(-1), value.str.len_bytes().sum()
            measures = (
                value.len() / pl.len().clip(1),
                value.n_unique() / count,
                cut / count,
                prose,
                length / count,
            )
            frame = self._values(name).to_frame()
            self._seen[key] = frame.select(**dict(zip(Look._fields, measures, strict=True))).row(0)
        return Look(*self._seen[key])

    def _clock(self, name: str) -> tuple[float, ...]:
        """How much of a moment the column gives, and its first one."""
        if (key := f"clock {name}") not in self._seen:
            values = self._values(name).drop_nulls().head(20)
            hours = r"|^([01]?\d|2[0-3])$" * _says(name, "hour")
            self._seen[key] = (_CLOCK * (2 * values.str.contains(CLOCK_ONLY + hours).sum() > len(values)), 0)
            for order in ("dmy", "mdy"):
                times, zoneless = read_times(values, ReadOptions(date_order=order), name)
                if 2 * len(read := times.drop_nulls().to_physical()) > len(values):
                    local = _LOCAL if (read % (24 * HOUR) > 0).any() else _DAY
                    self._seen[key] = (local if zoneless else _EXACT, read[0])
                    break
        return self._seen[key]
