"""One-dimensional coordinates: their cells, and subsets of them."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from barocline.errors import InputError

Array: TypeAlias = NDArray[np.float64]
IndexArray: TypeAlias = NDArray[np.intp]

MAX_PIXELS = 2048


class Axis(IntEnum):
    """The index of a spatial dimension among those of a 3-D field, not counting time."""

    Z = 0
    Y = 1
    X = 2


@dataclass(frozen=True)
class Coordinate:
    name: str
    """The name in the options, such as "height"; empty for an axis that a field lacks."""
    unit: str
    points: Array
    edges: Array
    indices: IndexArray
    """The index of each point in the file, or in the raster of a curvilinear mesh."""

    def __len__(self) -> int:
        return len(self.points)

    @property
    def extent(self) -> float:
        return float(self.edges[-1] - self.edges[0])

    @property
    def weights(self) -> Array:
        """Proportional to the width of each cell, or to the area of each latitude band."""
        edges = np.sin(np.radians(self.edges)) if self.name == "lat" else self.edges
        return np.diff(edges)

    def select(self, start: int, stop: int, step: int = 1) -> Self:
        points, edges = self.points[start:stop:step], self.edges[start : stop + 1]
        if step > 1:
            edges = compute_edges(points, edges[0], edges[-1])
        return replace(self, points=points, edges=edges, indices=self.indices[start:stop:step])

    def subsample(self, max_count: int = MAX_PIXELS) -> Self:
        return self.select(0, len(self), math.ceil(len(self) / max_count))

    def crop(self, lower: float, upper: float) -> Self:
        """The cells that overlap the interval, with the outer edges clipped to it."""
        inside = np.nonzero((self.edges[1:] > lower) & (self.edges[:-1] < upper))[0]
        if not inside.size:
            raise InputError(
                f"region: expected {self.name} to overlap {self.edges[0]:g} to "
                f"{self.edges[-1]:g}, got {lower:g}:{upper:g}"
            )
        subset = self.select(inside[0], inside[-1] + 1)
        return replace(subset, edges=subset.edges.clip(lower, upper))

    def find_index(self, position: float) -> int:
        """The index of the point nearest to `position`, which must be within the edges."""
        equivalent = position
        if self.name == "lon":
            equivalent = shift_longitude(position, self.edges[0] + self.extent / 2)
        tolerance = 1e-3 * self.extent
        if not self.edges[0] - tolerance <= equivalent <= self.edges[-1] + tolerance:
            raise InputError(
                f"{self.name}: expected a value from {self.edges[0]:.6g} to "
                f"{self.edges[-1]:.6g}, got {position:g}"
            )
        return find_nearest_index(self.points, equivalent)


def make_coordinate(
    name: str, unit: str, points: Array, lower: float | None = None, upper: float | None = None
) -> Coordinate:
    points = np.asarray(points, np.float64)
    edges = compute_edges(points, lower, upper)
    return Coordinate(name, unit, points, edges, np.arange(len(points)))


def compute_edges(points: Array, lower: float | None = None, upper: float | None = None) -> Array:
    """The edges midway between `points`. The outer edges are extrapolated unless they are given."""
    if len(points) == 1:
        edges = points[0] + np.array([-1, 1]) * (abs(points[0]) or 0.5)
    else:
        padded = np.pad(points, 1, mode="reflect", reflect_type="odd")
        edges = (padded[:-1] + padded[1:]) / 2
    edges[0] = edges[0] if lower is None else lower
    edges[-1] = edges[-1] if upper is None else upper
    return np.asarray(edges, np.float64)


def find_nearest_index(points: Array, position: float) -> int:
    return int(np.abs(points - position).argmin())


def shift_longitude(longitude: float, reference: float) -> float:
    """The equivalent of `longitude` that is nearest to `reference`."""
    return longitude + 360 * round((reference - longitude) / 360)


def compute_fractional_indices(points: Array, positions: Array) -> tuple[IndexArray, Array]:
    """The index of the point before each position, and the weight of the point after it."""
    fractional = np.interp(positions, points, np.arange(len(points)))
    indices = fractional.astype(np.intp)
    return indices, fractional - indices


def interpolate_bilinear(
    values: Array, coordinates: tuple[Coordinate, Coordinate], rows: Array, columns: Array
) -> Array:
    """`values` at the positions (`rows`, `columns`); constant beyond the outermost points."""
    j, row_weight = compute_fractional_indices(coordinates[0].points, rows)
    i, column_weight = compute_fractional_indices(coordinates[1].points, columns)
    next_j, next_i = j + (row_weight > 0), i + (column_weight > 0)
    lower, upper = (
        values[row, i] + column_weight * (values[row, next_i] - values[row, i])
        for row in (j, next_j)
    )
    return np.asarray(lower + row_weight * (upper - lower))
