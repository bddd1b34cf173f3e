"""The layers that every encoder graph shares, in float32, float16 or int8."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike
from onnx.helper import np_dtype_to_tensor_dtype

from tocsin.inference.graphs import CONTRIB, Graph, Value, ints, round_columns
from tocsin.records.arrays import Array

Precision = Literal["float32", "float16", "int8"]

# AVX2 adds pairs of uint8 x int8 products in 16 bits, which full-range weights overflow.
WEIGHT_LIMIT = 63
GELU_FLOOR = 0.17
"""GELU never goes below minus this."""
_LEAST_PEAK = 1e-12


@dataclass(frozen=True)
class Rounded:
    """Rows of uint8 around 128, and the scale of each row."""

    rows: str
    scales: str


class Layers(Graph):
    """A graph whose matrix products can run in int8.

    Each token's row has its own scale, and integer sums are exact. So a post's vector does not
    depend on the posts that share its call.
    """

    def __init__(self, precision: Precision) -> None:
        super().__init__()
        self.precision = precision
        self.floats = np.dtype(np.float16 if precision == "float16" else np.float32)
        """The type of the rows between layers."""
        self._rounded: dict[str, Rounded] = {}
        self._gelu_outputs: set[str] = set()

    def linear(self, rows: str, weights: Array, bias: Value | None = None) -> str:
        """rows [tokens, in] x weights [in, out] + bias."""
        if self.precision == "int8":
            product = self._product(self._round(rows), weights)
        else:
            product = self("MatMul", rows, np.ascontiguousarray(weights, self.floats))
        return product if bias is None else self("Add", product, bias)

    def window(self, rows: str, reach: int, weights: Array, bias: Value) -> str:
        """An int8 `linear` of each token between those at `reach` before and after it.

        `rows` is [posts, tokens, width]. A window's peak is found from its tokens' own, and its
        parts are joined only when they are rounded, which spares passes over three times the width.
        """

        def around(values: str) -> list[str]:
            before, after = (self("Pad", values, ints(0, n, 0, 0, -n, 0)) for n in (reach, -reach))
            return [before, values, after]

        peaks = around(self("ReduceMax", self("Abs", rows), ints(2)))
        parts = [self("Reshape", part, ints(-1, len(weights) // 3)) for part in around(rows)]
        peaks_of_windows = self("Reshape", self("Max", *peaks, np.float32(_LEAST_PEAK)), ints(-1))
        return self("Add", self._product(self._rounded_to(peaks_of_windows, parts), weights), bias)

    def cast(self, rows: str, to: DTypeLike) -> str:
        """Into float16 rows or out of them. The other precisions have float32 throughout."""
        if self.precision != "float16":
            return rows
        return self("Cast", rows, to=np_dtype_to_tensor_dtype(np.dtype(to)))

    def gelu(self, rows: str, approximate: str = "none") -> str:
        output = self("Gelu", rows, approximate=approximate)
        self._gelu_outputs.add(output)
        return output

    def _round(self, rows: str) -> Rounded:
        if rows not in self._rounded:
            if rows in self._gelu_outputs:  # The widest tensor: save a pass over it.
                magnitudes, floor = rows, GELU_FLOOR
            else:
                magnitudes, floor = self("Abs", rows), _LEAST_PEAK
            peaks = self(
                "Max", self("ReduceMax", magnitudes, ints(1), keepdims=0), np.float32(floor)
            )
            self._rounded[rows] = self._rounded_to(peaks, [rows])
        return self._rounded[rows]

    def _rounded_to(self, peaks: str, parts: list[str]) -> Rounded:
        """The rows that these parts make side by side, with each row's peak at 127."""
        scales = self("Mul", peaks, np.float32(1 / 127))
        zeros = self("Expand", np.uint8(128), self("Shape", scales))
        rounded = [self("QuantizeLinear", part, scales, zeros, axis=0) for part in parts]
        rows = self("Concat", *rounded, axis=1) if rounded[1:] else rounded[0]
        return Rounded(rows, self("Unsqueeze", scales, ints(1)))

    def _product(self, rounded: Rounded, weights: Array) -> str:
        integers, scales = round_columns(weights, WEIGHT_LIMIT)
        product = self(
            "MatMulIntegerToFloat",
            rounded.rows,
            np.ascontiguousarray(integers),
            np.float32(1),
            scales,
            np.uint8(128),
            domain=CONTRIB,
        )
        return self("Mul", product, rounded.scales)
