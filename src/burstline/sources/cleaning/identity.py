"""One id for each post, such that no two different posts are ever taken for one."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.posts import FEW, SECOND, instants
from burstline.sources.carried.names import CARRIED
from burstline.sources.spool import Spool
from burstline.wording import counted

_REPEATS, _CLASHES = "repeats", "clashes"
_CUT_AT = 40  # characters; no export cuts a text shorter without saying so
SUFFIX = r"~[0-9a-f]{16}(-\d+)?$"
# A platform's id with the same author and time is the same post, even if edited or cut short.
# A short id may be a row number, and one that ends in zeros may be rounded: those prove less.
_ID = pl.col("id")
_PROVEN = (_ID.str.len_chars() >= 10) & ~_ID.str.ends_with("000") & pl.col("author").is_not_null()
_SAMENESS = pl.concat_str(_ID, "author", pl.when(~_PROVEN).then("text"), separator="\x1f", ignore_nulls=True)


class Ids:
    """Most inputs give each post an id of its own. Seeing that as they are read spares `identify` a pass."""

    def __init__(self) -> None:
        self._hashes: list[pl.Series] = []
        self._missing = False

    def add(self, rows: pl.DataFrame) -> None:
        self._hashes.append(rows["id"].hash())
        self._missing |= rows["id"].has_nulls()

    def are_distinct(self) -> bool:
        return not self._missing and _repeated(pl.concat(self._hashes)).is_empty()


def identify(rows: pl.DataFrame, tally: Counter[str]) -> pl.DataFrame:
    """Make the missing ids, drop repeats and tell apart posts that share an id, whatever the row order."""
    rows = with_ids(rows)
    # The first round nearly always settles it, but a new id could be one that another row already has.
    while (shared := _shared(rows["id"])) is not None:
        distinct = _without_repeats(rows.filter(shared), tally)
        distinct = _latest(distinct, _edits(distinct), tally)
        rows = pl.concat([rows.filter(~shared), _told_apart(distinct, distinct["id"].is_duplicated(), tally)])
    return rows


def identify_parts(parts: Iterator[pl.DataFrame], tally: Counter[str]) -> Iterator[pl.DataFrame]:
    """`identify` for parts that share no second. Only a hash of each id stays in memory."""
    spool, hashes = Spool(), []
    for rows in parts:
        rows = with_ids(rows)
        if (shared := _shared(rows["id"])) is not None:
            rows = pl.concat([rows.filter(~shared), _without_repeats(rows.filter(shared), tally)])
        spool.append(rows)
        hashes.append(rows["id"].hash())
    del parts
    suspects = _repeated(pl.concat(hashes)).implode()
    involved = [number for number, part in enumerate(hashes) if part.is_in(suspects).any()]
    edits = pl.concat([_edits(pl.DataFrame()), *(_edits(spool[number], suspects) for number in involved)])
    if len(edits):
        for number in involved:
            hashes[number] = _latest(spool[number], edits, Counter())["id"].hash()
        suspects = _repeated(pl.concat(hashes)).implode()
    del hashes
    for number, rows in enumerate(spool):
        if number in involved:
            rows = _latest(rows, edits, tally)
            rows = _told_apart(rows, rows["id"].hash().is_in(suspects), tally)
        yield rows


def identity_notes(tally: Counter[str]) -> list[str]:
    notes = {
        _REPEATS: f"Dropped {counted(tally[_REPEATS], 'repeated row')}: each post counts once.",
        _CLASHES: f"{tally[_CLASHES]:,} different posts shared an id with another. "
        "All were kept, each with a suffix on its id.",
    }
    return [note for kind, note in notes.items() if tally[kind]]


def post_keys(rows: pl.DataFrame) -> Array:
    """For rows with ids, keys that are equal where `identify` would see one post. They can be stored."""
    from burstline.kernels.hashing import hash_texts, spread  # numba is slow to import

    seconds = spread(instants(rows["time"]) // SECOND)
    if len(rows) <= FEW:
        columns = (rows[name].to_list() for name in ("id", "author", "text"))
        return np.asarray(hash_texts(list(map(_sameness, *columns))) ^ seconds)
    if (ids := given_ids(found := rows["id"])) is not found:
        rows = rows.with_columns(ids)
    return np.asarray(hash_texts(rows.select(_SAMENESS).to_series()) ^ seconds)


def _sameness(post_id: str, author: str | None, text: str) -> str:
    """`_SAMENESS` for one post, which takes polars as long as a thousand."""
    post_id = re.sub(SUFFIX.replace("$", r"\Z"), "", post_id)
    is_proven = len(post_id) >= 10 and not post_id.endswith("000") and author is not None
    return "\x1f".join(part for part in (post_id, author, None if is_proven else text) if part is not None)


def given_ids(ids: pl.Series) -> pl.Series:
    """As the input had them, without the suffix that tells posts apart."""
    return ids.str.replace(SUFFIX, "") if ids.str.contains("~", literal=True).any() else ids


def with_suffix(rows: pl.DataFrame) -> pl.DataFrame:
    """Posts whose ids other posts have too, each with an id of its own."""
    return _from_content(rows.with_columns(_ID + "~"))


def with_ids(rows: pl.DataFrame) -> pl.DataFrame:
    """A missing id is made from its post's content."""
    if rows["id"].has_nulls():
        missing = rows["id"].is_null()
        made = _from_content(rows.filter(missing).with_columns(id=pl.lit("p")))
        rows = rows.with_columns(rows["id"].scatter(missing.arg_true(), made["id"]))
    return rows.drop("input") if "input" in rows else rows


