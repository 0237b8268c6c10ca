"""Twevent's Figure 4 on the haystack: segments beside unigrams, as the threshold tau grows.

python -m benchmarks.tau
"""

from pathlib import Path

import matplotlib.pyplot as plt

import burstline
from benchmarks.streams import SOURCES
from burstline.evaluation.detections import to_detections
from burstline.evaluation.scores import score_events
from burstline.sources import read_labelled

CHART = Path(__file__).parents[1] / "docs" / "images" / "tau.png"
TAUS = range(2, 11)
METHODS = {"twevent": "segments", "twevent-unigram": "unigrams"}
SCORES = ("precision", "duplicates", "recall", "detections")


def main() -> None:
    posts = read_labelled(SOURCES / "haystack.parquet")
    figure, panels = plt.subplots(1, len(SCORES), figsize=(11, 2.8), layout="constrained")
    print("method", "tau", *SCORES, sep="\t")
    for method, name in METHODS.items():
        runs = [
            score_events(posts, to_detections(burstline.detect(posts, method=method, tau=t))) for t in TAUS
        ]
        for tau, run in zip(TAUS, runs, strict=True):
            print(method, tau, *(round(getattr(run, score), 3) for score in SCORES), sep="\t")
        for panel, score in zip(panels, SCORES, strict=True):
            panel.plot(TAUS, [getattr(run, score) for run in runs], marker="o", markersize=4, label=name)
            panel.set(title=score, xlabel="tau")
    for panel, top in zip(panels, (1, 1, 1, None), strict=True):
        panel.set_ylim(0, top)
    panels[0].legend()
    figure.savefig(CHART, dpi=90)


if __name__ == "__main__":
    main()
