"""`burstline export`."""

from collections.abc import Sequence

import click

from burstline.cli.options import DEFAULT_TOP, store_option, table_options


@click.command()
@store_option
@table_options
def export(
    db: str, outputs: Sequence[str], posts: str | None, storylines: str | None, ongoing: bool, top: int | None
) -> None:
    """List and write the events in a store, as `detect` would. `watch` may be running."""
    from rich.console import Console

    from burstline.console import terminal
    from burstline.describe.storylines import storylines_of
    from burstline.events import EVENT, ONGOING
    from burstline.output import files, tables
    from burstline.output.paths import check_paths
    from burstline.run.batch import ranked
    from burstline.store import Store, carried, events
    from burstline.wording import counted

    paths = [path for path in (*outputs, posts, storylines) if path is not None]
    check_paths(paths, [db])
    with Store.read(db) as store:
        timezone = store.timezone
        found, topics = (ranked(list(events.whole(store.db, status))) for status in (EVENT, ONGOING))
        kept = [*found[:top], *(topics[:top] if ongoing else [])]
        for path in outputs:
            files.write(tables.event_table(kept, timezone), path)
        if storylines is not None:
            files.write(tables.storyline_table(storylines_of(found)[:top], timezone), storylines)
        if posts is not None:
            table = events.post_table(store.db, kept, timezone)
            files.write(tables.with_carried(table, carried.of_posts(store.db, table["post_id"])), posts)

    console = Console()
    terminal.show_events(console, found, topics, top or DEFAULT_TOP)
    held = f"The store holds {counted(len(found), 'event')} and {counted(len(topics), 'ongoing topic')}."
    terminal.say(console, [held, *(f"Wrote {path}" for path in paths)])
