"""`burstline export`."""

from collections.abc import Sequence
from typing import Any

import click

from burstline.cli.options import DEFAULT_TOP, choice_options, store_option, table_options


@click.command()
@store_option
@table_options
@choice_options
def export(
    db: str,
    outputs: Sequence[str],
    posts: str | None,
    storylines: str | None,
    engagement: str | None,
    ongoing: bool,
    top: int | None,
    **options: Any,
) -> None:
    """List and write the events in a store, as `detect` would. `watch` may be running."""
    from rich.console import Console

    from burstline.choosing import Choice
    from burstline.console import terminal
    from burstline.describe.storylines import storylines_with
    from burstline.events import EVENT, ONGOING
    from burstline.output import files, geojson, tables
    from burstline.output.engagement import engagement as engagement_of
    from burstline.output.paths import check_paths
    from burstline.run.batch import ranked
    from burstline.store import Store, carried, events
    from burstline.wording import counted

    paths = [path for path in (*outputs, posts, storylines, engagement) if path is not None]
    check_paths(paths, [db], maps=outputs)
    choice = Choice(**options)
    with Store.read(db) as store:
        timezone = store.timezone
        found, topics = (ranked(list(events.whole(store.db, status))) for status in (EVENT, ONGOING))
        held = f"The store holds {counted(len(found), 'event')} and {counted(len(topics), 'ongoing topic')}."
        (found, others), topics = choice.divide(found), choice.divide(topics)[0]
        kept = [*found[:top], *(topics[:top] if ongoing else [])]
        for path in outputs:
            files.write_events(kept, timezone, path)
        if storylines is not None:
            files.write(tables.storyline_table(storylines_with(found, others)[:top], timezone), storylines)
        if posts is not None or engagement is not None:
            table = events.post_table(store.db, kept, timezone)
            table = tables.with_carried(table, carried.of_posts(store.db, table["post_id"]))
        if posts is not None:
            files.write(table, posts)
        if engagement is not None:
            files.write(engagement_of(kept, table, events.reposts(store.db, kept)), engagement)

    console = Console()
    terminal.show_events(console, found, topics, top or DEFAULT_TOP)
    terminal.say(console, [held, *choice.notes(found, others), *(f"Wrote {path}" for path in paths)])
    terminal.say(console, geojson.notes(kept, outputs))
