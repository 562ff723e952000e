"""What the tests in a real Chromium share. The `browser` fixture is in conftest.py."""

import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import WSGIRequestHandler, make_server

from dashboard.app import create_app
from dashboard.workspace import Workspace

BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
expect.set_options(timeout=90_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
        yield playwright.chromium.launch(executable_path=found)


class _Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


@contextmanager
def serving(path):
    """The address of a dashboard in a thread of this process, which starts sooner than the command."""
    with closing(Workspace(Path(path))) as workspace:
        server = make_server("127.0.0.1", 0, create_app(workspace).server, threaded=True, request_handler=_Quiet)
        thread = threading.Thread(target=server.serve_forever, args=(0.05,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.port}/"
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def command(*arguments, cwd=None, port=0):
    """The process of a `twin` command that serves the dashboard, and its address."""
    line = [sys.executable, "-m", "twin_cli", *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=cwd) as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+/", printed) for printed in server.stdout)
            yield server, next(filter(None, found))[0]
        finally:
            server.terminate()


@contextmanager
def watched(browser, address, href="", width=1440):
    """A page that must log no error, and ask for nothing but `address`. `second_tab` opens another."""
    context, problems = browser.new_context(viewport={"width": width, "height": 1000}), []
    context.set_default_timeout(60_000)
    context.on("console", lambda message: message.type == "error" and problems.append(message.text))
    context.on("weberror", lambda error: problems.append(str(error.error)))
    context.on("request", lambda asked: asked.url.startswith((address, "data:", "blob:")) or problems.append(asked.url))
    with closing(context):
        page = context.new_page()
        page.goto(address + href.lstrip("/"))
        yield page
    assert not problems, problems


@contextmanager
def served(browser, path, href="", width=1440):
    with serving(path) as address, watched(browser, address, href, width) as page:
        settle(page)
        yield page


def second_tab(page):
    other = page.context.new_page()
    other.goto(page.url)
    settle(other)
    return other


def settle(page):
    """Waits until no action is under way, and every panel fits the address."""
    page.wait_for_timeout(50)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def go(page, title):
    if page.locator("#menu").is_visible():
        page.locator("#menu").click()
    page.get_by_role("navigation").get_by_role("link", name=title, exact=True).click()
    expect(page.locator("nav a.here")).to_have_text(title)
    settle(page)
    expect(page.locator("main")).not_to_contain_text("can't be shown")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def press(page, name):
    button(page, name).click()
    settle(page)


def field(page, key):
    return page.locator(f"""[id='{{"field":"{key}"}}']""")


def choose(page, key, option):
    field(page, key).click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def upload(page, name, files):
    """Presses the button, and gives it the `files`: contents by name."""
    with page.expect_file_chooser() as chooser:
        button(page, name).click()
    encoded = {name: each.encode() if isinstance(each, str) else each for name, each in files.items()}
    chooser.value.set_files(
        [{"name": name, "mimeType": "application/octet-stream", "buffer": each} for name, each in encoded.items()]
    )
    settle(page)


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path()


def says(page, text):
    expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()


def overflow(page):
    """By how many pixels the page is wider than the window."""
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")
