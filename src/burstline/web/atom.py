"""Events as an Atom feed (RFC 4287). Posts are given as plain text, never as HTML."""

import re
from datetime import datetime
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from burstline import wording
from burstline.events import Event

_NOT_XML = re.compile("[\ufffe\uffff]")  # `wording.plain` removes the other forbidden characters


def feed(events: list[Event], base_url: str, created: datetime, query: str) -> bytes:
    """Ids follow from when the store was created, so they hold when the server's address changes.

    Each choice, given as a `query`, is a feed of its own.
    """
    root, identity = Element("feed", xmlns="http://www.w3.org/2005/Atom"), uuid5(NAMESPACE_URL, str(created))
    updated = max(map(_updated, events), default=created)
    _add(
        root,
        id=(uuid5(identity, f"?{query}") if query else identity).urn,
        title="Burstline events",
        updated=updated.isoformat(),
    )
    _add(SubElement(root, "author"), name="Burstline")
    SubElement(root, "link", href=base_url)
    SubElement(root, "link", rel="self", href=f"{base_url}feed.atom?{query}".removesuffix("?"))
    for event in events:
        entry, names = SubElement(root, "entry"), ", ".join(event.segments)
        facts = (
            names,
            wording.facts(event),
            wording.size(event),
            wording.mark(event),
            wording.confirmation(event),
        )
        _add(
            entry,
            id=uuid5(identity, event.id).urn,
            title=wording.unescaped(event.headline) or names,
            published=event.detected_at.isoformat(),
            updated=_updated(event).isoformat(),
            summary=" · ".join(filter(None, facts)),
        )
        SubElement(entry, "link", href=f"{base_url}#/event/{quote(event.id, safe='')}")
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document


def _updated(event: Event) -> datetime:
    return max(event.end, event.detected_at)


def _add(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = _NOT_XML.sub("", wording.plain(text))
