"""Reading what 0.1.0 saved: its posts, its reports, and its traces of the posts that it had let go."""

from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl

from burstline.detectors.contract import State
from burstline.detectors.fused.developments import Search
from burstline.detectors.fused.reports import Report
from burstline.detectors.fused.tuning import KEPT_POSTS, RAREST
from burstline.findings import event_id
from burstline.kernels.arrays import Array, offsets_of, row_of_items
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
            report.absorbed = old.absorbed
            report.told, report.changed = old.told, old.changed
            known.append(Known(report, ids))
        return known

    def posts(self) -> pl.DataFrame:
        """The posts of the open stories, among stand-ins for the others, whose ids are null.

        Without those, a lasting subject whose story has just closed would seem never to have come up.
        """
        if self._held.is_empty():
            return self._held
        posts = pl.concat([self._held, self._stand_ins()], how="diagonal_relaxed").sort(
            "number", maintain_order=True
        )
        return posts.with_columns(repost_of=pl.when("repost").then(pl.lit("")))

    def _stand_ins(self) -> pl.DataFrame:
        """Posts in the words of the closed stories."""
        (numbers, times), keys = self._landmarks(), np.asarray(self._state["stories_keys"])
        slots, voices = self._voices(int(numbers[0]))
        terms = pl.concat(
            pl.DataFrame({"row": rows, "stem": keys[slots[rows], at]})
            for at in range(keys.shape[1])
            for rows in [np.flatnonzero(voices["terms"] >> at & 1)]
        )
        language = int(np.bincount(self._held["language"].to_numpy()).argmax())
        words = terms.join(_spellings(self._held["text"], language), "stem", maintain_order="left")
        # A number in front keeps them from passing for copies of each other.
        text = pl.format("{} {}", 1000 + pl.col("row").first() % 997, pl.col("word").str.join(" "))
        texts = words.group_by("row").agg(text=text).sort("row")
        voices = voices[texts["row"].to_numpy()]
        return texts.select(
            "text",
            number=voices["post"].copy(),
            author_key=voices["author"].copy(),
            time=pl.Series(np.interp(voices["post"], numbers, times).astype(np.int64)).cast(TIME),
            language=pl.lit(language, pl.Int8),
        )

    def _voices(self, oldest: int) -> tuple[Array, Array]:
        """The slot and the voice of each post of a closed story, from this number on.

        Until its slot was needed, a story kept a voice for each of its latest 32 authors: a post's number
        and terms. Its other posts are taken to be like those, and to be spread evenly before them.
        """
        facts, voices = (np.asarray(self._state[name]) for name in ("stories_facts", "stories_voices"))
        is_open = np.isin(facts["number"], np.asarray(self._state["archive_stories"]))
        closed = np.flatnonzero((facts["size"] > 0) & (facts["voices"] > 0) & ~is_open)
        first, heard = facts["number"][closed], facts["voices"][closed]
        last = voices["post"][closed, heard - 1]
        gaps = (last - first) / np.maximum(facts["size"][closed] - heard, 1)
        # What lies further back than the method remembers is not worth making up.
        reach = last - np.asarray(self._state["history_seen"])[0] + KEPT_POSTS
        unheard = np.minimum(facts["size"][closed] - heard, np.maximum(reach, 0) / np.maximum(gaps, 1))
        offsets = offsets_of(heard + unheard.astype(np.int64) * (heard == voices.shape[1]))
        story = row_of_items(offsets)
        place = np.arange(len(story)) - offsets[story]
        made, earlier = voices[closed[story], place % heard[story]], place - heard[story] + 1
        made["post"] = np.where(earlier > 0, last[story] - earlier * gaps[story], made["post"])
        made["author"] += (place // heard[story]).astype(np.uint32)
        recent = made["post"] >= oldest
        return closed[story][recent], made[recent]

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
