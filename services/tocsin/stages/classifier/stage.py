"""The classifier: gives each post its types, its priorities and what it can be found to say."""

from collections.abc import Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from tocsin.errors import TocsinError
from tocsin.inference.settings import Device
from tocsin.records.batch import Batch
from tocsin.stages.classifier.figures import figures
from tocsin.stages.classifier.hazard_words import named_hazard
from tocsin.stages.classifier.languages import language_mark, languages
from tocsin.stages.classifier.manifest import SHIPPED, Manifest
from tocsin.stages.classifier.places.finding import places
from tocsin.stages.classifier.places.own import OwnPlaces
from tocsin.stages.classifier.scorer import Scorer
from tocsin.stages.classifier.settings import ClassifierSettings
from tocsin.stages.classifier.understanding.details import details
from tocsin.stages.classifier.understanding.understander import Understander

MOST_PLACES = 32
"""With more, a record could outgrow a Kafka message."""


class Classifier:
    """The shipped model's types and priorities blend with the understanding networks' own.

    Another folder's stay as they were trained, unless `blend` says that it is a copy of that model.
    """

    def __init__(
        self,
        folder: Path | None = None,
        threads: int | None = None,
        gazetteer: Path | None = None,
        actionable: Sequence[str] = (),
        blend: bool = False,
        device: Device = "cpu",
    ) -> None:
        self._scorer = Scorer(folder or SHIPPED, threads)
        self.manifest = manifest = self._scorer.manifest
        # A model that has learned only categories still has to rank posts.
        self._rater = None if manifest.decision.cutoffs else Scorer(SHIPPED, threads)
        self.understander = Understander(threads=threads, device=device)
        shipped = Manifest.read(SHIPPED)
        self._blend = blend or manifest.fingerprint == shipped.fingerprint
        self._light_encoders = {key for key, own in shipped.branches.items() if not own.fused}
        self._own_places = OwnPlaces(gazetteer) if gazetteer else None
        self._actionable = _among_types(actionable, manifest.types)
        parts = {
            "understanding": self.understander.manifest.fingerprint,
            "gazetteer": self._own_places and self._own_places.fingerprint,
            "actionable": sorted(self._actionable),
        }
        self.model: dict[str, Any] = {"fingerprint": manifest.fingerprint, "parts": parts}

    def device_for(self, encoder: str) -> str:
        """Where the posts of the encoder with this fingerprint are understood."""
        return "cpu" if encoder in self._light_encoders else self.understander.device

    def process(self, batch: Batch) -> Batch:
        """A post with no words gets no type, and one in another language a guess with no level."""
        english_will_do = "en" in self.manifest.languages
        found = [
            languages(cleaned, english_will_do, mark) if any(map(str.isalpha, cleaned)) else None
            for cleaned, mark in zip(batch.cleaned, map(language_mark, batch["extra"]), strict=True)
        ]
        english = np.array([own is not None and "en" in own for own in found], bool)
        # The full network would cost `firehose`'s user most of their speed.
        light = np.array(list(map(self._light_encoders.__contains__, batch["encoder"])), bool)
        chances, mentions, _ = self.understander(batch["text"], light_only=light | ~english)

        batch = self._scorer(batch, found, chances if self._blend else None)
        if self._rater:
            batch = batch.with_(ratings=self._rater(batch, found, chances)["ratings"])
        spans = ([mention[:2] for mention in own] if own else () for own in mentions)
        spoken = (own[0] if own and "en" not in own else None for own in found)
        named = map(places, batch["text"], spans, batch["extra"], repeat(self._own_places), spoken)
        said = details(chances, english)
        for row in np.flatnonzero(~english).tolist():
            said["hazard"][row] = named_hazard(batch.cleaned[row])
        return batch.with_(
            **said,
            actionable=[
                tuple(filter(self._actionable.__contains__, own)) for own in batch["types"]
            ],
            places=[tuple(own[:MOST_PLACES]) for own in named],
            figures=list(map(tuple, map(figures, batch["text"]))),
        )


def load_classifier(settings: ClassifierSettings) -> Classifier:
    return Classifier(
        settings.classifier,
        settings.threads,
        settings.gazetteer,
        settings.actionable or (),
        device=settings.device,
    )


def _among_types(names: Sequence[str], types: Sequence[str]) -> frozenset[str]:
    spelt = {name.casefold(): name for name in types}
    if unknown := [name for name in names if name.strip().casefold() not in spelt]:
        raise TocsinError(
            f"--actionable is {unknown[0]!r}, and the classifier has no such category. "
            f"It has: {', '.join(types):.500}."
        )
    return frozenset(spelt[name.strip().casefold()] for name in names)
