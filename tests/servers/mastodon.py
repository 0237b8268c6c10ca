"""A Mastodon server with its instance, timeline and streaming endpoints."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from urllib.parse import parse_qsl, urlsplit

TOKEN = "token-of-the-test"


def status(number, text="A ferry", time="2024-05-01T12:00:00.000Z"):
    return {
        "id": str(number),
        "uri": f"https://social.example/statuses/{number}",
        "created_at": time,
        "account": {"acct": f"user{number}@social.example"},
        "content": f"<p>{text}</p>",
    }


class MastodonServer(ThreadingHTTPServer):
    """Each stream request takes the next HTTP status of `faults`. `timeline` is oldest first."""

    def __init__(self, timeline=(), faults=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.timeline, self.faults, self.outgoing = list(timeline), list(faults), Queue()
        self.url = self.streaming = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.drop()
        self.shutdown()
        self.server_close()

    def send(self, event, data):
        data = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
        self.outgoing.put(f":thump\nevent: {event}\ndata: {data}\n\n".encode())

    def drop(self):
        self.outgoing.put(None)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        if address.path == "/api/v2/instance":
            self._answer(
                200, {"configuration": {"urls": {"streaming": server.streaming.replace("http", "ws")}}}
            )
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            self._answer(401, {"error": "Invalid access token"})
        elif address.path == "/api/v1/timelines/public":
            after = int(dict(parse_qsl(address.query))["min_id"])
            self._answer(200, [post for post in server.timeline if int(post["id"]) > after][:40][::-1])
        elif address.path != "/api/v1/streaming/public":
            self._answer(404, {})
        elif server.faults:
            self._answer(server.faults.pop(0), {})
        else:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for message in iter(server.outgoing.get, None):
                self.wfile.write(message)

    def _answer(self, code, body):
        self.send_response(code)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
