"""How the rest of Burstline starts a method. Each method's folder has a subclass, which `METHODS` names."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import NamedTuple, TypeAlias

import polars as pl

from burstline.detectors.contract import State, StreamingDetector
from burstline.detectors.windows import Period
from burstline.events import Event
from burstline.findings import Described, Found
from burstline.methods import METHODS
from burstline.settings import Settings
from burstline.system.shelf import Shelf
from burstline.system.workers import Mapper

Describe: TypeAlias = Callable[[Found], Described]


class Job(NamedTuple):
    """A finished input, and the means to work on its parts in threads or on a cluster."""

    periods: Callable[[], Iterable[Period]]  # each call starts another pass
    posts: int
    mapper: Mapper
    shelf: Shelf
    describe: Describe  # called where the findings are made, so that their posts need not travel


@dataclass(frozen=True)
class Driver(ABC):
    settings: Settings

    @abstractmethod
    def detector(self) -> StreamingDetector:
        """A new detector that takes a stream as it comes."""

    def upgraded(self, state: State | None) -> StreamingDetector:
        """A detector that goes on from a state of version 1, if 0.1.0 saved one. `take_over` must follow."""
        detector = self.detector()
        if state:
            detector.restore(state)
        return detector

    def take_over(self, detector: StreamingDetector, events: Iterable[Event] | None) -> bool:
        """End an upgrade. If posts were added since `upgraded`, give all that 0.1.0 had reported by then.

        Return whether the detector has taken these as they are, rather than finding them again by itself.
        """
        return False

    def why_no_events(self, batches: Iterable[pl.DataFrame]) -> list[str]:
        """Sentences on an input that gave none. The batches have its posts' `id` and `author`."""
        return []


class WindowDriver(Driver):
    """Of a method that works by window, and so can take the parts of a finished input side by side."""

    @abstractmethod
    def search(self, job: Job) -> tuple[list[Described], list[str]]:
        """The events of each window, and notes for the user."""


def driver_for(settings: Settings) -> Driver:
    """Only the chosen method's code is loaded."""
    kind: type[Driver] = resolve_name(f"burstline.detectors.{METHODS[settings.method].driver}")
    return kind(settings)
