"""Listening, and running the server in this process or beside a `watch`."""

import logging
import multiprocessing
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path

from burstline.errors import BurstlineError
from burstline.web.access import token_for

_GRACE = 3  # seconds for which a stopping server lets answers finish


def listen(host: str, port: int) -> socket.socket:
    host = host.strip("[]")
    token_for(host)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # the second for a name that cannot be encoded
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise BurstlineError(
            f"Cannot serve at {host}, port {port}: {cause}. Give another --port or --host."
        ) from None
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(path: Path, listener: socket.socket) -> None:
    """Serve a store until Ctrl-C or SIGTERM, or until the `watch` that started this process is gone."""
    import uvicorn

    from burstline.web.app import create

    app = create(path, token_for(listener.getsockname()[0]), lambda: server.should_exit)
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_level="error",
        server_header=False,
        timeout_graceful_shutdown=_GRACE,
    )
    server: uvicorn.Server = uvicorn.Server(config)

    def follow(parent: BaseProcess) -> None:
        parent.join()
        server.should_exit = True

    if parent := multiprocessing.parent_process():
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not pass this on from `alongside`
        threading.Thread(target=follow, args=[parent], daemon=True).start()
    server.run([listener])


@contextmanager
def alongside(host: str, port: int) -> Iterator[Callable[[Path], None]]:
    """Take the address now, and give a function that starts serving a store there.

    The server has a process of its own, so that it and the detector never wait for each other.
    """
    with listen(host, port) as listener, ExitStack() as stack:

        def start(path: Path) -> None:
            process = multiprocessing.get_context("spawn").Process(target=run, args=(path, listener))
            earlier = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited: Ctrl-C is for `watch`
            try:
                process.start()
            finally:
                signal.signal(signal.SIGINT, earlier)
            stack.callback(process.join)
            stack.callback(process.terminate)
            logging.getLogger("burstline").info("Serving at %s", address_of(listener))

        yield start
