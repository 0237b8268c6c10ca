"""How long work says what it is doing, without knowing who is listening."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeAlias, TypeVar

T = TypeVar("T")

Listener: TypeAlias = Callable[[str, float | None], None]

# Not a context variable: worker threads report too, and they do not inherit one.
_listeners: list[Listener] = []


def report(activity: str, done: float | None = None) -> None:
    """Say what is under way, and what share of it is done where that is known."""
    for listener in _listeners:
        listener(activity, done)


def reported(results: Iterable[T], activity: str, total: int | None = None) -> Iterator[T]:
    for done, result in enumerate(results, 1):
        report(activity, total and done / total)
        yield result


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)
