"""Exports with one flat row a post, whether saved as CSV, Excel, Parquet or JSON."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import polars as pl

from burstline.sources.platforms.found import ENTITIES, REMOVED
from burstline.sources.platforms.x_v1 import EPOCH

Column: TypeAlias = Callable[..., pl.Expr]
"""Gives, as text, the first of the named columns that has a value."""
Mapping: TypeAlias = Callable[[Column], dict[str, pl.Expr]]


@dataclass(frozen=True)
class Adapter:
    """From the `columns` of one tool's table to ours."""

    columns: list[str]
    ours: dict[str, pl.Expr]
    counts: dict[str, list[str]]  # the names that each may go by

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        texts = frame.select("place", *(_as_text(name, frame.schema[name]) for name in self.columns))
        return texts.lazy().select("place", **self.ours).collect()


def adapt_table(columns: list[str], *, partial: bool = False) -> Adapter | None:
    """The adapter for a table with this header. If it is `partial`, later rows may bring more columns."""
    spelt = {name.strip().lower().replace(" ", "_"): name for name in columns}
    used: dict[str, None] = {}

    def column(*names: str) -> pl.Expr:
        found = [spelt.get(name.lower(), name) for name in names if partial or name.lower() in spelt]
        used.update(dict.fromkeys(found))
        return pl.coalesce(*(pl.col(name).replace("", None) for name in found), pl.lit(None, pl.String))

    for marks, mapping in _TOOLS:
        if all(spelt.keys() & mark.lower().split("|") for mark in marks.split()):
            ours = {"edited": pl.lit(0, pl.Int64)} | mapping(column)  # a platform's id proves one post
            ours["text"] = ours["text"].fill_null("")
            return Adapter(list(used), ours, _REDDIT_COUNTS if mapping is _reddit else _COUNTS)
    return None


def links_in(listed: pl.Expr) -> pl.Expr:
    """The addresses in a list that was written as JSON, as Python, or with bars or spaces between."""
    return listed.str.extract_all(r"""https?://[^\s"'|]+""").list.eval(pl.element().str.strip_chars_end(",]"))


def _as_text(name: str, dtype: pl.DataType) -> pl.Expr:
    column = pl.col(name)
    if dtype.is_nested():
        return pl.struct(column.alias("value")).struct.json_encode().alias(name)
    return column.cast(pl.String)


