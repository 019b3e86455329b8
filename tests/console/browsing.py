"""Real Chromium, in which a script error, a refused resource or a request to another host fails the test."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, expect, sync_playwright

from tests.server.serving import KEY
from tests.waiting import PATIENCE

_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")
_PATIENCE = PATIENCE * 1000
# A notice leaves after five seconds, which a test on a busy machine could miss.
_KEEP_NOTICES = "{ const set = setTimeout; setTimeout = (run, ms, ...more) => ms >= 5000 || set(run, ms, ...more) }"


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium")
    assert program, "the console's tests need `chromium` on PATH"
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*_QUIET, "--disable-gpu"])


@contextmanager
def watched_page(browser: Browser, url: str) -> Iterator[Page]:
    faults = []
    with browser.new_context(base_url=f"{url}/console/", viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(_PATIENCE)
        context.add_init_script(_KEEP_NOTICES)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.on("console", lambda m: m.type == "error" and "Failed to load" not in m.text and faults.append(m.text))
        yield page
    assert not faults


def enter(page: Page, where: str = "", key: str = KEY) -> Page:
    page.goto(f"#key={key}")
    expect(page.get_by_role("navigation")).to_be_visible()
    return go(page, where)


def go(page: Page, where: str) -> Page:
    page.evaluate("where => { location.hash = `#/${where}` }", where)
    return page


def card(page: Page, title: str):
    return page.get_by_role("region", name=title, exact=True)


def button(within, name: str):
    return within.get_by_role("button", name=name, exact=True)
