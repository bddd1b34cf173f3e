"""Finding the converted form of a model, and making it on first use."""

import os
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from tocsin.errors import TocsinError
from tocsin.logs import log
from tocsin.records.fields import digest
from tocsin.stages.encoder.manifest import CONVERSION, MANIFEST
from tocsin.stages.encoder.presets import DEFAULT, PRESETS, SHIPPED
from tocsin.stages.encoder.settings import EncoderSettings

FIREHOSE = Path(__file__).with_name("firehose")

_HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w./-]+))?")
_PRESET_OF = {preset.repository: name for name, preset in PRESETS.items()}


def cache_folder(chosen: Path | None) -> Path:
    return (chosen or Path(os.getenv("XDG_CACHE_HOME") or "~/.cache") / "tocsin").expanduser()


def keeping[S: EncoderSettings](settings: S, earlier: str) -> S:
    """With the encoder of this name, which something was made with, unless they name their own.

    A model from a folder cannot be found by its name, and has to be named again.
    """
    found = earlier in SHIPPED or _HUB_NAME.fullmatch(earlier)
    return replace(settings, model=earlier) if found and not settings.model else settings


def fetch(settings: EncoderSettings) -> Path:
    """The folder of the converted model. Once it exists, nothing here touches the network.

    With --device cuda it also has a graph for the GPU. Making that needs no GPU.
    """
    model = settings.model or DEFAULT
    if model in SHIPPED:
        return FIREHOSE.with_name(model)
    model = _PRESET_OF.get(model, model)
    folder, label, revision = None, "custom", None
    if preset := PRESETS.get(model):
        label, name, revision = model, preset.repository, preset.revision
        identity = [name, revision]
    elif (path := Path(model).expanduser()).is_dir():
        folder = path.resolve()
        if (folder / MANIFEST).exists():
            return folder
        name = folder.name
        files = sorted([*folder.glob("*.*"), *folder.glob("[0-9]_*/*.*")])
        identity = [f"{file} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in files]
    elif match := _HUB_NAME.fullmatch(model):
        name, revision = match.groups()
        identity = [model]
    else:
        raise TocsinError(
            f"--model {model!r} is not a preset ({', '.join([*SHIPPED, *PRESETS])}), a folder, "
            "or a hub name such as sentence-transformers/all-MiniLM-L12-v2."
        )

    gpu = settings.device == "cuda"
    slug = f"{name.rpartition('/')[2]}-{digest(str(CONVERSION), *identity)}" + "-cuda" * gpu
    target = cache_folder(settings.cache_dir) / "models" / slug
    if target.exists():
        return target

    from filelock import FileLock

    from tocsin.stages.encoder.convert import Origin, convert

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):  # Workers that start together convert once.
        if not target.exists():
            log.info("Preparing the encoder; this happens once", model=name)
            if folder is None:
                folder = download(name, revision)
                revision = folder.name
            partial = Path(f"{target}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                convert(folder, Origin(label, name, revision), partial, gpu)
                partial.rename(target)
            except TocsinError, OSError:
                raise
            except Exception as error:  # Each library has its own errors for a damaged file.
                raise TocsinError(f"Cannot convert {name}: {error!r:.300}") from error
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return target


def download(name: str, revision: str | None) -> Path:
    """A model's own files from the Hugging Face hub, in a folder named after their commit."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not sys.stderr.isatty():  # Bars would break a service's JSON log.
        disable_progress_bars()

    def snapshot(*patterns: str) -> Path:
        others = ["onnx/*", "openvino/*"]
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=list(patterns), ignore_patterns=others
            )
        )

    try:
        folder = snapshot("*.json", "*.safetensors", "*.txt", "*.model")
        if not any(folder.rglob("*.safetensors")):
            folder = snapshot("*pytorch_model.bin")
    except Exception as error:  # The hub's client passes on its HTTP library's own errors.
        reason = str(error).strip().partition("\n")[0]
        raise TocsinError(
            f"Could not download {name} from the Hugging Face hub: {reason} Check the name. "
            "Without internet, run 'tocsin models fetch' elsewhere and copy the folder it prints."
        ) from error
    return folder
