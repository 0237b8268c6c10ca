"""An alert as each kind of webhook takes it. A stranger's text can ping nobody and disguise no link."""

import html
import re
from collections.abc import Callable
from typing import Any

import msgspec

from burstline import wording
from burstline.alerts.options import JSON, SLACK
from burstline.alerts.outbox import Alert
from burstline.events import Event

_VERSION = 1
_LISTED = 10  # events in a chat's digest
_ROOM = 1800  # UTF-16 units for the lines that vary; Discord takes 2,000 in all
_LINK_OR_MARKUP = re.compile(r"(https?://[\w./?=&%#~+-]+)|([\\*_~`|\[\]<>#])")


def payload(kind: str, alert: Alert, events: list[Event]) -> dict[str, Any]:
    if kind == JSON:
        records = [msgspec.to_builtins(event) for event in events]
        for record in records:
            del record["post_ids"]
        content = {"events": records} if alert.is_digest else {"event": records[0]}
        return {
            "version": _VERSION,
            "type": "digest" if alert.is_digest else "event",
            "id": alert.id,
        } | content
    escape = _for_slack if kind == SLACK else _for_discord
    lines = _digest(events, escape) if alert.is_digest else _fitting(_single(events[0]), escape)
    text = "\n".join([*lines, f"Burstline alert {alert.id}"])
    if kind == SLACK:
        return {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    return {"content": text, "allowed_mentions": {"parse": []}, "flags": 4}  # 4: no link previews


def _single(event: Event) -> list[str]:
    return [
        _clipped(f"Event: {', '.join(event.segments)} {wording.mark(event)}", 150),
        _clipped(f"“{wording.unescaped(event.headline)}”", 500) if event.headline else "",
        f"{wording.size(event)}; detected {event.detected_at:%Y-%m-%d %H:%M %Z}",
        _clipped(wording.confirmation(event), 200),
        wording.plain(wording.tags(event)),
    ]


def _digest(events: list[Event], escape: Callable[[str], str]) -> list[str]:
    entries = [
        f"{event.detected_at:%Y-%m-%d %H:%M %Z}, {wording.counted(event.posts, 'post')}: "
        + _clipped(wording.unescaped(event.headline) or ", ".join(event.segments), 120)
        for event in events[:_LISTED]
    ]
    lines = _fitting(entries, escape)
    rest = [f"And {len(events) - len(lines):,} more."] if len(events) > len(lines) else []
    return [f"Catching up on {wording.counted(len(events), 'event')}, strongest first:", *lines, *rest]


def _fitting(lines: list[str], escape: Callable[[str], str]) -> list[str]:
    kept, room = [], _ROOM
    for line in filter(None, lines):
        line = escape(line.replace("@", "@\u200b"))  # some chats find a mention in a bare @name
        if (size := len(line.encode("utf-16-le")) // 2 + 1) <= room:
            kept.append(line)
            room -= size
    return kept


def _clipped(text: str, most: int) -> str:
    text = wording.plain(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def _for_slack(text: str) -> str:
    return html.escape(text, quote=False)


def _for_discord(text: str) -> str:
    return _LINK_OR_MARKUP.sub(lambda found: found[1] or "\\" + found[2], text)
