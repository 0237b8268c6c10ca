"""Paths as users give them."""

import os
from pathlib import Path


def expanded(given: str | os.PathLike[str]) -> Path:
    """With the home folder for a leading ~, which Windows' shells leave as it is."""
    return Path(os.path.expanduser(given))  # noqa: PTH111 (Path.expanduser raises on "~posts.csv")
