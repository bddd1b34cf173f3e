"""The chain of stages, declared once. The topics, the commands and both runners follow from it."""

import pkgutil
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tocsin.inputs.reading.settings import InputSettings
from tocsin.stages.classifier.settings import ClassifierSettings
from tocsin.stages.clusterer.settings import ClusterSettings
from tocsin.stages.encoder.presets import DEFAULT, PRESETS
from tocsin.stages.encoder.settings import EncoderSettings
from tocsin.stages.ranker.settings import RankSettings

if (
    TYPE_CHECKING
):  # The command's help reads this file, and must not wait for the models' libraries.
    from tocsin.records.batch import Batch
    from tocsin.stages.contract import ModelStage, StatefulStage


@dataclass(frozen=True, kw_only=True)
class Settings(ClassifierSettings, EncoderSettings, ClusterSettings, RankSettings, InputSettings):
    """The settings of the whole pipeline. Each is the option of the same name."""


@dataclass(frozen=True)
class StageSpec:
    name: str
    load: str
    """A function of the settings that makes the stage. If it reads vectors and has state, it also
    takes the manifest of their encoder."""
    input: str
    outputs: tuple[str, ...]
    """Topics. Each record goes to the one that holds its kind."""
    reads: str
    adds: str
    """Fields of a post."""
    stateful: bool = False

    @property
    def needs_encoder(self) -> bool:
        return self.stateful and "vector" in self.reads.split()

    def loader(self) -> Callable[..., Any]:
        loader: Callable[..., Any] = pkgutil.resolve_name(f"tocsin.stages.{self.name}.{self.load}")
        return loader


STAGES = (
    StageSpec(
        "encoder",
        "loading:load_encoder",
        input="posts",
        outputs=("encoded",),
        reads="text",
        adds="vector encoder readable",
    ),
    StageSpec(
        "classifier",
        "stage:load_classifier",
        input="encoded",
        outputs=("classified",),
        reads="text extra vector encoder readable",
        adds="type types type_scores ratings actionable stance hazard needs places figures",
    ),
    StageSpec(
        "clusterer",
        "stage:load_clusterer",
        input="classified",
        outputs=("clustered",),
        reads="key created_at arrived_at text extra vector readable hazard places",
        adds="clock event_id first_story event_confirmed parent_id development",
        stateful=True,
    ),
    StageSpec(
        "ranker",
        "stage:Ranker",
        input="clustered",
        outputs=("ranked", "events", "alerts"),
        reads="created_at text extra types actionable ratings clock event_id event_confirmed "
        "parent_id development stance hazard needs places figures",
        adds="priority priority_level duplicate_group",
        stateful=True,
    ),
)


def for_classifier[S: Settings](settings: S) -> S:
    """With an encoder that their own classifier was trained on, unless they name one.

    Of several, it is this release's default, or else 0.1.0's, or else the first.
    """
    from tocsin.stages.classifier.manifest import Manifest
    from tocsin.stages.encoder.models import keeping

    if settings.classifier and not settings.model:
        names = [own.encoder for own in Manifest.read(settings.classifier).branches.values()]
        defaults = [name for name in (DEFAULT, PRESETS["fast"].repository) if name in names]
        settings = reduce(keeping, defaults + names, settings)
    return settings


class Pipeline:
    """The stages joined in one process."""

    def __init__(
        self, settings: Settings, vectors: Path | None = None, stateful: bool = True
    ) -> None:
        """`vectors` keeps the encoder's work. Without `stateful`, the chain ends before state."""
        first, *others = STAGES
        settings = for_classifier(settings)
        # A mistake in these shows at once, and the encoder may first have to be downloaded.
        models = {spec.name: spec.loader()(settings) for spec in others if not spec.stateful}
        self._encoder = first.loader()(settings, vectors)
        self.stateless: dict[str, ModelStage] = {first.name: self._encoder, **models}
        self.stateful: dict[str, StatefulStage] = {
            spec.name: spec.loader()(settings, *[self._encoder.manifest] * spec.needs_encoder)
            for spec in others
            if spec.stateful and stateful
        }
        self._reading = {own.name: getattr(settings, own.name) for own in fields(InputSettings)}

    def process(self, batch: Batch) -> Batch:
        for stage in (*self.stateless.values(), *self.stateful.values()):
            batch = stage.process(batch)
        return batch

    @property
    def dropped(self) -> Counter[str]:
        return sum((stage.dropped for stage in self.stateful.values()), Counter())

    def about(self, inputs: list[dict[str, str]]) -> dict[str, Any]:
        """All that the results depend on."""
        settings = {k: v for stage in self.stateful.values() for k, v in stage.settings.items()}
        return {
            "models": {name: stage.model for name, stage in self.stateless.items()},
            "settings": settings | self._reading,
            "inputs": inputs,
            "device": self._encoder.device,
        }
