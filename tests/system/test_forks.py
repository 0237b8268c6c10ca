import os
import subprocess
import sys

import pytest

PROGRAM = """
import multiprocessing, sys
import polars as pl
import burstline
from burstline.system import forks

def read(_):
    return len(burstline.read_posts(sys.argv[1]))

def update(_):
    return detector.update([{{"time": "2024-03-01", "id": "1", "text": "Rain"}}])

{before}
with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        print(pool.apply_async({work}, [0]).get(20))
    except burstline.BurstlineError as error:
        print(error)
"""
CURE = 'get_context("spawn")'


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize(
    ("before", "work", "said"),
    [
        ("burstline.read_posts", "read", "1\n"),
        ("read(0)", "read", CURE),
        ("detector = burstline.Detector()", "update", CURE),
        ("forks._PATIENCE = 0.5; pl.LazyFrame({'a': [2, 1]}).sort('a').collect()", "read", CURE),
    ],
)
def test_a_forked_worker_gives_a_result_or_a_clear_error(tmp_path, before, work, said):
    (path := tmp_path / "posts.jsonl").write_text('{"time": "2024-03-01", "id": "1", "text": "Rain"}')
    program = PROGRAM.format(before=before, work=work)
    assert said in subprocess.check_output([sys.executable, "-c", program, path], text=True)
