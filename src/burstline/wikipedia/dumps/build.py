"""The order of a build's steps, and how it resumes."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, as_completed
from functools import cache
from pathlib import Path
from threading import Semaphore
from typing import Any, NamedTuple

import polars as pl

from burstline.errors import BurstlineError
from burstline.kernels.cache import source_digest
from burstline.system import progress
from burstline.system.atomic import replacing
from burstline.system.cluster import executor
from burstline.wikipedia.dumps import steps
from burstline.wikipedia.dumps.pages import Part, Site, parts_of, site_of
from burstline.wikipedia.phrases import FORMAT, SHIPPED

_WORK = ".burstline-build"
_LARGE_WIKI = 500_000  # articles. Beyond this, phrases that only one links would swamp the table.
_STEP_BYTES = 10**9  # the memory that one step may need, which the next two limits keep it to
_RANGE_ROWS = 400_000
_SIEVE_BYTES = 1 << 28


class Built(NamedTuple):
    path: Path
    language: str
    articles: int
    phrases: int


def build(dumps: Sequence[Path], folder: Path, memory: int, scheduler: str | None = None) -> Built:
    """Make `folder`/phrases.parquet from the files of one dump, in about `memory` bytes at most."""
    paths = sorted({path.resolve() for path in dumps})
    parts = [part for path in paths for part in parts_of(path)]
    sites = {part.path: site_of(part) for part in parts if not part.start}
    language = _language(sites)
    try:
        with executor(scheduler) as pool:
            work = _work_folder(folder.resolve(), parts)
            articles, words, phrases = _run(pool, work, parts, sites, memory)
        progress.report("Writing the table")
        facts = {"burstline_format": FORMAT, "language": language, "words": str(words)}
        draft = work / "draft.parquet"
        steps.scan(work, "table").drop("key").sink_parquet(draft, metadata=facts)
        draft.replace(folder / SHIPPED.name)
        shutil.rmtree(work.parent)
    except OSError as error:
        cause = error.strerror or error
        raise BurstlineError(f"Cannot build in {folder}: {cause}. Put that right and run it again.") from None
    return Built(folder / SHIPPED.name, language, articles, phrases)


def _run(
    pool: Executor, work: Path, parts: list[Part], sites: dict[Path, Site], memory: int
) -> tuple[int, int, int]:
    def total(activity: str, step: Callable[..., int], jobs: Sequence[tuple[Any, ...]]) -> int:
        progress.report(activity, 0)
        futures = [pool.submit(_once, step, work, number, job, memory) for number, job in enumerate(jobs)]
        try:
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                progress.report(activity, done / len(futures))
            return sum(future.result() for future in futures)
        finally:
            for future in futures:
                future.cancel()

    def ranges(rows: int) -> list[steps.KeyRange]:
        count = 1 + rows // _RANGE_ROWS
        return [steps.KeyRange(number, count) for number in range(count)]

    jobs = [(number, part, sites[part.path]) for number, part in enumerate(parts)]
    articles = total("Reading articles (step 1 of 5)", steps.read_part, jobs)
    links = steps.scan(work, "links").select(pl.len()).collect().item() if articles else 0
    if not links:
        shutil.rmtree(work.parent)
        raise BurstlineError(f"{parts[0].path} has no articles with links. Give a pages-articles file.")
    fewest = 2 if articles > _LARGE_WIKI else 1
    pieces = total("Gathering links (step 2 of 5)", steps.gather_links, [(k, fewest) for k in ranges(links)])
    sieve_bytes = min(1 << (4 * pieces).bit_length(), _SIEVE_BYTES)
    total("Listing phrases (step 3 of 5)", steps.make_sieve, [(sieve_bytes,)])
    shards = list(enumerate(steps.files(work, "text")))
    words = total("Counting phrases (step 4 of 5)", steps.count_shard, shards)
    phrases = total("Adding up (step 5 of 5)", steps.finish_range, [(k,) for k in ranges(pieces // 2)])
    return articles, words, phrases


def _once(step: Callable[..., int], work: Path, number: int, job: tuple[Any, ...], memory: int) -> int:
    """Take a step, unless an earlier run left its result."""
    marker = work / f"{step.__name__}-{number}.done"
    if not marker.exists():
        with _room(memory):
            result = step(work, *job)
        with replacing(marker) as file:
            file.write(b"%d" % result)
    return int(marker.read_bytes())


@cache
def _room(memory: int) -> Semaphore:
    """Limits the steps under way in this process, however many threads it has."""
    return Semaphore(max(1, memory // _STEP_BYTES - 1))


def _language(sites: dict[Path, Site]) -> str:
    (first, site), *others = sites.items()
    for path, other in others:
        if other.language != site.language:
            raise BurstlineError(
                f"{first} is in {site.language}, but {path} in {other.language}. Build a table for each."
            )
    return site.language


def _work_folder(folder: Path, parts: list[Part]) -> Path:
    """Named after all that shapes the work, so that nothing is resumed from another build."""
    recipe = [(part, part.path.stat().st_mtime_ns) for part in parts], source_digest(__name__)
    work = folder / _WORK / hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]
    if work.parent.exists() and not work.exists():
        shutil.rmtree(work.parent)
    work.mkdir(parents=True, exist_ok=True)
    return work
