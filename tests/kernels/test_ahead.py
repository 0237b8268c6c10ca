import os

import pytest

import burstline
from burstline.detectors.fused.developments import _search, rehearse_search
from burstline.detectors.fused.follow import follow, rehearse
from burstline.evaluation.demo import demo_posts
from burstline.kernels import ahead

SMALL = "burstline.kernels.arrays"  # it has no kernel, so its code is never in the cache


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


def test_the_rehearsals_compile_what_a_run_uses():
    burstline.detect(demo_posts())
    compiled = follow.signatures, _search.signatures
    rehearse()
    rehearse_search()
    assert (follow.signatures, _search.signatures) == compiled


def test_the_helper_is_waited_for_and_shares_the_cache(monkeypatch, tmp_path):
    note = tmp_path / "note"
    program = f"import os; open({str(note)!r}, 'w').write(os.environ['BURSTLINE_CACHE'])"
    monkeypatch.setattr(ahead, "_PROGRAM", program)
    with ahead.compiling_ahead(SMALL):
        ahead.wait_for(SMALL, meanwhile=lambda: None)
        assert note.read_text() == str(ahead.cache_root())


def test_the_helper_ends_with_a_run_that_stops_early(monkeypatch):
    monkeypatch.setattr(ahead, "_PROGRAM", "import time; time.sleep(600)")
    with ahead.compiling_ahead(SMALL):
        helper = ahead._helpers[SMALL]
    assert helper.returncode


def test_no_helper_starts_for_code_that_is_cached():
    rehearse()
    with ahead.compiling_ahead(follow.__module__):
        assert not ahead._helpers
