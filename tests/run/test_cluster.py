"""A real scheduler and two worker processes, on loopback."""

import gc
import os
import socket
import tempfile
from pathlib import Path

import polars as pl
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

from burstline import BurstlineError, detect
from burstline.evaluation import simulate as sim
from burstline.system import cluster
from burstline.wikipedia.dumps.build import build
from tests.wikipedia.test_build import XML


class DieOnce(WorkerPlugin):
    """Ends the first worker to start a second task, without warning."""

    def __init__(self, marker):
        self.marker, self.started = marker, 0

    def transition(self, key, start, finish, **details):
        self.started += finish == "executing"
        if self.started == 2 and not self.marker.exists():
            self.marker.touch()
            os._exit(1)


@pytest.fixture(scope="module")
def client():
    places = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **places) as workers,
        Client(workers, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    path = tmp_path_factory.mktemp("cluster") / "posts.parquet"
    regions = (sim.simulate(days=3, events=2, seed=seed) for seed in range(3))
    pl.concat(
        posts.with_columns(pl.col("id") + f"-{number}", region=number) for number, posts in enumerate(regions)
    ).write_parquet(path)
    return path


@pytest.mark.parametrize("options", [{"method": "twevent"}, {"by": "region"}], ids=["twevent", "groups"])
def test_the_output_is_a_local_runs_though_a_worker_dies(client, posts, options, tmp_path):
    client.register_plugin(DieOnce(tmp_path / "died"), name="die")
    remote, local = detect(posts, scheduler=client.scheduler.address, **options), detect(posts, **options)
    assert (tmp_path / "died").exists()
    assert remote.events == local.events != []
    assert (remote.ongoing, remote.summary()) == (local.ongoing, local.summary())
    assert remote.posts().equals(local.posts())
    if "by" in options:
        assert remote.assignments().equals(local.assignments())


def test_a_phrase_table_is_a_local_builds_though_a_worker_dies(client, tmp_path):
    dump = tmp_path / "dump.xml"
    dump.write_bytes(XML)
    client.register_plugin(DieOnce(tmp_path / "died"), name="die")
    remote = build([dump], tmp_path / "remote", 8 * 10**9, client.scheduler.address)
    local = build([dump], tmp_path / "local", 8 * 10**9)
    assert (tmp_path / "died").exists()
    assert remote.phrases > 0
    assert pl.read_parquet(remote.path).equals(pl.read_parquet(local.path))


def test_edcow_from_a_relative_path_leaves_nothing_behind(client, posts, tmp_path, monkeypatch):
    monkeypatch.chdir(posts.parent)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    remote = detect(posts.name, method="edcow", scheduler=client.scheduler.address)
    assert remote.events == detect(posts, method="edcow").events != []
    assert list(tmp_path.iterdir())
    del remote
    gc.collect()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("source", "method", "cause"),
    [(Path("gone.csv"), "twevent", "gone.csv"), ("-", "twevent", "only files"), ("a.csv", "fused", "--by")],
)
def test_what_workers_cannot_do_is_explained(client, source, method, cause):
    with pytest.raises(BurstlineError, match=cause):
        detect(source, method=method, scheduler=client.scheduler.address)


def test_a_scheduler_that_does_not_answer_is_explained(posts, monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(BurstlineError, match="No Dask scheduler answers"):
            detect(posts, method="twevent", scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
