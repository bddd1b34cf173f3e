"""Measure Tocsin beside its peers, and write the tables and plots of docs/speed.md."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.corpora import corpora_arguments
from benchmarks.speed import candidates, encoders, interfaces, kafka, release, runs, sizes, stages
from benchmarks.speed.page import publish
from harness.commands import command

PARTS = {
    part.__name__.rpartition(".")[2]: part
    for part in (release, runs, stages, kafka, interfaces, sizes, candidates, encoders)
}

given, corpora = corpora_arguments(__doc__, parts=list(PARTS), checkout="../release")
command("models", "fetch")
for name in given.parts:
    others = [Path(given.checkout).resolve()] * (PARTS[name] is release)
    with TemporaryDirectory() as scratch:
        for table in PARTS[name].measure(corpora, Path(scratch), *others):
            publish(table)
