"""A live run on show: events on standard output, and the status and log on standard error."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from rich.console import Console
from rich.live import Live
from rich.text import Text

from burstline import wording
from burstline.events import EVENT, News
from burstline.run.watch.status import Heartbeat
from burstline.wording import counted, plain

_LOG_EVERY = 60  # seconds between status lines off a terminal
_LONGEST_HEADLINE = 300  # characters

log = logging.getLogger("burstline")


class Screen(logging.Handler):
    """On a terminal the status stays on the last line. Elsewhere it is logged now and then."""

    def __init__(self, out: Console, err: Console) -> None:
        super().__init__()
        self._out, self._err, self._logged = out, err, time.monotonic()
        self._line = Live(
            Text("Starting"), console=err, auto_refresh=False, transient=True, redirect_stdout=False
        )

    @contextmanager
    def showing(self) -> Iterator[None]:
        log.addHandler(self)
        log.setLevel(logging.INFO)
        if self._err.is_interactive:
            self._line.start(refresh=True)
        try:
            yield
        finally:
            self._line.stop()
            log.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        stamp = "" if self._err.is_terminal else f"{datetime.now().astimezone():%Y-%m-%dT%H:%M:%S%z} "
        style = "yellow" if record.levelno >= logging.WARNING else ""
        self._err.print(Text(stamp + plain(record.getMessage()), style), soft_wrap=True)

    def news(self, news: News) -> None:
        event, development = news
        if event.status != EVENT:
            return
        title = plain(f"{', '.join(event.segments)} {wording.mark(event)}")
        size = counted(development.posts, "post") if development else wording.size(event)
        line = Text.assemble(
            f"{news.subject.detected_at:%Y-%m-%d %H:%M:%S}  ",
            ("Update to " if development else "", "cyan"),
            (title, "bold"),
            (f" ({size}; {event.id})", "dim"),
            "\n    " if self._out.is_terminal else ": ",
            plain(wording.unescaped(news.subject.headline))[:_LONGEST_HEADLINE],
        )
        if facts := wording.facts(event):
            line.append(f"\n    {facts}" if self._out.is_terminal else f" [{facts}]", "yellow")
        # Only the status line's own console can print above it.
        shares_screen = self._out.is_terminal and self._err.is_interactive
        (self._err if shares_screen else self._out).print(line, soft_wrap=True)

    def status(self, beat: Heartbeat) -> None:
        if self._err.is_interactive:
            self._line.update(Text(status_line(beat), "dim", no_wrap=True, overflow="crop"), refresh=True)
        elif time.monotonic() - self._logged >= _LOG_EVERY:
            self._logged = time.monotonic()
            log.info("%s", status_line(beat))


def status_line(beat: Heartbeat) -> str:
    parts = [f"{beat.rate:,.0f} posts/s"]
    if beat.lag is not None:
        parts.append(f"lag {_length(beat.lag)}")
    elif beat.clock:
        parts.append(f"at {beat.clock:%Y-%m-%d %H:%M %Z}")
    parts += [counted(beat.stories, "story", "stories"), counted(beat.events, "event")]
    if beat.late:
        parts.append(f"{beat.late:,} late")
    if beat.dropping:
        parts.append("dropping many posts")
    if beat.warming_up:
        parts.append("warming up")
    return ", ".join(parts)


def farewell(beat: Heartbeat) -> str:
    sentences = [
        f"{beat.state.title()} with {counted(beat.posts, 'post')} and {counted(beat.events, 'event')}."
    ]
    if beat.late:
        sentences.append(f"{counted(beat.late, 'post')} came too late to count.")
    if beat.repeats:
        sentences.append(f"Dropped {counted(beat.repeats, 'post')} that had come before.")
    if beat.unreadable:
        sentences.append(f"Skipped {counted(beat.unreadable, 'frame')} that could not be read.")
    if beat.unwanted:
        sentences.append(f"Left out {counted(beat.unwanted, 'post')} by --lang, --since or --until.")
    if beat.warming_up:
        sentences.append("The warm-up has not ended, so an event may be taken for a topic.")
    return " ".join(sentences)


def _length(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
