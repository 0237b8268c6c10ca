"""The outcome of a run: the fields of a `Result`, and all that a report needs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from burstline.events import Event
from burstline.output.provenance import SettingsInForce
from burstline.settings import ReadOptions

if TYPE_CHECKING:
    from burstline.detectors.contract import Placement
    from burstline.sources import Stream


@dataclass(frozen=True, repr=False)
class Outcome:
    events: list[Event]  # ranked, with times in the zone of `settings`
    settings: SettingsInForce
    stream: "Stream"
    notes: list[str]  # the detector's sentences, such as why there is no event
    placements: "Iterable[Placement]" = ()  # of each batch, from a streaming method
    ongoing: list[Event] = field(default_factory=list)  # the stream's subject and lasting topics, ranked
    reading: ReadOptions = field(default_factory=ReadOptions)  # how the input was read
    simulated: bool = False  # its posts are invented
    unchosen: list[Event] = field(default_factory=list)  # the events and topics that a choice left out
