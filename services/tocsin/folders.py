"""Writing a folder of files so that a half-written one never looks whole."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tocsin.errors import TocsinError


@contextmanager
def publishing(out: Path, names: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Give a folder to write `names` in, and move them into `out` if all goes well.

    The last name marks the folder as whole: it is removed first and moved last.
    """
    taken = [name for name in names if (out / name).exists()]
    if taken and not overwrite:
        raise TocsinError(f"{out} already holds {taken[0]}. Choose another --out, or --overwrite.")
    created = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix=".partial-", dir=out) as partial:
            yield Path(partial)
            (out / names[-1]).unlink(missing_ok=True)
            for name in names:
                (Path(partial) / name).replace(out / name)
    finally:
        if created and not any(out.iterdir()):
            out.rmdir()
