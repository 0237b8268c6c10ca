"""The list of methods. It names their drivers without importing them, so `--help` stays quick."""

from dataclasses import dataclass
from enum import Enum, auto


class Confirmed(Enum):
    """What a confirmation by Wikipedia does to an event's rank."""

    STAYS = auto()
    RISES = auto()  # by the similarity of the page's title
    LEADS = auto()  # above every unconfirmed event, in order of similarity


@dataclass(frozen=True)
class Method:
    driver: str  # a subclass of `Driver`, in `burstline.detectors`
    options: tuple[str, ...]  # the fields of `Settings` that only some methods take
    stories: bool = False  # it takes a post at a time and gives each a story; otherwise it works by window
    confirmed: Confirmed = Confirmed.STAYS
    phrases: bool = True  # it uses Wikipedia's phrases, to detect events or to name them


_TWEVENT = ("window", "subwindows", "neighbours", "tau")

METHODS = {
    "fused": Method("fused.driver:FusedDriver", ("sensitivity",), stories=True, confirmed=Confirmed.RISES),
    "twevent": Method("twevent.driver:TweventDriver", _TWEVENT),
    "twevent-unigram": Method("twevent.driver:UnigramDriver", _TWEVENT),
    "first-story": Method(
        "first_story.driver:FirstStoryDriver",
        ("min_size", "deferral", "rank"),
        stories=True,
        confirmed=Confirmed.LEADS,
    ),
    "edcow": Method("edcow.driver:EdcowDriver", ("window",), phrases=False),
}
DEFAULT_METHOD = "fused"
