"""X's API v1.1, whose fields the account archive and the web client (Zeeschuimer) also use."""

from burstline.sources.platforms.found import Deletions, Fields, Platform, Post, Record, inside, unescaped

EPOCH = 1_288_834_974_657  # in Unix milliseconds; above its lowest 22 bits, an id counts those since then
_NOTICES = {"limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}


class Link(Fields):
    url: str | None = None
    expanded_url: str | None = None


class Entities(Fields):
    urls: list[Link] | None = None


class User(Fields):
    screen_name: str | None = None
    id_str: str | None = None


class _Long(Fields):
    full_text: str | None = None
    entities: Entities | None = None


class _History(Fields):
    initial_tweet_id: int | str | None = None


class _Deleted(Fields):
    id_str: str


class _Delete(Fields):
    status: _Deleted


class _Tweet(_Long):
    id_str: str | None = None
    created_at: str | None = None
    text: str | None = None
    extended_tweet: _Long | None = None
    user: User | None = None
    user_id_str: str | None = None
    lang: str | None = None
    in_reply_to_status_id_str: str | None = None
    retweeted_status: "_Tweet | None" = None
    edit_history: _History | None = None
    delete: _Delete | None = None
    favorite_count: object = None
    retweet_count: object = None
    reply_count: object = None


def address(name: str | None, id_: str) -> str:
    return f"https://x.com/{name or 'i/web'}/status/{id_}"


def expanded(entities: Entities | None) -> str | None:
    if not entities or not entities.urls:
        return None
    return " ".join([link.expanded_url or link.url or "" for link in entities.urls])


def _read(tweet: _Tweet, gone: Deletions) -> Post | bool:
    if tweet.delete:
        gone.ids.append(tweet.delete.status.id_str)
        return True
    if not tweet.id_str:
        return False
    original = tweet.retweeted_status or tweet
    long = original.extended_tweet or original
    text = long.full_text or original.text or long.full_text
    if text and original is not tweet:
        source = original.user and original.user.screen_name
        text = f"RT @{source}: {text}" if source else tweet.full_text or tweet.text
    name = tweet.user.screen_name if tweet.user else None
    first = str((tweet.edit_history and tweet.edit_history.initial_tweet_id) or tweet.id_str)
    return Post(
        first,
        tweet.created_at,
        name or (tweet.user.id_str if tweet.user else tweet.user_id_str),
        text and unescaped(text),
        tweet.lang,
        address(name, tweet.id_str),
        None if original is tweet else original.id_str,
        tweet.in_reply_to_status_id_str,
        expanded(long.entities),
        *version(first, tweet.id_str),
        tweet.favorite_count,
        tweet.retweet_count,
        tweet.reply_count,
        tweet.user.id_str if tweet.user else tweet.user_id_str,
    )


def version(first: str, own: str) -> tuple[str | None, int]:
    """An edit has its own id, which is later than the post's and is what a delete notice names."""
    return (None, 0) if own == first else (own, int(own))


def is_archived(record: object) -> bool:
    """Whether it is an entry of an account's archive."""
    return bool(inside(record, "tweet", "id_str"))


def unwrap(record: Record) -> list[Record] | None:
    """The v1.1 tweet in an entry of the archive or of the web client, or nothing for a notice."""
    if len(record) == 1 and record.keys() <= _NOTICES:
        return []
    if is_archived(record):
        record = record["tweet"]
        edits = inside(record, "edit_info")
        first = inside(edits, "edit", "initialTweetId")
        return [record | {"edit_history": {"initial_tweet_id": first}}]
    tweet = _from_web(record)
    return [tweet] if tweet else None


def _from_web(result: object) -> Record | None:
    result = inside(result, "tweet") or result  # a post with limited visibility has this wrapper
    legacy = inside(result, "legacy")
    if not isinstance(legacy, dict) or "full_text" not in legacy:
        return None
    user = inside(result, "core", "user_results", "result") or inside(result, "user")
    note = inside(result, "note_tweet", "note_tweet_results", "result")
    name = inside(user, "core", "screen_name") or inside(user, "legacy", "screen_name")
    profile = inside(user, "legacy") or legacy.get("user") or user or {}
    return legacy | {
        "id_str": legacy.get("id_str") or inside(result, "rest_id"),
        "user": {"id_str": legacy.get("user_id_str"), **profile, **({"screen_name": name} if name else {})},
        "extended_tweet": note
        and {"full_text": inside(note, "text"), "entities": inside(note, "entity_set")},
        "retweeted_status": _from_web(inside(legacy, "retweeted_status_result", "result")),
        "edit_history": {"initial_tweet_id": inside(result, "edit_control", "initial_tweet_id")},
    }


def _claims(record: Record) -> bool:
    if "id_str" not in record:
        return inside(record, "delete", "status") is not None
    nested = any(isinstance(record.get(key), dict) for key in ("user", "entities"))
    return nested and ("text" in record or "full_text" in record)


PLATFORM = Platform(_claims, _Tweet, _read)
