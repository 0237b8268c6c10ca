"""Reading what 0.1.0 saved: its posts, its reports, and its traces of the posts that it had let go."""

from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl

from burstline.detectors.contract import State
from burstline.detectors.fused.developments import Search
from burstline.detectors.fused.reports import Report
from burstline.detectors.fused.tuning import RAREST
from burstline.findings import event_id
from burstline.kernels.arrays import Array
from burstline.posts import HOUR, TIME
from burstline.text.frequencies import known_languages, listed_words
from burstline.text.tokens import tokenise

_STEM_LETTERS = 6


class Known(NamedTuple):
    """An event or topic that 0.1.0 reported. The report lacks all that refers to a post by its number."""

    report: Report
    post_ids: pl.Series


class _Report(msgspec.Struct):
    key: int
    detected_at: int
    story: int
    first: int  # it has the story's posts numbered first:stop
    stop: int
    evidence: float
    rate: float | None
    follows: str | None
    absorbed: list[str]
    told: bool
    changed: bool


class _Reports(msgspec.Struct):
    events: dict[int, _Report]
    topics: dict[int, _Report]


class _Progress(msgspec.Struct):
    origin: int
    clock: int
    warm_at: int | None
    reports: _Reports


class Released:
    def __init__(self, state: State) -> None:
        self._state, self._held = state, pl.DataFrame(state["archive_posts"])
        self.progress = msgspec.json.decode(np.asarray(state["progress"]).tobytes(), type=_Progress)

    def known(self) -> list[Known]:
        reports, stories = self.progress.reports, np.asarray(self._state["archive_stories"])
        known = []
        for old in (*reports.events.values(), *reports.topics.values()):
            own = self._held.filter(stories == old.story)
            ids = own.filter(pl.col("number").is_between(old.first, old.stop, "left"))["id"]
            name, search = event_id(old.key, old.detected_at), Search(0, 0)
            report = Report(name, old.detected_at, 0, 0, 0, old.evidence, old.rate, search)
            report.follows, report.absorbed = old.follows, old.absorbed
            report.told, report.changed = old.told, old.changed
            known.append(Known(report, ids))
        return known

    def posts(self) -> pl.DataFrame:
        """The posts of the open stories, among stand-ins for the others, whose ids are null.

        Without those, a lasting subject whose story has just closed would seem never to have come up.
        """
        if self._held.is_empty():
            return self._held
        posts = pl.concat([self._held, self._stand_ins()], how="diagonal_relaxed").sort("number")
        return posts.with_columns(repost_of=pl.when("repost").then(pl.lit("")))

    def _stand_ins(self) -> pl.DataFrame:
        """A story kept its latest 32 authors, and which of its terms each used, until its room was needed."""
        facts, voices, keys = (np.asarray(self._state[f"stories_{n}"]) for n in ("facts", "voices", "keys"))
        counts = facts["voices"] * (facts["size"] > 0)
        slots, places = np.nonzero(np.arange(voices.shape[1]) < counts[:, None])
        voices, (numbers, times) = voices[slots, places], self._landmarks()
        missing = (voices["post"] >= numbers[0]) & ~np.isin(voices["post"], self._held["number"].to_numpy())
        voices, slots = voices[missing], slots[missing]
        terms = pl.concat(
            pl.DataFrame({"number": voices["post"][used], "stem": keys[slots[used], at]})
            for at in range(keys.shape[1])
            for used in [voices["terms"] >> at & 1 == 1]
        )
        language = self._held["language"].mode().min()
        assert isinstance(language, int)
        words = terms.join(_spellings(self._held["text"], language), "stem", maintain_order="left")
        texts = words.group_by("number").agg(text=pl.col("word").str.join(" "))
        posts = pl.DataFrame({"number": voices["post"].copy(), "author_key": voices["author"].copy()})
        time = pl.Series(np.interp(voices["post"], numbers, times).astype(np.int64)).cast(TIME)
        return posts.with_columns(time=time, language=pl.lit(language, pl.Int8)).join(texts, "number")

    def _landmarks(self) -> tuple[Array, Array]:
        """The numbers and times of the held posts, and of the first post of each recent hour."""
        rows = slice(int(np.asarray(self._state["history_newest"])[0]) + 1)
        firsts, hours = (np.asarray(self._state[name])[rows] for name in ("history_posts", "history_hours"))
        numbers = np.append(firsts, self._held["number"].to_numpy())
        times = np.append(self.progress.origin + hours * HOUR, self._held["time"].to_physical().to_numpy())
        return np.sort(numbers), np.sort(times)


def _spellings(texts: pl.Series, language: int) -> pl.DataFrame:
    """The likeliest `word` for each `stem` of 0.1.0, which was its first six letters, less a final s."""
    used = texts.str.to_lowercase().str.extract_all(r"[@#]?\w+").explode().drop_nulls().alias("word")
    counts = used.value_counts().sort("count", "word", descending=True)
    words = pl.concat([counts["word"], listed_words(known_languages()[language], RAREST / 2)[0]])
    singular = words.str.replace(r"^(.{3,5})s$", "$1").str.slice(0, _STEM_LETTERS)
    tokens = tokenise(words.zip_with(words.str.contains(r"^[@#\d]"), singular))
    alone = np.diff(tokens.offsets) == 1
    stems = (tokens.keys[tokens.offsets[:-1][alone]] >> np.uint64(32)).astype(np.uint32)
    return pl.DataFrame({"stem": stems, "word": words.filter(alone)}).unique("stem", keep="first")
