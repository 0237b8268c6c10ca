"""Sharing work among the processor's cores. Kernels release the interpreter's lock, so threads will do."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8  # each holds a batch in memory, and more than this wait on the interpreter anyway


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, with a few items under way at a time."""
    return _map(work, items, min(os.cpu_count() or 1, _MOST_THREADS))


def ahead(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, one item after another, but in a thread that keeps a little ahead of the caller."""
    return _map(work, items, 1)


def through(pool: Executor, work: Callable[[T], R], items: Iterable[T], *, lead: int) -> Iterator[R]:
    """Like `map`, on an executor that is given at most `lead` items beyond the one awaited."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(pool.submit(partial(work, item)))  # Dask would take a bare list or tuple apart
        if len(pending) > lead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _map(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    with ThreadPoolExecutor(threads) as pool:
        try:
            yield from through(pool, work, items, lead=2 * threads)
        finally:
            pool.shutdown(cancel_futures=True)
