"""Makes the picture of the board in the docs, from a replay of the demo's posts."""

from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from tests.boards import Dashboard
from tests.browsing import chromium, tab
from tests.kafka.broker import Broker
from tests.kafka.deployment import Deployment, eventually
from tests.making import read_lines
from tocsin.samples import DEMO

PICTURE = Path(__file__).parents[1] / "docs" / "dashboard.png"


def main():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Broker(folder) as broker, Deployment(broker, folder, stream="demo") as stream:
            stream.serve("all")
            stream.command("replay", DEMO)
            with (
                Dashboard(folder / "board", *stream.options) as board,
                chromium() as browser,
                tab(browser, viewport={"width": 1200, "height": 700}) as page,
            ):
                eventually(lambda: board.get("overview")["posts"] == len(read_lines(DEMO)))
                eventually(lambda: not any(board.get("overview")["health"]["lag"].values()))
                page.goto(board.url)
                expect(page.locator(".event").first).to_be_visible()
                page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
