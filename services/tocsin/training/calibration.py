"""Thresholds, importances and cut-offs, from labels and held-out predictions."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from tocsin.arrays import Array
from tocsin.classifier.manifest import choose_types
from tocsin.errors import TocsinError
from tocsin.training.labels import TYPES, Example
from tocsin.training.scores import HIGH, asked, macro_f1, truth


def priors(examples: Sequence[Example]) -> list[float]:
    return _rounded((truth(examples).sum(axis=0) + 1) / (asked(examples).sum(axis=0) + 2))


def thresholds(examples: Sequence[Example], probabilities: Array) -> list[float]:
    """scale * prior ** power. Rare types have too few posts for a threshold of their own."""
    true, judged, shares = truth(examples), asked(examples), priors(examples)

    def f1(thresholds: list[float]) -> float:
        return macro_f1(true, choose_types(probabilities, TYPES, shares, thresholds)[1] & judged)

    grid = product(np.arange(0.2, 1.05, 0.1), np.arange(0.1, 0.85, 0.1))
    return max((_rounded(scale * np.array(shares) ** power) for scale, power in grid), key=f1)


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


def _rounded(values: Array) -> list[float]:
    return [round(float(value), 6) for value in values]
