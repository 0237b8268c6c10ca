"""The page as one self-contained HTML document, for the report and the dashboard alike."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from string import Template

_STYLES = ("vendor/uPlot.min.css", "base.css", "views.css")
# A page opened from disk cannot import files, so the modules are joined, each after those that it imports.
_MODULES = (
    *("dom", "format", "view", "csv", "search", "embedded", "source", "charts", "cards", "claims", "map"),
    *("status", "unseen", "controls", "overview", "event", "storyline", "main"),
)
_LINKAGE = re.compile(r"^import [^;]*;$|^export ", re.MULTILINE)


def render(data: Mapping[str, object] | None) -> str:
    """A report that holds `data` or, given None, a dashboard that asks the API."""
    embedded = ""
    if data is not None:
        text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        # With no "<" left, a post cannot end the element or open a comment in it.
        embedded = '<script type="application/json" id="data">' + text.replace("<", r"\u003c") + "</script>"
    return Template(_read("index.html")).substitute(
        policy=policy(live=data is None),
        world=_read("vendor/world.path"),
        style=_style(),
        data=embedded,
        library=_library(),
        script=_script(),
    )


def policy(*, live: bool = True) -> str:
    """The content security policy: only the page's own code runs, and a report can reach nobody."""
    rules = {
        "default-src": "'none'",
        "script-src": f"{_hash(_library())} {_hash(_script())}",
        "style-src": _hash(_style()),
        "img-src": "data:",
        "connect-src": "'self'" if live else "'none'",
        "base-uri": "'none'",
        "form-action": "'none'",
    }
    return "; ".join(f"{name} {allowed}" for name, allowed in rules.items())


def _style() -> str:
    return "\n".join(map(_read, _STYLES))


def _library() -> str:
    return _read("vendor/uPlot.iife.min.js")


def _script() -> str:
    return "\n".join(_LINKAGE.sub("", _read(f"{name}.js")) for name in _MODULES)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def _read(name: str) -> str:
    return (files("burstline.output") / "static" / name).read_text(encoding="utf-8")
