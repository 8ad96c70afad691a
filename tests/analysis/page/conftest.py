"""One real browser, with no network, for every test of a page."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright


def installed(*names):
    """The first of these programs. Without one the test is skipped, but CI must have it."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found and not os.environ.get("CI"):
        pytest.skip(f"Install {names[0]} to run this test.")
    assert found, f"CI must have {names[0]} on its PATH."
    return found


# Playwright runs an event loop, which must be gone before another module's tests start theirs.
@pytest.fixture(scope="module")
def browser():
    executable = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@contextmanager
def opened(browser, path, width=1200, **options):
    """The page, which must raise no error, open no alert and ask for no other file."""
    viewport = {"width": width, "height": 800}
    with browser.new_context(viewport=viewport, offline=True, **options) as context:
        page, events, address = context.new_page(), [], path.as_uri()
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(error.message))
        page.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
        page.goto(address)
        yield page
        assert {event for event in events if not event.startswith(("data:", "blob:"))} == {address}
