"""The topics that were under way when the stream began. With no history, the language must stand in."""

from burstline.detectors.fused.bursts import KEY_TERMS, LEAST_AUTHORS, LEAST_WEIGHT, Burst, log_ratio
from burstline.detectors.fused.history import WORDS_PER_POST, History, between, oldest
from burstline.detectors.fused.journal import REPORTED, Journal, note
from burstline.detectors.fused.stories import Stories, closes_at, heaviest
from burstline.detectors.fused.tuning import Tuning
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel

_JARGON = 10  # posts may use a word this many times as often as other text does, for no reason
_RAREST = 1e-5
_EVIDENCE = 4.0
_CERTAIN = 1e9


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
        if not story["size"] or story["voices"] < LEAST_AUTHORS:
            continue
        for i in range(story["voices"]):
            weight += stories.voices[slot, i]["weight"]
        taken, evidence = 0, 0.0
        window = posts - stories.voices[slot, story["voices"] - 1]["post"]
        for _ in range(min(story["terms"], KEY_TERMS)):
            at = heaviest(stories, slot, taken)
            taken |= 1 << at
            observed = users = 0.0
            for i in range(story["voices"]):
                voice = stories.voices[slot, i]
                observed += voice["weight"] * (voice["terms"] >> at & 1)
                users += voice["terms"] >> at & 1
            general = stories.frequencies[slot, at]
            expected = _JARGON * WORDS_PER_POST * max(general, _RAREST / _JARGON) * window
            if general < _RAREST / 100:  # unlisted, as all are in some languages: ask the other posts
                everywhere = between(history.totals[oldest(history)], history.running, stories.keys[slot, at])
                elsewhere = everywhere - users / story["voices"] * story["size"]
                expected = max(expected, elsewhere * window / posts)
            evidence += log_ratio(observed, expected, _CERTAIN) / KEY_TERMS
        if weight >= LEAST_WEIGHT and evidence > _EVIDENCE:
            story["watched"] = 1
            note(out, REPORTED, story, -1, 0, Burst(evidence, 0, 0.0, 0.0, 0.0), closes_at(story, tuning))
