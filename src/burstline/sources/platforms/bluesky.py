"""Bluesky: Jetstream's frames in both versions, and the API's post views."""

import re

import msgspec

from burstline.posts import DAY, MINUTE, SECOND
from burstline.sources.platforms.found import (
    OLD_POST,
    Deletions,
    Fields,
    Platform,
    Post,
    Record,
    inside,
    iso_time,
)

POSTS = "app.bsky.feed.post"
_CLOCK_SKEW = 2 * MINUTE
_FRESH = 15 * MINUTE
_UNSET = 1_136_073_600 * SECOND  # 2006. No platform has older posts to import, so that clock was never set.
_TID = re.compile(r"[2-7a-j][2-7a-z]{12}")
_TID_DIGITS = str.maketrans("234567abcdefghijklmnopqrstuvwxyz", "0123456789abcdefghijklmnopqrstuv")


class _Address(Fields):
    uri: str | None = None


class _Reply(Fields):
    parent: _Address | None = None


class _Facet(Fields):
    features: list[_Address] | None = None


class _Record(Fields, rename="camel"):
    text: str | None = None
    created_at: str | None = None
    langs: list[str] | None = None
    reply: _Reply | None = None
    facets: list[_Facet] | None = None
    embed: object = None  # clients invent their own kinds


class _Account(Fields):
    active: bool = True
    status: str | None = None


class _Commit(Fields):
    rev: str | None = None
    operation: str | None = None
    collection: str | None = None
    rkey: str | None = None
    record: _Record | None = None


class _Frame(_Commit):
    """Version 1 has the commit's fields under `commit`. Version 2 has them all under `payload`."""

    type: str | None = msgspec.field(name="$type", default=None)
    did: str | None = None
    time_us: int | None = None
    time: str | None = None
    commit: _Commit | None = None
    account: _Account | None = None
    payload: "_Frame | None" = None


class _Author(Fields):
    did: str


class _View(Fields, rename="camel"):
    uri: str
    author: _Author | None = None
    record: _Record | None = None
    value: _Record | None = None  # as a repository lists its records
    indexed_at: str | None = None
    like_count: object = None
    repost_count: object = None
    reply_count: object = None


def _post(did: str, key: str, time: str | None, record: _Record, edited: int = 0) -> Post:
    links = None
    if record.facets or record.embed:
        found = [feature.uri for facet in record.facets or () for feature in facet.features or ()]
        if isinstance(card := inside(inside(record.embed, "media") or record.embed, "external", "uri"), str):
            found.append(card)
        links = " ".join(dict.fromkeys(filter(None, found)))
    return Post(
        f"at://{did}/{POSTS}/{key}",
        time,
        did,
        record.text,
        record.langs[0] if record.langs else None,
        f"https://bsky.app/profile/{did}/post/{key}",
        None,
        record.reply.parent.uri if record.reply and record.reply.parent else None,
        links,
        None,
        edited,
    )


def _read_frame(frame: _Frame, gone: Deletions) -> Post | bool | str:
    event = frame.payload or frame
    if not event.did:
        return _is_notice(frame.type, event.type)
    commit = event.commit or event
    if commit.collection != POSTS or not commit.rkey:
        # The other statuses say that the account's server is out of step, not that it has gone.
        account = event.account
        if account and account.status not in ("desynchronized", "throttled"):
            gone.account(event.did, not account.active, f"{event.time_us or iso_time(event.time):020}")
        if event.type and event.type.endswith("#sync"):
            gone.resync = event.did, iso_time(event.time)
        return bool(event.time_us or event.type)
    if commit.operation == "delete":
        gone.ids.append(f"at://{event.did}/{POSTS}/{commit.rkey}")
        return True
    # Not the record's own time, which is whatever the client wrote.
    time = str(event.time_us) if event.time_us else event.time
    record = commit.record or _Record()
    if commit.operation == "update":
        gone.edit(_post(event.did, commit.rkey, time, record, event.time_us or iso_time(time)))
        return True
    if _is_old(event, commit, record.created_at or ""):
        return OLD_POST
    version = 0
    if event.did == gone.resync[0] and iso_time(time) <= (resynced := gone.resync[1]):
        if _UNSET < iso_time(record.created_at) < resynced - _FRESH:
            return OLD_POST
        version = -resynced  # it may have been missed before; if not, the earlier copy is the one to keep
    return _post(event.did, commit.rkey, time, record, version)


def _is_old(event: _Frame, commit: _Commit, written: str) -> bool:
    """After a resync, version 2 sends all of an account's posts as new ones. People import archives, too.

    A client's clock may be hours out and a relay hours behind, so the post's date alone must be a day old.
    Times that begin alike are close enough, which saves reading most of them.
    """
    dated_today = event.time and event.time[:10] == written[:10]
    if not dated_today and _UNSET < iso_time(written) < (event.time_us or iso_time(event.time)) - DAY:
        return True
    key, rev = commit.rkey or "", commit.rev  # a new post's key is as old as the revision that adds it
    return bool(rev and key[:5] != rev[:5] and _UNSET < _tid_time(key) < _tid_time(rev) - _FRESH)


def _tid_time(tid: str) -> int:
    """When a key or revision was made, or 0 if it is not of the kind that tells."""
    return int(tid.translate(_TID_DIGITS), 32) >> 10 if _TID.fullmatch(tid) else 0


def _is_notice(outer: object, inner: object) -> bool:
    return outer == "error" or (outer == "message" and str(inner).endswith("#info"))


def _read_view(view: _View, _: Deletions) -> Post | bool:
    did, found, key = view.uri.removeprefix("at://").partition(f"/{POSTS}/")
    record = view.record or view.value
    if not found or not record:
        return False
    # The client writes the time, but a post cannot be much later than the moment when it was seen.
    time = record.created_at
    if view.indexed_at and not 0 < iso_time(time) <= iso_time(view.indexed_at) + _CLOCK_SKEW:
        time = view.indexed_at
    post = _post(view.author.did if view.author else did, key, time, record)
    post.likes, post.reposts, post.replies = view.like_count, view.repost_count, view.reply_count
    return post


def unwrap(record: Record) -> list[Record] | None:
    """The post of a feed's item, or the posts of a thread."""
    if record.get("notFound") is True or record.get("blocked") is True:
        return []
    if isinstance(record.get("thread"), dict) and "post" in record["thread"]:
        return [record["thread"]]
    if inside(record, "post", "uri"):
        return [record["post"], *filter(None, [record.get("parent")]), *(record.get("replies") or ())]
    return None


def _claims_frame(record: Record) -> bool:
    if "did" in record:
        return ("time_us" in record and "kind" in record) or "jetstream" in str(record.get("$type"))
    return record.get("$type") == "error" or (record.get("$type") == "message" and "payload" in record)


def _claims_view(record: Record) -> bool:
    return POSTS in str(record.get("uri")) and isinstance(record.get("record", record.get("value")), dict)


JETSTREAM = Platform(_claims_frame, _Frame, _read_frame)
VIEWS = Platform(_claims_view, _View, _read_view)
