import sqlite3
from contextlib import closing

from burstline.system.sqlite import sqlite_uri


def test_the_server_of_a_unc_path_becomes_part_of_the_path(tmp_path):
    assert sqlite_uri("file://server/share/a.db") == "file:////server/share/a.db"
    assert sqlite_uri("file:///C:/a.db") == "file:///C:/a.db"
    # Where two slashes mean the root, the first folder can stand in for a server.
    with closing(sqlite3.connect(sqlite_uri(f"file:/{tmp_path}/a.db"), uri=True)):
        assert (tmp_path / "a.db").exists()
