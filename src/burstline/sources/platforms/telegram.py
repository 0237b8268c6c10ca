"""Telegram Desktop's export, of one chat or of a whole account."""

from collections.abc import Iterator

from burstline.sources.platforms.found import Deletions, Fields, Platform, Post, Record, inside, objects


class _Piece(Fields):
    type: str = ""
    text: str = ""
    href: str | None = None


class _Chat(Fields):
    id: int | str | None = None
    name: str | None = None
    type: str = ""


class _Message(Fields, rename={"sender": "from", "chat": "exported_chat"}):
    chat: _Chat
    id: int
    type: str = "message"
    date: str | None = None  # by the clock of whoever exported it
    date_unixtime: str | int | None = None
    edited_unixtime: str | int | None = None
    sender: str | None = None
    from_id: str | int | None = None
    reply_to_message_id: int | None = None
    text: str | list[str | _Piece] = ""
    rich_message: object = None
    reactions: object = None


def _read(message: _Message, _: Deletions) -> Post | bool:
    if message.type != "message":  # someone joined, pinned or called
        return True
    written = [message.text] if isinstance(message.text, str) else message.text
    pieces = [_Piece(text=piece) if isinstance(piece, str) else piece for piece in written]
    if rich := list(_rich(message.rich_message)):
        pieces = rich
    chat = message.chat.id or message.chat.name
    linkable = message.chat.id and message.chat.type.endswith(("channel", "supergroup"))
    # Names are not unique, so the id goes with them.
    author = f"{message.sender} ({message.from_id})" if message.sender and message.from_id else None
    reactions = [count for item in objects(message.reactions) if isinstance(count := item.get("count"), int)]
    return Post(
        f"{chat}/{message.id}",  # each chat counts its messages from 1
        str(message.date_unixtime) if message.date_unixtime else message.date,
        author or message.sender or (str(message.from_id) if message.from_id else None),
        "".join(piece.text for piece in pieces).strip("\n" if rich else ""),
        url=f"https://t.me/c/{chat}/{message.id}" if linkable else None,
        reply_to=f"{chat}/{message.reply_to_message_id}" if message.reply_to_message_id else None,
        links=" ".join(piece.href or piece.text for piece in pieces if piece.type in ("link", "text_link")),
        edited=int(message.edited_unixtime or 0),
        likes=sum(reactions) if reactions else None,
    )


def _rich(node: object, key: str = "", kind: str = "") -> Iterator[_Piece]:
    """A tree of blocks. A `text` runs on, and anything else that holds one ends its line."""
    if isinstance(node, str) and key in ("text", "href"):
        yield _Piece(kind, node) if key == "text" else _Piece("text_link", href=node)
    elif isinstance(node, list):
        for item in node:
            yield from _rich(item, key)
    elif isinstance(node, dict) and key != "old_text":
        kind = "link" if "link" in (kind, node.get("type")) else ""
        pieces = [piece for name, value in node.items() for piece in _rich(value, name, kind)]
        yield from pieces
        if pieces and key != "text" and pieces[-1].text != "\n":
            yield _Piece(text="\n")


def unwrap(record: Record) -> list[Record] | None:
    """An account's chats, or a chat's messages with the chat put inside."""
    if inside(record, "chats", "list") is not None:
        return objects(record["chats"]["list"]) + objects(inside(record, "left_chats", "list"))
    if not (isinstance(record.get("messages"), list) and "type" in record and "id" in record):
        return None
    chat = {key: record.get(key) for key in ("id", "name", "type")}
    return [message | {"exported_chat": chat} for message in objects(record["messages"])]


PLATFORM = Platform(lambda record: "exported_chat" in record, _Message, _read)
