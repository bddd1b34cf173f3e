"""What the commands show a person. Post text stays text."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from tocsin.logs import log

if TYPE_CHECKING:
    from tocsin.store.results import Results

TOP_EVENTS = 10
LATEST_DEVELOPMENTS = 3
TOP_REJECTIONS = 3
_LOG_SECONDS = 10.0
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def harmless(text: str) -> str:
    """Without the characters that would command a terminal or turn its lines around."""
    return _CONTROLS.sub(" ", text)


@contextmanager
def progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=errors, transient=True)
    task = bar.add_task(doing, total=None)
    logged = time.monotonic()

    def update(done: int, total: int) -> None:
        nonlocal logged
        if errors.is_terminal:
            bar.update(task, completed=done, total=total)
            bar.start()
        elif time.monotonic() - logged > _LOG_SECONDS:
            log.info(f"{doing}: {done:,} of {total:,}")
            logged = time.monotonic()

    try:
        yield update
    finally:
        if errors.is_terminal:
            bar.stop()


def table(*columns: str | Column) -> Table:
    return Table(*columns, box=None, pad_edge=False, header_style="bold")


def number(header: str) -> Column:
    return Column(header, justify="right", no_wrap=True)


def show(shown: Table) -> None:
    console.print(shown, soft_wrap=False)


def _cut(text: str) -> str:
    return harmless(text if len(text) <= 160 else text[:159] + "…")


def show_results(results: "Results", saved: bool = True) -> None:
    counts = results.summary["counts"]
    events = table(
        number("#"), number("Score"), number("Posts"), Column("Since (UTC)", no_wrap=True), "Event"
    )
    confirmed = takewhile(lambda event: event.confirmed, results.events())
    for rank, event in enumerate(islice(confirmed, TOP_EVENTS), 1):
        since = f"{event.first_seen:%Y-%m-%d %H:%M}"
        events.add_row(str(rank), f"{event.score:.2f}", f"{event.size:,}", since, _cut(event.title))
        for latest in event.developments[-LATEST_DEVELOPMENTS:] if rank == 1 else ():
            since = f"{latest.created_at:%Y-%m-%d %H:%M}"
            events.add_row("", "", f"{latest.size:,}", since, f"+ {_cut(latest.text)}", style="dim")
    if events.rows:
        show(events)
        console.print()

    tallies = (
        f"{name.replace('_', ' ')} {counts[name]:,}"
        for name in (
            "posts",
            "events",
            "confirmed_events",
            "alerts",
            "rejected",
            "repeats",
            "deleted",
            "notices",
            "evicted",
        )
        if counts[name] or name in ("posts", "confirmed_events")
    )
    console.print(", ".join(tallies).capitalize() + ".")
    if counts["unreadable"]:
        multilingual = results.summary["models"]["encoder"]["fingerprint"].startswith(
            "multilingual-"
        )
        advice = "" if multilingual else " For other scripts, use --model multilingual."
        console.print(
            f"Posts that the encoder could not read: {counts['unreadable']:,}. They join only near "
            f"copies of themselves.{advice}"
        )
    if counts["not_assessed"]:
        console.print(f"Posts that the classifier could not assess: {counts['not_assessed']:,}.")
    for rejection in islice(results.rejections(), TOP_REJECTIONS):
        console.print(harmless(f"Rejected {rejection.origin}: {rejection.reason}"))
    if saved:
        console.print(harmless(f"Results are in {results.folder}"))
