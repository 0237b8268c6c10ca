"""X's notices that a post or an account has gone: its compliance streams and batch compliance results."""

from burstline.sources.platforms.found import Deletions, Platform, Record, inside

_POSTS = {"delete", "drop"}
_ACCOUNTS = {"user_delete", "user_protect", "user_suspend"}
_REVERSALS = {kind.replace("_", "_un"): kind for kind in _ACCOUNTS}
_OTHERS = {"undrop", "tweet_edit", "withheld", "user_withheld", "scrub_geo", "user_profile_modification"}
_KINDS = {*_POSTS, *_ACCOUNTS, *_REVERSALS, *_OTHERS}


def _notice(record: Record) -> tuple[str, Record] | None:
    """The kind and body of a stream's notice. Version 2 puts it under `data`."""
    held = record.get("data", record)
    if len(record) == 1 and isinstance(held, dict) and len(held) == 1:
        ((kind, body),) = held.items()
        if kind in _KINDS and isinstance(body, dict):
            return kind, body
    return None


def _is_result(record: Record) -> bool:
    fields = {"id", "action", "reason", "created_at", "redacted_at"}
    return record.get("action") == "delete" and {"id", "reason"} <= record.keys() <= fields


def _read(record: Record, gone: Deletions) -> bool:
    if _is_result(record):
        if record["reason"] != "scrub_geo":  # a result does not say whether its id is a post's or a user's
            gone.ids.append(str(record["id"]))
            gone.authors.append(str(record["id"]))
        return True
    if not (notice := _notice(record)):
        return False
    kind, body = notice
    subject = body.get("tweet") or body.get("post") or body.get("status") or body.get("user") or body
    if not (id_ := inside(subject, "id_str") or inside(subject, "id")):
        return True
    if kind in _POSTS:
        gone.ids.append(str(id_))
    elif kind in _ACCOUNTS or kind in _REVERSALS:
        time = body.get("event_at") or body.get("timestamp_ms")
        gone.account(str(id_), kind in _ACCOUNTS, str(time or ""), _REVERSALS.get(kind, kind))
    return True


PLATFORM = Platform(lambda record: bool(_notice(record)) or _is_result(record), Record, _read)
