"""Burstline turns a stream of posts into a short, ranked, explained list of events."""

from importlib import import_module
from typing import TYPE_CHECKING

from burstline.version import __version__

__all__ = [
    "BurstlineError",
    "Detector",
    "Event",
    "Result",
    "Storyline",
    "__version__",
    "detect",
    "load",
    "read_posts",
    "to_pandas",
]

# Loaded on first use, so that the command line starts without polars and numba.
_MODULES = {
    "BurstlineError": "burstline.errors",
    "Detector": "burstline.run.online.detector",
    "Event": "burstline.events",
    "Result": "burstline.result",
    "Storyline": "burstline.events",
    "detect": "burstline.run.batch",
    "load": "burstline.result",
    "read_posts": "burstline.sources.stream",
    "to_pandas": "burstline.output.pandas_frames",
}

if TYPE_CHECKING:
    from burstline.errors import BurstlineError
    from burstline.events import Event, Storyline
    from burstline.output.pandas_frames import to_pandas
    from burstline.result import Result, load
    from burstline.run.batch import detect
    from burstline.run.online.detector import Detector
    from burstline.sources.stream import read_posts
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
