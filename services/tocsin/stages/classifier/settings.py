"""The classifier's settings."""

from dataclasses import dataclass
from pathlib import Path

from tocsin.inference.settings import NetworkSettings
from tocsin.settings import setting


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings(NetworkSettings):
    classifier: Path | None = setting(
        None, "A folder written by 'tocsin train'.", shown="the shipped model"
    )
    gazetteer: Path | None = setting(
        None, "Your own places: a table of names and coordinates, GeoJSON or a GeoNames dump."
    )
    actionable: list[str] | None = setting(
        None, "A category of your own that a responder can act on. Repeat it for more."
    )
