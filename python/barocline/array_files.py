"""Passes arrays in settings to the engine as NetCDF files, which a run copies to its directory."""

import hashlib
import re
import tempfile
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import cftime
import numpy as np
import xarray

from barocline import _core
from barocline.alignment import has_default_names, to_data_array
from barocline.errors import InputError

VARIABLE_NAME = "values"
OPTION_NAMES = ("units", "interpolation", "missing", "surface_altitude")
TABLE_DIMENSIONS = ("time", "z", "depth", "r", "y", "lat", "theta", "x", "lon", "phi")
"""The coordinates of a table, slowest first."""
HEIGHT_DIMENSIONS = ("zw", "height")
"""Other names of z."""
CF_ATTRIBUTES = {
    *("units", "standard_name", "axis", "positive", "calendar", "scale_factor", "add_offset"),
    *("_FillValue", "missing_value", "valid_range", "valid_min", "valid_max"),
}
"""Those that the engine decodes. Others may be invalid in NetCDF, or refer to absent variables."""


def write_array_setting(key: str, value: Any, directory: Path) -> dict[str, Any]:  # noqa: ANN401
    """Writes `value` into `directory`, and returns the `{file, variable}` table that names it.

    `value` is an array, or a table with an array as `values`, its coordinates, and options.
    """
    table = value if isinstance(value, Mapping) else {VARIABLE_NAME: value}
    options = {name: table[name] for name in OPTION_NAMES if name in table}
    try:
        array = normalise_array(key, build_array(table))
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"{key}: expected a numeric array, got the error: {error}") from error
    # Without this option, a variable with the grid's shape is read by index, at its last record.
    if any(name in array.coords for name in ("time", "z", "depth", "r")):
        options.setdefault("interpolation", "linear")
    return {"file": write_array_file(key, array, directory), "variable": VARIABLE_NAME} | options


def build_array(table: Mapping[str, Any]) -> xarray.DataArray:
    coordinates = {name: table[name] for name in TABLE_DIMENSIONS if name in table}
    if unknown := table.keys() - {VARIABLE_NAME, *OPTION_NAMES, *coordinates}:
        raise ValueError(f"unknown table entries {sorted(unknown)}")
    values = table[VARIABLE_NAME]
    if not coordinates:
        return to_data_array(values if hasattr(values, "to_numpy") else np.asanyarray(values))
    array = xarray.DataArray(np.asanyarray(values), dims=list(coordinates))
    array.attrs = getattr(values, "attrs", {})
    for name, points in coordinates.items():
        array.coords[name] = xarray.Variable(name, points, getattr(points, "attrs", {}))
    return array


def normalise_array(key: str, array: xarray.DataArray) -> xarray.DataArray:
    """A real copy of `array` with CF metadata, whose time dimension is named `time`."""
    if array.dtype.kind not in "biuf" or not array.size:
        raise InputError(
            f"{key}: expected a non-empty array of real numbers, got {array.dtype} with shape "
            f"{array.shape}"
        )
    array = array.drop_vars([name for name in array.coords if not array[name].ndim])
    array = array.rename({name: "time" for name in array.dims if is_time_dimension(array, name)})
    if "time" in array.dims and "time" not in array.coords:
        raise InputError(f"{key}: expected a coordinate for the dimension time, got none")
    if has_default_names(array):
        if array.coords or key.lower().endswith("_factor"):
            raise InputError(
                f"{key}: expected a named coordinate such as time or z, got none; pass a "
                'DataArray, or {"time": times, "values": values}'
            )
        array = array.rename(dim_0="z") if array.ndim == 1 else array
    if "z" not in array.dims:
        array = array.rename({name: "z" for name in array.dims if name in HEIGHT_DIMENSIONS})
    check_profile_dimension(key, array)
    coordinates = {
        name: encode_time(coordinate.variable) if name == "time" else encode_numbers(coordinate)
        for name, coordinate in array.coords.items()
        if name == "time" or coordinate.dtype.kind in "iuf"
    }
    return xarray.DataArray(encode_numbers(array), coordinates, name=VARIABLE_NAME)


def check_profile_dimension(key: str, array: xarray.DataArray) -> None:
    """The engine would take an unidentified single dimension, such as `pressure`, as the height."""
    names = [name for name in array.dims if name != "time"]
    if len(names) != 1 or str(names[0]).lower() in TABLE_DIMENSIONS:
        return
    if not array[names[0]].attrs.keys() & {"axis", "positive"}:
        raise InputError(
            f"{key}: expected a dimension among {', '.join(TABLE_DIMENSIONS)}, or a coordinate "
            f"with the attribute `axis` or `positive`, got {names[0]}"
        )


def is_time_dimension(array: xarray.DataArray, name: Hashable) -> bool:
    coordinate = array[name]
    return (
        str(name).lower() in ("time", "t")
        or coordinate.dtype.kind in "mM"
        or isinstance(coordinate.values[0], cftime.datetime)
    )


def encode_numbers(array: xarray.DataArray | xarray.Variable) -> xarray.Variable:
    """Discards the encoding, which would repack values that were read from a file."""
    attributes = {name: value for name, value in array.attrs.items() if name in CF_ATTRIBUTES}
    values = array.values if array.dtype == np.float32 else array.values.astype(np.float64)
    return xarray.Variable(array.dims, values, attributes)


def encode_time(time: xarray.Variable) -> xarray.Variable:
    """Numbers without units, and timedeltas, are seconds of model time."""
    if time.dtype.kind == "m":
        return xarray.Variable("time", time.values / np.timedelta64(1, "s"), {"units": "s"})
    if time.dtype.kind in "iuf":
        encoded = encode_numbers(time)
        encoded.attrs.setdefault("units", "s")
        return encoded
    if time.dtype.kind != "M" and not isinstance(time.values[0], cftime.datetime):
        raise TypeError(f"time has the type {time.dtype}; use numbers, timedeltas or dates")
    values = time.to_index().tz_convert(None) if getattr(time.dtype, "tz", None) else time.values
    dates = xarray.Variable("time", values, encoding={"dtype": np.float64})
    return xarray.coders.CFDatetimeCoder().encode(dates)


def write_array_file(key: str, array: xarray.DataArray, directory: Path) -> Path:
    """The name contains a checksum, so equal arrays give equal cases on all ranks and restarts."""
    with tempfile.NamedTemporaryFile(dir=directory, delete=False) as file:
        path = Path(file.name)
    # Unlike NetCDF-4, this format does not record the library's version.
    array.to_dataset().to_netcdf(path, engine="netcdf4", format="NETCDF3_64BIT_DATA")  # type: ignore[call-overload]
    with path.open("rb") as contents:
        checksum = hashlib.file_digest(contents, "sha256").hexdigest()[:16]
    stem = re.sub(r"[^\w.]", "_", key.lower())[:128]
    return path.rename(directory / f"{stem}-{checksum}{_core.array_file_suffix}")
