"""Figure 2 of Osborne et al. on simulated posts and page views: precision at n, by Wikipedia and by size.

python -m benchmarks.figure2
"""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
import polars as pl

import burstline
from burstline.evaluation import scripts
from burstline.evaluation.detections import to_detections
from burstline.evaluation.scores import precision_at
from burstline.evaluation.simulate import at, campaign, chatter, combine, event, topics
from burstline.evaluation.words import babble, invented_name
from burstline.run.confirm import confirm
from burstline.wikipedia.phrases import SHIPPED

CHART = Path(__file__).parents[1] / "docs" / "images" / "figure2.png"
RANKS = range(10, 101, 10)
SEEDS = range(3)
DAYS, HISTORY = 3, 2  # of posts, and of page views before them
EVENTS, MEMES = 48, 190  # as in the paper, about four clusters in five are spurious
WITHOUT_PAGE = 0.25  # of the events
PAGES, ROBOTS = 60_000, 1500  # other pages, and how many of them spike in each hour


def simulate_posts(rng: np.random.Generator, seed: int) -> tuple[pl.DataFrame, dict[str, int]]:
    """The posts, and for each event's page the hour from which it is read."""
    parts, pages = [chatter(DAYS, seed=seed), topics(DAYS, seed=seed)], {}
    for number, text in enumerate(babble(rng, EVENTS + MEMES)):
        hour, size = rng.uniform(0, 24 * DAYS - 8), 40 + int(rng.lognormal(4, 0.8))
        if number >= EVENTS:
            parts.append(campaign(at(hour=hour), size, seed=number).with_columns(text=pl.lit(text)))
            continue
        # Each event has words of its own, or all those of one kind would form one thread.
        script = scripts.invent(number)
        detail = " ".join(invented_name(1000 + 3 * number + word) for word in range(3))
        script = replace(script, wordings=(f"{script.wordings[0]} {detail}",))
        parts.append(event(at(hour=hour), size, hours=1, script=script, seed=number))
        if rng.random() >= WITHOUT_PAGE:
            pages[script.place] = int(hour + rng.gamma(2, 1))  # two hours later on average
    return combine(*parts), pages


def simulate_views(rng: np.random.Generator, pages: dict[str, int], seed: int) -> pl.DataFrame:
    others = pl.read_parquet(SHIPPED)["phrase"].sample(PAGES, seed=seed).str.to_titlecase().unique().sort()
    titles = pl.concat([pl.Series(list(pages)), others.filter(~others.is_in(list(pages)))])
    usual, hours = 20 + rng.lognormal(3, 1, len(titles)), []
    for hour in range(-24 * HISTORY, 24 * DAYS):
        rate = usual.copy()
        rate[rng.choice(len(titles), ROBOTS, replace=False)] *= 30
        rate[: len(pages)] *= [1 + 50 * 0.7 ** (hour - start) * (hour >= start) for start in pages.values()]
        views = pl.DataFrame({"title": titles, "views": rng.poisson(rate)})
        hours.append(views.with_columns(hour_end=at(hour=hour) + timedelta(hours=1)))
    return pl.concat(hours)


def measure(seed: int) -> list[list[float]]:
    rng = np.random.default_rng(seed)
    posts, pages = simulate_posts(rng, seed)
    by_size = burstline.detect(posts.drop("label"), method="first-story", rank="size")
    with TemporaryDirectory() as folder:
        path = Path(folder) / "views.parquet"
        simulate_views(rng, pages, seed).write_parquet(path)
        confirmed, notes = confirm(by_size.events, replace(by_size.settings, pageviews=path))
    print(f"Seed {seed}: {len(pages)} of {EVENTS} events have a page.", notes[0])
    rankings = (sorted(confirmed, key=lambda found: -found.score), by_size.events)
    return [list(precision_at(posts, to_detections(ranked), RANKS).values()) for ranked in rankings]


def main() -> None:
    figure, panel = plt.subplots(figsize=(5.5, 3.2), layout="constrained")
    means = np.mean([measure(seed) for seed in SEEDS], axis=0)
    print("| Precision at |", " | ".join(map(str, RANKS)), "|\n|" + "---|" * (len(RANKS) + 1))
    for name, precision in zip(("by Wikipedia", "by size"), means, strict=True):
        print(f"| {name} |", " | ".join(f"{value:.2f}" for value in precision), "|")
        panel.plot(RANKS, precision, marker="o", markersize=4, label=name)
    panel.set(title="Simulated posts and page views", xlabel="n", ylabel="precision at n", ylim=(0, 1.05))
    panel.legend()
    figure.savefig(CHART, dpi=90)


if __name__ == "__main__":
    main()
