"""Headless Chromium, for the tests of the page."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on PATH")
    return path


@contextmanager
def chromium():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def headlines(page):
    return page.locator("#events h3")


def wake(page):
    """Have a dashboard ask its server now, rather than in two seconds."""
    page.evaluate("dispatchEvent(new Event('online'))")


@contextmanager
def watched_page(browser, **options):
    """A page that fails the test if it logs an error, opens a dialog or asks anything of another site."""
    faults = []

    def check_request(request):
        if not request.url.startswith(("file:", "blob:", "data:", "http://127.0.0.1:", "https://127.0.0.1:")):
            faults.append(request.url)

    def check_message(message):
        # The browser itself logs a request that fails, which some tests bring about.
        if message.type == "error" and not (
            "Failed to load" in message.text and "/api/" in message.location["url"]
        ):
            faults.append(message.text)

    options |= {"timezone_id": "Asia/Tokyo", "viewport": {"width": 1100, "height": 700}}
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("console", check_message)
        page.on("request", check_request)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        yield page
    assert faults == []
