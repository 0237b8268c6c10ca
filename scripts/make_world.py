"""Make the outlines of the page's map: an SVG path in tenths of a degree, with south as positive.

    python scripts/make_world.py countries-110m.json

The argument is that file of npm's `world-atlas` 2.0.2, which is Natural Earth's countries as TopoJSON.
"""

import json
import sys
from pathlib import Path

import numpy as np

SHIPPED = Path(__file__).parents[1] / "src/burstline/output/static/vendor/world.path"
AROUND = 3600


def rings(topology: dict) -> list[np.ndarray]:
    scale, shift = (np.array(topology["transform"][name]) for name in ("scale", "translate"))
    arcs = [((np.cumsum(arc, axis=0) * scale + shift) * (10, -10)).round() for arc in topology["arcs"]]
    return [
        np.concatenate([arcs[number] if number >= 0 else arcs[~number][::-1] for number in ring])
        for country in topology["objects"]["countries"]["geometries"]
        if country["properties"]["name"] != "Antarctica"
        for polygon in (country["arcs"] if country["type"] == "MultiPolygon" else [country["arcs"]])
        for ring in polygon
    ]


def path(ring: np.ndarray) -> str:
    """A ring that crosses the date line runs off the map there, and is drawn again on the other side."""
    points = np.column_stack([np.unwrap(ring[:, 0], period=AROUND), ring[:, 1]]).astype(int)
    steps = " ".join(f"{x} {y}" for x, y in np.diff(points, axis=0) if x or y).replace(" -", "-")
    off_east, off_west = bool(points[:, 0].max() > AROUND / 2), bool(points[:, 0].min() < -AROUND / 2)
    shifts = [0, *[-AROUND] * off_east, *[AROUND] * off_west]
    return "".join(f"M{points[0, 0] + shift} {points[0, 1]}l{steps}z\n" for shift in shifts if steps)


if __name__ == "__main__":
    SHIPPED.write_text("".join(map(path, rings(json.loads(Path(sys.argv[1]).read_bytes())))), newline="\n")
