"""The commands that need no broker. Each imports what it needs when it runs."""

import sys
from pathlib import Path
from typing import Annotated, Any

from tocsin.cli.options import Files, Out, Overwrite, option
from tocsin.cli.signals import stop_signal
from tocsin.errors import TocsinError
from tocsin.inputs.reading.settings import InputSettings
from tocsin.overlap import fewer_collections
from tocsin.pipeline import Settings
from tocsin.stages.encoder.settings import EncoderSettings

DEMO_FOLDER = Path("tocsin-demo")


def run(
    files: Files,
    out: Out,
    settings: Settings,
    overwrite: Overwrite = False,
    resume: Annotated[
        bool, option("resume", "Go on from where an interrupted run into --out had come.")
    ] = False,
    vectors: Annotated[
        Path | None, option("vectors", "A file that keeps the posts' vectors for later runs.")
    ] = None,
) -> None:
    """Turn files of posts into ranked events, with no broker."""
    if files != ["-"]:
        _run(files, out, settings, overwrite=overwrite, resume=resume, vectors=vectors)
        return
    if resume:
        raise TocsinError("--resume needs files: standard input cannot be read again.")
    stop = stop_signal()

    from tocsin.cli.terminal import news, show_results
    from tocsin.runners.local.run import follow

    show_results(
        follow(out, settings, overwrite=overwrite, vectors=vectors, watch=news(), stop=stop)
    )


def inspect(files: Files, settings: InputSettings) -> None:
    """Show what is read from files: the format, the columns, the times and three posts."""
    from tocsin.cli.inspection import show_input

    for number, file in enumerate(files):
        print(end="\n" * bool(number))
        show_input(file, settings)


def demo(
    settings: Settings,
    out: Out = DEMO_FOLDER,
    overwrite: Overwrite = False,
) -> None:
    """Run on a bundled, model-written day of posts, print the ranked events, and write a report."""
    from tocsin.samples import DEMO

    _run([str(DEMO)], out, settings, overwrite=overwrite or out == DEMO_FOLDER)


@fewer_collections()
def _run(files: list[str], out: Path, settings: Settings, **how: Any) -> None:
    from tocsin.cli.terminal import progress, show_results
    from tocsin.runners.local.run import run

    sys.setswitchinterval(0.05)  # A stage that keeps its turn keeps its data in the CPU's caches.
    with progress("Posts") as update:
        results = run(files, out, settings, progress=update, **how)
    show_results(results)


def fetch(settings: EncoderSettings) -> None:
    """Download and convert an encoder, and print its folder. It then works offline."""
    from tocsin.stages.clusterer.tracker.tracker import prepare
    from tocsin.stages.encoder.loading import fetch_for_device

    print(fetch_for_device(settings))
    prepare()
