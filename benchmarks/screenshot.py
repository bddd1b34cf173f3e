"""Makes the docs' pictures of the board and its map, from the demo's posts."""

from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from harness.browsing import chromium, tab
from harness.commands import command
from harness.dashboards import Dashboard

DOCS = Path(__file__).parents[1] / "docs"
PICTURES = {"dashboard.png": ("events", ".event"), "map.png": ("map", ".marker")}
"""Each one's view, and what shows that the view is ready."""


def main():
    with TemporaryDirectory() as scratch:
        results = Path(scratch) / "demo"
        command("demo", "--out", results)
        with Dashboard(Path(scratch) / "board", results) as board, chromium() as browser:
            for name, (view, ready) in PICTURES.items():
                with tab(browser, viewport={"width": 1280, "height": 720}) as page:
                    page.goto(f"{board.url}#/{view}", wait_until="networkidle")
                    expect(page.locator(ready).first).to_be_visible()
                    page.screenshot(path=DOCS / name)


if __name__ == "__main__":
    main()
