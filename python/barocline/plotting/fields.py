"""Fields on rectilinear coordinates, read in slabs so that a file may exceed memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import netCDF4
import numpy as np

from barocline.plotting.coordinates import (
    Array,
    Axis,
    Coordinate,
    IndexArray,
    compute_fractional_indices,
    make_coordinate,
)
from barocline.plotting.curvilinear import Raster
from barocline.plotting.records import Records
from barocline.plotting.terrain import interpolate_to_depths

Variable: TypeAlias = "netCDF4.Variable[np.float64]"

MAX_SLAB_VALUES = 1 << 21


@dataclass(frozen=True)
class Field:
    """A variable on (z, y, x). An axis that the variable lacks has one point and no name."""

    variable: Variable
    name: str
    """Without the suffix of a stored section, such as `_xz`."""
    coordinates: tuple[Coordinate, ...]
    normal: Axis | None
    """None for a volume. Otherwise the field is one plane, and this is its normal."""
    location: str | None = None
    """Of a stored section whose position is not a value of the normal coordinate."""
    raster: Raster | None = None
    cell_depths: "Variable | None" = None
    """On terrain-following levels, from which the values are interpolated to the z coordinate."""

    def replace_coordinate(self, axis: Axis, coordinate: Coordinate) -> Self:
        coordinates = (*self.coordinates[:axis], coordinate, *self.coordinates[axis + 1 :])
        return replace(self, coordinates=coordinates)

    def select_index(self, axis: Axis, index: int | None) -> Self:
        """The plane at `index`. None leaves the axis complete, for a mean along it."""
        if index is None:
            return self
        return self.replace_coordinate(axis, self.coordinates[axis].select(index, index + 1))

    def subsample(self, *axes: Axis) -> Self:
        for axis in axes:
            self = self.replace_coordinate(axis, self.coordinates[axis].subsample())
        return self

    def unrasterise(self) -> tuple[Self, IndexArray]:
        """The field on the box of mesh cells that covers the raster, which has far fewer points.

        Also returns each pixel's flat index in a level of that box; -1 outside the mesh.
        """
        z, y, x = self.coordinates
        if not self.raster:
            return self, np.arange(len(y) * len(x)).reshape(len(y), len(x))
        pixels = np.ix_(y.indices, x.indices)
        is_inside = self.raster.rows[pixels] >= 0
        box, offsets = [], []
        for indices in (self.raster.rows[pixels], self.raster.columns[pixels]):
            used = indices[is_inside] if is_inside.any() else np.zeros(1, np.intp)
            coordinate = make_coordinate("index", "1", np.arange(used.max() + 1.0))
            box.append(coordinate.select(used.min(), used.max() + 1))
            offsets.append(indices - used.min())
        cells = np.where(is_inside, offsets[0] * len(box[1]) + offsets[1], -1)
        return replace(self, coordinates=(z, *box), raster=None), cells

    def make_profile_reader(self) -> Callable[[Records], Array]:
        """Returns a function that computes the area-weighted mean of each level."""
        field, cells = self.unrasterise()
        areas = np.outer(*(coordinate.weights for coordinate in self.coordinates[1:]))
        shape = [len(coordinate) for coordinate in field.coordinates[1:]]
        weights = np.bincount(cells[cells >= 0], areas[cells >= 0], shape[0] * shape[1])
        cell_areas = np.asarray(weights, np.float64).reshape(shape)
        return lambda records: field._average(records, cell_areas, (Axis.Y, Axis.X))

    def compute_mean(self, records: Records, axis: Axis) -> Array:
        """The mean along `axis`, weighted by the widths of the cells."""
        shape = [-1 if other == axis else 1 for other in Axis]
        return self._average(records, self.coordinates[axis].weights.reshape(shape), (axis,))

    def _average(self, records: Records, weights: Array, axes: tuple[Axis, ...]) -> Array:
        """The weighted mean over `axes` of the values that are not missing."""
        sums = []
        for levels, slab in self.iterate_slabs(records):
            is_valid = np.isfinite(slab)
            slab_weights = is_valid * (weights[levels] if Axis.Z in axes else weights)
            terms = (np.where(is_valid, slab, 0) * slab_weights, slab_weights)
            sums.append(np.array([term.sum(axis=axes) for term in terms]))
            if Axis.Z in axes:
                sums = [np.sum(sums, axis=0)]
        return divide_or_nan(*np.concatenate(sums, axis=1))

    def iterate_slabs(self, records: Records) -> Iterator[tuple[slice, Array]]:
        """Consecutive ranges of levels, and the time mean of the values in each."""
        levels, rows, columns = (coordinate.indices for coordinate in self.coordinates)
        rows, columns = rows[:, None], columns[None, :]
        is_outside = np.zeros((1, 1), bool)
        if self.raster:
            rows, columns = self.raster.rows[rows, columns], self.raster.columns[rows, columns]
            is_outside = rows < 0
            rows, columns = (np.where(is_outside, max(0, a.max()), a) for a in (rows, columns))
        area = max((np.ptp(rows) + 1) * (np.ptp(columns) + 1), is_outside.size)
        level_count = max(1, MAX_SLAB_VALUES // (area * np.diff(levels).max(initial=1)))
        for start in range(0, len(levels), level_count):
            selection = slice(start, start + level_count)
            values = (self._read_levels(n, selection, rows, columns) for n in records.indices)
            slab = next(values) if len(records.indices) == 1 else average_records(values, records)
            yield selection, np.where(is_outside, np.nan, slab) if self.raster else slab

    def _read_levels(
        self, record: int, selection: slice, rows: IndexArray, columns: IndexArray
    ) -> Array:
        z = self.coordinates[Axis.Z]
        if self.cell_depths is None:
            return self._read((record,), z.indices[selection], rows, columns)
        levels = np.arange(len(self.cell_depths))
        depths = replace(self, variable=self.cell_depths)._read((), levels, rows, columns)
        values = self._read((record,), levels, rows, columns)
        return interpolate_to_depths(values, depths, z.points[selection])

    def _read(
        self, record: tuple[int, ...], levels: IndexArray, rows: IndexArray, columns: IndexArray
    ) -> Array:
        """Reads the bounding box of the indices, because strided reads are slow in NetCDF."""
        if not self.raster and np.ptp(rows) >= 4 * rows.size:
            lines = [self._read(record, levels, row[None], columns) for row in rows]
            return np.concatenate(lines, axis=1)
        box = [slice(indices.min(), indices.max() + 1) for indices in (levels, rows, columns)]
        selection = [part for part, axis in zip(box, self.coordinates, strict=True) if axis.name]
        values = self.variable[(*record, *selection)].reshape([s.stop - s.start for s in box])
        values = values[levels - box[0].start][:, rows - box[1].start, columns - box[2].start]
        return np.asarray(values, np.float64)


@dataclass(frozen=True)
class Section:
    """The plane of `field` at `index` along `normal`. With `index` None, the mean along it."""

    field: Field
    normal: Axis
    index: int | None

    @property
    def axes(self) -> list[Axis]:
        """The axes of the rows and the columns."""
        return [axis for axis in Axis if axis != self.normal]

    @property
    def coordinates(self) -> tuple[Coordinate, Coordinate]:
        rows, columns = (self.field.coordinates[axis].subsample() for axis in self.axes)
        return rows, columns

    @property
    def position(self) -> float | None:
        points = self.field.coordinates[self.normal].points
        return None if self.index is None else float(points[self.index])

    def select_field(self) -> Field:
        return self.field.select_index(self.normal, self.index).subsample(*self.axes)

    def read_values(self, records: Records) -> Array:
        field = self.select_field()
        if self.index is None:
            return field.compute_mean(records, self.normal)
        slabs = [slab for _, slab in field.iterate_slabs(records)]
        return np.concatenate(slabs).squeeze(self.normal)

    def is_contained_in(self, other: Field) -> bool:
        """Whether the field `other` has values in this plane."""
        if other.normal is None:
            return bool(self.field.coordinates[self.normal].name) and not self.field.location
        # Stored planes at one position have the same index, although they may be staggered.
        indices = [field.coordinates[other.normal].indices[0] for field in (other, self.field)]
        is_same_plane = other.normal == self.field.normal and indices[0] == indices[1]
        return is_same_plane and other.location == self.field.location

    def interpolate_field(self, other: Field, records: Records) -> tuple["Section", Array]:
        """The values of `other` in this plane, which can lie between two of its own planes."""
        index, weight = None, 0.0
        if self.position is not None:
            points = other.coordinates[self.normal].points
            indices, weights = compute_fractional_indices(points, np.array([self.position]))
            index, weight = int(indices[0]), float(weights[0])
        section = Section(other, self.normal, index)
        values = section.read_values(records)
        if index is not None and weight > 0:
            values += weight * (replace(section, index=index + 1).read_values(records) - values)
        return section, values


def get_relative_precision(variable: Variable) -> float:
    """Variations below this fraction of the magnitude are rounding errors."""
    return 3e-7 if variable.dtype == np.float32 else 1e-13


def average_records(values: Iterator[Array], records: Records) -> Array:
    """The weighted mean of one array for each of the `records`. It omits missing values."""
    total = weight_sum = np.zeros(())
    for record_values, weight in zip(values, records.weights, strict=True):
        is_valid = np.isfinite(record_values)
        total = total + weight * np.where(is_valid, record_values, 0)
        weight_sum = weight_sum + weight * is_valid
    return divide_or_nan(total, weight_sum)


def divide_or_nan(numerator: Array, denominator: Array) -> Array:
    return np.asarray(numerator / np.where(denominator > 0, denominator, np.nan))
