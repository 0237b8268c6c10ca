"""Firefox as Mozilla ships it, driven through WebDriver BiDi. Playwright needs a build of its own."""

import json
import re
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.web.browsing import program

OFFLINE = """
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("app.normandy.enabled", false);
user_pref("datareporting.healthreport.uploadEnabled", false);
"""
FIND = """async (selector, text) => {
    for (let tries = 0; tries < 600; tries++) {
        const found = [...document.querySelectorAll(selector)].find((one) => one.innerText.includes(text));
        if (found) return found;
        await new Promise((done) => setTimeout(done, 50));
    }
    throw Error(`No ${selector} says ${text} in: ${document.body.innerText}`);
}"""


class Tab:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, count(), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def wait_for(self, selector, text="", then=""):
        """Wait for an element with this text, and run any script with it as `found`."""
        script = f"({FIND})(...{json.dumps([selector, text])}).then((found) => {{ {then} }})"
        target = {"context": self._context}
        answer = self._send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(60)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


@contextmanager
def firefox(profile):
    profile.mkdir()
    (profile / "user.js").write_text(OFFLINE)
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(
        [program("firefox", "firefox-esr"), *options], stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            address = next(found[0] for line in run.stderr if (found := re.search(r"ws://127\S+", line)))
            with connect(f"{address}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            run.kill()
