import gzip
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest

from burstline.cli import main
from burstline.wikipedia import dump_server

BODY = gzip.compress(b"".join(b"en Page_%d 1 0\n" % page for page in range(2000)))
NAME = "pageviews-20240101-000000.gz"
PATH = f"/other/pageviews/2024/2024-01/{NAME}"


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer(send=False)

    def do_GET(self):
        self.answer(send=True)

    def answer(self, send):
        self.server.requests.append((self.command, self.headers, time.monotonic()))
        fault = self.server.faults.pop(0) if send and self.server.faults else None
        body = self.server.files.get(self.path)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if isinstance(fault, int) or body is None or start >= len(body):
            self.send_response(fault or (416 if body else 404))
            self.send_header("Retry-After", "1")
            self.end_headers()
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(body) - start)
        self.end_headers()
        if send:
            self.wfile.write(body[start : 1000 if fault == "cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(dump_server, "_PAUSE", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.faults, server.requests = {PATH: BODY}, [], []

        def download(start="2023-12-31 23:00", end="2024-01-01"):
            options = ["--from", start, "--to", end, "-o", str(tmp_path)]
            return main(["wiki", "pageviews", *options, "--mirror", f"http://127.0.0.1:{server.server_port}"])

        server.download = download
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_waits_as_told_resumes_and_is_not_repeated(mirror, tmp_path, capsys):
    mirror.faults = [429, "cut"]
    assert mirror.download() == 0
    assert (tmp_path / NAME).read_bytes() == BODY
    _, refused, cut, resumed = mirror.requests
    assert cut[2] - refused[2] >= 1
    assert resumed[1]["Range"] == "bytes=1000-"
    assert resumed[1]["User-Agent"].startswith("Burstline/")
    assert "To download: 1 file, 0.0 MB" in capsys.readouterr().err
    assert mirror.download() == 0
    assert [request[0] for request in mirror.requests[4:]] == ["HEAD"]


@pytest.mark.parametrize(
    "left", [b"part of an older file", BODY, BODY * 2 + b"x"], ids=["old", "all", "long"]
)
def test_whatever_was_left_the_file_ends_whole(mirror, tmp_path, left):
    (tmp_path / f"{NAME}.part").write_bytes(left)
    assert mirror.download() == 0
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {NAME: BODY}


@pytest.mark.parametrize(("body", "faults"), [(BODY[:-9], []), (BODY, [403])], ids=["damaged", "refused"])
def test_a_failure_names_the_file_and_leaves_none(mirror, tmp_path, capsys, body, faults):
    mirror.files[PATH], mirror.faults = body, faults
    assert mirror.download() == 1
    assert NAME in capsys.readouterr().err.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_recent_hours_are_not_yet_published_and_old_ones_are_missing(mirror, capsys):
    now = datetime.now(UTC)
    assert mirror.download(str(now - timedelta(hours=2)), str(now)) == 1
    assert "not yet published" in capsys.readouterr().err
    assert mirror.download(end="2024-01-01 02:00") == 0
    assert "2 hours not on the server" in capsys.readouterr().err


def test_old_names_come_from_the_listing(mirror, tmp_path):
    month, name = "/other/pagecounts-raw/2012/2012-03/", "pagecounts-20120301-150002.gz"
    mirror.files = {month: f'<a href="{name}">'.encode(), month + name: BODY}
    assert mirror.download("2012-03-01 14:00", "2012-03-01 15:00") == 0
    assert (tmp_path / name).read_bytes() == BODY


def test_spikes_are_written_safely_and_too_few_hours_are_explained(tmp_path, capsys):
    ends = [datetime(2024, 3, 1, tzinfo=UTC) + timedelta(hours=hour) for hour in range(30)]
    rows = [(end, title, 500) for end in ends for title in ("Lamp", "=Moss")] + [(ends[-1], "=Moss", 900)]
    views = pl.DataFrame(rows, ["hour_end", "title", "views"], orient="row")
    source, output = tmp_path / "views.csv", tmp_path / "spikes.csv"
    views.write_csv(source)
    assert main(["wiki", "spikes", str(source), "-o", str(output)]) == 0
    assert output.read_text().startswith("hour,title,views,z\n2024-03-02T04:00:00+00:00,'=Moss,1400,")
    views.head(10).write_csv(source)
    assert main(["wiki", "spikes", str(source)]) == 0
    assert "Add earlier hours" in capsys.readouterr().out
