"""Aligns xarray arrays with the grid or the modes of a spherical transform."""

import math
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray
from numpy.typing import NDArray

from barocline.alignment import (
    find_indices,
    format_names,
    format_range,
    has_default_names,
    to_data_array,
)
from barocline.errors import InputError
from barocline.state_array import is_labelled

if TYPE_CHECKING:
    from barocline.transform import SphericalTransform

COLATITUDE_NAMES = {"colat", "colatitude", "colatitudes", "theta"}
LATITUDE_NAMES = {"lat", "latitude", "latitudes", "y"}
LONGITUDE_NAMES = {"lon", "longitude", "longitudes", "phi", "x"}


def align_to_sphere(
    sphere: "SphericalTransform", fields: Sequence[Any], *, is_spectral: bool
) -> list[Any]:
    """The labelled `fields` as NumPy arrays on (..., mode) or (..., latitude, longitude)."""
    axes = ("mode",) if is_spectral else ("lat", "lon")
    align = align_modes if is_spectral else align_grid
    arrays = {n: to_data_array(field) for n, field in enumerate(fields) if is_labelled(field)}
    named = {n: align(sphere, array) for n, array in arrays.items() if not has_default_names(array)}
    dimensions = tuple(dict.fromkeys(name for array in named.values() for name in array.dims))
    # With an axis absent, another dimension could be that axis under an unknown name.
    if not set(axes) <= set(dimensions) and not set(dimensions) <= set(axes):
        raise InputError(
            f"expected the dimensions {format_names(('...', *axes))}, "
            f"got {format_names(dimensions)}"
        )
    try:
        broadcast = xarray.broadcast(*xarray.align(*named.values(), join="exact"))
    except ValueError as error:
        raise InputError(f"expected components with the same coordinates: {error}") from None
    sizes = dict(zip(axes, sphere.degrees.shape if is_spectral else sphere.shape, strict=True))
    batch = [name for name in dimensions if name not in axes]
    results = list(fields)
    for n, array in zip(named, broadcast, strict=True):
        absent = {name: size for name, size in sizes.items() if name not in dimensions}
        results[n] = array.expand_dims(absent).transpose(*batch, *axes).values
    return results


def align_modes(sphere: "SphericalTransform", array: xarray.DataArray) -> xarray.DataArray:
    array = array.rename({name: "mode" for name in array.dims if str(name).lower() == "modes"})
    if "mode" not in array.dims:
        return array
    if all(name in array.coords and array[name].dims == ("mode",) for name in ("degree", "order")):
        stride = int(max(sphere.orders.max(), array["order"].values.max())) + 1
        indices = find_indices(
            array["degree"].values * stride + array["order"].values,
            sphere.degrees * stride + sphere.orders,
        )
    else:
        indices = find_indices(array["mode"], np.arange(sphere.degrees.size))
    if indices is None or array.sizes["mode"] != sphere.degrees.size:
        raise InputError(
            f"mode: expected the {sphere.degrees.size} modes of `degrees` and `orders`, "
            f"got {array.sizes['mode']} others"
        )
    return xarray.DataArray(
        array.variable.isel(mode=indices),
        {name: array[name].variable for name in array.indexes if "mode" not in array[name].dims},
    )


def align_grid(sphere: "SphericalTransform", array: xarray.DataArray) -> xarray.DataArray:
    array = array.reset_coords(drop=True)
    for dimension in array.dims:
        name = str(dimension).lower()
        if name in LONGITUDE_NAMES:
            array = select_angles(array, dimension, "lon", sphere.longitudes)
        elif name in LATITUDE_NAMES:
            array = select_angles(array, dimension, "lat", math.pi / 2 - sphere.colatitudes)
        elif name in COLATITUDE_NAMES:
            array = select_angles(array, dimension, "lat", sphere.colatitudes)
    return array


def select_angles(
    array: xarray.DataArray, dimension: Hashable, axis: str, radians: NDArray[np.float64]
) -> xarray.DataArray:
    """Orders `dimension`, in degrees or radians, as `radians`, and renames it to `axis`."""
    if axis != dimension and axis in array.dims:
        raise InputError(f"expected one dimension along {axis}, got {format_names(array.dims)}")
    indices = np.arange(radians.size) if array.sizes[dimension] == radians.size else None
    if dimension in array.coords:
        for scale in (1, 180 / math.pi):
            period = 2 * math.pi * scale if axis == "lon" else None
            if (indices := find_indices(array[dimension], radians * scale, period)) is not None:
                break
    if indices is None:
        raise InputError(
            f"{dimension}: expected the transform's grid, {format_range(np.degrees(radians))} "
            f"degrees, got {format_range(array[dimension])}"
        )
    array = array.isel({dimension: indices}).drop_vars([dimension], errors="ignore")
    return array.rename({dimension: axis})
