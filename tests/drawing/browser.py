"""Open a page in headless Chromium or Firefox, with no network."""

import base64
import socket
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_WEBDRIVER_KEYS = {"Tab": "\ue004", "Enter": "\ue007"}
_EARLY_RESIZE = """new MutationObserver(() => {
  if (!document.querySelector("nav")) dispatchEvent(new Event("resize"));
}).observe(document, { childList: true, subtree: true })"""
_SIDES = ("top", "right", "bottom", "left")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
_QUIET += ["--disable-gpu", "--disable-software-rasterizer", "--disable-smooth-scrolling"]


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
    assert complaints == [], complaints


class Browser:
    """The little that the tests ask of Chromium and of Firefox alike."""

    def js(self, expression):
        raise NotImplementedError

    def until(self, expression):
        deadline = time.monotonic() + 60
        while not self.js(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)

    def wait(self):
        self.until("document.body?.dataset.drawn")

    def choose(self, menu, place):
        self.js(
            f"Object.assign(document.getElementById('{menu}'), {{selectedIndex: {place}}})"
            ".dispatchEvent(new Event('change'))"
        )

    def text(self, selector):
        return self.js(f"document.querySelector({selector!r}).textContent")


class Chromium(Browser):
    def __init__(self, page, errors):
        self.page, self.errors = page, errors

    def js(self, expression):
        return self.page.evaluate(expression)

    def open(self, address, width):
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.goto("about:blank")
        self.page.goto(address)
        self.wait()

    def leave_and_come_back(self):
        self.page.goto("about:blank")
        self.page.go_back()
        self.wait()

    def reload(self):
        self.page.reload()
        self.wait()

    def press(self, key, times=1):
        for _ in range(times):
            self.page.keyboard.press(key)

    def turn(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def saved(self, selector):
        with self.page.expect_download() as download:
            self.page.click(selector)
        return download.value.path().read_text("utf-8")

    def printed(self):
        return self.page.pdf(format="A4", margin=dict.fromkeys(_SIDES, "1in"))


class Firefox(Browser):
    def __init__(self, driver):
        self._driver = driver

    def js(self, expression):
        return self._driver.execute_script(f"return ({expression})", sandbox=None)

    def open(self, address, width):
        self._driver.navigate("about:blank")
        # Its window cannot be as narrow as a phone, so the page is zoomed instead.
        with self._driver.using_context("chrome"):
            self._driver.set_window_rect(width=1560, height=1400)
        self._driver.navigate(address)
        with self._driver.using_context("chrome"):
            self._driver.execute_script(f"gBrowser.selectedBrowser.fullZoom = {1560 / width}")
        self.until(f"Math.abs(innerWidth - {width}) < 16")
        self.reload()

    def leave_and_come_back(self):
        self._driver.navigate("about:blank")
        self._driver.go_back()
        self.wait()

    def reload(self):
        self._driver.refresh()
        self.wait()

    def press(self, key, times=1):
        keys = self._driver.actions.sequence("key", "keyboard")
        for _ in range(times):
            keys.send_keys(_WEBDRIVER_KEYS[key])
        keys.perform()

    def printed(self):
        paper = {"page": {"width": 21, "height": 29.7}, "margin": dict.fromkeys(_SIDES, 2.54)}
        content = self._driver._send_message("WebDriver:Print", {**paper, "shrinkToFit": False})
        return base64.b64decode(content["value"])


@contextmanager
def chromium_at(program):
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        page = browser.new_context(offline=True).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        # A phone's window changes its size before the page has a body.
        page.add_init_script(_EARLY_RESIZE)
        yield Chromium(page, errors)
        browser.close()
    assert not errors, errors


@contextmanager
def firefox_at(program, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    quiet = {
        "browser.zoom.siteSpecific": False,
        "network.dns.disabled": True,
        "zoom.maxPercent": 500,
    }
    driver = pytest.importorskip("marionette_driver.marionette", exc_type=ImportError).Marionette(
        bin=program,
        port=port,
        headless=True,
        prefs=quiet,
        app_args=["--remote-allow-system-access"],
        gecko_log=str(folder / "firefox.log"),
        workspace=str(folder),
    )
    try:
        driver.start_session()
        yield Firefox(driver)
    finally:
        driver.cleanup()
