"""Learn the shipped weights that tell an event's kind.

    python scripts/make_kind_weights.py current-events.parquet

The argument is a table of entries from Wikipedia's Current events, with `date`, `category` and `text`.
"""

import sys

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from burstline.describe.kinds import LEARNT, WEIGHTS, read_apart, terms_of
from burstline.describe.sample import in_language

# How the portal's headings begin. Other headings, such as the name of a war, are passed over.
HEADINGS = {
    "conflict": "armed|attacks",
    "disaster": "disaster|accident",
    "crime": "law|crime",
    "politics": "politic|international relation",
    "business": "business|econom",
    "health": "health|environment and health",
    "science": "science|technolog",
    "sport": "sport",
    "culture": r"arts?\b|culture|entertainment",
}
# The months of the streams on which kinds are measured.
LEFT_OUT = r"2010-06|2011-0[2-5]|2012-(02|03|10)|2013-0[1-4]|2014-06|2020-(03|09|10|11)"
SOURCES = r"(\s*\([^()]*\)[,.]?)+\s*$"  # "(Reuters) (BBC)"
PRIOR = 5  # entries, spread evenly over the kinds, that each word is taken to have besides its own
REGRESSION, COUNTS = 0.5, 0.7  # the parts of the two estimates in a weight


def read_entries(path: str) -> pl.DataFrame:
    headed = (pl.col("category").str.contains(f"(?i)^({HEADINGS[kind]})") for kind in LEARNT)
    return (
        pl.read_parquet(path)
        .filter(~pl.col("date").cast(pl.String).str.contains(f"^({LEFT_OUT})"))
        .select(
            pl.col("text").str.replace(SOURCES, ""),
            kind=pl.coalesce(pl.when(matches).then(i) for i, matches in enumerate(headed)),
        )
        .drop_nulls()
        .unique("text", maintain_order=True)
    )


def by_counts(values: csr_array, kinds: np.ndarray) -> np.ndarray:
    """Naive Bayes. It spreads weight over all of a kind's words, of which posts may use only a few."""
    counts = np.column_stack([(values[kinds == i] > 0).sum(axis=0) for i in range(len(LEARNT))])
    rates, uses = counts / counts.sum(axis=0), counts.sum(axis=1, keepdims=True)
    weights = np.log(rates / rates.sum(axis=1, keepdims=True) * uses + PRIOR / len(LEARNT))
    return weights - weights.mean(axis=1, keepdims=True)


def learn(entries: pl.DataFrame) -> pl.DataFrame:
    """A row for each stem that two entries have, under the first word that had it."""
    sample, kinds = read_apart(entries["text"]), entries["kind"].to_numpy()
    terms = terms_of(sample, np.arange(len(entries)))
    _, firsts, columns, uses = np.unique(
        terms.words.stems, return_index=True, return_inverse=True, return_counts=True
    )
    places = terms.groups.astype(np.int32), columns.astype(np.int32)
    values = csr_array((terms.values(in_language(terms.words)), places), (len(entries), len(uses)))
    values = values[:, uses > 1]
    # Without an intercept, words that say nothing score nothing.
    regression = LogisticRegression(C=8, class_weight="balanced", fit_intercept=False, max_iter=500)
    weights = REGRESSION * regression.fit(values, kinds).coef_.T + COUNTS * by_counts(values, kinds)
    words = [bytes(sample.tokens.text[slice(*span)]).decode() for span in terms.words.spans[firsts[uses > 1]]]
    table = pl.DataFrame(weights.round(2).astype(np.float32), schema=LEARNT, orient="row")
    return table.insert_column(0, pl.Series("word", words).str.to_lowercase()).sort("word")


def main(path: str) -> None:
    entries = read_entries(path)
    table = learn(entries)
    table.write_parquet(WEIGHTS, compression_level=19)
    print(f"{len(entries):,} entries, {len(table):,} words, {WEIGHTS.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
