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
NO_ROOM = """
import resource
import numpy as np
from burstline import BurstlineError
from burstline.kernels.cache import cached_arrays
from burstline.user import stepped

def build():
    return [np.arange(1000)]

build.__module__ = "burstline.user"
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for work in (lambda: stepped(0), lambda: cached_arrays("table", build)):
    try:
        work()
    except BurstlineError as error:
        print(error)
"""


def test_an_inner_function_runs_as_python():
    item, vector = inner(lambda array, i: array[i]), inner(lambda array: load(array, 0, 4))
    assert item(np.arange(4), 3) == 3
    with pytest.raises(IndexError):
        item(np.arange(4), 10**9)
    with pytest.raises(NotImplementedError):
        vector(np.arange(4))


@pytest.fixture
def host(tmp_path):
    """Runs a program that uses a kernel, and gives its result and its hits in the cache."""
    package = tmp_path / "burstline"
    unneeded = shutil.ignore_patterns("__pycache__", "data", "static")
    shutil.copytree(Path(burstline.__file__).parent, package, ignore=unneeded)
    (package / "user.py").write_text(USER)
    env = {
        **os.environ,
        "BURSTLINE_CACHE": str(tmp_path / "ours"),
        "NUMBA_CACHE_DIR": str(tmp_path / "theirs"),
    }

    def run(step=1, program=HOST):
        (package / "used.py").write_text(USED.format(step))
        (tmp_path / "host.py").write_text(program)
        return subprocess.check_output(
            [sys.executable, "-B", tmp_path / "host.py"], env=env, text=True
        ).strip()

    return run


def test_kernels_are_kept_apart_from_the_hosts_until_an_import_changes(tmp_path, host):
    assert [host(step) for step in (1, 1, 2)] == ["1 0", "1 1", "2 0"]
    for folder, module in (("ours", "user"), ("theirs", "host")):
        assert {path.name.split(".")[0] for path in (tmp_path / folder).rglob("*.nbi")} == {module}


def test_damaged_code_is_compiled_again(tmp_path, host):
    host()
    for kind in ("nbc", "nbi"):
        (path,) = (tmp_path / "ours").rglob(f"*.{kind}")
        data = bytearray(path.read_bytes())
        data[len(data) // 4] ^= 0xFF
        path.write_bytes(data)
        assert host() == "1 0"
    assert host() == "1 1"


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_full_disk_is_a_clear_error_and_leaves_no_damage(host):
    errors = host(program=NO_ROOM).splitlines()
    assert len(errors) == 2
    assert all("File too large. Free some space, or set BURSTLINE_CACHE" in error for error in errors)
    assert host() == "1 0"
