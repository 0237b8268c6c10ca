"""Going on from 0.1.0, whose state was of another kind.

Its posts are replayed, which gives the method a past. Then each event that 0.1.0 reported gets a story made
of its own posts, and whatever else burst in the replay is silenced, because it is no longer news.
"""

from collections.abc import Iterable

import numpy as np
import polars as pl

from burstline.detectors.fused.closing import lifetime
from burstline.detectors.fused.developments import Search
from burstline.detectors.fused.joining import join
from burstline.detectors.fused.journal import GROWN, Journal, note
from burstline.detectors.fused.memory.past import row_of
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.memory.stories import EVENT, RITUAL, TOPIC, start_story
from burstline.detectors.fused.memory.terms import Terms, terms_of
from burstline.detectors.fused.method import Fused
from burstline.detectors.fused.released import Known, Released
from burstline.detectors.fused.reports import Report, Reports
from burstline.detectors.fused.tuning import KEPT_POSTS, Tuning
from burstline.detectors.fused.weighing import weigh
from burstline.events import ONGOING, Event
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel
from burstline.posts import HOUR, microseconds
from burstline.text.tokens import tokenise
from burstline.text.words import Words, words_of

_BATCH = 8192
_FRESH = 1  # hours; 0.1.0 may have been about to report a burst this young
_NEVER = 2**40  # usual posts, which no story outgrows


class Rebuilt(Fused):
    """It holds on to every post until `take_over`, since any may prove to be in an event of 0.1.0."""

    _holding = True

    def replay(self, released: Released) -> None:
        """Come to where the saved detector was."""
        for posts in released.posts().iter_slices(_BATCH):
            self.add(posts.with_columns(pl.col("id").fill_null("")), _words(posts))
        self._progress.clock = released.progress.clock
        self._progress.warm_at = released.progress.warm_at or self._progress.warm_at
        self._carry(released.known())

    def take_over(self, events: Iterable[Event] | None = None) -> None:
        """End the upgrade. If posts were added after `replay`, give all that 0.1.0 had reported by then."""
        if events is not None and self._progress.posts:
            self._carry(self._known(events))
        self._holding = False

    def _wanted(self) -> Array:
        return np.arange(self._progress.posts) if self._holding else super()._wanted()

    def _known(self, events: Iterable[Event]) -> list[Known]:
        """Those whose first post is held. The others had closed."""
        held = pl.DataFrame(self._archive.save()["archive_posts"])
        numbers = dict(zip(held["id"], held["number"], strict=True))
        reports, known = {report.id: report for report in self._progress.reports.open.values()}, []
        for event in events:
            if event.first_post_id not in numbers:
                continue
            own = [numbers[post] for post in event.post_ids if post in numbers]
            rate = None if event.status == ONGOING else (event.expected or 0) / (np.ptp(own).item() + 1)
            report = Report(event.id, microseconds(event.detected_at), 0, 0, 0, 0.0, rate, Search(0, 0))
            if (carried := reports.get(event.id)) and carried.rate and rate is not None:
                report.evidence, report.rate = carried.evidence, carried.rate
            report.absorbed = event.absorbed
            report.told, report.changed = True, False
            known.append(Known(report, pl.Series(event.post_ids)))
        return known

    def _carry(self, known: list[Known]) -> None:
        """Make these the only events."""
        progress, state = self._progress, self._archive.save()
        posts = pl.DataFrame(state["archive_posts"])
        if posts.is_empty():
            return
        before, numbers = np.array(state["archive_stories"]), posts["number"].to_numpy()
        is_real, stories = (posts["id"] != "").to_numpy(), before.copy()
        found, progress.reports, first = progress.reports.open, Reports(), progress.posts
        claims = _claims(known, posts["id"])
        owners = _owners(before[is_real], claims[is_real])
        counted, merged = posts["counted"].to_numpy().copy(), np.array(state["archive_merged"])
        for index in np.unique(claims[claims >= 0]).tolist():
            report, own = known[index].report, claims == index
            replaced = [story for story, owner in owners.items() if owner == index]
            rest = np.isin(before, replaced) & (claims < 0)
            if report.rate is not None:  # an event takes only posts that it has not been offered
                rest &= is_real & (numbers > numbers[own][-1])
            report.changed |= bool((rest & is_real).any())
            report.evidence = report.evidence or max(
                (found[story].evidence for story in replaced if story in found), default=0.0
            )
            rows = np.flatnonzero(own | rest)
            self._found(report, posts[rows], replaced)
            stories[rows], merged[rows], counted[rows[0]] = report.story, 0, True
        self._silence(found, first, set(before[~is_real].tolist()))
        self._archive.restore(
            {
                "archive_posts": posts.with_columns(counted=counted).filter(is_real),
                "archive_stories": stories[is_real],
                "archive_merged": merged[is_real],
            }
        )

    def _found(self, report: Report, posts: pl.DataFrame, replaced: list[int]) -> None:
        """Give a report a story of these posts, in place of some of the replay's stories."""
        memory, progress, now = self._memory, self._progress, self._now()
        facts, numbers = memory.stories.facts, posts["number"].to_numpy()
        number, progress.posts = progress.posts, progress.posts + 1  # one that no post has
        gone = np.isin(facts["number"], replaced)
        facts["size"][gone] = facts["credit"][gone] = memory.search.sizes[gone] = 0
        memory.bursts["story"][np.isin(memory.bursts["story"], replaced)] = number

        times = posts["time"].to_physical().to_numpy()
        hours = (times - progress.origin) / HOUR
        counts = memory.rates.cells.copy()  # the replay has counted these posts
        status = TOPIC if report.rate is None else EVENT
        slot = _gather(terms_of(_words(posts)), hours, number, int(numbers[0]), status, self._tuning, memory)
        memory.rates.cells[:] = counts
        story = facts[slot]
        story["limit"] = now + lifetime(memory.rates, self._tuning)
        story["since"] = numbers[np.searchsorted(times[:-1], report.detected_at)]
        story["burst"] = np.argmax(memory.bursts["story"] == number)

        # The entry of a story's founding post speaks for all its posts, so another story keeps its own.
        moved = np.append(np.setdiff1d(numbers, facts["number"][facts["size"] > 0]), [*replaced, number])
        rows = row_of(moved[number - moved < KEPT_POSTS])
        memory.past.posts["story"][rows], memory.past.posts["slot"][rows] = number, slot

        entry = note(Journal.room_for(0), GROWN, story, -1, 0, self._tuning)
        report.story, report.sameness, report.closes = entry[["story", "sameness", "closes"]].item()
        report.onset = report.detected = int(numbers[0])
        report.search, report.surges = Search(number, number), []
        if report.rate is not None:
            report.rate, report.kept = max(report.rate, 1 / _NEVER), (int(numbers[0]), int(numbers[-1]))
        progress.reports.open[number] = report

    def _silence(self, found: dict[int, Report], number: int, with_stand_ins: set[int]) -> None:
        """Turn the replay's own events into rituals, and keep its topics without what burst against them."""
        facts, bursts = self._memory.stories.facts, self._memory.bursts
        for slot in np.flatnonzero((facts["size"] > 0) & np.isin(facts["number"], list(found))):
            story = facts[slot]
            report = found[story["number"]]
            if story["status"] == TOPIC:
                report.search, report.surges, report.absorbed = Search(number, number), [], []
                report.changed = False
                self._progress.reports.open[report.story] = report
                continue
            story["status"], burst = RITUAL, bursts[story["burst"]]
            if burst["story"] == report.story:
                is_fresh = self._now() - burst["hour"] < _FRESH and report.story not in with_stand_ins
                burst["usual"] = 1 if is_fresh else _NEVER


