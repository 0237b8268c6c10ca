"""Sharing work among the processor's cores. Kernels release the interpreter's lock, so threads will do."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice, repeat
from typing import Protocol, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8  # each holds a batch in memory, and more than this wait on the interpreter anyway


class Mapper(Protocol):
    """Like `map`."""

    def __call__(self, work: Callable[[T], R], items: Iterable[T], /) -> Iterator[R]: ...


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, with a few items under way at a time."""
    count = min(os.cpu_count() or 1, _MOST_THREADS)
    with threads(count) as pool:
        yield from through(pool, work, items, lead=2 * count)


@contextmanager
def threads(count: int) -> Iterator[Executor]:
    """A pool that drops its waiting work if the caller stops early."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(helper: Executor, work: Callable[[T], R], items: Iterable[T], *, lead: int) -> Iterator[R]:
    """Like `through`, but the helper draws the items too. It must have one thread."""
    rest = map(work, items)
    for drawn in through(helper, lambda _: list(islice(rest, 1)), repeat(None), lead=lead):
        if not drawn:
            return
        yield drawn[0]


def through(pool: Executor, work: Callable[[T], R], items: Iterable[T], *, lead: int = 2) -> Iterator[R]:
    """Like `map`, on an executor that is given at most `lead` items beyond the one awaited."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(pool.submit(partial(work, item)))  # Dask would take a bare list or tuple apart
        if len(pending) > lead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
