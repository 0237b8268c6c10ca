"""The topics that were under way when the stream began. With no history, the language must stand in."""

from burstline.detectors.fused.bursts import Burst, log_ratio
from burstline.detectors.fused.closing import closes_at
from burstline.detectors.fused.journal import REPORTED, Journal, note
from burstline.detectors.fused.memory.centroids import NO_TERMS, has_term, heaviest, with_term
from burstline.detectors.fused.memory.history import History, between, oldest
from burstline.detectors.fused.memory.stories import Stories
from burstline.detectors.fused.tuning import (
    HISTORY_HOURS,
    JARGON,
    KEY_TERMS,
    LEAST_AUTHORS,
    LEAST_WEIGHT,
    TOPIC_RAREST,
    TOPIC_THRESHOLD,
    UNLISTED,
    WORDS_PER_POST,
    Tuning,
)
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel

_CERTAIN = 1e9  # earlier uses: so many that the expected count is taken as known


def ongoing_topics(stories: Stories, history: History, tuning: Tuning) -> Array:
    """A note for each story so far whose key terms are far commoner than in the language at large."""
    out = Journal.room_for(0)
    _ongoing_topics(stories, history, tuning, out)
    return out.notes[: out.written[0]]


@kernel
def _ongoing_topics(stories: Stories, history: History, tuning: Tuning, out: Journal) -> None:
    posts = history.seen[0]
    for slot in range(len(stories.facts)):
        story, weight = stories.facts[slot], 0.0
        if not story["size"] or story["authors"] < LEAST_AUTHORS:
            continue
        for i in range(story["authors"]):
            weight += stories.authors[slot, i]["weight"]
        taken, evidence = NO_TERMS, 0.0
        window = posts - stories.authors[slot, story["authors"] - 1]["post"]
        for _ in range(min(story["terms"], KEY_TERMS)):
            at = heaviest(stories, slot, taken)
            taken = with_term(taken, at)
            observed = users = 0.0
            for i in range(story["authors"]):
                author = stories.authors[slot, i]
                observed += author["weight"] * has_term(author["terms"], at)
                users += has_term(author["terms"], at)
            general = stories.frequencies[slot, at]
            expected = JARGON * WORDS_PER_POST * max(general, TOPIC_RAREST / JARGON) * window
            if general < UNLISTED:  # unlisted, as all are in some languages: ask the other posts
                at_start = history.totals[oldest(history) % HISTORY_HOURS]
                everywhere = between(at_start, history.running, stories.keys[slot, at])
                elsewhere = everywhere - users / story["authors"] * story["size"]
                expected = max(expected, elsewhere * window / posts)
            evidence += log_ratio(observed, expected, _CERTAIN) / KEY_TERMS
        if weight >= LEAST_WEIGHT and evidence > TOPIC_THRESHOLD:
            story["watched"] = 1
            note(out, REPORTED, story, -1, 0, Burst(evidence, 0, 0.0, 0.0, 0.0), closes_at(story, tuning))
