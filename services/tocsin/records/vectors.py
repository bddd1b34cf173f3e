"""Sentence vectors as posts carry them: the bytes of int8 values."""

from binascii import a2b_base64
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, GetPydanticSchema

VECTOR_LIMIT = 90
"""The widest range whose products every CPU's 8-bit instructions add up without overflow."""
_ALLOWED = bytes(min(byte, 256 - byte) <= VECTOR_LIMIT for byte in range(256))

Vector = Annotated[
    bytes, GetPydanticSchema(lambda _, schema: schema(str)), AfterValidator(a2b_base64)
]


def pack_vectors(vectors: NDArray[np.floating[Any]]) -> list[bytes]:
    """Round each vector with one scale. Cosines do not need the scale, so it is not kept."""
    scaled = vectors * (VECTOR_LIMIT / np.abs(vectors).max(axis=1, keepdims=True))
    rows = np.rint(scaled).astype(np.int8, order="C").view(f"V{vectors.shape[1]}")
    return list(rows.ravel().tolist())


def is_vector(packed: bytes, dimension: int) -> bool:
    return len(packed) == dimension and 0 not in packed.translate(_ALLOWED) and any(packed)


def unpack_vectors(packed: Sequence[bytes]) -> NDArray[np.int8]:
    width = len(packed[0]) if packed else 0
    return np.frombuffer(bytearray().join(packed), np.int8).reshape(len(packed), width)
