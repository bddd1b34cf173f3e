"""The settings of `tocsin train` and `tocsin augment`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tocsin.errors import TocsinError
from tocsin.inputs.reading.settings import InputSettings
from tocsin.settings import setting
from tocsin.stages.encoder.settings import DeviceSettings


@dataclass(frozen=True, kw_only=True)
class CategorySettings(InputSettings, DeviceSettings):
    label_field: str | None = setting(
        None, "The column of a post's labels.", shown="categories, category, label and the like"
    )
    test: list[Path] | None = setting(None, "A file whose posts are kept out. Repeat it for more.")
    seed: int = setting(0, "Seeds every random choice.", (0, 2**32 - 1))
    vectors: Path | None = setting(None, "A file that keeps vectors from one run to the next.")


@dataclass(frozen=True, kw_only=True)
class TrainSettings(CategorySettings):
    design: Literal["fusion", "A", "B", "C", "D"] = setting(
        "fusion", "The CNN fused with the encoder's vector, or one of the DLR paper's four."
    )
    model: list[str] | None = setting(
        None, "An encoder whose vectors it will use. Repeat it for more.", shown="standard"
    )
    crisis_embeddings: Path | None = setting(
        None, "A to D: a word2vec or GloVe file.", shown="trained on the files"
    )
    general_embeddings: Path | None = setting(
        None, "C and D: a GloVe or word2vec file.", shown="the encoder's vocabulary"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.design == "fusion" and (self.crisis_embeddings or self.general_embeddings):
            raise TocsinError("Word embeddings are for the paper's models. Add --design A to D.")


@dataclass(frozen=True, kw_only=True)
class AugmentSettings(CategorySettings):
    posts: int = setting(500, "How many posts each type should have in all.", (1, 1_000_000))
    route: list[str] | None = setting(
        None,
        "LANGUAGE=THERE,BACK: two translation models, as hub names or folders. Repeat it for more.",
        shown="German and French, with t5-small and flan-t5-base",
    )
