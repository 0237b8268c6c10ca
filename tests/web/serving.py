"""The server on loopback, in a thread."""

import threading
from contextlib import contextmanager

import httpx
import uvicorn

from burstline.web import server
from burstline.web.app import create

TOKEN = "a-secret-of-some-length"


@contextmanager
def serving(store, token=None):
    app = create(store.path, token, lambda: running.should_exit)
    running = uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", log_config=None))
    with server.listen("127.0.0.1", 0) as listener:
        address = server.address_of(listener)
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        try:
            with httpx.Client(base_url=address, trust_env=False, timeout=30) as client:
                yield client
        finally:
            running.should_exit = True
            thread.join()
