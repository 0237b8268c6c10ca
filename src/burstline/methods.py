"""The list of methods. It names their drivers without importing them, so `--help` stays quick."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class Confirmed(Enum):
    """What a confirmation by Wikipedia does to an event's rank."""

    STAYS = auto()
    RISES = auto()  # by the similarity of the page's title
    LEADS = auto()  # above every unconfirmed event, in order of similarity


@dataclass(frozen=True)
class Method:
    driver: str  # a subclass of `Driver`, in `burstline.detectors`
    options: dict[str, Any]  # the fields of `Settings` that only some methods take, with their defaults
    stories: bool = False  # it takes a post at a time and gives each a story; otherwise it works by window
    confirmed: Confirmed = Confirmed.STAYS
    phrases: bool = True  # it uses Wikipedia's phrases, to detect events or to name them
    slow_to_compile: str | None = None  # a module for `compiling_ahead`


_TWEVENT = {"window": "1d", "subwindows": 12, "neighbours": 3, "tau": 4.0}

METHODS = {
    "fused": Method(
        "fused.driver:FusedDriver",
        {"sensitivity": 1.0},
        stories=True,
        confirmed=Confirmed.RISES,
        slow_to_compile="burstline.detectors.fused.follow",
    ),
    "twevent": Method("twevent.driver:TweventDriver", _TWEVENT),
    "twevent-unigram": Method("twevent.driver:UnigramDriver", _TWEVENT | {"tau": 3.0}),
    "first-story": Method(
        "first_story.driver:FirstStoryDriver",
        {"min_size": 30, "deferral": "10m", "rank": "users"},
        stories=True,
        confirmed=Confirmed.LEADS,
    ),
    "edcow": Method("edcow.driver:EdcowDriver", {"window": "1d"}, phrases=False),
}
DEFAULT_METHOD = "fused"
