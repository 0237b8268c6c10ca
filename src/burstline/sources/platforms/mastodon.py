"""Mastodon's statuses, alone or in the frames of its WebSocket."""

import msgspec

from burstline.sources.platforms.found import Deletions, Fields, Platform, Post, Record, html_text, iso_time


class _Account(Fields):
    acct: str | None = None
    url: str | None = None


class _Status(Fields):
    id: str | int | None = None
    uri: str | None = None
    url: str | None = None
    created_at: str | None = None
    edited_at: str | None = None
    account: _Account | None = None
    content: str | None = None
    spoiler_text: str | None = None
    language: str | None = None
    in_reply_to_id: str | int | None = None
    reblog: "_Status | None" = None
    quote: object = None
    favourites_count: object = None
    reblogs_count: object = None
    replies_count: object = None
    event: str | None = None
    payload: "str | int | _Status | None" = None


def _read(status: _Status, gone: Deletions) -> Post | bool:
    if status.event == "delete":
        gone.local_ids.append(str(status.payload))
    elif status.event in ("update", "status.update") and status.payload:
        inner = status.payload
        post = _read(
            inner if isinstance(inner, _Status) else msgspec.json.decode(str(inner), type=_Status), gone
        )
        if status.event == "update" or not isinstance(post, Post):
            return post
        gone.edit(post)
    if status.event:
        return True
    original = status.reblog or status
    if not status.uri or original.content is None:
        return False
    text, links = html_text(original.content, original.quote is not None)
    return Post(
        status.uri,
        status.created_at,
        _address(status.account) if status.account else None,
        f"{original.spoiler_text}\n\n{text}".strip() if original.spoiler_text else text,
        original.language,
        original.url or original.uri,
        status.reblog.uri if status.reblog else None,
        str(status.in_reply_to_id) if status.in_reply_to_id else None,
        links,
        str(status.id) if status.id else None,
        iso_time(status.edited_at) if status.edited_at else 0,
        status.favourites_count,
        status.reblogs_count,
        status.replies_count,
    )


def _address(account: _Account) -> str | None:
    """name@server. A server leaves its own name off its accounts."""
    if account.acct and "@" not in account.acct and account.url:
        return f"{account.acct}@{account.url.partition('//')[2].partition('/')[0]}"
    return account.acct or account.url


def _claims(record: Record) -> bool:
    if "event" in record:
        return "payload" in record and ("stream" in record or len(record) == 2)
    return "uri" in record and "content" in record and isinstance(record.get("account"), dict)


PLATFORM = Platform(_claims, _Status, _read)