def _without_repeats(rows: pl.DataFrame, tally: Counter[str]) -> pl.DataFrame:
    """Of the versions of each post, the last edit, or else the one with the longest text."""
    # To the second, because exports of the same post differ in their precision.
    post, text = pl.struct(_ID, pl.col("time").dt.truncate("1s"), "author"), pl.col("text")
    # In a plain table, the id may be a parent's. There, only a text that was cut short is a version.
    whole, start = text.first().over(post), text.str.replace(r" ?(…|\.\.\.)( http\S+)?$", "")
    version = whole.str.starts_with(start) & ((start != text) | (text.str.len_chars() >= _CUT_AT))
    if "edited" in rows:
        version |= pl.col("edited").first().over(post).is_not_null()
    post = pl.struct(post.alias("post"), pl.when(_PROVEN & version).then(whole).otherwise(text))
    shortness = -pl.col("text").str.len_bytes().cast(pl.Int64)
    age = [-pl.col("edited")] if "edited" in rows else []
    # Carried columns have no say, so the posts are the same whichever of them were read.
    order = *age, shortness, ~CARRIED - pl.selectors.by_name("links")
    distinct = rows.sort(*order, nulls_last=True, maintain_order=True).filter(post.is_first_distinct())
    tally[_REPEATS] += len(rows) - len(distinct)
    return distinct


def _edits(rows: pl.DataFrame, hashes: pl.Series | None = None) -> pl.DataFrame:
    if "edited" not in rows:
        return pl.DataFrame(schema={"id": pl.String, "edited": pl.Int64})
    edits = rows.select("id", "edited").drop_nulls()
    return edits if hashes is None else edits.filter(pl.col("id").hash().is_in(hashes))


def _latest(rows: pl.DataFrame, edits: pl.DataFrame, tally: Counter[str]) -> pl.DataFrame:
    """Without the versions that a later edit replaces."""
    if edits.is_empty():
        return rows
    last = edits.group_by("id").max()
    latest = pl.col("id").replace_strict(last["id"], last["edited"], default=None)
    kept = rows.filter(
        latest.is_null() | (latest == pl.col("edited")) if "edited" in rows else latest.is_null()
    )
    tally[_REPEATS] += len(rows) - len(kept)
    return kept


def _told_apart(rows: pl.DataFrame, clash: pl.Series, tally: Counter[str]) -> pl.DataFrame:
    if not clash.any():
        return rows
    tally[_CLASHES] += int(clash.sum())
    return pl.concat([rows.filter(~clash), with_suffix(rows.filter(clash))])


def _repeated(hashes: pl.Series) -> pl.Series:
    ordered = hashes.to_numpy(writable=True)
    ordered.sort()
    return pl.Series(np.unique(ordered[1:][ordered[1:] == ordered[:-1]]))


def _shared(ids: pl.Series) -> pl.Series | None:
    """Which ids occur more than once, or None if none does. Sorting hashes shows that soonest."""
    if _repeated(ids.hash()).is_empty():
        return None
    shared = ids.is_duplicated()
    return shared if shared.any() else None


def _from_content(rows: pl.DataFrame) -> pl.DataFrame:
    """Extend each id by a digest of its post, and by a number for an input's later identical rows."""
    from burstline.kernels.hashing import hash_texts  # numba is slow to import, and most inputs have ids

    fields = pl.col("time").dt.epoch("us"), pl.col("author", "text", "lang", "url").fill_null("")
    content = rows.select(pl.concat_str(*fields, separator="\x1f")).to_series()
    digests = np.frombuffer(hash_texts(content).astype(">u8").tobytes().hex().encode(), "S16")
    rows = rows.with_columns(rows["id"] + pl.Series(digests).cast(pl.String))
    if (shared := _shared(rows["id"])) is None:
        return rows
    copy = pl.int_range(1, pl.len() + 1).over(["id", "input"] if "input" in rows else "id")
    numbered = pl.when(copy > 1).then(pl.format("{}-{}", "id", copy)).otherwise("id")
    ids = rows.filter(shared).select(numbered).to_series()
    return rows.with_columns(rows["id"].scatter(shared.arg_true(), ids))
