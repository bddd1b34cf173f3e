"""Results as Parquet tables."""

from collections.abc import Iterable
from dataclasses import asdict, fields, is_dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import orjson
import pyarrow as pa
from pyarrow.parquet import ParquetWriter

_GROUP = 20_000
_TYPES = {
    str: pa.string(),
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    datetime: pa.timestamp("us", "UTC"),
    dict[str, Any]: pa.string(),  # `extra` has no fixed fields, so it stays JSON.
    dict[str, float]: pa.map_(pa.string(), pa.float64()),
}


def write_table(rows: Iterable[Any], kind: type, path: Path) -> None:
    """`kind` is the dataclass of the rows, which gives the columns even where there is no row."""
    schema, rows = pa.schema(_arrow(kind)), iter(rows)
    with ParquetWriter(path, schema, compression="zstd") as writer:
        while group := [_values(row) for row in islice(rows, _GROUP)]:
            writer.write_table(pa.Table.from_pylist(group, schema))


def _values(row: Any) -> dict[str, Any]:
    if not hasattr(row, "extra"):
        return asdict(row)
    values = {field.name: getattr(row, field.name) for field in fields(row)}
    return values | {"extra": orjson.dumps(row.extra)}


def _arrow(kind: Any) -> pa.DataType:
    if is_dataclass(kind):
        return pa.struct([(field.name, _arrow(field.type)) for field in fields(kind)])
    if get_origin(kind) is UnionType:  # Or None.
        return _arrow(get_args(kind)[0])
    return pa.list_(_arrow(get_args(kind)[0])) if get_origin(kind) is list else _TYPES[kind]
