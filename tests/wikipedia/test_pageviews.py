import bz2
import gzip
from datetime import UTC, datetime

import pytest

from burstline.errors import BurstlineError
from burstline.wikipedia import dump_files
from burstline.wikipedia.pageviews import read_hours

NAME = "pageviews-20240301-010000.gz"
GOOD = gzip.compress(b"".join(b"en Page_%d %d 0\n" % (page, page) for page in range(1, 500)), mtime=0)


def at(hour):
    return datetime(2024, 3, 1, hour, tzinfo=UTC)


def read(paths, project="en"):
    notes = []
    hours = read_hours(paths, project, notes)
    return {hour: dict(rows.group_by("title").sum().rows()) for hour, rows in hours}, notes


@pytest.mark.parametrize("block", [7, 1 << 20])
def test_an_hourly_file_adds_desktop_and_mobile_and_keeps_articles(tmp_path, monkeypatch, block):
    monkeypatch.setattr(dump_files, "_BLOCK", block * 8)
    lines = [
        *(
            '"" Lamp 1 0',
            "de Lampe 4 0",
            "de Spezial:Suche 9 0",
            "en - 9 0",
            "en Main_Page 9 0",
            "en Lamp 3 0",
        ),
        *("en Special:Search 9 0", "en User_talk:Moss 9 0", "en Tide:_A_Film 2 0", "en Caf%C3%A9 1 0"),
        *(r'en "\"Odd\"_Song" 2 0', 'en "Quoted" 2 0', "en 100%_Wool 1 0", "en A%0AB 1 0", "en.d Lamp 50 0"),
        *("en.m Café 5 0", "en.m Lamp 4 0", "en.m.d Lamp 50 0", "eo Lamp 50 0"),
    ]
    (tmp_path / NAME).write_bytes(gzip.compress("\n".join([*lines, ""]).encode()))
    views = {"Lamp": 7, "Tide: A Film": 2, "Café": 6, '"Odd" Song': 2, '"Quoted"': 2, "100% Wool": 1}
    assert read(tmp_path) == ({at(0): views}, [])
    assert read(tmp_path, "DE.wikipedia.org")[0] == {at(0): {"Lampe": 4}}


def test_pagecounts_may_hold_a_little_nonsense(tmp_path):
    text = b"En Moss%27s 2 99\nen Moss's 1 99\nen.mw en 900 9\nen two words 1 5\nen B\xe9 1 9\n"
    (tmp_path / "pagecounts-20240301-020003.gz").write_bytes(gzip.compress(text + b"en Lamp 1 9\n" * 200))
    hours, notes = read(tmp_path)
    assert hours == {at(1): {"Moss's": 3, "Lamp": 200}}
    assert "1 unreadable line" in notes[0]


def test_daily_letters_name_the_start_and_an_hour_counts_once(tmp_path):
    text = (
        b"en.wikibooks Lamp 1 desktop 9 A9\nen.wikipedia Lamp 12 desktop 15 A3X12\n"
        b"en.wikipedia Lamp null mobile-web 1 A1\nen.wikipedia Moss desktop 2 B2\n"
    )
    (tmp_path / "pageviews-20240301-user.bz2").write_bytes(bz2.compress(text))
    (tmp_path / NAME).write_bytes(GOOD)
    hours, notes = read(tmp_path)
    assert hours == {at(0): {"Lamp": 4}, at(1): {"Moss": 2}, at(23): {"Lamp": 12}}
    assert "21 hours from 2024-03-01 02:00" in notes[0]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        (NAME, b""),
        (NAME, GOOD[:-1]),
        (NAME, GOOD[:200]),
        (NAME, GOOD[:300] + bytes(20) + GOOD[320:]),
        (NAME, GOOD[:-8] + bytes(4) + GOOD[-4:]),
        (NAME, b"<html>Too many requests</html>"),
        (NAME, gzip.compress(b"en Lamp 3 0\nen Moss 1")),
        (NAME, gzip.compress(b"en Lamp 3 0\nen Moss many 0\n")),
        (NAME, gzip.compress(b"en Lamp 3 0\nen \n")),
        (NAME, gzip.compress(b"de Lampe 3 0\n")),
        ("pageviews-20240301-user.bz2", bz2.compress(b"en.wikipedia Lamp 1 desktop 3 A3\n")[:-5]),
        ("pageviews-20240301-user.bz2", bz2.compress(b"en.wikipedia Lamp 1 desktop 3\n")),
        ("views.parquet", b"PAR1 and no more"),
        ("views.csv", b"hour_end,title,views\n2024-03-01T01:00Z,Lamp,3\n2024-03-01T01:00Z,Mo"),
        ("views.csv", b"hour_end,title,views\n2024-03-01T01:30Z,Lamp,3\n"),
        ("views.csv", b"hour_end,title,views\nsoon,Lamp,3\n2024-03-01T01:00Z,Lamp,3\n"),
        ("views.csv", b"hour,title,views\n2024-03-01T01:00Z,Lamp,3\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_named(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(BurstlineError, match=name):
        read(tmp_path)


def test_tables_as_a_spreadsheet_saves_them_may_overlap(tmp_path):
    text = "My views\nViews;Title;Hour End\n1.200;Old_Lamp;01.03.2024 01:00\n;;\n0;Moss;01.03.2024 01:00\n"
    (tmp_path / "a.csv").write_text(text)
    (tmp_path / "b.csv").write_text(text + "5;Tide;01.03.2024 01:00\n")
    assert read(tmp_path)[0] == {at(0): {"Old Lamp": 1200, "Tide": 5}}
