"""The encoder's settings."""

from dataclasses import dataclass
from pathlib import Path

from tocsin.inference.settings import NetworkSettings
from tocsin.settings import setting


@dataclass(frozen=True, kw_only=True)
class DeviceSettings(NetworkSettings):
    cache_dir: Path | None = setting(
        None, "Where converted models and translations are kept.", shown="~/.cache/tocsin"
    )


@dataclass(frozen=True, kw_only=True)
class EncoderSettings(DeviceSettings):
    model: str | None = setting(
        None,
        "The encoder: standard, firehose, fast, accurate, multilingual, a hub name or a folder.",
        shown="standard, or the one that the stream, run or classifier was made with",
    )
