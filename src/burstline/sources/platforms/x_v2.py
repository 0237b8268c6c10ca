"""X's API v2: pages, stream items and twarc's flattened posts. Names with "post" for "tweet" count too."""

from burstline.sources.platforms.found import (
    Deletions,
    Fields,
    Platform,
    Post,
    Record,
    inside,
    objects,
    unescaped,
)
from burstline.sources.platforms.x_v1 import EPOCH, Entities, address, expanded, version

_MARKS = {
    *("edit_history_tweet_ids", "edit_history_post_ids", "referenced_tweets", "referenced_posts"),
    *("note_tweet", "note_post", "public_metrics", "reply_settings", "__twarc"),
}
_PAGE_MARKS = {"includes", "matching_rules", "__twarc"}
_FIRST_TIMED_ID = 29_700_859_247


class _Author(Fields):
    username: str | None = None


class _Note(Fields):
    text: str | None = None
    entities: Entities | None = None


class _Content(_Note):
    id: str | int | None = None
    type: str | None = None  # how the post that holds this one refers to it
    author: _Author | None = None
    note_tweet: _Note | None = None
    note_post: _Note | None = None


class _Tweet(_Content):
    created_at: str | None = None
    author_id: str | int | None = None
    lang: str | None = None
    referenced_tweets: list[_Content] | None = None
    referenced_posts: list[_Content] | None = None
    edit_history_tweet_ids: list[str | int] | None = None
    edit_history_post_ids: list[str | int] | None = None
    public_metrics: object = None


def _read(tweet: _Tweet, _: Deletions) -> Post | bool:
    if tweet.id is None or tweet.text is None:
        return False
    id_ = str(tweet.id)
    related = {other.type: other for other in tweet.referenced_tweets or tweet.referenced_posts or ()}
    repost, parent = related.get("retweeted") or related.get("reposted"), related.get("replied_to")
    original = repost if repost and repost.text else tweet
    long = original.note_tweet or original.note_post or original
    text = long.text or original.text or ""
    if original is not tweet:
        source = original.author and original.author.username
        text = f"RT @{source}: {text}" if source else f"{tweet.text.partition(': ')[0]}: {text}"
    name = tweet.author.username if tweet.author else None
    first = str((tweet.edit_history_tweet_ids or tweet.edit_history_post_ids or [id_])[0])
    counts = tweet.public_metrics if isinstance(tweet.public_metrics, dict) else {}
    return Post(
        first,
        tweet.created_at or (str((int(id_) >> 22) + EPOCH) if int(id_) > _FIRST_TIMED_ID else None),
        name or (str(tweet.author_id) if tweet.author_id else None),
        unescaped(text),
        tweet.lang,
        address(name, id_),
        str(repost.id) if repost else None,
        str(parent.id) if parent else None,
        expanded(long.entities),
        *version(first, id_),
        counts.get("like_count"),
        counts.get("retweet_count", counts.get("repost_count")),
        counts.get("reply_count"),
        str(tweet.author_id) if tweet.author_id else None,
    )


def unwrap(page: Record) -> list[Record] | None:
    """The page's posts, each with its author and the posts that it refers to put inside."""
    data = page.get("data")
    counted = inside(page, "meta", "result_count") is not None
    if data is None:
        return [] if counted else None
    tweets = objects(data if isinstance(data, list) else [data])
    if not (counted or page.keys() & _PAGE_MARKS) or not any("text" in tweet for tweet in tweets):
        return None
    users = {user.get("id"): user for user in objects(inside(page, "includes", "users"))}
    included = objects(inside(page, "includes", "tweets") or inside(page, "includes", "posts"))
    others = {other.get("id"): other for other in included}
    for tweet in (*included, *tweets):
        tweet.setdefault("author", users.get(tweet.get("author_id")))
    for tweet in tweets:
        references = objects(tweet.get("referenced_tweets") or tweet.get("referenced_posts"))
        tweet["referenced_tweets"] = [others.get(other.get("id"), {}) | other for other in references]
    return tweets


def _claims(record: Record) -> bool:
    return "id" in record and "text" in record and not _MARKS.isdisjoint(record)


PLATFORM = Platform(_claims, _Tweet, _read)
