"""`burstline watch` as a whole process: its throughput, its delay, and its memory over a month.

python -m benchmarks.live [throughput|latency|month] [--share 1] [--method fused]
"""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import click
import polars as pl

from benchmarks import streams
from burstline.posts import DAY, HOUR, MINUTE, SECOND, TIME
from tests.servers.jetstream import JetstreamServer, commit, frame

_SLICE = 50_000  # posts
_DAYS = 30


@contextmanager
def watching(db: Path, *words: str) -> Iterator[subprocess.Popen[bytes]]:
    """A process that has loaded its store. It is killed at the end."""
    command = [sys.executable, "-m", "burstline", "watch", *words, "--db", str(db)]
    log = db.with_suffix(".log")
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        try:
            while db.name not in log.read_text() and process.poll() is None:
                time.sleep(0.02)
            yield process
        finally:
            process.kill()


def wait_for(db: Path, process: subprocess.Popen[bytes], posts: int) -> float:
    """The moment at which the store has taken this many posts."""
    with closing(sqlite3.connect(db)) as reader:
        while process.poll() is None:
            if reader.execute("SELECT max(number) + 1 >= ? FROM posts", [posts]).fetchall()[0][0]:
                return time.perf_counter()
            time.sleep(0.05)
    raise click.ClickException(db.with_suffix(".log").read_text())


def real_posts(first: int, count: int) -> pl.DataFrame:
    """Authors and texts from the real streams, which begin again when they run out."""
    posts = pl.read_parquet(streams.build("fortnight"), columns=["author", "text"])
    return posts[pl.int_range(first, first + count, eager=True) % len(posts)]


