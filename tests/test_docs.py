"""The manual stays true: its examples run, its links lead somewhere, and its names exist."""

import bz2
import re
import shlex
import shutil
import time
from datetime import timedelta
from functools import reduce
from importlib import import_module
from pathlib import Path

import click
import polars as pl
import pytest

from burstline import cli
from burstline.evaluation.demo import demo_posts
from burstline.evaluation.simulate import at, chatter, combine, event
from tests.alerts.test_alerts import hook  # noqa: F401 (a fixture)
from tests.cli.test_watch import wait_for, watching
from tests.servers.jetstream import JetstreamServer, commit

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
JOURNALIST, ANALYST = (ROOT / "docs" / "guides" / f"{name}.md" for name in ("journalist", "analyst"))
MANUAL = [page for page in PAGES if page.name != "benchmarks.md"]  # that one needs the real streams
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# Only these commands are ever run, and never through a shell. The rest need a network or do not end.
LOCAL = {"detect", "export", "explain", "convert", "demo", "segment", "evaluate"}
LOCAL |= {"wiki build", "wiki spikes", "wiki lag"}
NOT_LOCAL = ("scheduler", "url", "urls", "speed", "serve")

DUMP = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="en">
<siteinfo><namespaces><namespace key="0" /></namespaces></siteinfo>
<page><title>Ferry</title><ns>0</ns><revision><text>It sails to [[Port Elwin]].</text></revision></page>
<page><title>Port Elwin</title><ns>0</ns><revision><text>It has a [[ferry]].</text></revision></page>
</mediawiki>"""


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return FENCE.sub("", text_of(page))


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """A folder with small inputs, under the names that the examples use."""
    folder = tmp_path_factory.mktemp("stock")
    posts = combine(chatter(days=2, posts_per_day=600), event(at(day=1, hour=9), 120, hours=2, reposts=0.5))
    posts = posts.with_columns(
        region=pl.Series(["north", "south"]).sample(len(posts), with_replacement=True, seed=0)
    )
    for name in ("exports", "views"):
        (folder / name).mkdir()
    posts.write_csv(folder / "posts.csv")
    posts.write_csv(folder / "exports" / "posts.csv")
    posts.write_ndjson(folder / "posts.jsonl")
    posts.select("time", "text", user=pl.struct(id_str="author")).write_ndjson(folder / "tweets.jsonl")
    posts.write_parquet(folder / "posts.parquet")
    posts.head(600).write_parquet(folder / "may.parquet")
    posts.slice(600).write_parquet(folder / "june.parquet")

    name = posts.drop_nulls("label")["text"][0]
    hours = [at(day=0, hour=0) + timedelta(hours=hour) for hour in range(-48, 56)]
    views = [(hour, "Tea", 50_000) for hour in hours]
    views += [(hour, name, 9000 if hour == at(day=1, hour=11) else 20) for hour in hours]
    pl.DataFrame(views, ["hour_end", "title", "views"], orient="row").write_csv(
        folder / "views" / "views.csv"
    )
    dump = folder / "simplewiki-latest-pages-articles-multistream.xml.bz2"
    dump.write_bytes(bz2.compress(DUMP.encode()))
    return folder


def command_lines(script):
    """The arguments of each `burstline` command in a shell script, wherever it stands in a pipe."""
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        while words:
            end = next((i for i, word in enumerate(words) if word in ("|", "&&")), len(words))
            if Path(words[0]).name == "burstline":
                yield words[1:end]
            words = words[end + 1 :]


def parse(args):
    """The command's name and parameters, without running it."""
    command, names = cli.burstline, []
    while isinstance(command, click.Group) and not args[0].startswith("-"):
        command, names, args = command.commands[args[0]], [*names, args[0]], args[1:]
    try:
        return " ".join(names), command.make_context("burstline", list(args)).params
    except click.exceptions.Exit:  # --help or --version
        return "", {}


def is_local(name, params):
    if any(params.get(option) for option in NOT_LOCAL):
        return False
    if name == "watch":  # a replay ends by itself, and --db keeps its store out of the user's data folder
        files = all(Path(source).suffix for source in params["sources"])
        return files and params["db"] is not None and not params["pageviews"]
    return name in LOCAL


def blocks(page, wanted):
    return [code for language, code in FENCE.findall(text_of(page)) if language == wanted]


def has_examples(page):
    """Two of the guides need inputs of their own, and have their own tests."""
    return page not in (JOURNALIST, ANALYST) and bool(blocks(page, "sh") or blocks(page, "python"))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, stock, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stock, tmp_path / "work"))
    monkeypatch.delenv("BURSTLINE_ALERT", raising=False)
    names = {}  # a page's examples build on one another
    for language, code in FENCE.findall(text_of(page)):
        if language == "python" and page in MANUAL:
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            for args in command_lines(code):
                if is_local(*parse(args)) and page in MANUAL:
                    assert cli.main(args) == 0, shlex.join(args)


