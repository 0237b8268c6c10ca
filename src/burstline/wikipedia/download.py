"""Downloading hourly page-view files. A file gets its name only once it is whole and its checksum holds."""

import re
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

import httpx
from isal import igzip

from burstline.errors import BurstlineError
from burstline.system import progress
from burstline.wikipedia.dump_files import DAMAGE, HOUR
from burstline.wikipedia.dump_server import CONNECTIONS, DumpServer
from burstline.wording import counted

T = TypeVar("T")
R = TypeVar("R")

_FIRST_PAGECOUNTS = datetime(2007, 12, 9, tzinfo=UTC)
_FIRST_PAGEVIEWS = datetime(2015, 5, 1, tzinfo=UTC)
_LONGEST = timedelta(days=366)
LATEST_PUBLICATION = timedelta(days=1)  # after the hour; two to three hours is usual


def download(
    start: datetime, end: datetime, folder: Path, mirror: str, contact: str | None, say: Callable[[str], None]
) -> None:
    """Fetch the hours that overlap the period, which is in UTC. The size is said before any is fetched."""
    hours = _hours(start, end)
    now = datetime.now(UTC)
    try:
        with closing(DumpServer(mirror, contact)) as server:
            for note in server.notes:
                say(note)
            folder.mkdir(parents=True, exist_ok=True)
            progress.report("Asking for the files' sizes")
            paths = _paths(server, [hour for hour in hours if hour + HOUR <= now])
            answers = _each(server, partial(size_of, server), paths.values())
            sizes = {
                path: size for path, size in zip(paths.values(), answers, strict=True) if size is not None
            }
            absent = [hour for hour in hours if paths.get(hour) not in sizes]
            late = [hour for hour in absent if now - (hour + HOUR) < LATEST_PUBLICATION]
            notes = _describe(sorted(set(absent) - set(late)), "not on the server")
            notes += _describe(late, "not yet published (that takes two to three hours)")
            if not sizes:
                raise BurstlineError(f"{' '.join(notes)} Try later, or check --from, --to and --mirror.")

            targets = {path: folder / path.rpartition("/")[2] for path in sizes}
            wanted = [path for path in sizes if not _is_whole(targets[path], sizes[path])]
            needed = sum(max(0, sizes[path] - _bytes_in(_partial(targets[path]))) for path in wanted)
            say(f"To download: {counted(len(wanted), 'file')}, {needed / 1e6:,.1f} MB.")
            for note in notes:
                say(note)
            if needed > shutil.disk_usage(folder).free:
                raise BurstlineError(f"There is not that much room in {folder}. Free some, or ask for less.")
            _each(server, lambda path: fetch(server, path, targets[path]), wanted)
    except OSError as error:
        raise BurstlineError(f"Cannot write to {folder}: {error.strerror}. Choose another folder.") from None
    say(f"{folder} holds {len(sizes):,} of the {counted(len(hours), 'hour')} asked for.")


def _hours(start: datetime, end: datetime) -> list[datetime]:
    if start >= end:
        raise BurstlineError("--from is not before --to. Give an earlier --from or a later --to.")
    if start < _FIRST_PAGECOUNTS:
        raise BurstlineError(f"Page views start on {_FIRST_PAGECOUNTS:%Y-%m-%d}. Give a later --from.")
    if end - start > _LONGEST:
        raise BurstlineError(f"That is over {_LONGEST.days} days, at about 1.4 GB each. Ask for fewer.")
    first = start.replace(minute=0, second=0, microsecond=0)
    return [first + step * HOUR for step in range(-((first - end) // HOUR))]


def pageviews_path(hour: datetime) -> str:
    """Where a server has the hour that starts then. The name and folder give the hour's end."""
    return f"other/pageviews/{hour + HOUR:%Y/%Y-%m/pageviews-%Y%m%d-%H}0000.gz"


def _paths(server: DumpServer, hours: list[datetime]) -> dict[datetime, str]:
    """Where each hour's file would be."""
    paths, listings = {}, {}
    for hour in hours:
        end = hour + HOUR
        if hour >= _FIRST_PAGEVIEWS:
            paths[hour] = pageviews_path(hour)
            continue
        # The old names end in the second at which they were written, which only the listing tells.
        month = f"other/pagecounts-raw/{end:%Y/%Y-%m}/"
        if month not in listings:
            listings[month] = server.ask("GET", month, lambda answer: answer.read().decode(errors="replace"))
        if name := re.search(rf"pagecounts-{end:%Y%m%d-%H}[0-9]{{4}}\.gz", listings[month]):
            paths[hour] = month + name[0]
    return paths


def _each(server: DumpServer, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Work on as many items at once as the server allows. An error or Ctrl-C stops the rest."""
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        try:
            return list(pool.map(work, items))
        except BaseException:
            server.stopped.set()
            raise


def size_of(server: DumpServer, path: str) -> int | None:
    """None if there is no such file, and 0 if the server does not tell its size."""
    answer = server.ask("HEAD", path, lambda answer: answer)
    return int(answer.headers.get("Content-Length", 0)) if answer.is_success else None


def _describe(hours: list[datetime], state: str) -> list[str]:
    if not hours:
        return []
    return [f"{counted(len(hours), 'hour')} {state}, the first from {hours[0]:%Y-%m-%d %H:%M} UTC."]


def fetch(server: DumpServer, path: str, target: Path) -> None:
    part = _partial(target)

    def rest() -> dict[str, str]:
        return {"Range": f"bytes={have}-"} if (have := _bytes_in(part)) else {}

    def save(answer: httpx.Response) -> None:
        if answer.status_code == HTTPStatus.NOT_FOUND:
            raise BurstlineError(f"{target.name} has just left the server. Run the command again.")
        if answer.is_success:  # or else nothing lies beyond what is here
            with part.open("ab" if answer.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
                for chunk in answer.iter_raw():
                    file.write(chunk)
                    server.raise_if_stopped()

    progress.report(f"Downloading {target.name}")
    for _ in range(2):  # Wikimedia rewrites files, so a resumed one may be half old: then start afresh
        server.ask("GET", path, save, rest)
        if _unpacks(part):
            part.replace(target)
            return
        part.unlink(missing_ok=True)
    raise BurstlineError(
        f"{target.name} is damaged on the server. Try another --mirror, or leave that hour out."
    )


def _is_whole(target: Path, size: int) -> bool:
    return size in (0, _bytes_in(target)) and _unpacks(target)


def _unpacks(path: Path) -> bool:
    try:
        with igzip.open(path) as file:  # type: ignore[no-untyped-call]
            return sum(map(len, iter(lambda: file.read(1 << 20), b""))) > 0
    except DAMAGE:
        return False


def _partial(target: Path) -> Path:
    return target.with_name(target.name + ".part")


def _bytes_in(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
