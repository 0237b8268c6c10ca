"""`burstline evaluate`."""

import json
from dataclasses import asdict
from typing import Any

import click
from click.core import ParameterSource

from burstline.cli.options import method_option, read_options
from burstline.settings import ReadOptions

_MEANINGS = {
    "detections": "events reported",
    "precision": "share of detections that are real",
    "recall": "share of labelled events that were found",
    "f1": "precision and recall together; duplicates count as wrong",
    "duplicates": "share of real detections that repeat an earlier one",
    "repeat_alerts": "the same, counting ids that were later absorbed",
    "purity": "share of a real detection's posts that have its label",
    "coverage": "share of a found event's posts that were gathered",
    "posts_to_detect": "median posts about an event by its first report",
    "bmf1": "each label's best F1 with any story, averaged",
    "ami": "mutual information of stories and labels, adjusted for chance",
    "nmi": "the same, normalised but not adjusted",
    "ari": "agreement on pairs of posts, adjusted for chance",
    "c_min": "least cost of telling first stories by novelty; lower is better",
}
_RANKS = (5, 10, 20, 50, 100)


@click.command()
@click.argument("labelled")
@click.argument("events", required=False)
@click.option("--label-column", metavar="NAME", default="label", show_default=True, help="Names the events.")
@click.option("--json", "as_json", is_flag=True, help="Print the scores as one JSON object.")
@click.option(
    "--at",
    "ranks",
    metavar="N",
    type=click.IntRange(min=1),
    multiple=True,
    help="Give the precision of the first N events; repeatable.  [default: 5, 10, 20, 50, 100]",
)
@method_option
@read_options
def evaluate(
    labelled: str,
    events: str | None,
    label_column: str,
    as_json: bool,
    ranks: tuple[int, ...],
    method: str,
    **options: Any,
) -> None:
    """Score detected events against labelled posts.

    LABELLED is a file of posts whose label column names each post's event, and is empty for the rest.
    EVENTS is a .jsonl or .parquet file from `burstline detect -o`. Without it, --method is run on LABELLED.
    A file with the columns id and story, as from `burstline detect --assignments`, gets clustering scores.
    """
    if events and click.get_current_context().get_parameter_source("method") != ParameterSource.DEFAULT:
        raise click.UsageError("--method has no effect on events that are in a file. Leave out one of them.")

    from rich.console import Console

    from burstline.console import activity
    from burstline.evaluation.assignments import read_assignments
    from burstline.evaluation.clustering import score_assignments
    from burstline.evaluation.detections import read_detections, to_detections, without_posts
    from burstline.evaluation.scores import labels_to_find, precision_at, score_events
    from burstline.since import start_of_report, with_history
    from burstline.sources import read_labelled
    from burstline.system.paths import expanded

    meanings = dict(_MEANINGS)
    with activity.showing(Console(stderr=True)):
        reading = ReadOptions(**options)
        since = start_of_report(reading)
        posts = whole = read_labelled(labelled, with_history(reading), label_column=label_column)
        if since:
            posts = whole.filter(whole["time"] >= since)
        assignments = read_assignments(expanded(events)) if events else None
        if assignments is not None:
            if ranks:
                raise click.UsageError("--at needs ranked events, and this file holds assignments.")
            scores = asdict(score_assignments(posts, assignments))
            counted = f"Labelled posts: {posts['label'].count():,}"
        else:
            wanted = labels_to_find(posts)  # refuses a file without labels before any long run
            if events:
                detections = read_detections(expanded(events))
            else:
                from burstline.run.batch import detect

                # Not the input again, which a pipe gives only once.
                shared = {name: options[name] for name in ("timezone", "lang")} | {"since": since}
                detections = to_detections(detect(whole.drop("label"), method=method, **shared))
            if since:
                detections = without_posts(detections, whole.filter(whole["time"] < since)["id"])
            scores = asdict(score_events(posts, detections))
            reached = precision_at(posts, detections, ranks or _RANKS)
            for n in ranks or reached:
                scores[f"precision_at_{n}"] = reached.get(n)
                meanings[f"precision_at_{n}"] = f"share of the first {n} detections that are real"
            counted = f"Labelled events to find: {wanted.height:,}"

    if as_json:
        click.echo(json.dumps({name: _rounded(value) for name, value in scores.items()}))
    else:
        click.echo(f"Posts: {posts.height:,}. {counted}.\n")
        for name, value in scores.items():
            click.echo(f"{name:<16}{'-' if value is None else _rounded(value):>6}  {meanings[name]}")
    if assignments is None and not posts["label"].has_nulls():
        click.echo(
            "Every post has a label, so precision cannot show false alarms. "
            "Leave the label empty where a post is about no event.",
            err=True,
        )


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 3)
