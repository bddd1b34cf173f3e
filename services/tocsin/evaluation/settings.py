"""The settings of `evaluate` and `tune`."""

from dataclasses import dataclass

from tocsin.inputs.reading.settings import InputSettings
from tocsin.settings import setting
from tocsin.stages.clusterer.settings import FsdSettings
from tocsin.stages.encoder.settings import EncoderSettings


@dataclass(frozen=True, kw_only=True)
class LabelSettings(InputSettings):
    label_field: str | None = setting(
        None, "The column or dotted JSON path of a post's true event.", shown="event, or else label"
    )


@dataclass(frozen=True, kw_only=True)
class EvaluateSettings(LabelSettings):
    type_field: str | None = setting(
        None, "The same for its true types.", shown="categories, category, label and the like"
    )


@dataclass(frozen=True, kw_only=True)
class TuneSettings(EncoderSettings, FsdSettings, LabelSettings):
    pass