def _unescaped(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many(*ENTITIES)


def _whole(id_: pl.Expr) -> pl.Expr:
    """An id that went through a float has lost digits, and would point to another post."""
    return id_.str.extract(r"^(\d+)$")


def _x_address(name: pl.Expr, id_: pl.Expr) -> pl.Expr:
    return pl.format("https://x.com/{}/status/{}", name.fill_null("i/web"), _whole(id_))


def _twarc(column: Column) -> dict[str, pl.Expr]:
    text = _unescaped(column("note_tweet.text", "text")).str.replace_all(r"\n", "\n", literal=True)
    repost = column("referenced_tweets.retweeted.id")
    bare = repost.is_not_null() & ~text.str.starts_with("RT @")
    prefix = pl.when(bare).then(pl.format("RT @{}: ", column("retweeted_username", "retweeted_user_id")))
    urls = column("entities.urls")  # older versions keep X's objects, which hold other addresses too
    expanded = urls.str.extract_all(r'"expanded_url": ?"[^"]*').list.join(" ").replace("", None)
    first = pl.coalesce(column("edit_history_tweet_ids").str.extract(r"(\d+)"), column("id"))
    edit = pl.when(column("id") != first).then(column("id"))
    return {
        "id": first,
        "time": column("created_at"),
        "author": column("author.username", "author_id"),
        "text": prefix.fill_null("") + text,
        "lang": column("lang"),
        "url": _x_address(column("author.username"), column("id")),
        "repost_of": _whole(repost),
        "reply_to": _whole(column("referenced_tweets.replied_to.id")),
        "links": links_in(pl.coalesce(expanded, urls)),
        "local_id": edit,
        "edited": edit.cast(pl.Int64, strict=False).fill_null(0),
        "author_id": _whole(column("author_id")),
    }


def _twint(column: Column) -> dict[str, pl.Expr]:
    # Later versions write the time by the collector's clock, with its offset in another column.
    created = column("created_at")
    offset = column("timezone").str.extract(r"^([+-]?\d{1,4}|UTC)$").replace("UTC", "0").cast(pl.Int32)
    zone = pl.when(offset < 0).then(pl.lit("-")).otherwise(pl.lit("+")) + offset.abs().cast(
        pl.String
    ).str.zfill(4)
    clock = pl.concat_str(column("date"), column("time"), separator=" ", ignore_nulls=True).replace("", None)
    # That offset is the one of the day of collection, so the time inside the id is better.
    id_ = _whole(column("id")).cast(pl.Int64, strict=False)
    from_id = pl.when(id_ > 10**15).then((id_ // 2**22 + EPOCH) // 1000).cast(pl.String)
    return {
        "id": column("id"),
        "time": pl.coalesce(
            created.str.extract(r"^(\d{13})(?:\.0)?$"), from_id, clock + zone, clock, created
        ),
        "author": column("username", "user_id"),
        "text": _unescaped(column("tweet")),
        "lang": column("language"),
        "url": column("link"),
        "repost_of": _whole(column("retweet_id")),
        "links": links_in(column("urls")),
        "author_id": _whole(column("user_id")),
    }


def _snscrape(column: Column) -> dict[str, pl.Expr]:
    user = column("user")  # pandas writes the whole object, or its address
    name = pl.coalesce(
        user.str.extract(r"""(?:username['"]?[:=] ?['"]|^https://\w+\.com/)(\w+)"""),
        user.str.extract(r"^(\w+)$"),
    )
    original = column("retweetedTweet.rawContent", "retweetedTweet.content")
    repost = pl.format("RT @{}: {}", column("retweetedTweet.user.username"), original)
    links = column("links").str.extract_all(r"""\burl['"]?[:=] ?['"][^'"]*""").list.join(" ")
    return {
        "id": column("id"),
        "time": column("date"),
        "author": pl.coalesce(column("user.username", "username"), name),
        "text": _unescaped(pl.coalesce(repost, column("rawContent", "content", "renderedContent"))),
        "lang": column("lang"),
        "url": column("url"),
        "repost_of": _whole(column("retweetedTweet.id")),
        "reply_to": _whole(column("inReplyToTweetId")),
        "links": links_in(pl.coalesce(column("outlinks"), links)),
    }


def _twitwi_x(column: Column) -> dict[str, pl.Expr]:
    return {
        "id": column("id"),
        "time": column("timestamp_utc"),
        "author": column("user_screen_name"),
        "text": column("text"),
        "lang": column("lang"),
        "url": column("url"),
        "repost_of": _whole(column("retweeted_id")),
        "reply_to": _whole(column("to_tweetid")),
        "links": links_in(column("links")),
    }


def _twitwi_bluesky(column: Column) -> dict[str, pl.Expr]:
    return {
        "id": column("uri"),
        "time": column("timestamp_utc"),
        "author": column("user_did"),
        "text": column("original_text", "text"),  # `text` has quoted posts and pictures written into it
        "lang": column("user_langs").str.extract(r"([A-Za-z]{2,3}(?:-\w+)*)\b"),
        "url": column("url"),
        "reply_to": column("to_post_uri"),
        "links": links_in(column("links")),
    }


def _reddit(column: Column) -> dict[str, pl.Expr]:
    def kept(*names: str) -> pl.Expr:
        return column(*names).str.replace(r"^\[ Removed by .*\]$", "[removed]").replace(REMOVED, None)

    # Comments and submissions are numbered apart, so an id needs Reddit's prefix to be unique.
    comment = column("title").is_null()
    bare = column("id").str.replace(r"^t\d_", "")
    path = column("permalink", "full_link").str.replace("^/", "https://www.reddit.com/")
    thread = column("link_id").str.strip_prefix("t3_")
    built = pl.when(comment).then(thread + "/_/" + bare).otherwise(bare)
    link = column("url")
    text = pl.concat_str(kept("title"), kept("selftext", "body", "text"), separator="\n\n", ignore_nulls=True)
    # Reddit has no notices. A later copy says that the post has gone, and is its last version.
    gone = column("selftext", "body", "text").is_not_null() & kept("selftext", "body", "text").is_null()
    edited = column("edited").cast(pl.Float64, strict=False).cast(pl.Int64, strict=False).fill_null(0)
    return {
        "id": pl.when(comment).then("t1_" + bare).otherwise("t3_" + bare),
        "time": column("created_utc"),
        "author": kept("author"),
        "text": _unescaped(text),
        "url": pl.coalesce(path, "https://www.reddit.com/comments/" + built),
        "repost_of": column("crosspost_parent"),
        "reply_to": column("parent_id", "link_id"),
        "links": links_in(pl.when(~link.str.contains(r"reddit\.com/r/\w+/comments/")).then(_unescaped(link))),
        "edited": pl.when(gone).then(2**62).otherwise(edited),
    }


_COUNTS = {
    "likes": ["public_metrics.like_count", "like_count", "likes_count", "nlikes"],
    "reposts": [
        "public_metrics.retweet_count",
        "retweet_count",
        "repost_count",
        "retweets_count",
        "nretweets",
    ],
    "replies": ["public_metrics.reply_count", "reply_count", "replies_count", "nreplies"],
}
_REDDIT_COUNTS = {"likes": ["score"], "reposts": ["num_crossposts"], "replies": ["num_comments"]}

# The columns by which each tool is known. A bar means "or".
_TOOLS: list[tuple[str, Mapping]] = [
    ("id created_at text referenced_tweets.retweeted.id|author.username conversation_id|author_id", _twarc),
    ("id tweet username conversation_id date timezone", _twint),
    ("id date rawContent|content renderedContent|conversationId|tcooutlinks", _snscrape),
    ("id timestamp_utc text user_screen_name retweeted_id", _twitwi_x),
    ("uri timestamp_utc text user_did", _twitwi_bluesky),
    ("created_utc title|body subreddit|subreddit_id|selftext|permalink|link_id", _reddit),
]
