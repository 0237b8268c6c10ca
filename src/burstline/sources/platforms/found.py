"""What a platform makes of one record."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import msgspec

from burstline.posts import microseconds

Record: TypeAlias = dict[str, Any]
T = TypeVar("T")

OLD_POST = "an old post that was sent as new"  # a reason to skip a record, and no fault of the input
REMOVED = ["[deleted]", "[removed]", "[deleted by user]", "[ Removed by moderator ]", "[ Removed by Reddit ]"]
COUNTS = ("likes", "reposts", "replies")


class Fields(msgspec.Struct, gc=False):
    """The few fields of a record that matter. The decoder passes over the others."""


class Post(Fields):
    id: str | None
    time: str | None  # as written
    author: str | None
    text: str | None
    lang: str | None = None
    url: str | None = None
    repost_of: str | None = None
    reply_to: str | None = None
    links: str | None = None  # with spaces between
    local_id: str | None = None
    edited: int = 0  # greater in a later version of the post
    # Counts are taken as they come, so that an odd one does not cost the post.
    likes: object = None
    reposts: object = None
    replies: object = None
    author_id: str | None = None  # where notices name an account by something other than `author`


class Edit(NamedTuple):
    """A post's new wording."""

    id: str
    edited: int  # above 0, and greater in a later version
    text: str
    links: list[str] | None
    local_id: str | None


class Standing(NamedTuple):
    """That an account has gone, or is back."""

    author: str
    gone: bool
    time: str  # only ever compared with the same platform's
    matter: str  # an account can be away for several reasons, each with its own end


@dataclass
class Deletions:
    """What a platform has reported as gone: posts, accounts, and the wordings that edits replace."""

    ids: list[str] = field(default_factory=list)
    local_ids: list[str] = field(default_factory=list)
    authors: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)
    resync: tuple[str, int] = ("", 0)  # the account whose posts are being sent anew, and when that began

    def __bool__(self) -> bool:
        return bool(self.ids or self.local_ids or self.authors or self.edits)

    def account(self, author: str, gone: bool, time: str, matter: str = "") -> None:
        self.standings.append(Standing(author, gone, time, matter))
        if gone:
            self.authors.append(author)

    def edit(self, post: Post) -> None:
        """For a record that announces an edit. It is no new post, even if the first version is unknown."""
        if post.id and post.text is not None:
            links = None if post.links is None else post.links.split()
            self.edits.append(Edit(post.id, max(post.edited, 1), post.text, links, post.local_id))


@dataclass(frozen=True)
class Platform(Generic[T]):
    """`read` gives a post, True for a notice, False for another platform's record, or a reason to skip it."""

    claims: Callable[[Record], bool]
    fields: type[T]
    read: Callable[[T, Deletions], Post | bool | str]


_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&amp;": "&"}
ENTITIES = list(_ENTITIES), list(_ENTITIES.values())
_ENTITY = re.compile("|".join(_ENTITIES))


def unescaped(text: str) -> str:
    """Only what the platforms escape: a full HTML decoder would spoil the "&copy=1" of a link."""
    return _ENTITY.sub(lambda match: _ENTITIES[match[0]], text) if "&" in text else text


def html_text(html: str, quotes: bool = False) -> tuple[str, str]:
    """The text and its links. Spans get no break, since a link is split over several."""
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(html)
    for node in reversed(page.css("script, style" + ", .quote-inline" * quotes)):
        node.decompose()
    links = [node.attributes.get("href") or "" for node in page.css("a") if node.text()[:1] not in ("@", "#")]
    for node in page.css("br, li"):
        node.insert_after("\n")
    for node in page.css("p, blockquote, pre, h1, h2, h3, h4, h5, h6, div"):
        if isinstance(before := node.prev and node.prev.text_content, str) and before[-1:].strip():
            node.insert_before("\n\n")
        node.insert_after("\n\n")
    return page.text().strip(), " ".join(links)


def inside(record: object, *keys: str) -> Any:
    """The value under these keys, one within the other, or None."""
    for key in keys:
        record = record.get(key) if isinstance(record, dict | Mapping) else None
    return record


def objects(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def iso_time(time: str | None) -> int:
    """Unix microseconds, or 0 for what is no ISO time. One without a zone is in UTC, on any machine."""
    try:
        moment = datetime.fromisoformat(time or "")
    except ValueError:
        return 0
    return microseconds(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
