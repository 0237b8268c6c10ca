"""How quickly the API answers with many stored events, while `watch` writes.

python -m benchmarks.api [--events 100000]
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import click
import httpx
import numpy as np

from burstline.evaluation.simulate import simulate
from burstline.events import EVENT
from burstline.posts import DAY, microseconds
from burstline.store import Store, events
from burstline.store.schema import VOLUME_STEPS

_YEAR = timedelta(days=365)
_SPEED = "6000x"


def fill(db: Path, count: int, texts: list[str]) -> list[str]:
    """Add a year's counts of posts, and copies of the found events spread over it. Return the found ids."""
    chance = random.Random(1)
    with Store.open(db) as store, store.transaction():
        found = list(events.whole(store.db, EVENT))
        for number in range(count):
            model, back = chance.choice(found), _YEAR * chance.random()
            times = {name: getattr(model, name) - back for name in ("start", "end", "detected_at")}
            quotes = {name: " ".join(chance.sample(texts, 2)) for name in ("headline", "first_post")}
            events.write_body(
                store.db,
                replace(
                    model,
                    id=f"copy-{number}",
                    score=chance.random() * 50,
                    storyline=f"line-{number // 3}",
                    follows=None,
                    **times,
                    **quotes,
                ),
            )
        end = microseconds(found[0].start) // DAY * DAY
        for step in VOLUME_STEPS:
            starts = range(end - _YEAR.days * DAY, end, step)
            store.db.executemany(f"INSERT OR IGNORE INTO volume VALUES ({step}, ?, 1)", zip(starts))
    return [event.id for event in found]


@click.command()
@click.option("--events", "count", default=100_000)
@click.option("--rounds", default=100)
def main(count: int, rounds: int) -> None:
    posts, chance = simulate(seed=2, days=16).drop("label"), random.Random(2)
    texts = posts["text"].to_list()
    with tempfile.TemporaryDirectory() as folder:
        db, source = Path(folder, "live.db"), Path(folder, "posts.parquet")
        command = [sys.executable, "-m", "burstline", "watch", str(source), "--db", str(db)]
        posts.head(len(posts) // 4).write_parquet(source)
        subprocess.run(command, check=True, capture_output=True)
        ids = fill(db, count, texts)
        posts.write_parquet(source)
        questions = {
            "summary": lambda: ("summary", {}),
            "by rank": lambda: ("events", {}),
            "by time, any page": lambda: ("events", {"sort": "time", "offset": chance.randrange(count)}),
            "since a date": lambda: ("events", {"since": "2024-01-01T00:00:00Z"}),
            "search, one letter": lambda: ("events", {"q": chance.choice("aeiost")}),
            "search, two words": lambda: ("events", {"q": " ".join(chance.choice(texts).split()[:2])}),
            "the page's list": lambda: ("listing", {"sort": chance.choice(("rank", "now", "day"))}),
            "the page's search": lambda: ("listing", {"q": chance.choice(texts).split()[0]}),
            "an event": lambda: (f"events/{chance.choice(ids)}", {}),
            "its posts": lambda: (f"events/{chance.choice(ids)}/posts", {}),
        }
        delays: dict[str, list[float]] = {name: [] for name in questions}
        command += ["--speed", _SPEED, "--serve", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watch:
            try:
                address = next(found[0] for line in watch.stderr if (found := re.search(r"http://\S+", line)))
                client = httpx.Client(base_url=f"{address}api/", trust_env=False, timeout=60)
                before = client.get("summary").json()
                for _ in range(rounds):
                    for name, question in questions.items():
                        (path, query), began = question(), time.perf_counter()
                        client.get(path, params=query).raise_for_status()
                        delays[name].append(1000 * (time.perf_counter() - began))
                after = client.get("summary").json()
            finally:
                watch.terminate()
    written = after["posts"] - before["posts"]
    print(f"{after['events']:,} events. watch wrote {written:,} posts meanwhile, and is {after['state']}.")
    print("| Request | Median, ms | 95th percentile, ms |\n|---|---|---|")
    for name, taken in (*delays.items(), ("all", np.concatenate(list(delays.values())))):
        print(f"| {name} | {np.median(taken):.0f} | {np.percentile(taken, 95):.0f} |")


if __name__ == "__main__":
    main()
