"""The command's own behaviour, with detection replaced by prepared results."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import fields

import pytest

import burstline
from burstline.cli import main
from burstline.settings import CHOICES, ReadOptions, Settings
from tests.output.samples import event, result

# The command in a process of its own, with an event that no Western code page can spell.
PREPARED = """
import sys, burstline, burstline.cli
from tests.output.samples import event, result
burstline.detect = lambda source, **options: result([event(headline="Fire \\u706b")] * 30)
sys.exit(burstline.cli.main())
"""


@pytest.fixture
def detect_with(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return lambda function: monkeypatch.setitem(vars(burstline), "detect", function)


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"burstline {burstline.__version__}\n"


def test_no_arguments_list_the_commands(capsys):
    assert main([]) == 2
    listing = capsys.readouterr().err
    assert all(f"\n  {name} " in listing for name in ("demo", "detect", "evaluate", "segment"))


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "burstline", "detect", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "numpy", "polars", "rich", "importlib.metadata"}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["detcet"], "detcet"),
        (["detect"], "INPUT"),
        (["detect", "p.csv", "--tpo", "3"], "--tpo"),
        (["detect", "p.csv", "--top", "0"], "--top"),
        (["detect", "p.csv", "--tau", "high"], "--tau"),
        (["detect", "p.csv", "-o"], "-o"),
        (["detect", "p.csv", "-o", "events.txt"], ".jsonl"),
        (["detect", "p.csv", "-o", "a.csv", "--posts", "a.csv"], "twice"),
        (["demo", "--posts", "absent/a.csv"], "no folder"),
        (["demo", "--seed", "-1"], "--seed"),
        (["detect", "p.csv", "--project", "en"], "--project is for page views"),
        (["detect", "p.csv", "--new-page-views", "5"], "--new-page-views is for page views"),
        (["watch", "p.csv", "--db", "a.db", "--project", "fr"], "--project is for page views"),
        (["watch", "p.csv", "--db", "a.db", "--mirror", "http://127.0.0.1"], "--mirror is for page views"),
    ],
)
def test_a_mistake_gets_one_line_before_any_work(detect_with, capsys, args, cause):
    detect_with(lambda *args, **options: pytest.fail("detection started"))
    assert main(args) != 0
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err


def test_every_setting_is_an_option_with_the_same_default(detect_with):
    received = {}
    detect_with(lambda source, **options: received.update(options) or result([]))
    assert main(["detect", "p.csv"]) == 0
    defaults = {field.name: field.default for field in fields(ReadOptions) + fields(Settings)}
    unchosen = {name: received.pop(name) for name in CHOICES}
    assert not any(unchosen.values())
    assert received == defaults | {"columns": False}  # only --posts needs them


@pytest.mark.parametrize(("top", "listed", "written"), [([], 20, 30), (["--top", "2"], 2, 2)])
def test_top_limits_files_only_when_given(detect_with, tmp_path, capsys, top, listed, written):
    detect_with(lambda source, **options: result([event(id=str(n)) for n in range(30)]))
    assert main(["detect", "p.csv", "-o", "e.jsonl", "-o", "e.csv", "--posts", "all.jsonl", *top]) == 0
    out = capsys.readouterr().out
    assert out.count("port elwin") == listed
    assert "Found 30 events" in out
    lines = {path.name: path.read_text().splitlines() for path in tmp_path.iterdir()}
    assert [json.loads(line)["id"] for line in lines["e.jsonl"]] == [str(n) for n in range(written)]
    assert (len(lines["e.csv"]), len(lines["all.jsonl"])) == (written + 1, written * 3)


def test_ctrl_c_is_quiet(detect_with, capsys):
    def interrupted(source, **options):
        raise KeyboardInterrupt

    detect_with(interrupted)
    assert main(["detect", "p.csv"]) == 130
    assert capsys.readouterr().err.strip() == ""


def test_a_closed_pipe_is_quiet_and_the_file_is_still_written(tmp_path, pytestconfig):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", PREPARED, "detect", "p.csv", "-o", tmp_path / "e.jsonl"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, cwd=pytestconfig.rootpath)
    os.close(writer)
    assert b"Error" not in done.stderr
    assert len((tmp_path / "e.jsonl").read_bytes().splitlines()) == 30


def test_a_console_without_unicode_gets_question_marks(pytestconfig):
    command = [sys.executable, "-c", PREPARED, "detect", "p.csv"]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert b"Fire ?" in subprocess.check_output(command, env=environment, cwd=pytestconfig.rootpath)


def test_redirected_output_is_utf_8_whatever_the_systems_code_page(pytestconfig):
    command = [sys.executable, "-c", PREPARED, "detect", "p.csv"]
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    assert "Fire 火" in subprocess.check_output(command, env=environment, cwd=pytestconfig.rootpath).decode()


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_a_terminated_command_leaves_no_temporary_files(tmp_path):
    program = """
import signal, tempfile, burstline, burstline.cli
def detect(source, **options):
    burstline.folder = tempfile.TemporaryDirectory()
    signal.raise_signal(signal.SIGTERM)
burstline.detect = detect
burstline.cli.program()
"""
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program, "detect", "p.csv"], env=environment)
    assert (done.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])
