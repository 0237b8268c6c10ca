"""Sharing work among the processor's cores. Kernels release the interpreter's lock, so threads will do."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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


def _map(work: Callable[[T], R], items: Iterable[T], threads: int) -> Iterator[R]:
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
