"""Where networks run."""

from dataclasses import dataclass
from typing import Literal

from tocsin.settings import ThreadSettings, setting

Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(ThreadSettings):
    device: Device = setting(
        "auto", "Where the transformers run. auto takes an NVIDIA GPU if one works."
    )
