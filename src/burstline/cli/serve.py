"""`burstline serve`."""

import click

from burstline.cli.options import address_options, store_option


@click.command()
@store_option
@address_options
def serve(db: str, host: str, port: int) -> None:
    """Show a store's events in a browser, with an API and a feed. `watch` may be running."""
    from burstline.store import Store
    from burstline.web import server

    with Store.read(db) as store:
        path = store.path
    with server.listen(host, port) as listener:
        click.echo(f"Serving at {server.address_of(listener)}")
        server.run(path, listener)
