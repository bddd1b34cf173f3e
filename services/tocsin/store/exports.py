"""Other forms of a finished run's results."""

from collections.abc import Callable
from pathlib import Path

from tocsin.folders import publishing
from tocsin.settings import ExportSettings
from tocsin.store import trec
from tocsin.store.results import Results

_FORMATS: dict[str, tuple[str, Callable[[Results, Path, ExportSettings], None]]] = {
    "trec-2018": ("run.gz", lambda r, path, s: trec.write_2018(r.posts(), path, s.run_tag)),
    "trec-2021": ("run.json.gz", lambda r, path, s: trec.write_2021(r.posts(), path, s.run_tag)),
}


def export_as(results: Results, out: Path, settings: ExportSettings, overwrite: bool) -> Path:
    name, write = _FORMATS[settings.format]
    with publishing(out, [name], overwrite) as folder:
        write(results, folder / name, settings)
    return out / name
