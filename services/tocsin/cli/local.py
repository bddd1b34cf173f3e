"""The commands that need no broker. Each imports what it needs when it runs."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from tocsin.cli.options import Files, Out, Overwrite, option
from tocsin.settings import EncoderSettings, Settings


def run(files: Files, out: Out, settings: Settings, overwrite: Overwrite = False) -> None:
    """Turn files of posts into ranked events, in one process."""
    _run(files, out, settings, overwrite, saved=True)


def demo(
    settings: Settings,
    out: Annotated[Path | None, option("out", "Keep the results in this folder.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Run on a bundled, model-written day of posts, and print the ranked events."""
    from tocsin.samples import DEMO

    with TemporaryDirectory() as scratch:
        _run([str(DEMO)], out or Path(scratch), settings, overwrite, saved=out is not None)


def _run(files: list[str], out: Path, settings: Settings, overwrite: bool, saved: bool) -> None:
    from tocsin.cli.terminal import progress, show_results
    from tocsin.runtime.local import run

    with progress("Posts") as update:
        results = run(files, out, settings, overwrite=overwrite, progress=update)
    show_results(results, saved)


def fetch(settings: EncoderSettings) -> None:
    """Download and convert an encoder, and print its folder. It then works offline."""
    from tocsin.clusterer.tracker.tracker import prepare
    from tocsin.encoder.models import fetch

    print(fetch(settings))
    prepare()
