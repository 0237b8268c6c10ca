"""The folder that keeps compiled code and derived tables between runs. Deleting it only costs time.

A file is used only if it is sealed: an empty file beside it has its checksum in its name.
"""

import hashlib
import io
import mmap
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs
from isal.isal_zlib import crc32

from burstline.errors import BurstlineError
from burstline.kernels.arrays import Array

_PACKAGES = Path(__file__).parents[2]
_CODE = "*/*.nb[ic]"  # numba's indexes and machine code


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
    try:
        return tempfile.TemporaryDirectory(prefix="burstline-", ignore_cleanup_errors=True)
    except OSError as error:
        raise unwritable("any folder", error) from None


def unwritable(folder: Path | str, error: OSError) -> BurstlineError:
    return BurstlineError(
        f"Cannot write the cache in {folder}: {error.strerror or error}. "
        "Free some space, or set BURSTLINE_CACHE to another folder."
    )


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
    if _is_sealed(path):
        with suppress(OSError), path.open("rb") as file:
            return [np.load(file) for _ in range(np.load(file))]
    arrays = build()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as drafts:
            with (draft := Path(drafts, path.name)).open("wb") as out:
                for array in (np.array(len(arrays)), *arrays):
                    # Not straight to the file: numpy would lose the cause of a failure, or miss it.
                    np.save(packed := io.BytesIO(), array)
                    out.write(packed.getbuffer())
            path.with_name(_seal_of(draft).name).touch()
            draft.replace(path)
    except OSError as error:
        raise unwritable(cache_root(), error) from None
    return arrays


@cache
def code_folder(module: str) -> Path:
    """Where numba keeps a module's kernels. It runs whatever it finds there, so damaged files go first."""
    # Numba only watches a kernel's own file. Naming the folder after its imports too keeps it fresh.
    folder = cache_root() / "code" / source_digest(module)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.glob(_CODE):
            if not _is_sealed(path):
                path.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(cache_root(), error) from None
    return folder


def has_code(module: str) -> bool:
    return any(code_folder(module).glob(_CODE))


def seal_code(module: str) -> None:
    """Numba has just added to the module's folder."""
    for path in code_folder(module).glob(_CODE):
        with suppress(OSError, ValueError):  # a file that stays unsealed is only compiled again
            _seal_of(path).touch()


def _seal_of(path: Path) -> Path:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return path.with_name(f"{path.name}.{crc32(content):08x}")


def _is_sealed(path: Path) -> bool:
    try:
        return _seal_of(path).exists()
    except (OSError, ValueError):  # missing or empty
        return False
