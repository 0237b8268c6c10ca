"""Events with places as GeoJSON (RFC 7946), for maps."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from burstline.events import Event, Place
from burstline.output.tables import claimed
from burstline.output.views import event_view
from burstline.wording import counted

GEOJSON = ".geojson"


def is_geojson(path: str | PathLike[str]) -> bool:
    return Path(path).suffix.lower() == GEOJSON


def write(events: list[Event], file: BinaryIO) -> None:
    features = [_feature(event, event.place) for event in events if event.place]
    file.write(msgspec.json.encode({"type": "FeatureCollection", "features": features}) + b"\n")


def notes(events: list[Event], paths: Iterable[str]) -> list[str]:
    unplaced = sum(event.place is None for event in events)
    if unplaced and any(map(is_geojson, paths)):
        return [f"GeoJSON leaves out {counted(unplaced, 'event')} whose place is not known."]
    return []


def _feature(event: Event, place: Place) -> dict[str, Any]:
    flat = {"name": place.name, "country": place.country} | claimed(event)  # what a map styles and labels by
    return {
        "type": "Feature",
        "id": event.id,
        "geometry": {"type": "Point", "coordinates": [place.longitude, place.latitude]},
        "properties": event_view(event) | flat,
    }