def _words(posts: pl.DataFrame) -> Words:
    return words_of(tokenise(posts["text"]), posts["language"].to_numpy(writable=True), stems=True)


def _claims(known: list[Known], ids: pl.Series) -> Array:
    """By post: the index of the report that has it, or -1. A topic that turned into an event has ended."""
    claims = np.full(len(ids), -1)
    for index, (_, post_ids) in sorted(enumerate(known), key=lambda item: item[1].report.rate is None):
        own = ids.is_in(post_ids.implode()).to_numpy()
        if (claims[own] < 0).all():
            claims[own] = index
    return claims


def _owners(stories: Array, claims: Array) -> dict[int, int]:
    """The stories that are mostly posts of known reports, each with the report that has most of them."""
    posts = pl.DataFrame({"story": stories, "claim": claims})
    claimed = pl.col("claim") >= 0
    owned = posts.filter(claimed.mean().over("story") >= 0.5, claimed)
    return dict(owned.group_by("story").agg(pl.col("claim").mode().min()).sort("story").iter_rows())


@kernel
def _gather(
    terms: Terms, hours: Array, number: int, first: int, status: int, tuning: Tuning, memory: Memory
) -> int:
    """Start a story that all these posts join. Return its slot."""
    slot = start_story(memory.stories, number, hours[0], 0.0)
    story = memory.stories.facts[slot]
    story["first"], story["status"] = first, status
    for row in range(len(hours)):
        own = slice(terms.offsets[row], terms.offsets[row + 1])
        if own.start < own.stop:
            weigh(memory, terms.keys[own], terms.frequencies[own], tuning)
        join(memory, slot, terms.keys[own], hours[row], False)
    return slot
