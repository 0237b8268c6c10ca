"""Jetstream in both versions. Use it in a `with`, `publish` to it, and give `url()` to the client."""

import json
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

POSTS = "app.bsky.feed.post"
PATHS = {1: "/subscribe", 2: "/xrpc/network.bsky.jetstream.subscribeEvents"}
KIND = "network.bsky.jetstream.subscribeEvents#"


def commit(time_us, author, key, text=None, operation="create"):
    fields = {"operation": operation, "collection": POSTS, "rkey": key}
    if operation != "delete":
        fields["record"] = {"$type": POSTS, "text": text, "createdAt": "2001-01-01T00:00:00Z"}
    return {"did": f"did:plc:{author}", "time_us": time_us, "kind": "commit", "commit": fields}


def account_deleted(time_us, author):
    account = {"active": False, "status": "deleted"}
    return {"did": f"did:plc:{author}", "time_us": time_us, "kind": "account", "account": account}


def frame(event, version, seq):
    if version == 1:
        return json.dumps(event)
    time = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=event["time_us"])
    payload = {"$type": KIND + event["kind"], "seq": seq, "did": event["did"], "time": time.isoformat()}
    payload |= event.get("commit") or {"account": event["account"]}
    return json.dumps({"$type": "message", "payload": payload})


class JetstreamServer:
    """Each connection takes the next of `faults`: an HTTP status, "expired", ("drop", n) or ("silent", n)."""

    def __init__(self, events=(), faults=()):
        self.events, self.faults, self.queries = list(events), list(faults), []
        self._changed, self._closed = threading.Condition(), False
        self._server = serve(
            self._stream,
            "127.0.0.1",
            0,
            process_request=self._admit,
            compression=None,
            close_timeout=0.1,
            select_subprotocol=lambda _, offered: "xrpc.v1.json" if "xrpc.v1.json" in offered else None,
        )

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed = True
        self.publish([])
        self._server.shutdown()

    def url(self, version=2):
        return f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}{PATHS[version]}"

    def publish(self, events):
        """A string is sent as it is, to every client."""
        with self._changed:
            self.events += events
            self._changed.notify_all()

    def _admit(self, socket, request):
        address = urlsplit(request.path)
        socket.query = parse_qs(address.query)
        socket.version = {path: version for version, path in PATHS.items()}.get(address.path)
        socket.fault = self.faults.pop(0) if self.faults else (None, None)
        self.queries.append(socket.query)
        if socket.version is None:
            return socket.respond(404, "")
        if socket.version == 2 and "wantedCollections" in socket.query:
            return socket.respond(400, '{"error": "InvalidRequest"}')
        if socket.fault == "expired":
            return socket.respond(400, '{"error": "CursorTooOld"}')
        if isinstance(socket.fault, int):
            response = socket.respond(socket.fault, "")
            response.headers["Retry-After"] = "1"
            return response
        return None

    def _stream(self, socket):
        cursor, (fault, after), sent = int(socket.query.get("cursor", [0])[0]), socket.fault, 0
        place = 0 if cursor else len(self.events)
        with suppress(ConnectionClosed):
            while not self._closed:
                if sent == after and fault == "drop":
                    return
                if sent == after or place == len(self.events):
                    with self._changed:
                        self._changed.wait(0.05)
                    continue
                event, place = self.events[place], place + 1
                if isinstance(event, str) or event["time_us"] >= cursor:
                    socket.send(event if isinstance(event, str) else frame(event, socket.version, place))
                    sent += 1
