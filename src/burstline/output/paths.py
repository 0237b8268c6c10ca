"""Which paths can take an output."""

import glob
import os
from collections.abc import Iterable
from importlib.util import find_spec
from os import PathLike
from pathlib import Path

from burstline.errors import BurstlineError
from burstline.output.files import FORMATS
from burstline.output.geojson import GEOJSON, is_geojson
from burstline.system.atomic import destination, explaining
from burstline.system.paths import expanded

_REPORT, _BRIEFING = ".html", ".md"
_PLOTS = (".png", ".svg", ".pdf")


def is_report(path: str | PathLike[str]) -> bool:
    return Path(path).suffix.lower() == _REPORT


def is_plot(path: str | PathLike[str]) -> bool:
    return Path(path).suffix.lower() in _PLOTS


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise BurstlineError("Figures need matplotlib. Run: pip install 'burstline[plot]'")


def is_briefing(path: str | PathLike[str]) -> bool:
    return Path(path).suffix.lower() == _BRIEFING


def check_paths(
    outputs: Iterable[str | PathLike[str]],
    inputs: Iterable[str],
    reports: Iterable[str | PathLike[str]] = (),
    maps: Iterable[str | PathLike[str]] = (),
) -> None:
    """Refuse outputs that cannot be written or would destroy something, before any work is spent on them.

    Those that are also in `reports` may be a report, a briefing or a figure, and those in `maps` GeoJSON.
    """
    others = {_REPORT: set(map(Path, reports)), GEOJSON: set(map(Path, maps))}
    others |= dict.fromkeys((_BRIEFING, *_PLOTS), others[_REPORT])
    outputs = list(outputs)
    for path in map(Path, outputs):
        formats = (*FORMATS, *(suffix for suffix, paths in others.items() if path in paths))
        if path.suffix.lower() not in formats:
            cause = f"{path} cannot be a report" if is_report(path) else f"Cannot tell the format of {path}"
            cause = f"{path} cannot be GeoJSON, which is for events" if is_geojson(path) else cause
            cause = f"{path} cannot be a briefing" if is_briefing(path) else cause
            cause = f"{path} cannot be a figure" if is_plot(path) else cause
            raise BurstlineError(f"{cause}. End its name in {', '.join(formats)}.")
        if is_plot(path):
            require_matplotlib()
    check_places(outputs, inputs)


def check_places(outputs: Iterable[str | PathLike[str]], inputs: Iterable[str]) -> None:
    """The checks of `check_paths` that hold for any format."""
    sources = list(map(expanded, inputs))
    sources += [Path(match) for source in sources for match in glob.glob(str(source), recursive=True)]  # noqa: PTH207
    seen: set[Path] = set()
    for path in map(Path, outputs):
        with explaining(path):
            target = destination(path)
            if not target.parent.is_dir():
                raise BurstlineError(f"There is no folder {path.parent} for {path.name}. Create it first.")
            if target.exists() and not target.is_file():
                raise BurstlineError(f"{path} is not an ordinary file. Choose another name for the output.")
            if target.exists() and any(source.exists() and source.samefile(target) for source in sources):
                raise BurstlineError(f"{path} is also an input. Choose another name for the output.")
            if target.exists() and any(source.resolve() in target.parents for source in sources):
                raise BurstlineError(f"{path} is in a folder of inputs. Write the output somewhere else.")
            if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
                raise BurstlineError(f"Cannot write {path}: permission denied. Choose another place.")
        if target in seen:
            raise BurstlineError(f"{path} is given twice as an output. Give each output its own name.")
        seen.add(target)
