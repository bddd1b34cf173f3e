"""The classifier: gives each post its information types and its informativeness."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from tocsin.classifier.importance import importance, informativeness
from tocsin.classifier.manifest import (
    GRAPH,
    SHIPPED,
    TOKENIZER,
    Manifest,
    choose_types,
    weigh_types,
)
from tocsin.inference import Network
from tocsin.memo import Memo
from tocsin.records import LEVELS, Post, Rating, Record, Triage
from tocsin.text import clean
from tocsin.tokens import Vocabulary


class Classifier:
    def __init__(self, folder: Path | None = None, threads: int | None = None) -> None:
        folder = folder or SHIPPED
        self.manifest = Manifest.read(folder)
        self._vocabulary = Vocabulary(folder / TOKENIZER, threads)
        self._network = Network(folder / GRAPH, threads)
        self._memo = Memo(self.triage)

    def process(self, batch: Sequence[Record]) -> list[Record]:
        triages = iter(self._memo([clean(r.text) for r in batch if isinstance(r, Post)]))
        return [replace(r, triage=next(triages)) if isinstance(r, Post) else r for r in batch]

    def triage(self, texts: Sequence[str]) -> list[Triage | None]:
        """Classify cleaned texts. One with no letters gets None, and an unreadable one a guess."""
        triages: list[Triage | None] = [None] * len(texts)
        tokens = self._vocabulary(texts)
        ids = {
            row: found.ids for row, found in enumerate(tokens) if any(map(str.isalpha, texts[row]))
        }
        if not ids:
            return triages
        manifest, names = self.manifest, self.manifest.types
        scores = self._network(list(ids.values()))
        types, grades = np.hsplit(scores, [len(names)])
        weighed = weigh_types(types, grades, names)
        best, applies = choose_types(weighed, names, manifest.priors, manifest.thresholds)
        priorities = importance(informativeness(grades), np.array(manifest.importance)[best]).round(
            4
        )
        levels = np.searchsorted(manifest.cutoffs, priorities, side="right")
        for n, row in enumerate(ids):
            chosen = list(dict.fromkeys([names[best[n]], *compress(names, applies[n])]))
            level = LEVELS[levels[n]] if tokens[row].readable else None
            triages[row] = Triage(
                type=chosen[0],
                types=tuple(chosen),
                type_scores={
                    name: round(float(weighed[n, names.index(name)]), 3) for name in chosen
                },
                ratings={"type-priority": Rating(float(priorities[n]), level)},
            )
        return triages
