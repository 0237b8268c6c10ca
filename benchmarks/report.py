"""How large a report is, how long it takes to write, and how soon a browser shows its events.

python -m benchmarks.report [STREAM...]
"""

import shutil
import statistics
import time
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

import burstline
from benchmarks import streams

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
_RUNS = 5


def seconds_to_open(report: Path) -> float:
    """The median time from asking for the file to a link to an event being on screen."""
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        for _ in range(_RUNS):
            page = browser.new_page()
            began = time.perf_counter()
            page.goto(report.as_uri())
            page.locator('a[href^="#/event/"]').first.wait_for()
            times.append(time.perf_counter() - began)
            page.close()
    return statistics.median(times)


@click.command()
@click.argument("names", metavar="[STREAM]...", nargs=-1)
def main(names: tuple[str, ...]) -> None:
    """Measure the report for each real or built stream: by default, reddit-2013 and fortnight."""
    streams.BUILT.mkdir(parents=True, exist_ok=True)
    for name in names or ("reddit-2013", "fortnight"):
        source = streams.build(name) if name in streams.DAYS else streams.SOURCES / f"{name}.parquet"
        result, report = burstline.detect(source), streams.BUILT / f"{name}.html"
        began = time.perf_counter()
        result.write(report)
        writing = time.perf_counter() - began
        click.echo(
            f"{name}: {result.stream.summary.posts:,} posts, {len(result):,} events, "
            f"{report.stat().st_size / 1e6:.2f} MB, written in {writing:.2f} s, "
            f"usable in {seconds_to_open(report):.2f} s"
        )


if __name__ == "__main__":
    main()
