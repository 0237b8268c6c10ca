"""Keeping the posts of one period or language."""

from collections import Counter
from datetime import datetime

import polars as pl

from burstline.errors import BurstlineError
from burstline.settings import ReadOptions
from burstline.sources.cleaning.times import read_bound
from burstline.system.language_tags import language_of
from burstline.wording import counted


class Narrowing:
    """Made before any input is read, so that a mistyped option fails at once."""

    def __init__(self, options: ReadOptions) -> None:
        self.since: datetime | None = None
        self._until: datetime | None = None
        self._lang = options.lang
        if options.since is not None:
            self.since = read_bound(options.since, options, "--since")
        if options.until is not None:
            self._until = read_bound(options.until, options, "--until")
        if self.since and self._until and self.since >= self._until:
            raise BurstlineError("--since is not before --until. Give an earlier --since or a later --until.")

    def apply(self, posts: pl.DataFrame, left_out: list[tuple[str, int]]) -> pl.DataFrame:
        unwanted = {}
        if self.since:
            unwanted["before --since"] = pl.col("time") < self.since
        if self._until:
            unwanted["at or after --until"] = pl.col("time") >= self._until
        if self._lang:
            accepted = None, language_of(self._lang)
            others = [tag for tag in posts["lang"].drop_nulls().unique() if language_of(tag) not in accepted]
            tags = pl.Series(others, dtype=pl.String).implode()
            unwanted[f"tagged with a language other than {self._lang}"] = pl.col("lang").is_in(tags)

        kept = posts
        for reason, condition in unwanted.items():
            before, kept = len(kept), kept.remove(condition)
            if len(kept) < before:
                left_out.append((reason, before - len(kept)))
        return kept


def narrowing_notes(left_out: list[tuple[str, int]]) -> list[str]:
    totals = Counter[str]()
    for reason, count in left_out:
        totals[reason] += count
    return [f"Left out {counted(count, 'post')} {reason}." for reason, count in totals.items()]
