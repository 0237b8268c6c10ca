"""An alert as each kind of webhook takes it. A stranger's text can ping nobody and disguise no link."""

import html
import re
from collections.abc import Callable
from typing import Any

import msgspec

from burstline import wording
from burstline.alerts.options import JSON, SLACK
from burstline.alerts.outbox import Alert
from burstline.events import Development, Event, News

_VERSION = 1
_LISTED = 10  # events in a chat's digest
_ROOM = 1800  # UTF-16 units for the lines that vary; Discord takes 2,000 in all
_LINK_OR_MARKUP = re.compile(r"(https?://[\w./?=&%#~+-]+)|([\\*_~`|\[\]<>#])")


def payload(kind: str, alert: Alert, news: list[News]) -> dict[str, Any]:
    if kind == JSON:
        content = _digest_records(news) if alert.is_digest else _single_records(news[0])
        if any(one.event.figures for one in news):
            content["note"] = "The figures are claims in posts. Nothing has checked them."
        return {
            "version": _VERSION,
            "type": "digest" if alert.is_digest else "event",
            "id": alert.id,
        } | content
    escape = _for_slack if kind == SLACK else _for_discord
    lines = _digest(news, escape) if alert.is_digest else _fitting(_single(news[0]), escape)
    text = "\n".join([*lines, f"Burstline alert {alert.id}"])
    if kind == SLACK:
        return {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    return {"content": text, "allowed_mentions": {"parse": []}, "flags": 4}  # 4: no link previews


def _single_records(news: News) -> dict[str, Any]:
    update = {"development": _record(news.development)} if news.development else {}
    return {"event": _record(news.event)} | update


def _digest_records(news: list[News]) -> dict[str, Any]:
    return {
        "events": [_record(event) for event in {event.id: event for event, _ in news}.values()],
        "developments": [{"event_id": event.id} | _record(part) for event, part in news if part],
    }


def _record(burst: Event | Development) -> dict[str, Any]:
    record: dict[str, Any] = msgspec.to_builtins(burst)
    for part in (record, *record.get("developments", ())):
        del part["post_ids"]
    return record


def _single(news: News) -> list[str]:
    (event, part), subject = news, news.subject
    size = wording.counted(part.posts, "post") if part else wording.size(event)
    lines = [
        _clipped(f"{'Update' if part else 'Event'}: {', '.join(event.segments)} {wording.mark(event)}", 150),
        _quoted(subject.headline, 500),
        wording.facts(event),
        f"{size}; detected {subject.detected_at:%Y-%m-%d %H:%M %Z}",
    ]
    if part:
        return [*lines, event.headline and f"Part of {_quoted(event.headline, 200)}"]
    return [*lines, _clipped(wording.confirmation(event), 200), wording.plain(wording.tags(event))]


def _quoted(headline: str, most: int) -> str:
    return headline and _clipped(f"“{wording.unescaped(headline)}”", most)


def _digest(news: list[News], escape: Callable[[str], str]) -> list[str]:
    entries = [
        f"{one.subject.detected_at:%Y-%m-%d %H:%M %Z}, {'an update of ' if one.development else ''}"
        f"{wording.counted(one.subject.posts, 'post')}: "
        + _clipped(wording.unescaped(one.subject.headline) or ", ".join(one.event.segments), 120)
        + (f" [{facts}]" if (facts := wording.facts(one.event)) else "")
        for one in news[:_LISTED]
    ]
    lines, updates = _fitting(entries, escape), sum(one.development is not None for one in news)
    rest = [f"And {len(news) - len(lines):,} more."] if len(news) > len(lines) else []
    counts = ((len(news) - updates, "event"), (updates, "update"))
    listed = " and ".join(wording.counted(number, noun) for number, noun in counts if number)
    return [f"Catching up on {listed}, strongest first:", *lines, *rest]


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
