"""Headless Chromium, for the tests of the page."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@contextmanager
def chromium():
    path = shutil.which("chromium")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@contextmanager
def watched_page(browser):
    """A page that fails the test if it logs an error, opens a dialog or asks anything of another site."""
    faults = []

    def check_request(request):
        if not request.url.startswith(("file:", "blob:", "data:", "http://127.0.0.1:")):
            faults.append(request.url)

    def check_message(message):
        # The browser itself logs a lost connection to the server, which one test brings about.
        if message.type == "error" and not (
            "net::ERR_" in message.text and "/api/" in message.location["url"]
        ):
            faults.append(message.text)

    with browser.new_context(timezone_id="Asia/Tokyo", viewport={"width": 1100, "height": 700}) as context:
        page = context.new_page()
        page.on("console", check_message)
        page.on("request", check_request)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert faults == []
