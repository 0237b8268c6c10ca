"""Open event detectors beside Burstline: quality by one scorer, and whole processes' time and memory.

python -m benchmarks.peers

Each peer gets an environment in build/peers/, several gigabytes in all. BERTopic downloads its model.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import polars as pl

from benchmarks.speed import time_process
from benchmarks.streams import ROOT, SOURCES

PACKAGES = {"twembeddings": ["twembeddings", "scipy==1.11.*"], "bertopic": ["bertopic"]}
CASES = [
    ("burstline", "events2012", "en"),
    ("twembeddings", "events2012", "en"),
    ("burstline", "event2018-fr", "fr"),
    ("twembeddings", "event2018-fr", "fr"),
    ("bertopic", "events2012", "en"),
]


def python_of(peer: str) -> Path:
    folder = ROOT / "build" / "peers" / peer
    if not folder.exists():
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin" / "pip", "install", "-q", *PACKAGES[peer]], check=True)
    return folder / "bin" / "python"


def main() -> None:
    print("| System | Stream | bmf1 | ami | Seconds | Peak MB |")
    for system, stream, language in CASES:
        with tempfile.TemporaryDirectory() as folder:
            posts, stories = SOURCES / f"{stream}.parquet", Path(folder) / "stories.csv"
            burstline = [sys.executable, "-m", "burstline"]
            if system == "burstline":
                run = time_process(*burstline, "detect", posts, "--assignments", stories)
            else:
                script = Path(__file__).with_name("peer_runs.py")
                pl.read_parquet(posts).drop("label").write_ndjson(plain := Path(folder) / "posts.jsonl")
                run = time_process(python_of(system), "-P", script, system, plain, language, stories)
            scored = subprocess.run(
                [*burstline, "evaluate", posts, stories, "--json"], capture_output=True, check=True
            )
            bmf1, ami = pl.read_json(scored.stdout).select("bmf1", "ami").row(0)
        cost = f"{run.seconds:.1f} | {run.peak_bytes / 1e6:.0f}"
        print(f"| {system} | {stream} | {bmf1:.2f} | {ami:.2f} | {cost} |")


if __name__ == "__main__":
    main()
