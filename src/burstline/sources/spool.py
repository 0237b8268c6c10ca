"""Posts that do not fit in memory, kept in temporary files and put in order there."""

import io
import tempfile
import threading
import weakref
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import IO

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import SECOND, detached
from burstline.system import progress

IN_MEMORY = 280 << 20  # bytes of posts; more than this goes to disk
PIECE = 32_768  # posts that are written and read together
_PIECES_A_PART = 6
_SAMPLES_A_PIECE = 128  # times from which the parts' edges are chosen


class Spool:
    """A list of frames on disk. The file has no name, so it goes even if the process is killed."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._entries: list[tuple[int, int, int, pl.Schema]] = []  # offset, bytes, rows and columns
        self._lock = threading.Lock()

    def append(self, frame: pl.DataFrame) -> None:
        buffer = io.BytesIO()
        filled = [column.name for column in frame if column.null_count() < len(frame)]
        frame[filled].write_ipc(buffer)
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(prefix="burstline-")  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            offset = self._file.seek(0, io.SEEK_END)
            self._entries.append((offset, self._file.write(buffer.getbuffer()), len(frame), frame.schema))
            self._file.flush()
        except OSError as error:
            raise BurstlineError(
                f"Cannot keep a large input in {tempfile.tempdir or 'a temporary folder'}: {error.strerror}. "
                "Set TMPDIR to a folder with more space."
            ) from None

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, number: int) -> pl.DataFrame:
        offset, size, rows, schema = self._entries[number]
        if not rows or self._file is None:
            return schema.to_frame()
        with self._lock:
            self._file.seek(offset)
            data = self._file.read(size)
        return widened(pl.read_ipc(data), schema)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return map(self.__getitem__, range(len(self)))


class Sorter:
    """Takes rows in any order, and gives them back in parts that follow each other in time."""

    def __init__(self) -> None:
        self._held: list[pl.DataFrame] = []
        self._size = 0.0
        self._first_pieces: list[pl.DataFrame] = []  # what did fit in memory stays there
        self._pieces = Spool()
        self._spans: list[tuple[int, int]] = []  # each piece's first and last time
        self._samples: list[int] = []

    @property
    def on_disk(self) -> bool:
        return bool(self._spans)

    def add(self, rows: pl.DataFrame) -> None:
        if len(rows):
            self._held.append(rows)
            self._size += sum(column.estimated_size() for column in rows if column.null_count() < len(rows))
        if self.on_disk or (self._size > IN_MEMORY and len(self._held) > 1):
            self._spill(PIECE)

    def parts(self) -> Iterator[pl.DataFrame]:
        """No second is split between parts, so the repeats of a post meet. A part is in no order."""
        if not self.on_disk:
            yield pl.concat(self._held, how="diagonal")
            return
        self._spill(1)
        starts = sorted(self._samples)[:: _PIECES_A_PART * min(_SAMPLES_A_PIECE, PIECE)]
        edges = [
            *sorted({start - start % SECOND for start in starts}),
            max(last for _, last in self._spans) + 1,
        ]
        for done, (start, end) in enumerate(pairwise(edges)):
            progress.report("Putting posts in order", done / len(edges))
            slices = []
            for number, (first, last) in enumerate(self._spans):
                if first < end and last >= start:
                    piece = self._piece(number)
                    low, high = piece["time"].to_physical().to_numpy().searchsorted([start, end]).tolist()
                    slices.append(piece if high - low == len(piece) else detached(piece[low:high]))
            yield pl.concat(slices, how="diagonal", rechunk=True)

    def _piece(self, number: int) -> pl.DataFrame:
        in_memory = len(self._first_pieces)
        return self._first_pieces[number] if number < in_memory else self._pieces[number - in_memory]

    def _spill(self, least: int) -> None:
        pieces = self._pieces if self.on_disk else self._first_pieces
        run: list[pl.DataFrame] = []
        while self._held:
            run.append(self._held.pop(0))
            if sum(map(len, run)) >= least:
                rows, run = pl.concat(run, how="diagonal"), []
                rows = rows if rows["time"].is_sorted() else rows.sort("time", maintain_order=True)
                for piece in rows.iter_slices(PIECE):
                    times = piece["time"].to_physical()
                    pieces.append(piece)
                    self._spans.append((times[0], times[-1]))
                    self._samples += times.gather_every(max(PIECE // _SAMPLES_A_PIECE, 1)).to_list()
        self._held = run


def widened(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """With exactly these columns. A constant null takes no memory."""
    return rows.select(name if name in rows else _null(name, kind) for name, kind in schema.items())


@lru_cache
def _null(name: str, kind: pl.DataType) -> pl.Expr:
    return pl.lit(None, kind).alias(name)
