"""Exports that come as tables."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Adapter:
    columns: list[str]
    ours: dict[str, pl.Expr]

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.select("place", **self.ours)


def adapt_table(columns: list[str]) -> Adapter | None:
    return None
