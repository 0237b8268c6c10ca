"""The stream of `burstline demo`: a week of invented news among small talk. Its words are in `demo_data/`."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
import polars as pl

from burstline.evaluation import simulate
from burstline.evaluation.words import fill

_DAYS = 7
_CHATTER = 1500  # posts a day


def demo_posts(seed: int = 0) -> pl.DataFrame:
    """Posts with the columns id, time, author, text and label. The seed varies all but the news itself."""
    rng = np.random.default_rng(seed)
    talk, news = _read("chatter"), _read("news")

    def worded(part: pl.DataFrame, *pieces: Sequence[str], **lists: str) -> pl.DataFrame:
        """The simulator's times, with a text that takes one template from each piece."""
        texts = (fill(rng, _spelt_out(piece, talk["lists"] | lists), len(part)) for piece in pieces)
        return part.with_columns(text=pl.concat_str([pl.lit(text) for text in texts]))

    parts = [worded(simulate.topics(_DAYS, _CHATTER, seed=seed), talk["wordings"])]
    for advert in talk["adverts"]:
        start = simulate.at(rng.uniform(1, _DAYS - 1))
        parts.append(worded(simulate.spam(start, 30, seed=int(rng.integers(2**16))), [advert]))
    for happening in news["happenings"]:
        label, mood = happening["label"], news["moods"][happening["mood"]]
        link = f"https://courier.example/{label.replace(' ', '-')}"
        for turn in happening["turns"]:
            start = simulate.at(happening["day"], turn["hour"])
            part = simulate.event(start, turn["posts"], hours=turn["hours"], seed=int(rng.integers(2**32)))
            part = worded(part, mood["openers"], turn["wordings"], mood["remarks"], link=link)
            parts.append(part.with_columns(label=pl.lit(label)))
    posts = simulate.combine(*parts)
    authors = posts["author"].unique(maintain_order=True)
    return posts.with_columns(pl.col("author").replace(authors, fill(rng, talk["handles"], len(authors))))


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "demo_data" / f"{name}.toml").read_text(encoding="utf-8"))


def _spelt_out(templates: Sequence[str], lists: dict[str, str]) -> list[str]:
    """With each `$name` replaced by a choice among the items of that list."""
    choices = {name: "{" + "|".join(map(str.strip, items.split(","))) + "}" for name, items in lists.items()}
    return [Template(template).substitute(choices) for template in templates]
