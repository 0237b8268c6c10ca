"""Time what a notebook asks of a result: python -m benchmarks.notebook POSTS.parquet"""

import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import burstline

POSTS = 500_000


def timed(name, call):
    wall, cpu = time.perf_counter(), time.process_time()
    value = call()
    print(f"{name:16}{time.perf_counter() - wall:6.2f} s, CPU {time.process_time() - cpu:.2f} s")
    return value


def main(source):
    posts = pd.read_parquet(source).head(POSTS)
    posts = posts.assign(party=pd.factorize(posts["author"])[0] % 3, likes=posts["text"].str.len())
    burstline.detect(posts.head(20_000)).plot()  # loads the kernels and matplotlib
    result = timed("detect", lambda: burstline.detect(posts))
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "result"
        timed("settings", lambda: repr(result.settings))
        timed("to_pandas", result.to_pandas)
        timed("timeline", result.timeline)
        timed("compare", lambda: result.compare("party"))
        timed("engagement", result.engagement)
        timed("overview", lambda: result.write(Path(folder) / "overview.png"))
        timed("one event", lambda: result.plot(result[0]).savefig(Path(folder) / "event.png", dpi=300))
        timed("save", lambda: result.save(saved))
        timed("load", lambda: burstline.load(saved))
        print(f"{len(posts):,} posts, {len(result):,} events, saved in {saved.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1])
