"""The folder that keeps compiled code and derived tables between runs. Deleting it only costs time."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from burstline.kernels.arrays import Array

_PACKAGES = Path(__file__).parents[2]


@cache
def cache_root() -> Path:
    root = Path(os.environ.get("BURSTLINE_CACHE") or platformdirs.user_cache_dir("burstline"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:  # a home that is missing or read-only: the cache lasts for this process
        return Path(_scratch().name)
    return root


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="burstline-", ignore_cleanup_errors=True)


@cache
def source_digest(module: str) -> str:
    """A name for the source of a module of ours and of everything of ours that it imports."""
    path = _PACKAGES.joinpath(*module.split("."))
    source = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    imported = re.findall(rb"^from (burstline\.[\w.]+) import", source, re.MULTILINE)
    digests = "".join(source_digest(name.decode()) for name in imported)
    return hashlib.sha256(source + digests.encode()).hexdigest()[:12]


def cached_arrays(name: str, build: Callable[[], list[Array]]) -> list[Array]:
    """The arrays that `build` makes, kept on disk for as long as its source stays the same."""
    path = cache_root() / "tables" / f"{name}-{source_digest(build.__module__)}.arrays"
    try:
        with path.open("rb") as file:
            return [np.load(file) for _ in range(np.load(file))]
    except (OSError, ValueError, EOFError):
        arrays = build()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        for array in (np.array(len(arrays)), *arrays):
            np.save(draft, array)
    Path(draft.name).replace(path)
    return arrays
