"""Open a page in headless Chromium, with no network."""

from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def opened(chromium, file):
    """The page, once drawn. Any message, dialog or request for something else fails the test."""
    complaints = []
    address = file.absolute().as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        page = browser.new_context(offline=True).new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda asked: asked.url == address or complaints.append(asked.url))
        page.goto(address)
        page.wait_for_selector("body[data-drawn]", timeout=120_000)
        yield page
        browser.close()
    assert not complaints
