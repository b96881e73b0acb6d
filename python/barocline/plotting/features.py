"""Chooses the sections of a field: those that were requested, or those through its feature."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from barocline.plotting.coordinates import Array, Axis, find_nearest_index
from barocline.plotting.curvilinear import compute_longitude_range
from barocline.plotting.fields import Field, Section, get_relative_precision
from barocline.plotting.grids import Grid, OceanGrid, ShellGrid
from barocline.plotting.options import PLANE_NAMES, Interval
from barocline.plotting.records import Records

# The search samples the levels of a larger field, and the records of a longer time mean.
MAX_SEARCH_VALUES, MIN_SEARCH_LEVELS, MAX_SEARCH_RECORDS = 1 << 24, 12, 4
# The conventional plane is drawn if it has this fraction of the largest variance of any plane.
MIN_VARIANCE_FRACTION, MIN_SHELL_VARIANCE_FRACTION = 0.7, 0.02
# A plume is where the magnitude exceeds this fraction of its maximum.
PLUME_THRESHOLD = 1e-5


@dataclass(frozen=True)
class Variation:
    """Arrays along each axis, which describe the planes normal to it."""

    variances: list[Array]
    """Sums of squared horizontal deviations within each plane."""
    anomalies: list[Array]
    """Sums of squared deviations from the mean of each level."""
    magnitudes: list[Array]
    counts: list[Array]
    """The numbers of values that are not missing."""


def measure_variation(field: Field, records: Records, max_search_values: float) -> Variation:
    """Samples the levels of a field that has more than `max_search_values` values."""
    field, cells = field.unrasterise()
    levels, rows, columns = field.coordinates
    is_used = np.zeros((len(rows), len(columns)), bool)
    is_used.flat[cells[cells >= 0]] = True
    count = min(len(levels), max(MIN_SEARCH_LEVELS, max_search_values / is_used.size))
    sample = np.linspace(0, len(levels) - 1, int(count)).round().astype(np.intp)
    field = field.replace_coordinate(Axis.Z, replace(levels, indices=levels.indices[sample]))
    # The squared deviations from the means of levels, rows and columns; counts; and magnitudes.
    profiles, maps = np.zeros((5, len(levels))), np.zeros((5, *is_used.shape))
    for selection, slab in field.iterate_slabs(records.subsample(MAX_SEARCH_RECORDS)):
        is_valid = np.isfinite(slab) & is_used
        slab = np.where(is_valid, slab, 0)
        magnitudes = np.abs(slab)
        noise = (get_relative_precision(field.variable) * magnitudes.max()) ** 2
        for n, axes in enumerate(((1, 2), (2,), (1,))):
            counts = np.maximum(1, is_valid.sum(axes, keepdims=True))
            squares = np.square(slab - slab.sum(axes, keepdims=True) / counts)
            squares *= is_valid & (squares > noise)
            profiles[n, sample[selection]] = squares.sum((1, 2))
            maps[n] += squares.sum(0)
        profiles[3:, sample[selection]] = is_valid.sum((1, 2)), magnitudes.max((1, 2))
        maps[3:] = maps[3] + is_valid.sum(0), np.maximum(maps[4], magnitudes.max(0))
    maps = maps.reshape(5, -1)[:, cells] * (cells >= 0)
    return Variation(
        variances=[profiles[0], maps[1].sum(1), maps[2].sum(0)],
        anomalies=[profiles[0], maps[0].sum(1), maps[0].sum(0)],
        counts=[profiles[3], maps[3].sum(1), maps[3].sum(0)],
        magnitudes=[profiles[4], maps[4].max(1), maps[4].max(0)],
    )


class SectionSelector:
    def __init__(self, grid: Grid, field: Field, records: Records) -> None:
        self._grid, self._field, self._records = grid, field, records

    @cached_property
    def _variation(self) -> Variation:
        variation = measure_variation(self._field, self._records, MAX_SEARCH_VALUES)
        if not variation.anomalies[Axis.Z].any() and not variation.counts[Axis.Z].all():
            return measure_variation(self._field, self._records, np.inf)  # the levels not sampled
        return variation

    def select_sections(self) -> list[Section]:
        field = self._field
        planes = [Axis(PLANE_NAMES.index(name)) for name in self._grid.options.plane]
        if field.normal is not None:
            return [Section(field, field.normal, 0)] if field.normal in (planes or Axis) else []
        return [
            Section(field, normal, index)
            for normal in planes or self._list_default_normals()
            for index in self._select_indices(normal)
        ]

    def _list_default_normals(self) -> list[Axis]:
        normals = [Axis.Y, Axis.Z] if type(self._grid) is Grid else [Axis.Z, Axis.Y]
        if isinstance(self._grid, ShellGrid) or self._grid.get_positions(Axis.X):
            normals.append(Axis.X)
        return normals

    def _select_indices(self, normal: Axis) -> list[int | None]:
        positions = self._grid.get_positions(normal)
        if not positions:
            is_zonal_mean = isinstance(self._grid, ShellGrid) and normal == Axis.X
            return [None if is_zonal_mean else self._find_feature_index(normal)]
        coordinate = self._field.coordinates[normal]
        indices = [None if value == "mean" else coordinate.find_index(value) for value in positions]
        if isinstance(self._grid, OceanGrid) and normal == Axis.Z:
            return [
                None if index is None else self._skip_uniform_levels(index) for index in indices
            ]
        return indices

    def _measure_level_variance(self, level: int) -> float:
        plane = self._field.select_index(Axis.Z, level)
        return float(measure_variation(plane, self._records, np.inf).variances[Axis.Z][0])

    def _skip_uniform_levels(self, first: int) -> int:
        """The first level from `first` on where the field varies: age is 0 at the surface."""
        for level in range(first, len(self._field.coordinates[Axis.Z])):
            if self._measure_level_variance(level) > 0:
                return level
        return first

    def _find_feature_index(self, normal: Axis) -> int:
        scores = self._variation.variances[normal]
        if not scores.any():  # such as a jet that is uniform along the section
            scores = self._variation.anomalies[normal]
        if (coordinate := self._field.coordinates[normal]).name == "lat":
            scores = scores * np.cos(np.radians(coordinate.points))  # the length of the parallel
        conventional, fraction = self._find_conventional_index(normal), MIN_VARIANCE_FRACTION
        if isinstance(self._grid, ShellGrid):
            fraction = MIN_SHELL_VARIANCE_FRACTION
            if normal == Axis.Z:  # it may be absent from the sample of levels
                scores[conventional] = self._measure_level_variance(conventional)
                fraction *= fraction
        elif normal != Axis.Z:
            magnitudes = self._variation.magnitudes[normal]
            if magnitudes[conventional] > 0.7 * magnitudes.max():
                # The field fills the domain, so a central section represents it best.
                centrality = np.sin(np.pi * (np.arange(len(scores)) + 0.5) / len(scores))
                scores, fraction = scores * centrality, fraction / 2
        if scores[conventional] >= fraction * scores.max():
            return conventional
        # A raster repeats each cell, so several planes can have the maximum.
        best = np.nonzero(scores >= (1 - 1e-9) * scores.max())[0]
        return int(best[(len(best) - 1) // 2])

    def _find_conventional_index(self, normal: Axis) -> int:
        """The sea surface, mid-depth or the equator of a shell, or the middle of the domain."""
        points = self._field.coordinates[normal].points
        if isinstance(self._grid, ShellGrid):
            if normal == Axis.Z and self._field.name == "b_r":
                return len(points) - 1  # the observable field of a dynamo
            return find_nearest_index(points, (points[0] + points[-1]) / 2)
        if isinstance(self._grid, OceanGrid) and normal == Axis.Z:
            return 0
        counts = self._variation.counts[normal]
        candidates = np.nonzero(counts >= 0.8 * counts.max())[0]
        return int(candidates[len(candidates) // 2])

    def find_plume_region(self) -> dict[str, Interval] | None:
        """The surroundings of a plume. None unless it covers a small part of the mesh."""
        region, area_fraction = {}, 1.0
        for axis, coordinate in zip(Axis, self._field.coordinates, strict=True):
            magnitudes = self._variation.magnitudes[axis]
            inside = np.nonzero(magnitudes > PLUME_THRESHOLD * magnitudes.max())[0]
            if not inside.size:
                return None
            lower, upper = coordinate.edges[[inside[0], inside[-1] + 1]]
            if axis == Axis.Z:
                deeper = coordinate.edges[min(inside[-1] + 3, len(coordinate))]
                region[coordinate.name] = (coordinate.edges[0], deeper)
                continue
            if coordinate.name == "lon" and coordinate.extent > 359:
                lower, upper = compute_longitude_range(coordinate.points[inside])
            margin = max(0.25 * (upper - lower), 0.03 * coordinate.extent)
            # Sections that were requested stay within the region.
            if self._grid.get_positions(axis):
                requested = self._select_indices(axis)
                if None in requested or not all(
                    inside[0] <= (n or 0) <= inside[-1] for n in requested
                ):
                    return None
            region[coordinate.name] = (lower - margin, upper + margin)
            area_fraction *= min(1, (upper - lower + 2 * margin) / coordinate.extent)
        if self._grid.get_positions(Axis.Z):
            del region["depth"]
        return region if area_fraction < 0.2 else None
