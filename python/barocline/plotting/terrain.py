"""Resamples terrain-following levels to constant depths."""

from collections.abc import Iterable

import numpy as np

from barocline.plotting.coordinates import Array, Coordinate, make_coordinate
from barocline.plotting.options import Interval, Position

DEPTH_COUNT = 120


def make_depth_coordinate(
    levels: Coordinate, interval: Interval | None, positions: Iterable[Position]
) -> Coordinate:
    """Depths that resolve shallow columns as well as `levels`, those of the deepest column."""
    floor_depth = levels.edges[-1]
    points = floor_depth * (np.arange(DEPTH_COUNT) / (DEPTH_COUNT - 0.5)) ** 2
    depths = make_coordinate(levels.name, levels.unit, points, 0, floor_depth)
    # A requested section is sampled at its exact depth.
    for position in positions:
        if position != "mean":
            depths.points[depths.find_index(position)] = position
    return depths.crop(*interval) if interval else depths


def interpolate_to_depths(values: Array, cell_depths: Array, depths: Array) -> Array:
    """Interpolates `values` linearly along axis 0. The result is NaN below the sea floor."""
    last = len(values) - 1
    floor_depths = cell_depths[last] + np.diff(cell_depths[-2:], axis=0, prepend=0)[-1] / 2
    result = np.empty((len(depths), *values.shape[1:]))
    for index, depth in enumerate(depths):
        lower = np.count_nonzero(cell_depths < depth, axis=0, keepdims=True)
        pair = np.concatenate([lower - 1, lower]).clip(0, last)
        above, below = np.take_along_axis(values, pair, 0)
        top, bottom = np.take_along_axis(cell_depths, pair, 0)
        weight = (depth - top) / np.where(bottom > top, bottom - top, np.inf)
        result[index] = np.where(depth <= floor_depths, above + weight * (below - above), np.nan)
    return result
