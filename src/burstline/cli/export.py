"""`burstline export`."""

from typing import Any

import click

from burstline.cli.options import choice_options, output_options, store_option
from burstline.cli.outputs import Outputs


@click.command()
@store_option
@output_options
@choice_options
def export(db: str, **options: Any) -> None:
    """List and write the events in a store, as `detect` would. `watch` may be running."""
    from burstline.choosing import Choice
    from burstline.result import chosen
    from burstline.run.stored import stored_result
    from burstline.store import Store

    wanted = Outputs.taken_from(options)
    wanted.check([db])
    choice = Choice(**options)
    with Store.read(db) as store:
        result = chosen(stored_result(store), choice)
        wanted.show(result, wanted.write(result))
