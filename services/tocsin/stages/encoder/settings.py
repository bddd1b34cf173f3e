"""The encoder's settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tocsin.settings import ThreadSettings, setting


@dataclass(frozen=True, kw_only=True)
class DeviceSettings(ThreadSettings):
    cache_dir: Path | None = setting(
        None, "Where converted models and translations are kept.", shown="~/.cache/tocsin"
    )
    device: Literal["auto", "cpu", "cuda"] = setting(
        "auto", "Where the encoder runs. auto takes an NVIDIA GPU if one works."
    )


@dataclass(frozen=True, kw_only=True)
class EncoderSettings(DeviceSettings):
    model: str | None = setting(
        None,
        "The encoder: standard, firehose, fast, accurate, multilingual, a hub name or a folder.",
        shown="standard, or the one that the stream, run or classifier was made with",
    )
