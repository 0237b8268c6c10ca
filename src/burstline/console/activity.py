"""Progress on standard error, so that a wait is never a mystery."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from rich.console import Console

from burstline.console.terminal import say
from burstline.system import progress
from burstline.wording import plain


def showing(console: Console, patience: float = 2.0) -> AbstractContextManager[None]:
    """Show what is reported meanwhile. Off a terminal, nothing is said for `patience` seconds."""
    return _live_line(console) if console.is_interactive else _log_lines(console, patience)


@contextmanager
def _live_line(console: Console) -> Iterator[None]:
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn("line"), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as line:
        task = line.add_task("Starting", total=None)

        def update(activity: str, done: float | None) -> None:
            line.update(task, description=plain(activity) + ("" if done is None else f" {done:.0%}"))

        with progress.listening(update):
            yield


@contextmanager
def _log_lines(console: Console, patience: float) -> Iterator[None]:
    current = ""
    finished = threading.Event()

    def update(activity: str, done: float | None) -> None:
        nonlocal current
        current = activity

    # On a thread, because the longest waits, such as compiling, report once and then fall silent.
    def log() -> None:
        said = {""}
        while not finished.wait(patience):
            if (activity := current) not in said:
                said.add(activity)
                say(console, [activity])

    logger = threading.Thread(target=log, daemon=True)
    logger.start()
    try:
        with progress.listening(update):
            yield
    finally:
        finished.set()
        logger.join()
