"""A real browser: Chromium, or the Firefox whose path is in the variable FIREFOX."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

from harness.deployment import eventually

PATIENCE_MS = 120_000
_DOWNLOADS = {}
"""Each Firefox's folder: Playwright does not hear of a file that a script saves there."""


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        raise RuntimeError("There is no 'chromium' on the PATH: run 'make browser'.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def firefox(program):
    """Mozilla's own build, through WebDriver BiDi. See docs/architecture.md for the versions."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        saving = {"browser.download.dir": folder, "browser.download.folderList": 2}
        saving["browser.download.alwaysOpenPanel"] = False  # It would take the keyboard.
        browser = playwright.firefox.launch(
            channel="moz-firefox", executable_path=program, firefox_user_prefs=saving
        )
        _DOWNLOADS[browser] = Path(folder)
        yield browser


def chosen_browser():
    return firefox(program) if (program := os.environ.get("FIREFOX")) else chromium()


@contextmanager
def tab(browser, **options):
    """A new reader. An error in a script, or anything that the page's policy blocks, fails."""
    with browser.new_context(**options) as context:
        page, errors = context.new_page(), []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda m: "Content Security Policy" in m.text and errors.append(m.text))
        yield page
    assert not errors


def follow(page, view):
    """Go to another view of the open page. In Firefox, `goto` would wait for a load."""
    page.evaluate("view => location.hash = view", f"#/{view}")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def export(page, name):
    page.get_by_text("Export", exact=True).click()
    choice = page.get_by_role("button", name=name)
    if folder := _DOWNLOADS.get(page.context.browser):
        before = set(folder.iterdir())
        choice.click()
        (file,) = eventually(
            lambda: [
                f
                for f in set(folder.iterdir()) - before
                if f.suffix != ".part" and f.stat().st_size
            ]
        )
        return file.read_text(encoding="utf-8-sig")
    with page.expect_download() as saved:
        choice.click()
    return saved.value.path().read_text(encoding="utf-8-sig")
