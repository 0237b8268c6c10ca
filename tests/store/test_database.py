import os
import sqlite3
from contextlib import closing

import pytest

import burstline
from burstline.errors import BurstlineError
from burstline.store import Store


def test_a_second_writer_is_refused_until_the_first_has_closed(tmp_path):
    path = tmp_path / "a b?#.db"
    with Store.open(path) as store:
        store.set("posts", 3)
        with pytest.raises(BurstlineError, match="Another `burstline watch` is writing"):
            Store.open(path)
        with Store.read(path) as reader:
            assert reader.get("posts") == 3
    with Store.open(path) as store:
        assert store.get("posts") == 3


@pytest.mark.parametrize("opening", [Store.open, Store.read])
def test_other_files_are_refused_and_left_alone(tmp_path, opening):
    (tmp_path / "posts.csv").write_text("time,text\n" * 100)
    with closing(sqlite3.connect(tmp_path / "other.db")) as db:
        db.execute("CREATE TABLE mine (x)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        with pytest.raises(BurstlineError, match="not a Burstline store"):
            opening(path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_newer_store_is_refused(tmp_path):
    with Store.open(tmp_path / "a.db") as store:
        store.db.execute("PRAGMA user_version = 99")
    with pytest.raises(BurstlineError, match="newer Burstline"):
        Store.open(tmp_path / "a.db")


def test_a_missing_folder_or_store_is_named(tmp_path):
    with pytest.raises(BurstlineError, match="folder that exists"):
        Store.open(tmp_path / "nowhere" / "a.db")
    with pytest.raises(BurstlineError, match="There is no store"):
        Store.read(tmp_path / "a.db")


@pytest.mark.skipif(os.name == "nt", reason="needs Unix permissions")
def test_a_new_store_and_a_saved_detector_are_their_owners_alone(tmp_path):
    umask = os.umask(0)
    try:
        burstline.Detector("edcow").save(tmp_path / "detector")
        with Store.open(tmp_path / "a.db"):
            modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    finally:
        os.umask(umask)
    assert modes == dict.fromkeys(["detector", "a.db", "a.db-wal", "a.db-shm", "a.db-lock"], 0o600)
    (tmp_path / "a.db").chmod(0o640)
    with Store.open(tmp_path / "a.db"):
        assert (tmp_path / "a.db").stat().st_mode & 0o777 == 0o640
