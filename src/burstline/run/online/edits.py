"""The present wording of edited posts. A method only blanks the old one, so detection stays as it was."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import polars as pl

from burstline.detectors.contract import State
from burstline.events import Development, Event
from burstline.posts import SCHEMA

WORDING = pl.Schema({name: SCHEMA[name] for name in ("id", "author", "text", "links")})
_Told = TypeVar("_Told", Event, Development)


class Edits:
    def __init__(self) -> None:
        self._posts = WORDING.to_frame()

    def add(self, posts: pl.DataFrame) -> None:
        self._posts = self._posts.vstack(posts.select(WORDING.names())).unique(
            "id", keep="last", maintain_order=True
        )

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        if len(self._posts):
            self._posts = self._posts.remove(pl.col("id").is_in(ids) | pl.col("author").is_in(authors))

    def applied(self, posts: pl.DataFrame) -> pl.DataFrame:
        if self._posts.is_empty() or posts.is_empty():
            return posts
        return posts.update(self._posts, on="id", include_nulls=True, maintain_order="left")

    def keep_only(self, held: pl.Series) -> None:
        self._posts = self._posts.filter(pl.col("id").is_in(held.implode()))

    def __len__(self) -> int:
        return len(self._posts)

    def save(self) -> State:
        return {"edits": self._posts}

    def restore(self, state: State) -> None:
        self._posts = pl.DataFrame(state.get("edits", self._posts))


def unquoting(event: Event, ids: set[str]) -> Event:
    """An event whose posts are no longer held, without what it took from these ones."""

    def untold(told: _Told) -> _Told:
        source = told.post_ids if told.headline_post_id is None else [told.headline_post_id]
        return told if ids.isdisjoint(source) else replace(told, headline="", headline_post_id=None)

    return replace(
        untold(event),
        first_post="" if event.first_post_id in ids else event.first_post,
        developments=list(map(untold, event.developments)),
        figures=[figure for figure in event.figures if figure.post_id not in ids],
    )
