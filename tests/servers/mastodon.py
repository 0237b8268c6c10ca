"""A Mastodon 4.5 server with its instance, timeline and streaming endpoints."""

import json
import threading
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from urllib.parse import parse_qsl, unquote, urlsplit

TOKEN = "token-of-the-test"


def status(number, text="A ferry", time="2024-05-01T12:00:00.000Z", tags=(), local=False):
    return {
        "id": str(number),
        "uri": f"https://social.example/statuses/{number}",
        "created_at": time,
        "account": {"acct": f"user{number}" + ("" if local else "@social.example")},
        "content": f"<p>{text}</p>",
        "tags": [{"name": tag} for tag in tags],
    }


def id_at(moment):
    """The id of a post that reaches the server then."""
    return int(moment.timestamp() * 1000) << 16


def _origin(post):
    return "remote" if "@" in post["account"]["acct"] else "local"


class MastodonServer(ThreadingHTTPServer):
    """Each stream request takes the next HTTP status of `faults`, and each page the next of `page_faults`.

    `timeline` is oldest first. `disabled` holds pairs such as ("live_feeds", "remote").
    """

    def __init__(self, timeline=(), faults=(), disabled=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.timeline, self.faults, self.page_faults = list(timeline), list(faults), []
        self.disabled, self.may_view_feeds = set(disabled), False
        self.pages, self.allowance, self.period = 0, 300, 900
        self.before_page = lambda: None
        self.outgoing = defaultdict(Queue, {None: Queue()})  # by hashtag
        self.url = self.streaming = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for tag in list(self.outgoing):
            self.drop(tag)
        self.shutdown()
        self.server_close()

    def send(self, event, data, tag=None):
        if isinstance(data, str) or self.shows(data, tag):
            data = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
            self.outgoing[tag].put(f":thump\n\nevent: {event}\ndata: {data}\n\n".encode())

    def drop(self, tag=None):
        self.outgoing[tag].put(None)

    def shows(self, post, tag):
        """A feed that is switched off still answers 200, and still streams deletions."""
        if tag and {"name": tag} not in post["tags"]:
            return False
        return (
            self.may_view_feeds
            or ("hashtag_feeds" if tag else "live_feeds", _origin(post)) not in self.disabled
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        path, query = unquote(address.path), dict(parse_qsl(address.query))
        if path == "/api/v2/instance":
            self._instance()
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            self._answer(401, {"error": "Invalid access token"})
        elif path == "/api/v1/timelines/public" or path.startswith("/api/v1/timelines/tag/"):
            self._timeline(path.partition("/tag/")[2], query)
        elif path != ("/api/v1/streaming/hashtag" if "tag" in query else "/api/v1/streaming/public"):
            self._answer(404, {})
        elif server.faults:
            self._answer(server.faults.pop(0), {})
        else:
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(b":)\n")
                for message in iter(server.outgoing[query.get("tag")].get, None):
                    self.wfile.write(message)

    def _instance(self):
        access = {
            feeds: {
                origin: "disabled" if (feeds, origin) in self.server.disabled else "public"
                for origin in ("local", "remote")
            }
            for feeds in ("live_feeds", "hashtag_feeds")
        }
        urls = {"streaming": self.server.streaming.replace("http", "ws")}
        self._answer(200, {"configuration": {"urls": urls, "timelines_access": access}})

    def _timeline(self, tag, query):
        server = self.server
        if query.keys() & {"min_id", "max_id", "since_id"}:
            server.pages += 1
            server.before_page()
            if server.pages > server.allowance:
                return self._answer(429, {"error": "Too many requests"})
            if fault := server.page_faults and server.page_faults.pop(0):
                return self._answer(fault, {})
        after, before = int(query.get("min_id", query.get("since_id", 0))), int(query.get("max_id", 1 << 63))
        posts = [post for post in server.timeline if after < int(post["id"]) < before]
        posts = [post for post in posts if server.shows(post, tag)]
        if only := query.keys() & {"local", "remote"}:
            posts = [post for post in posts if _origin(post) in only]
        limit = min(int(query.get("limit", 20)), 40)
        return self._answer(200, (posts[:limit] if "min_id" in query else posts[-limit:])[::-1])

    def _answer(self, code, body):
        self.send_response(code)
        if code == 429:  # with no Retry-After
            reset = datetime.now(UTC) + timedelta(seconds=self.server.period)
            self.send_header("X-RateLimit-Remaining", "0")
            self.send_header("X-RateLimit-Reset", f"{reset:%Y-%m-%dT%H:%M:%S.%fZ}")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
