import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import burstline
from burstline.kernels.compiled import inner
from burstline.kernels.simd import load

USER = """
from burstline.kernels.compiled import kernel
from burstline.used import step

@kernel
def stepped(number):
    return step(number)
"""
USED = """
from burstline.kernels.compiled import inner

@inner
def step(number):
    return number + {}
"""
HOST = """
import numba
from burstline.user import stepped

@numba.njit(cache=True)
def own():
    return 0

print(stepped(own()), len(stepped.stats.cache_hits))
"""


def test_an_inner_function_runs_as_python():
    item, vector = inner(lambda array, i: array[i]), inner(lambda array: load(array, 0, 4))
    assert item(np.arange(4), 3) == 3
    with pytest.raises(IndexError):
        item(np.arange(4), 10**9)
    with pytest.raises(NotImplementedError):
        vector(np.arange(4))


def test_kernels_are_kept_apart_from_the_hosts_until_an_import_changes(tmp_path):
    package = tmp_path / "burstline"
    unneeded = shutil.ignore_patterns("__pycache__", "data", "static")
    shutil.copytree(Path(burstline.__file__).parent, package, ignore=unneeded)
    (package / "user.py").write_text(USER)
    (tmp_path / "host.py").write_text(HOST)
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    env = {**os.environ, "BURSTLINE_CACHE": str(ours), "NUMBA_CACHE_DIR": str(theirs)}

    def result_and_hits(step):
        (package / "used.py").write_text(USED.format(step))
        return subprocess.check_output([sys.executable, "-B", tmp_path / "host.py"], env=env).split()

    assert [result_and_hits(step) for step in (1, 1, 2)] == [[b"1", b"0"], [b"1", b"1"], [b"2", b"0"]]
    for folder, module in ((ours, "user"), (theirs, "host")):
        assert {path.name.split(".")[0] for path in folder.rglob("*.nbi")} == {module}
