import numpy as np
import pytest

from burstline.kernels import cache


@pytest.mark.parametrize("damage", [lambda data: data[:400], lambda data: b"", lambda data: data[:-1] + b"!"])
def test_a_table_is_built_once_and_again_if_damaged(tmp_path, monkeypatch, damage):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    builds = []

    def build():
        builds.append(1)
        return [np.arange(100), np.eye(2)]

    def load():
        return [array.tolist() for array in cache.cached_arrays("table", build)]

    build.__module__ = "burstline.kernels.arrays"
    assert load() == load() == [list(range(100)), [[1, 0], [0, 1]]]
    assert len(builds) == 1
    (path,) = (tmp_path / "tables").glob("*.arrays")
    path.write_bytes(damage(path.read_bytes()))
    assert load()[1] == load()[1] == [[1, 0], [0, 1]]
    assert len(builds) == 2


def test_an_unusable_folder_gives_way_to_a_temporary_one(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BURSTLINE_CACHE", str(tmp_path / "file" / "cache"))
    assert cache.cache_root.__wrapped__().is_dir()


@pytest.mark.parametrize(("edited", "changes"), [("user", True), ("used", True), ("other", False)])
def test_the_digest_follows_imports(tmp_path, monkeypatch, edited, changes):
    package = tmp_path / "burstline"
    package.mkdir()
    for name, source in {"user": "from burstline.used import x\n", "used": "x = 1\n", "other": ""}.items():
        (package / f"{name}.py").write_text(source)
    monkeypatch.setattr(cache, "_PACKAGES", tmp_path)
    monkeypatch.setattr(cache, "source_digest", cache.source_digest.__wrapped__)
    before = cache.source_digest("burstline.user")
    (package / f"{edited}.py").write_text("x = 2\n")
    assert (cache.source_digest("burstline.user") != before) == changes
