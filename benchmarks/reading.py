"""How fast files are parsed, beside polars and a bare json.loads loop. Run: python -m benchmarks.reading"""

import io
import json
import time
from collections.abc import Callable, Iterable
from typing import Any

import polars as pl

from burstline.sources.formats.delimited import read_delimited
from burstline.sources.formats.json_files import read_json
from burstline.sources.formats.json_records import read_frames
from burstline.sources.table import POST_COLUMNS

TEXT = "The river has risen over the lower bridge &amp; the road to the station is shut until morning"


def flat(number: int) -> dict[str, Any]:
    text = f"{TEXT} {number}" + " \N{WATER WAVE}" * (number % 10 == 0)
    return {"id": str(number), "time": "2024-03-01T14:30:00Z", "author": f"u{number % 999}", "text": text}


def tweet(number: int) -> dict[str, Any]:
    """About the size of a real one, most of which is the author's profile."""
    user = {"screen_name": f"u{number}", **{f"profile_{n}": f"value {n} of the profile" for n in range(40)}}
    own = {
        "created_at": f"Fri Mar 01 14:30:{number % 60:02} +0000 2024",
        "id_str": str(10**18 + number),
        "text": TEXT,
        "user": user,
        "entities": {"urls": [{"url": "https://t.co/a", "expanded_url": "https://example.org/flood"}]},
        **{f"count_{n}": n for n in range(20)},
    }
    return own | {"retweeted_status": own} if number % 2 else own


def frame(number: int) -> dict[str, Any]:
    record = {
        "$type": "app.bsky.feed.post",
        "createdAt": "2024-03-01T14:30:00Z",
        "langs": ["en"],
        "text": TEXT,
    }
    commit = {
        "operation": "create",
        "collection": "app.bsky.feed.post",
        "rkey": f"3k{number}",
        "cid": "b" * 59,
    }
    return {
        "did": f"did:plc:{number:024}",
        "time_us": 17 * 10**14 + number,
        "kind": "commit",
        "commit": commit | {"record": record},
    }


def lines(make: Callable[[int], dict[str, Any]], count: int) -> bytes:
    return "".join(json.dumps(make(number)) + "\n" for number in range(count)).encode()


def seconds(work: Callable[[], object]) -> float:
    """The best of five runs."""
    taken = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return min(taken)


def ours(read: Callable[..., Iterable[object]], data: bytes) -> float:
    return seconds(lambda: list(read("posts", iter([data]), POST_COLUMNS)))


def main() -> None:
    rows, tweets, frames = lines(flat, 200_000), lines(tweet, 10_000), lines(frame, 50_000).splitlines()
    table = pl.read_ndjson(rows).write_csv().encode()
    for_rows, for_table = seconds(lambda: pl.read_ndjson(rows)), seconds(lambda: pl.read_csv(table))
    print(f"Flat JSON Lines: {ours(read_json, rows) / for_rows:.2f} times polars' time")
    print(f"Flat CSV: {ours(read_delimited, table) / for_table:.2f} times polars' time")
    loop = seconds(lambda: sum(1 for line in io.BytesIO(tweets) if json.loads(line)))
    print(f"X v1.1: {ours(read_json, tweets) / loop:.2f} times a json.loads loop's time")
    print(f"Jetstream: {len(frames) / seconds(lambda: read_frames(frames)):,.0f} frames a second")


if __name__ == "__main__":
    main()
