"""From labelled files to a classifier's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tocsin.errors import missing_extra
from tocsin.evaluation.trec import Answer
from tocsin.evaluation.triage import TriageScores, score_triage
from tocsin.inputs.reading.given import as_inputs, as_parts
from tocsin.records.batch import Batch
from tocsin.records.ontology import as_today
from tocsin.records.post import Rating, chosen
from tocsin.stages.classifier.manifest import MANIFEST
from tocsin.stages.classifier.stage import Classifier
from tocsin.stages.encoder.presets import DEFAULT
from tocsin.store.folders import publishing
from tocsin.training.card import model_card
from tocsin.training.labels import Example, read_training
from tocsin.training.settings import TrainSettings
from tocsin.training.targets import targets
from tocsin.training.vectors import Vectors

CARD = "README.md"


@dataclass(frozen=True)
class Report:
    notes: list[str]
    scores: dict[str, TriageScores]
    """By what they were measured on."""


def train(
    inputs: Any, out: str | Path, settings: TrainSettings | None = None, overwrite: bool = False
) -> Report:
    """Train a classifier on labelled files or a table, and write it into the folder `out`."""
    if not find_spec("torch"):
        raise missing_extra("Training")
    from tocsin.training.fusion import train_fusion
    from tocsin.training.paper.models import Paper

    settings, out, files = settings or TrainSettings(), Path(out), list(as_inputs(inputs))
    names = [CARD, MANIFEST]
    with publishing(out, names, overwrite) as folder:
        labels, test = read_training(files, settings)
        vectors = cache(lambda model: Vectors(model, settings))
        encoders = []
        if settings.design == "fusion":
            data = targets(labels, lambda texts: vectors("fast")(texts))
            encoders = [vectors(model) for model in dict.fromkeys(settings.model or [DEFAULT])]
            trained = train_fusion(data, encoders, settings.seed)
        else:
            paper = Paper(labels, settings, lambda texts: vectors("fast")(texts))
            trained = paper.train(settings.design, settings.seed)
        manifest = trained.write(folder)
        names[:0] = trained.files

        scores = {}
        if held := trained.held_out:
            title = "Held-out events" if held.by_event else "Held-out posts"
            scores[title] = score(held.examples, held.triages)
        if test.typed:
            answers = classify(
                Classifier(folder, settings.threads), test.typed, next(iter(encoders), None)
            )
            scores["Test files"] = score(test.typed, answers)
        card = model_card(
            manifest, labels, [name for name, _ in as_parts(files)], settings, trained.notes, scores
        )
        (folder / CARD).write_text(card, encoding="utf-8")
    return Report(trained.notes, scores)


def classify(
    classifier: Classifier, examples: Sequence[Example], vectors: Vectors | None
) -> list[tuple[Any, ...]]:
    posts = Batch({name: [getattr(e, name) for e in examples] for name in ("id", "text", "extra")})
    classified = classifier.process(vectors.encoder.process(posts) if vectors else posts)
    return list(classified.rows("types", "ratings"))


def score(examples: Sequence[Example], triages: Sequence[tuple[Any, ...]]) -> TriageScores:
    answers = [_answer(e, *triage) for e, triage in zip(examples, triages, strict=True)]
    return score_triage([example.judgement for example in examples], answers)


def _answer(example: Example, types: Sequence[str], ratings: dict[str, Rating]) -> Answer:
    if not types:
        return Answer()
    # A type that the assessors could not choose is neither right nor wrong.
    types = [name for name in types if not example.asked or as_today(name) in example.asked]
    rating = chosen(ratings)
    return Answer(types, rating["priority"], rating["level"] if ratings else "Low")
