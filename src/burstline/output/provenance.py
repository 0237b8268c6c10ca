"""What it takes to repeat a run: the options in force, Burstline's version and a digest of the posts."""

import hashlib
import io
from dataclasses import fields
from typing import TYPE_CHECKING

import polars as pl

from burstline.settings import ReadOptions, Settings
from burstline.version import __version__

if TYPE_CHECKING:
    from burstline.sources import Stream

# Spelt out, since a change here would change every digest that has been published.
_DIGESTED = ("id", "time", "author", "text", "lang", "repost_of", "reply_to", "links")
_SLICE = 1 << 16  # posts
_FOR_PAGE_VIEWS = ("pageviews", "project", "new_page_views")


class SettingsInForce(Settings):
    """The settings of a finished run. Its fields are still only options, which `detect` takes again."""

    version = __version__  # of the Burstline that ran
    _reading = ReadOptions()
    _input: "Stream | str | None" = None  # the posts, until their digest is asked for

    @classmethod
    def of(
        cls, settings: Settings, reading: ReadOptions, posts: "Stream | str", version: str = __version__
    ) -> "SettingsInForce":
        made = cls(**{field.name: settings.in_force(field.name) for field in fields(settings)})
        made.version, made._reading, made._input = version, reading, posts
        return made

    @property
    def input_digest(self) -> str | None:
        """SHA-256 of the posts that were searched, whatever file or frame they came from."""
        if not isinstance(self._input, str | None):
            self._input = _digest(self._input)
        return self._input

    def __repr__(self) -> str:
        idle = () if self.pageview_paths else _FOR_PAGE_VIEWS
        shown = {field.name: getattr(self, field.name) for field in fields(self) if field.name not in idle}
        shown |= {name: value for name, value in vars(self._reading).items() if value}
        shown |= {"version": self.version, "input_digest": self.input_digest}
        listed = ", ".join(f"{name}={value!r}" for name, value in shown.items() if value is not None)
        return f"Settings({listed})"


def _digest(stream: "Stream") -> str:
    digest = hashlib.sha256()
    for part in stream.columns(*_DIGESTED):
        for posts in part.iter_slices(_SLICE):
            posts.with_columns(pl.col("time").to_physical()).write_ndjson(lines := io.BytesIO())
            digest.update(lines.getbuffer())
    return digest.hexdigest()
