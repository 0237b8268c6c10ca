"""A briefing for the webhooks. Only its period is queued; the rest is read as it is sent."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
import polars as pl

from burstline.alerts import messages
from burstline.alerts.options import DISCORD, JSON, SLACK, AlertOptions
from burstline.alerts.outbox import BRIEFING
from burstline.briefing import layout, markdown
from burstline.briefing.entries import Plan, Quoted, Section, sections
from burstline.briefing.periods import Period
from burstline.events import Event, with_storyline
from burstline.kernels.hashing import hash_texts
from burstline.posts import microseconds, moment
from burstline.settings import DEFAULT_BRIEFED, zone

_ROOM = {SLACK: 4000, DISCORD: 2000}  # UTF-16 units in a message
_MOST_IN_CHAT = 50  # entries; more could never fit


def payload(db: sqlite3.Connection, options: AlertOptions, kind: str, alert_id: str) -> dict[str, Any]:
    (settings,) = db.execute("SELECT value FROM state WHERE name = 'settings'").fetchone()
    period = Period.named(alert_id.removeprefix(BRIEFING), zone(json.loads(settings)["timezone"]))
    section = _read(db, options, period)
    if kind != JSON:
        texts = ("\n".join(_lines(shorter, kind, alert_id)) for shorter in _ever_shorter(section))
        return messages.chat(kind, next(text for text in texts if messages.units(text) <= _ROOM[kind]))
    return messages.envelope("briefing", alert_id) | {
        "every": period.every,
        "start": period.start.astimezone(period.zone).isoformat(),
        "end": period.end.astimezone(period.zone).isoformat(),
        "events": [
            messages.record(entry.event) | {"continued": entry.continued, "first_post_link": entry.link}
            for line in section.storylines()
            for entry in line
        ],
        "others": section.others,
        "markdown": markdown.document([section], period.zone),
        "note": layout.CAUTION,
    }


def _read(db: sqlite3.Connection, options: AlertOptions, period: Period) -> Section:
    rows = db.execute(
        """SELECT body FROM events WHERE absorbed_by IS NULL AND detected_at <= ?1 AND (detected_at >= ?2
        OR julianday(json_extract(CAST(body AS TEXT), '$.end')) >= julianday(?3))""",
        [microseconds(period.end), microseconds(period.start), period.start.isoformat()],
    ).fetchall()
    events, _ = options.choice.divide(
        [with_storyline(msgspec.json.decode(body, type=Event)) for (body,) in rows]
    )
    plan = Plan(period.every, options.top or DEFAULT_BRIEFED, period.zone, live=True)
    found = sections(events, dict(_first_reports(db, events)), plan)
    return next((section for section in found if section.period == period), Section(period, [], 0))


def _first_reports(db: sqlite3.Connection, events: list[Event]) -> Iterator[tuple[str, Quoted]]:
    ids = pl.Series([event.first_post_id for event in events], dtype=pl.String)
    keys = json.dumps(hash_texts(ids).view(np.int64).tolist() if events else [])
    rows = db.execute(
        "SELECT id, time, url FROM posts WHERE key IN (SELECT value FROM json_each(?)) AND NOT deleted",
        [keys],
    )
    return ((name, Quoted(moment(time), url)) for name, time, url in rows.fetchall())


def _ever_shorter(section: Section) -> Iterator[Section]:
    """The weakest entries lose their developments first, and then go altogether."""
    section = section.strongest(_MOST_IN_CHAT)
    bare = [entry._replace(event=replace(entry.event, developments=[])) for entry in section.entries]
    # A continued entry would say nothing new without them.
    bare = [whole if whole.continued else cut for whole, cut in zip(section.entries, bare, strict=True)]
    for whole in range(len(bare), -1, -1):
        yield section._replace(entries=[*section.entries[:whole], *bare[whole:]])
    for top in range(len(bare) - 1, -1, -1):
        yield section._replace(entries=bare).strongest(top)


def _lines(section: Section, kind: str, alert_id: str) -> Iterator[str]:
    escape = partial(messages.escaped, kind)
    yield escape(f"Briefing: {section.period.title} ({section.period.zone})")
    for item in layout.items(section):
        yield escape(f"{f'{item.number}.' if item.number else '  '} {item.when} “{item.headline}”")
        # Escaping would break an address at its @.
        yield escape(f"   {item.details} {(item.link or '').replace('@', '%40')}".rstrip())
        yield from (escape(f"   + {when} “{headline}”") for when, headline in item.developments)
    if others := layout.left_out(section):
        yield others
    yield layout.CAUTION if section.entries or others else layout.NOTHING
    yield f"Burstline alert {alert_id}"
