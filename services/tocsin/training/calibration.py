"""Thresholds, importances and cut-offs, from labels and held-out predictions."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from tocsin.classifier.manifest import best_types
from tocsin.errors import TocsinError
from tocsin.graphs import Array
from tocsin.training.labels import TYPES, Example
from tocsin.training.scores import HIGH, macro_f1, truth


def thresholds(true: Array, probabilities: Array) -> list[float]:
    """scale * prior ** power. Rare types have too few posts for a threshold of their own."""
    grid = product(np.arange(0.2, 1.05, 0.1), np.arange(0.1, 0.85, 0.1))
    candidates = [_rounded(scale * _priors(true) ** power) for scale, power in grid]
    return max(candidates, key=lambda at: macro_f1(true, probabilities >= at))


def preferences(true: Array, probabilities: Array) -> list[float]:
    """prior ** -power. Without it, the commonest types would be nearly every post's best."""

    def merit(weights: list[float]) -> float:
        chosen = np.eye(len(TYPES), dtype=bool)[best_types(probabilities, weights)]
        return float((chosen & true).any(axis=1).mean() * macro_f1(true, chosen))

    return max((_rounded(_priors(true) ** -power) for power in np.arange(0, 1.05, 0.1)), key=merit)


def type_importance(examples: Sequence[Example]) -> list[float]:
    """The share that is High or Critical. A type with few posts leans toward that of all posts."""
    judged = [example for example in examples if example.level is not None]
    if not judged:
        raise TocsinError("Training needs TREC-IS posts with 'categories' and a 'priority'.")
    true, urgent = truth(judged), np.array([(e.level or 0) >= HIGH for e in judged])
    return _rounded((true[urgent].sum(axis=0) + 10 * urgent.mean()) / (true.sum(axis=0) + 10))


def cutoffs(examples: Sequence[Example], priorities: list[float]) -> list[float]:
    """Each level gets the share of posts that the assessors gave it."""
    levels = np.array([example.level for example in examples if example.level is not None])
    return _rounded(np.quantile(priorities, [(levels < level).mean() for level in (1, 2, 3)]))


def _priors(true: Array) -> Array:
    return np.asarray((true.sum(axis=0) + 1) / (len(true) + 2))


def _rounded(values: Array) -> list[float]:
    return [round(float(value), 4) for value in values]