@pytest.fixture(scope="module")
def week():
    return demo_posts()


def test_the_journalist_gets_what_the_guide_shows(week, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    week.drop("label").write_csv("posts.csv")
    for args in command_lines("".join(blocks(JOURNALIST, "sh"))):
        assert is_local(*parse(args))
        assert cli.main(args) == 0, shlex.join(args)
    listing, briefing = (shown.split() for shown in blocks(JOURNALIST, "text"))
    brief = text_of(Path("brief.md"))
    assert " ".join(listing) in " ".join(capsys.readouterr().out.split())
    assert " ".join(briefing) in " ".join(brief.split())
    assert "Sport" not in brief
    assert pl.read_csv("evidence.csv")["text"].str.contains("Silver Petrel").any()


def frames(posts, seconds=0):
    """The posts as Jetstream sends them, spread over the seconds before now."""
    now, step = time.time_ns() // 1000, max(seconds * 10**6 // len(posts), 1)
    rows = posts.select("author", "id", "text").iter_rows()
    return [commit(now - (len(posts) - n) * step, *row) for n, row in enumerate(rows)]


def test_the_analyst_is_alerted_to_the_chosen_events_alone(week, hook, tmp_path, monkeypatch, capsys):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    follow, export, alert = command_lines("".join(blocks(ANALYST, "sh")))
    assert not any(parse(args)[1][name] for args in (follow, alert) for name in ("urls", "pageviews"))
    talk = week.filter(pl.col("label").is_null())

    def run(args, *towns):
        """Follow the local server while each town's news breaks, and then stop as a user would."""
        with watching(*args[1:], "--url", feed.url()) as process:
            for town in towns:
                label = week.filter(pl.col("text").str.contains(town)).drop_nulls("label")["label"][0]
                feed.publish(frames(week.filter(label=label)))
                wait_for("live.db", f"SELECT count(*) = {len(feed.events)} FROM posts")
            process.terminate()
            assert process.wait(30) == 0

    with JetstreamServer(frames(talk.head(1500), seconds=2 * 3600)) as feed:
        run([*follow, "--port", 0], "Arequipa", "Antwerp")
        assert cli.main(export) == 0
        listing = capsys.readouterr().out
        assert "Arequipa" in listing
        assert "Antwerp" not in listing

        monkeypatch.setenv("BURSTLINE_ALERT", hook.url)
        run(alert, "Dunedin", "Bergen")
    events = [body["event"] for body in hook.got if body["type"] == "event"]
    assert {(event["kind"], event["place"]["name"]) for event in events} == {("disaster", "Bergen")}
    assert cli.main(["export", "--db", "live.db"]) == 0
    assert "Dunedin" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "local"),
    [
        ("detect posts.csv", True),
        ("watch posts.csv --db a.db", True),
        ("watch posts.csv", False),
        ("watch bluesky --db a.db", False),
        ("watch - --db a.db", False),
        ("watch posts.csv --db a.db --serve", False),
        ("watch posts.csv --db a.db --speed 60x", False),
        ("watch posts.csv --db a.db --alert URL", False),
        ("watch posts.csv --db a.db --pageviews live", False),
        ("detect posts.csv --scheduler ADDRESS", False),
        ("serve --db a.db", False),
        ("wiki pageviews --from 2024-05-01 --to 2024-05-02 -o views", False),
    ],
)
def test_only_local_commands_would_be_run(line, local):
    assert is_local(*parse(line.split())) == local


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_no_example_hides_outside_a_fence(page):
    assert not re.findall(r"^ {4}burstline .*", prose_of(page), re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_readme_leads_to_every_page():
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES[1:]]
    assert [path for path in paths if f"({path}" not in text_of(PAGES[0])] == []


@pytest.mark.parametrize("name", ["twevent.md", "first-story.md", "confirmation.md", "fused.md"])
def test_tables_name_real_code(name):
    rows = re.findall(r"\| `(\w+\.[\w.]+)` \| (`.*`) \|$", text_of(ROOT / "docs" / name), re.MULTILINE)
    assert rows
    for module, functions in rows:
        for function in re.findall(r"`(.*?)`", functions):
            assert callable(reduce(getattr, function.split("."), import_module(f"burstline.{module}")))


def commands(command=cli.burstline, name="burstline"):
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


def test_every_command_and_option_is_documented():
    manual = "\n".join(map(text_of, PAGES))
    options = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", manual))
    for name, command in commands():
        assert name in text_of(ROOT / "docs" / "commands.md")
        taken = {flag for param in command.params if isinstance(param, click.Option) for flag in param.opts}
        assert taken <= options, name
