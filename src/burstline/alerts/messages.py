"""An alert as each kind of webhook takes it. A stranger's text can ping nobody and disguise no link."""

import html
import re
from typing import Any

import msgspec

from burstline import wording
from burstline.alerts.options import JSON, SLACK
from burstline.alerts.outbox import Alert
from burstline.events import Development, Event, News
from burstline.wording import clipped

_VERSION = 1
_LISTED = 10  # events in a chat's digest
_ROOM = 1800  # UTF-16 units for the lines that vary; Discord takes 2,000 in all
_LINK_OR_MARKUP = re.compile(r"(https?://[\w./?=&%#~+-]+)|([\\*_~`|\[\]<>#])")


def payload(kind: str, alert: Alert, news: list[News]) -> dict[str, Any]:
    if kind == JSON:
        content = _digest_records(news) if alert.is_digest else _single_records(news[0])
        if any(one.event.figures for one in news):
            content["note"] = "The figures are claims in posts. Nothing has checked them."
        return envelope("digest" if alert.is_digest else "event", alert.id) | content
    lines = _digest(news, kind) if alert.is_digest else _fitting(_single(news[0]), kind)
    return chat(kind, "\n".join([*lines, f"Burstline alert {alert.id}"]))


def envelope(sort: str, alert_id: str) -> dict[str, Any]:
    return {"version": _VERSION, "type": sort, "id": alert_id}


def chat(kind: str, text: str) -> dict[str, Any]:
    if kind == SLACK:
        return {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    return {"content": text, "allowed_mentions": {"parse": []}, "flags": 4}  # 4: no link previews


def _single_records(news: News) -> dict[str, Any]:
    update = {"development": record(news.development)} if news.development else {}
    return {"event": record(news.event)} | update


def _digest_records(news: list[News]) -> dict[str, Any]:
    return {
        "events": [record(event) for event in {event.id: event for event, _ in news}.values()],
        "developments": [{"event_id": event.id} | record(part) for event, part in news if part],
    }


def record(burst: Event | Development) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(burst)
    for part in (fields, *fields.get("developments", ())):
        del part["post_ids"]
    return fields


def _single(news: News) -> list[str]:
    (event, part), subject = news, news.subject
    size = wording.counted(part.posts, "post") if part else wording.size(event)
    lines = [
        clipped(f"{'Update' if part else 'Event'}: {', '.join(event.segments)} {wording.mark(event)}", 150),
        _quoted(subject.headline, 500),
        wording.facts(event),
        f"{size}; detected {subject.detected_at:%Y-%m-%d %H:%M %Z}",
    ]
    if part:
        return [*lines, event.headline and f"Part of {_quoted(event.headline, 200)}"]
    return [*lines, clipped(wording.confirmation(event), 200), wording.plain(wording.tags(event))]


def _quoted(headline: str, most: int) -> str:
    return headline and clipped(f"“{wording.unescaped(headline)}”", most)


def _digest(news: list[News], kind: str) -> list[str]:
    entries = [
        f"{one.subject.detected_at:%Y-%m-%d %H:%M %Z}, {'an update of ' if one.development else ''}"
        f"{wording.counted(one.subject.posts, 'post')}: "
        + clipped(wording.unescaped(one.subject.headline) or ", ".join(one.event.segments), 120)
        + (f" [{facts}]" if (facts := wording.facts(one.event)) else "")
        for one in news[:_LISTED]
    ]
    lines, updates = _fitting(entries, kind), sum(one.development is not None for one in news)
    rest = [f"And {len(news) - len(lines):,} more."] if len(news) > len(lines) else []
    counts = ((len(news) - updates, "event"), (updates, "update"))
    listed = " and ".join(wording.counted(number, noun) for number, noun in counts if number)
    return [f"Catching up on {listed}, strongest first:", *lines, *rest]


def _fitting(lines: list[str], kind: str) -> list[str]:
    kept, room = [], _ROOM
    for line in (escaped(kind, line) for line in lines if line):
        if (size := units(line) + 1) <= room:
            kept.append(line)
            room -= size
    return kept


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def escaped(kind: str, line: str) -> str:
    line = line.replace("@", "@\u200b")  # some chats find a mention in a bare @name
    if kind == SLACK:
        return html.escape(line, quote=False)
    return _LINK_OR_MARKUP.sub(lambda found: found[1] or "\\" + found[2], line)
