"""The files that a folder or a pattern stands for."""

import glob
import os
import re
from pathlib import Path

from burstline.errors import BurstlineError

_DATA = re.compile(
    r"\.(csv|tsv|tab|txt|json|jsonl|ndjson|js|parquet|xls[xmb]?|ods|gz|bz2|zstd?)$|^[^.]*$", re.I
)


def files_of(given: str | os.PathLike[str]) -> list[Path]:
    """In order of name. A name that exists is never taken for a pattern."""
    name = os.path.expanduser(given)  # noqa: PTH111 (a Path would drop the last slash of the pattern */)
    if not name:
        raise BurstlineError("The name of an input is empty. Give a file of posts.")
    matches = [name]
    if not os.path.lexists(name) and glob.escape(name) != name:
        matches = sorted(glob.glob(name, recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)
        if not matches:
            raise BurstlineError(f"There is no file that matches {name}. Check the pattern.")
    is_folder = os.path.isdir  # unlike Path.is_dir, it never raises
    files = [file for match in matches for file in (_within(match) if is_folder(match) else [Path(match)])]
    if not files:
        raise BurstlineError(f"The folder {name} holds no files of posts. Check the path.")
    return files


def _within(folder: str) -> list[Path]:
    """Hidden files, Excel's lock files and kinds that hold no posts, such as pictures, are passed over."""
    paths = map(Path, sorted(glob.glob(f"{glob.escape(folder)}/**", recursive=True)))  # noqa: PTH207
    return [path for path in paths if _DATA.search(path.name) and path.name[:2] != "~$" and path.is_file()]
