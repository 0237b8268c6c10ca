"""A detector's state as one file: a zip archive, whose checksums show damage, of JSON and Parquet."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from burstline.detectors.contract import State
from burstline.errors import BurstlineError
from burstline.kernels.arrays import Array
from burstline.run.online.upgrade import upgraded
from burstline.system.atomic import replacing
from burstline.system.forks import require_threads
from burstline.system.paths import expanded
from burstline.system.workers import in_parallel
from burstline.system.zips import explaining_damage, packed

VERSION = 2  # goes up whenever a detector's state changes its shape or meaning

_MANIFEST = "burstline-detector.json"
_BLOCK = 1 << 16  # bytes; blocks of zeros are not stored
_PIECE = 256 * _BLOCK  # bytes that are copied at a time
_BLOCKS = pl.Schema({"at": pl.Int64(), "bytes": pl.Binary()})


def write(place: Path | BinaryIO, facts: dict[str, Any], state: State) -> None:
    require_threads()
    arrays, pieces = {}, {}
    opening = replacing(place, private=True) if isinstance(place, Path) else nullcontext(place)
    with opening as file, zipfile.ZipFile(file, "w") as archive:
        for name, part in state.items():
            if isinstance(part, np.ndarray):
                arrays[name] = dtype_to_descr(part.dtype), part.shape
            tables = _blocks(part) if isinstance(part, np.ndarray) else [part]
            for number, piece in enumerate(in_parallel(packed, tables)):
                archive.writestr(f"{name}/{number}", piece)
                pieces[name] = number + 1
        manifest = {"version": VERSION, "facts": facts, "parts": pieces, "arrays": arrays}
        archive.writestr(_MANIFEST, json.dumps(manifest, default=np.generic.item))


@contextmanager
def reading(place: Path | BinaryIO) -> Iterator[tuple[dict[str, Any], State]]:
    """The facts and state that were written. If the caller cannot use them, that too is damage."""
    require_threads()
    path = place if isinstance(place, Path) else "The snapshot"
    with explaining_damage(path, "saved detector", "start a new detector"):
        with zipfile.ZipFile(expanded(place) if isinstance(place, Path) else place) as archive:
            manifest = json.loads(archive.read(_MANIFEST))
            if manifest["version"] > VERSION:
                raise BurstlineError(f"{path} was saved by a newer Burstline. Upgrade to load it.")
            state: State = {}
            for name, pieces in manifest["parts"].items():
                tables = (pl.read_parquet(archive.read(f"{name}/{number}")) for number in range(pieces))
                layout = manifest["arrays"].get(name)
                state[name] = _array(tables, *layout) if layout else next(tables)
        yield manifest["facts"], upgraded(state, manifest["version"])


def _blocks(array: Array) -> Iterator[pl.DataFrame]:
    flat = array.reshape(-1).view(np.uint8)
    for start in range(0, max(len(flat), 1), _PIECE):
        used = [
            at for at in range(start, min(start + _PIECE, len(flat)), _BLOCK) if flat[at : at + _BLOCK].max()
        ]
        yield pl.DataFrame({"at": used, "bytes": [flat[at : at + _BLOCK].tobytes() for at in used]}, _BLOCKS)


def _array(pieces: Iterable[pl.DataFrame], kind: Any, shape: list[int]) -> Array:
    array = np.zeros(shape, descr_to_dtype(kind))
    flat = array.reshape(-1).view(np.uint8)  # refused for an array of objects
    for blocks in pieces:
        for at, block in blocks.iter_rows():
            flat[at : at + len(block)] = np.frombuffer(block, np.uint8)
    return array
