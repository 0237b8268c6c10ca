"""Honouring the notices among files of posts, wherever they stand: deleted posts go, and edits apply."""

from collections.abc import Iterable

import polars as pl

from burstline.posts import SCHEMA, detached
from burstline.sources.cleaning.identity import SUFFIX
from burstline.sources.platforms.found import Deletions, Edit, Standing
from burstline.wording import counted

EDITS = pl.Schema({name: SCHEMA.get(name, pl.Int64()) for name in Edit._fields})
_VERSIONS = pl.Schema({"hash": pl.UInt64(), "edited": pl.Int64()})


class Notices:
    """`add` those of every input, and then `apply` them to each part of the posts."""

    def __init__(self) -> None:
        self._ids, self._local_ids = pl.Series(dtype=pl.String), pl.Series(dtype=pl.String)
        self._standings: dict[tuple[str, str], Standing] = {}
        self._authors: set[str] = set()
        self._edits: dict[str, Edit] = {}  # until their posts are found
        self._removed: list[pl.Series] = []
        self._versions = _VERSIONS.to_frame()  # of the posts that were edited

    def add(self, gone: Deletions) -> None:
        for held, more in ((self._ids, gone.ids), (self._local_ids, gone.local_ids)):
            if more:
                held.append(pl.Series(more, dtype=pl.String))
        self._authors |= {*gone.authors} - {standing.author for standing in gone.standings}
        for standing in gone.standings:
            key = standing.author, standing.matter
            if standing.time >= self._standings.get(key, standing).time:
                self._standings[key] = standing
        for edit in gone.edits:
            if edit.edited >= self._edits.get(edit.id, edit).edited:
                self._edits[edit.id] = edit

    def apply(self, parts: Iterable[pl.DataFrame]) -> Iterable[pl.DataFrame]:
        """The parts must hold one version of each post, since a notice may name only the last."""
        authors = pl.Series(self._gone_authors(), dtype=pl.String)
        edits = pl.DataFrame(list(self._edits.values()), EDITS, orient="row")
        for posts in parts:
            if len(edits):
                posts = self._edited(posts, edits)
            posts = self._without_deleted(posts, authors)
            if "edited" in posts:
                edited = posts.select("id", "edited").filter(pl.col("edited") > 0)
                self._versions.vstack(edited.select(hash=pl.col("id").hash(), edited="edited"), in_place=True)
            yield posts.drop("edited", strict=False)

    def notes(self) -> list[str]:
        notes = []
        if removed := sum(map(len, self._removed)):
            notes.append(f"Left out {counted(removed, 'post')} that the input reports as deleted.")
        if self._edits:
            notes.append(f"Left out {counted(len(self._edits), 'edit')} of posts that are not in the input.")
        return notes

    def for_store(self) -> Deletions:
        """What may concern posts that were stored earlier, except for the edits of this input's own."""
        ids = pl.concat([self._ids, *self._removed]).unique(maintain_order=True)
        return Deletions(
            ids.to_list(), self._local_ids.to_list(), self._gone_authors(), [*self._edits.values()]
        )

    def edits_among(self, posts: pl.DataFrame) -> list[Edit]:
        """These posts as edits, where they are not the first version."""
        if self._versions.is_empty():
            return []
        keyed = posts.select(*set(EDITS) - {"edited"}, hash=pl.col("id").hash())
        return edits_in(keyed.join(self._versions, "hash", maintain_order="left"))

    def _gone_authors(self) -> list[str]:
        """An account that came back is not among them."""
        return sorted(self._authors | {last.author for last in self._standings.values() if last.gone})

    def _without_deleted(self, posts: pl.DataFrame, authors: pl.Series) -> pl.DataFrame:
        names = [
            (pl.col("id").str.replace(SUFFIX, ""), self._ids),  # as before `identify`
            (pl.col("repost_of"), self._ids),  # a repost holds the text
            (pl.col("local_id"), pl.concat([self._ids, self._local_ids])),
            *((pl.col(name), authors) for name in ("author", "author_id") if name in posts),
        ]
        tests = [column.is_in(gone.implode()).fill_null(False) for column, gone in names if len(gone)]
        if not tests or not (deleted := posts.select(pl.any_horizontal(tests)).to_series()).any():
            return posts
        self._removed.append(detached(posts.select("id").filter(deleted))["id"])
        return posts.filter(~deleted)

    def _edited(self, posts: pl.DataFrame, edits: pl.DataFrame) -> pl.DataFrame:
        """An edited post keeps its time."""
        if "edited" not in posts:
            posts = posts.with_columns(edited=pl.lit(0, pl.Int64))
        new = posts.select("id").join(edits, "id", how="left", maintain_order="left")
        for post_id in new["id"].filter(new["edited"].is_not_null()):
            self._edits.pop(post_id, None)
        later = (new["edited"] > posts["edited"].fill_null(0)).fill_null(False)
        return posts.with_columns(
            new[name].zip_with(later, posts[name]) for name in ("edited", "text", "links")
        )


def edits_in(rows: pl.DataFrame) -> list[Edit]:
    """The rows that are a later version of a post."""
    if "edited" not in rows:
        return []
    return list(map(Edit._make, rows.select(EDITS.names()).filter(pl.col("edited") > 0).iter_rows()))