def frames(posts: pl.DataFrame, first: int, start: int, span: int) -> list[str]:
    return [
        frame(commit(start + i * span // len(posts), author, f"3k{first + i:011}", text), 2, first + i + 1)
        for i, (author, text) in enumerate(posts.iter_rows())
    ]


def now() -> int:
    return time.time_ns() // 1000


def throughput(db: Path, share: float) -> None:
    """The server, which shares the machine, sends as fast as it is read."""
    total = int(2_000_000 * share)
    backlog = frames(real_posts(0, total), 0, now() - 2 * HOUR, 2 * HOUR)
    with JetstreamServer(backlog) as server, watching(db, "bluesky", "--url", server.url()) as process:
        marks = [wait_for(db, process, posts) for posts in (1, total // 2, total)]
    whole, late = total / (marks[2] - marks[0]), total / 2 / (marks[2] - marks[1])
    click.echo(f"{total:,} posts: {whole:,.0f} a second, and {late:,.0f} over the second half")


def latency(db: Path, share: float) -> None:
    """Each post is stamped as it is published, so an event's detected_at is when its deciding post was."""
    delays = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            received = now()
            self.rfile.read(int(self.headers["Content-Length"]))
            delays.append((self.headers["Idempotency-Key"], received))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    history, step = 100_000, 10  # posts
    posts = real_posts(history, int(600_000 * share))
    backlog = frames(real_posts(0, history), 0, now() - 2 * HOUR - MINUTE, 2 * HOUR)
    with ThreadingHTTPServer(("127.0.0.1", 0), Webhook) as hook, JetstreamServer(backlog) as server:
        threading.Thread(target=hook.serve_forever, daemon=True).start()
        alert = f"http://127.0.0.1:{hook.server_port}/"
        with watching(db, "bluesky", "--url", server.url(), "--alert", alert) as process:
            began = wait_for(db, process, history)
            for first in range(0, len(posts), step):
                time.sleep(max(began + first / 1000 - time.perf_counter(), 0))
                server.publish(frames(posts[first : first + step], history + first, now(), step))
            time.sleep(3)
        hook.shutdown()
    with closing(sqlite3.connect(db)) as reader:
        detected = dict(reader.execute("SELECT id, detected_at FROM events"))
    first_alerts = [(name, received) for name, received in delays if "/" not in name]  # not updates
    seconds = sorted((received - detected[name]) / SECOND for name, received in first_alerts)
    click.echo(
        f"{len(seconds)} alerts at 1,000 posts a second: median {statistics.median(seconds):.2f} s, "
        f"95th percentile {seconds[int(0.95 * len(seconds))]:.2f} s, slowest {seconds[-1]:.2f} s"
    )


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def found_so_far(db: Path) -> tuple[int, int, int]:
    """Events, developments and storylines."""
    with closing(sqlite3.connect(db)) as reader:
        return reader.execute(
            """SELECT count(*), total(json_array_length(event, '$.developments')),
                count(DISTINCT json_extract(event, '$.storyline'))
            FROM (SELECT CAST(body AS TEXT) AS event FROM events
                WHERE status = 'event' AND absorbed_by IS NULL)"""
        ).fetchone()


def month(db: Path, share: float, method: str) -> None:
    """Thirty days on standard input, then a kill and a restart. It reads what Linux gives in /proc."""
    daily = round(3_000_000 * share)
    start, pool = (
        int(streams.START.timestamp()) * SECOND,
        real_posts(0, 54 * _SLICE),
    )  # under a day's, or it would be a ritual

    def send(process: subprocess.Popen[bytes], first: int, count: int) -> None:
        number = pl.int_range(first, first + count, dtype=pl.Int64)
        posts = pool.select(pl.all().gather(number % len(pool))).with_columns(
            id=number.cast(pl.String), time=(start + number * (DAY // daily)).cast(TIME)
        )
        assert process.stdin
        process.stdin.write(posts.write_ndjson().encode())
        process.stdin.flush()

    columns = ("day", "seconds", "CPU", "MB now", "peak MB", "disk MB", "events", "develop.", "lines")
    click.echo(f"{daily:,} posts a day\n" + "".join(f"{name:>9}" for name in columns))
    with watching(db, "-", "--method", method) as process:
        for day in range(_DAYS):
            began, worked = time.perf_counter(), cpu_seconds(process.pid)
            for first in range(day * daily, (day + 1) * daily, _SLICE):
                send(process, first, min(_SLICE, (day + 1) * daily - first))
            seconds = wait_for(db, process, (day + 1) * daily) - began
            status = dict(
                line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines()
            )
            used, peak = (int(status[name].split()[0]) * 1024 / 1e6 for name in ("VmRSS", "VmHWM"))
            disk = sum(path.stat().st_size for path in db.parent.glob(f"{db.name}*")) / 1e6
            times = f"{day + 1:9}{seconds:9.1f}{cpu_seconds(process.pid) - worked:9.1f}"
            click.echo(times + "".join(f"{value:9.0f}" for value in (used, peak, disk, *found_so_far(db))))
    with closing(sqlite3.connect(db)) as reader:
        saved = dict(reader.execute("SELECT name, value FROM state")).get("saved", "0")
    began = time.perf_counter()
    with watching(db, "-", "--method", method) as process:
        send(process, _DAYS * daily, 10)
        seconds = wait_for(db, process, _DAYS * daily + 10) - began
    click.echo(f"Restart, replaying {_DAYS * daily - json.loads(saved):,} posts: {seconds:.1f} s")


@click.command()
@click.argument("task", type=click.Choice(["throughput", "latency", "month"]), default="throughput")
@click.option("--share", type=click.FloatRange(0.001), default=1.0, help="Of the full number of posts.")
@click.option("--method", default="fused", help="For the month.")
def main(task: str, share: float, method: str) -> None:
    """Measure `burstline watch`. The first run after a change also compiles, so repeat it."""
    streams.BUILT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=streams.BUILT) as folder:
        tasks = {"throughput": throughput, "latency": latency, "month": partial(month, method=method)}
        tasks[task](Path(folder) / "live.db", share)


if __name__ == "__main__":
    main()
