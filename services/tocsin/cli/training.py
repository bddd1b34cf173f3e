"""The commands that make classifiers."""

from pathlib import Path
from typing import Annotated

import typer

from tocsin.cli.options import Out, Overwrite, option
from tocsin.errors import missing_extra


def train(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="TREC-IS, CrisisLexT26 and CrisisLexT6 files."),
    ],
    out: Out,
    test: Annotated[
        list[Path] | None, option("test", "A file to score on, and keep out of training.")
    ] = None,
    seed: Annotated[
        int, option("seed", "Seeds the weights and the held-out events.", min=0, max=2**32 - 1)
    ] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train a classifier for --classifier. Needs the train extra."""
    from importlib.util import find_spec

    if not find_spec("torch"):
        raise missing_extra("Training")
    from tocsin.cli.terminal import console, number, show, table
    from tocsin.training.train import CARD, train

    scores = table("On the test files", number("Model"), number("Constant"))
    for name, value, constant in train(files, out, test or [], seed, overwrite):
        scores.add_row(name, f"{value:.3f}", "" if constant is None else f"{constant:.3f}")
    if scores.rows:
        show(scores)
    console.print(f"The model is in {out}, and its card in {out / CARD}")
