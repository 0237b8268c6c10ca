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


def iso(time_us):
    return f"{datetime.fromtimestamp(0, UTC) + timedelta(microseconds=time_us):%Y-%m-%dT%H:%M:%S.%fZ}"


def tid(time_us):
    """The key of a record, or the revision of an account, that is made at this time."""
    return "".join("234567abcdefghijklmnopqrstuvwxyz"[time_us << 10 >> bit & 31] for bit in range(60, -1, -5))


def commit(time_us, author, key, text=None, operation="create", written=None):
    fields = {"rev": tid(time_us), "operation": operation, "collection": POSTS, "rkey": key}
    if operation != "delete":
        fields["record"] = {"$type": POSTS, "text": text, "createdAt": iso(written or time_us)}
    return {"did": f"did:plc:{author}", "time_us": time_us, "kind": "commit", "commit": fields}


def imported(event, time_us):
    """The event with a time that the server's operator has imported. Cursors go by when it was seen."""
    return event | {"seen": event["time_us"], "time_us": time_us}


def resync(time_us, author, posts):
    """What only version 2 sends when it reads an account anew: a notice, then each (time, text) as new."""
    rev = tid(max(written for written, _ in posts))
    events = [{"did": f"did:plc:{author}", "time_us": time_us, "kind": "sync", "sync": {"rev": rev}}]
    for written, text in posts:
        events.append(commit(time_us, author, tid(written), text, written=written))
        events[-1]["commit"]["rev"] = rev
    return [event | {"version": 2} for event in events]


def account_deleted(time_us, author):
    account = {"active": False, "status": "deleted"}
    return {"did": f"did:plc:{author}", "time_us": time_us, "kind": "account", "account": account}


def frame(event, version, seq):
    if version == 1:
        return json.dumps({key: value for key, value in event.items() if key != "seen"})
    payload = {"$type": KIND + event["kind"], "seq": seq, "did": event["did"], "time": iso(event["time_us"])}
    payload |= event.get("commit") or {event["kind"]: event[event["kind"]]}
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
                if isinstance(event, str) or (
                    event.get("seen", event["time_us"]) >= cursor
                    and event.get("version", 1) <= socket.version
                ):
                    socket.send(event if isinstance(event, str) else frame(event, socket.version, place))
                    sent += 1
