"""How a trained classifier does on posts that it has not seen, beside a constant answer."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score, roc_auc_score

from tocsin.classifier.manifest import IRRELEVANT
from tocsin.classifier.stage import Classifier
from tocsin.records import Rating, Triage
from tocsin.training.labels import INFORMATIVE, TYPES, UNRELATED, Example, Labels

HIGH = 2

Score = tuple[str, float, float | None]
"""A measure, the model's value, and the best constant answer's."""


def prioritise(triage: Triage | None) -> tuple[float, str | None]:
    rating = triage.ratings["type-priority"] if triage else Rating(0.0, None)
    return rating.priority, rating.level


def truth(examples: Sequence[Example]) -> NDArray[np.bool_]:
    return np.array([[name in example.types for name in TYPES] for example in examples])


def asked(examples: Sequence[Example]) -> NDArray[np.bool_]:
    return np.array([[name in example.asked for name in TYPES] for example in examples])


def macro_f1(true: NDArray[np.bool_], predicted: NDArray[np.bool_]) -> float:
    return float(f1_score(true, predicted, average="macro", zero_division=0))


def score(folder: Path, test: Labels) -> list[Score]:
    classifier = Classifier(folder)
    scores: list[Score] = []
    if test.typed:
        triages = classifier.triage([example.text for example in test.typed])
        true = truth(test.typed)
        predicted = np.array([[bool(t and name in t.types) for name in TYPES] for t in triages])
        best = [bool(t and t.type in e.types) for t, e in zip(triages, test.typed, strict=True)]
        urgent = np.array([(example.level or 0) >= HIGH for example in test.typed])
        priorities, levels = zip(*map(prioritise, triages), strict=True)
        rated = np.isin(np.array(levels, dtype=str), ("High", "Critical"))
        scores += [
            ("F1, mean over the 25 types", macro_f1(true, predicted), macro_f1(true, true | True)),
            ("Best type is a true one", float(np.mean(best)), true.mean(axis=0).max()),
            ("Posts rated High or Critical", rated.mean(), None),
        ]
        if urgent.any() and not urgent.all():
            scores += [
                ("Truly High or Critical posts so rated", rated[urgent].mean(), None),
                ("Priority finds them: ROC AUC", roc_auc_score(urgent, priorities), 0.5),
            ]
    if chatter := [example.text for example in test.topical if example.grades == {UNRELATED}]:
        triages = classifier.triage(chatter)
        raised = [prioritise(triage)[1] in ("High", "Critical") for triage in triages]
        scores.append(("Chatter rated High or Critical", float(np.mean(raised)), None))
    if related := [example.text for example in test.topical if UNRELATED not in example.grades]:
        dismissed = [bool(t and t.type == IRRELEVANT) for t in classifier.triage(related)]
        scores.append(("On-topic posts called irrelevant", float(np.mean(dismissed)), None))
    if test.graded:
        triages = classifier.triage([example.text for example in test.graded])
        informative = [example.grades == {INFORMATIVE} for example in test.graded]
        if any(informative) and not all(informative):
            values = [prioritise(triage)[0] for triage in triages]
            scores.append(("Informativeness: ROC AUC", roc_auc_score(informative, values), 0.5))
    return scores
