"""Twevent's Table 1 on the haystack: Twevent, its unigram variant and EDCoW.

python -m benchmarks.table1
"""

import burstline
from benchmarks.streams import SOURCES
from burstline.evaluation.detections import to_detections
from burstline.evaluation.scores import labels_to_find, score_events
from burstline.sources import read_labelled


def main() -> None:
    posts = read_labelled(SOURCES / "haystack.parquet")
    wanted = len(labels_to_find(posts))
    print(f"| Method | Events detected | Precision | Recall (of {wanted}) | DERate |\n|---|---|---|---|---|")
    for method in ("edcow", "twevent", "twevent-unigram"):
        run = score_events(posts, to_detections(burstline.detect(posts.drop("label"), method=method)))
        found, duplicates = round(run.recall * wanted), run.duplicates or 0
        print(f"| `{method}` | {run.detections} | {run.precision:.1%} | {found} | {duplicates:.1%} |")


if __name__ == "__main__":
    main()
