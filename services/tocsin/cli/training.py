"""The commands that make classifiers."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from tocsin.cli.options import Out, Overwrite
from tocsin.errors import missing_extra
from tocsin.text.cleaning import harmless
from tocsin.training.settings import AugmentSettings, TrainSettings

Labelled = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...", help="Texts and labels: your own, TREC-IS, CrisisLex or CrisisNLP."
    ),
]


def train(files: Labelled, out: Out, settings: TrainSettings, overwrite: Overwrite = False) -> None:
    """Train a classifier for --classifier. Needs the train extra."""
    from tocsin.cli.evaluation import show_triage
    from tocsin.cli.terminal import console
    from tocsin.training.train import CARD, train

    report = train(files, out, settings, overwrite)
    for title, scores in report.scores.items():
        show_triage(title, scores)
    for line in (*report.notes, f"The model is in {out}, and its card in {out / CARD}"):
        console.print(harmless(line))


def augment(
    files: Labelled, out: Out, settings: AugmentSettings, overwrite: Overwrite = False
) -> None:
    """Make more labelled posts by round-trip translation. Run it again to resume it."""
    if not find_spec("torch"):
        raise missing_extra("Translation")
    from tocsin.cli.terminal import console, number, progress, show, table
    from tocsin.training.augment import AUGMENTED, augment

    with progress("Translated") as update:
        counts = augment(files, out, settings, overwrite, update)
    shown = table("Type", number("Before"), number("After"))
    for name, before in sorted(counts.before.items()):
        shown.add_row(harmless(name), f"{before:,}", f"{counts.after[name]:,}")
    show(shown)
    console.print(harmless(f"Give {out / AUGMENTED} to 'tocsin train' beside the same files."))
