"""The events before and after one, by way of `follows`. The caller says how to find the next of kin."""

from collections.abc import Callable

from burstline.events import Event

_MOST = 10  # events on each side


def earlier(event: Event, named: Callable[[str], Event | None]) -> list[Event]:
    """Oldest first. `named` gives the event that has an id, or that absorbed it."""
    line = {event.id: event}
    while event.follows and len(line) <= _MOST:
        parent = named(event.follows)
        if parent is None or parent.id in line:
            break
        line[parent.id] = event = parent
    return list(line.values())[:0:-1]


def later(event: Event, followers: Callable[[list[str]], list[Event]]) -> list[Event]:
    """Oldest first. `followers` gives the events that follow any of some ids."""
    line, newest = {event.id: event}, [event]
    while newest and len(line) <= _MOST:
        names = [name for parent in newest for name in (parent.id, *parent.absorbed)]
        newest = [child for child in followers(names) if child.id not in line]
        line |= {child.id: child for child in newest}
    return sorted(list(line.values())[1:], key=lambda child: child.start)[:_MOST]
