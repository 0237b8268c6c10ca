"""Which of a story's surges are news.

One turn sets off a chain of surges, as its words change from the cry to the details. Each surge is judged by
the earlier ones alone, so a later one never changes what was told.
"""

from burstline.detectors.fused.developments import Surge
from burstline.detectors.fused.tuning import ALIKE


def turns_of(surges: list[Surge]) -> list[list[Surge]]:
    """In order: for each turn, its first surge and those later ones that say something new."""
    surges = sorted(surges, key=lambda surge: (surge.detected, surge.onset))
    turns: list[list[Surge]] = []
    turn_of: list[list[Surge]] = []  # by surge; empty where the turn is told elsewhere
    latest: dict[int, int] = {}  # by mark: the last surge that had it
    for at, surge in enumerate(surges):
        recent = sorted({latest[mark] for mark in surge.marks if mark in latest}, reverse=True)
        latest |= {mark: at for mark in surge.marks if mark}
        repeated = next((turn_of[i] for i in recent if _repeats(surge, surges[i])), None)
        if surge.is_told:
            turn = []
        elif repeated is not None:
            turn = repeated
        elif turns and _is_next(surge, turns[-1][-1]):
            turn = turns[-1]
        elif surge.unit > 1 and at and turn_of[-1] and _is_next(surge, surges[at - 1]):
            turn = turn_of[-1]
            turn.append(surge)
        else:
            turns.append(turn := [surge])
        turn_of.append(turn)
    return turns


def _repeats(surge: Surge, earlier: Surge) -> bool:
    """It comes soon, and has the same leading term or two of the same three."""
    shared = {*surge.marks} & {*earlier.marks} - {0}
    length = max(surge.detected - surge.onset, earlier.detected - earlier.onset)
    is_alike = len(shared) > 1 or surge.marks[0] == earlier.marks[0]
    return is_alike and surge.onset - earlier.detected <= ALIKE * length


def _is_next(surge: Surge, earlier: Surge) -> bool:
    """It began before the other was found; or, in a quick story, just after."""
    length = min(surge.detected - surge.onset, earlier.detected - earlier.onset)
    return surge.onset - earlier.detected <= length * (surge.unit > 1) / ALIKE
