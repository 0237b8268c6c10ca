"""Where parts of a job run: in threads here, or on the workers of a Dask scheduler."""

import logging
import os
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager

from burstline.errors import BurstlineError

_PATIENCE = 10  # seconds


@contextmanager
def executor(scheduler: str | None) -> Iterator[Executor]:
    """Functions sent to it must be importable, and their arguments small. Leaving cancels what is left."""
    if scheduler is not None:
        with _remote(scheduler) as remote:
            yield remote
        return
    threads = ThreadPoolExecutor(os.cpu_count())
    try:
        yield threads
    finally:
        threads.shutdown(cancel_futures=True)


@contextmanager
def _remote(scheduler: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise BurstlineError("--scheduler needs Dask. Run: pip install 'burstline[cluster]'") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # its tracebacks are explained below
    try:
        client = Client(scheduler, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise BurstlineError(
            f"No Dask scheduler answers at {scheduler!r}. Give its address, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise BurstlineError(f"The scheduler has no workers. Run: dask worker {scheduler}") from None
        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise BurstlineError(
                "Several workers died on the same part. Read their logs: they may need more memory."
            ) from None
        except CancelledError:
            raise BurstlineError("The scheduler went away. Start it again, and repeat the command.") from None
