import io
import json

import polars as pl
from rich.console import Console

from burstline.console import terminal
from burstline.events import Confirmation
from tests.output.samples import NOON, event, result

EVENTS = [
    event(wikipedia=Confirmation("=Port <Elwin>", NOON, 5.5, 0.75, [3, None, 90], NOON)),
    event(id="other"),
]
HOUR = "2024-05-01T12:00:00+00:00"


def test_a_confirmation_is_nested_in_jsonl_and_flat_in_csv(tmp_path):
    for name in ("e.jsonl", "e.csv"):
        result(EVENTS).write(tmp_path / name)
    pages = [json.loads(line)["wikipedia"] for line in (tmp_path / "e.jsonl").read_bytes().splitlines()]
    page = {"title": "=Port <Elwin>", "hour": HOUR, "z": 5.5, "similarity": 0.75}
    assert pages == [page | {"views": [3, None, 90], "views_start": HOUR}, None]
    flat = pl.read_csv(tmp_path / "e.csv").select(f"wikipedia_{name}" for name in pages[0])
    assert flat.rows() == [("'=Port <Elwin>", HOUR, 5.5, 0.75, "3 |  | 90", HOUR), (None,) * 6]


def test_only_a_confirmed_event_is_marked():
    screen = io.StringIO()
    terminal.show_events(Console(file=screen), EVENTS, [], 2)
    for shown in (screen.getvalue(), repr(result(EVENTS)), result(EVENTS)._repr_html_()):
        assert shown.count("Wikipedia: =Port") == 1
    assert "<Elwin>" not in result(EVENTS)._repr_html_()
