import io
import threading

from rich.console import Console

from burstline.console import activity
from burstline.system import progress


class Log(io.StringIO):
    def __init__(self):
        super().__init__()
        self.written = threading.Event()

    def flush(self):
        self.written.set()


def test_quick_work_logs_nothing():
    log = Log()
    with activity.showing(Console(file=log, force_terminal=False), patience=600):
        progress.report("Reading", 0.5)
    assert log.getvalue() == ""


def test_long_silent_work_is_logged_once_while_it_runs():
    log = Log()
    with activity.showing(Console(file=log, force_terminal=False), patience=0.001):
        progress.report("Compiling")
        assert log.written.wait(30)
        log.written.clear()
        progress.report("Compiling", 0.5)
        log.written.wait(0.05)
    assert log.getvalue() == "Compiling\n"


def test_a_terminal_gets_a_live_line_that_is_erased(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen = io.StringIO()
    with activity.showing(Console(file=screen, force_terminal=True, width=80)):
        progress.report("Reading [red]posts.csv", 0.5)
    assert "Reading [red]posts.csv 50%" in screen.getvalue()
    assert screen.getvalue().endswith("\x1b[2K")
