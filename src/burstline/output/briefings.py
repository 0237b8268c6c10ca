"""A result's briefing."""

from os import PathLike
from pathlib import Path

import polars as pl

from burstline.briefing import markdown
from burstline.briefing.entries import Plan, Quoted, Section, quoted_ids, sections
from burstline.output.outcome import Outcome
from burstline.settings import zone
from burstline.since import start_of_report
from burstline.system.atomic import replacing


def sections_of(result: Outcome, every: str, top: int) -> list[Section]:
    plan = Plan(every, top, zone(result.settings.timezone), start_of_report(result.reading))
    events = [*result.events, *result.ongoing]
    rows = result.stream.select(pl.Series(quoted_ids(events), dtype=pl.String)).select("id", "time", "url")
    return sections(events, {name: Quoted(time, url) for name, time, url in rows.iter_rows()}, plan)


def text(result: Outcome, every: str, top: int) -> str:
    return markdown.document(sections_of(result, every, top), zone(result.settings.timezone))


def write(document: str, path: str | PathLike[str]) -> None:
    with replacing(Path(path)) as file:
        file.write(document.encode())
