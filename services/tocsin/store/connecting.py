"""Opening one of Tocsin's SQLite files."""

import sqlite3
from pathlib import Path

from tocsin.errors import TocsinError


def connect(path: Path, format_version: int, schema: str | None) -> sqlite3.Connection:
    """With no schema it is read-only. Threads may share it, but must take turns."""
    address = f"{path.resolve().as_uri()}?mode={'rwc' if schema else 'ro'}"
    db = sqlite3.connect(address, uri=True, check_same_thread=False)
    try:
        (version,) = db.execute("PRAGMA user_version").fetchone()
    except sqlite3.DatabaseError as error:
        db.close()
        raise TocsinError(f"Cannot read {path}: {error}.") from None
    if version == 0 and schema:
        db.executescript(f"BEGIN; {schema} PRAGMA user_version = {format_version}; COMMIT;")
    elif version != format_version:
        db.close()
        raise TocsinError(
            f"{path} has format version {version}, and this release reads {format_version}."
        )
    db.execute("PRAGMA secure_delete = ON")
    return db
