"""Aligns xarray arrays with a grid, by their dimension names and coordinates."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray
from numpy.typing import ArrayLike, NDArray

from barocline.errors import InputError


def to_data_array(values: object) -> xarray.DataArray:
    if isinstance(values, xarray.DataArray):
        return values
    return xarray.DataArray(values)


def has_default_names(array: xarray.DataArray) -> bool:
    """Whether the dimensions have the names that xarray generates: dim_0, dim_1 and so on."""
    return array.dims == tuple(f"dim_{axis}" for axis in range(array.ndim))


def format_names(names: tuple[Hashable, ...]) -> str:
    return f"({', '.join(map(str, names))})"


def compute_tolerance(coordinates: NDArray[Any]) -> float:
    """Coordinates in a file may be in single precision."""
    return 4 * float(np.finfo(np.float32).eps * np.abs(coordinates).max(initial=0))


def find_indices(
    actual: ArrayLike, expected: ArrayLike, period: float | None = None
) -> NDArray[np.intp] | None:
    """The index in `actual` of each coordinate in `expected`; None if one is missing."""
    actual, expected = np.asarray(actual), np.asarray(expected, float)
    if actual.dtype.kind not in "iuf" or not actual.size:
        return None
    tolerance = compute_tolerance(np.append(expected, period or 0))
    if expected.size > 1:
        spacing = float(np.abs(np.diff(expected)).min())
        tolerance = min(max(tolerance, spacing / 1000), spacing / 4)
    if period:
        actual = (actual + tolerance) % period - tolerance
    order = np.argsort(actual, kind="stable")
    positions = np.searchsorted(actual[order], expected - tolerance)
    indices = order[np.minimum(positions, actual.size - 1)]
    return indices if (np.abs(actual[indices] - expected) <= tolerance).all() else None


def format_range(coordinates: ArrayLike) -> str:
    values = np.ravel(coordinates)
    return f"{values.size} values" + (f" from {values[0]} to {values[-1]}" if values.size else "")


def select_points(
    name: str, array: xarray.DataArray, dimension: Hashable, expected: ArrayLike
) -> xarray.DataArray:
    """`array` at the coordinates `expected`, or unchanged if it has none along `dimension`."""
    if dimension not in array.coords:
        if array.sizes[dimension] not in (1, np.size(expected)):
            raise InputError(
                f"{name}: expected {np.size(expected)} values along {dimension}, "
                f"got {array.sizes[dimension]}"
            )
        return array
    indices = find_indices(array[dimension], expected)
    if indices is None:
        raise InputError(
            f"{name}: expected the grid's coordinates along {dimension}, {format_range(expected)}, "
            f"got {format_range(array[dimension])}; interpolate to the grid first"
        )
    return array.isel({dimension: indices})


def find_axis(template: xarray.DataArray, name: Hashable) -> tuple[Hashable, NDArray[Any]] | None:
    """The one dimension along which the coordinate `name` varies, and its values along that.

    This also finds `lon` and `lat` of an ocean whose grid follows meridians and parallels.
    """
    if name not in template.coords:
        return None
    coordinate = template[name].variable
    for dimension in coordinate.dims:
        line = coordinate.isel({other: 0 for other in coordinate.dims if other != dimension})
        if (abs(coordinate - line) <= compute_tolerance(coordinate.values)).all():
            return dimension, line.values
    return None


def require_same_positions(name: str, array: xarray.DataArray, template: xarray.DataArray) -> None:
    """Compares the auxiliary coordinates, such as an ocean's `lon` and `lat`."""
    for key, expected in template.coords.items():
        if key in template.dims or key not in array.coords or not expected.ndim:
            continue
        actual = array[key].variable
        if set(actual.dims) != set(expected.dims):
            continue
        difference = actual - expected.variable
        if expected.attrs.get("units") == "degrees_east":
            difference = (difference + 180) % 360 - 180
        if (error := float(abs(difference).max())) > compute_tolerance(expected.values):
            raise InputError(
                f"{name}: expected the grid's {key}, got one that differs by up to {error:g}"
            )


def align_to_template(name: str, values: object, template: xarray.DataArray | None) -> NDArray[Any]:
    """`values` at the points of `template`, with its axis order and length 1 along absent axes."""
    array = to_data_array(values)
    if has_default_names(array):
        return array.values
    if template is None:
        raise InputError(
            f"{name}: expected a NumPy array for a list or a reshaped selection, got dimensions "
            f"{format_names(array.dims)}; assign the unsliced field, or use `.values`"
        )
    if 0 in template.shape:
        return np.empty(template.shape)
    original_dimensions = array.dims
    for dimension in original_dimensions:
        axis = find_axis(template, dimension)
        if axis is None and array.sizes[dimension] == 1:
            array = array.squeeze(dimension, drop=True)
        elif axis is None or (axis[0] != dimension and axis[0] in array.dims):
            raise InputError(
                f"{name}: expected dimensions among {format_names(template.dims)}, "
                f"got {format_names(original_dimensions)}"
            )
        else:
            array = select_points(name, array, dimension, axis[1])
            array = array.drop_vars([dimension], errors="ignore").rename({dimension: axis[0]})
    require_same_positions(name, array, template)
    absent = [dimension for dimension in template.dims if dimension not in array.dims]
    return array.reset_coords(drop=True).expand_dims(absent).transpose(*template.dims).values
