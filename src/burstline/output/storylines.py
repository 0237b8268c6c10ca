"""The events that a page shows beside one."""

from burstline.events import Event

_MOST = 10  # on each side


def beside(event: Event, ids: list[str]) -> tuple[list[str], list[str]]:
    """The nearest before and after it. `ids` are those of its storyline or, for a topic, of its events."""
    if event.id not in ids:
        return [], ids[:_MOST]
    at = ids.index(event.id)
    return ids[:at][-_MOST:], ids[at + 1 :][:_MOST]
