"""The current state of a simulation as xarray objects, with the names of the output files."""

from collections.abc import Iterable, Sequence

import numpy as np
import xarray

from barocline import _core
from barocline.arrays import to_host_array

MAX_INDEX = 2**31 - 1


def get_attributes(variable: _core.Variable) -> dict[str, str]:
    names = ("units", "long_name", "standard_name")
    return {name: getattr(variable, name) for name in names if getattr(variable, name)}


def get_local_slices(array: _core.Array) -> dict[str, slice]:
    """The global index range of `array` along each named dimension."""
    ranges = zip(array.dimensions, array.start, array.shape, strict=False)
    return {name: slice(start, start + size) for name, start, size in ranges}


def build_grid(session: _core.Session, slices: dict[str, slice]) -> xarray.Dataset:
    """The coordinates on the dimensions in `slices`, within those global index ranges."""
    ranges = {name: (indices.start, indices.stop) for name, indices in slices.items()}
    coordinates = session.get_coordinates(ranges)
    sizes = {coordinate.variable.name: len(coordinate.values) for coordinate in coordinates}
    grid = xarray.Dataset()
    for coordinate in coordinates:
        variable = coordinate.variable
        dimensions = variable.dimensions or [variable.name]
        points = np.reshape(coordinate.values, [sizes[name] for name in dimensions])
        grid.coords[variable.name] = (dimensions, points, get_attributes(variable))
    return grid


def build_template(session: _core.Session, array: _core.Array) -> xarray.DataArray:
    """A zero-stride array with the dimensions and coordinates of `array`."""
    grid = build_grid(session, get_local_slices(array))
    return xarray.DataArray(np.broadcast_to(0.0, array.shape), grid.coords, array.dimensions)


def add_time_coordinate(session: _core.Session, grid: xarray.Dataset) -> xarray.Dataset:
    description = session.get_description()
    attributes = {"units": f"seconds since {description.date}", "calendar": description.calendar}
    grid.coords["time"] = ((), session.time, attributes if description.date else {"units": "1"})
    return xarray.decode_cf(grid, decode_timedelta=False)


def build_field_dataset(session: _core.Session, names: Iterable[str]) -> xarray.Dataset:
    """The local parts of the fields `names`. Collective."""
    metadata = {item.variable.name: item.variable for item in session.list_diagnostic_fields()}
    slices: dict[str, slice] = {}
    variables = {}
    for name in names:
        array = session.copy_field(name)
        if array.dimensions and not any(array.shape):
            continue  # a surface that other ranks compute
        dimensions = array.dimensions or [f"{name}_{axis}" for axis in range(len(array.shape))]
        attributes = get_attributes(metadata[name]) if name in metadata else {}
        variables[name] = xarray.Variable(dimensions, to_host_array(array), attributes)
        slices |= get_local_slices(array)
    grid = build_grid(session, slices)
    return add_time_coordinate(session, grid).assign(variables)


def build_statistics_dataset(
    session: _core.Session, variables: Sequence[_core.Variable]
) -> xarray.Dataset:
    """Missing values are NaN. Collective."""
    values = session.compute_statistics([variable.name for variable in variables])
    dimensions = [name for variable in variables for name in variable.dimensions]
    grid = build_grid(session, dict.fromkeys(dimensions, slice(0, MAX_INDEX)))
    return add_time_coordinate(session, grid).assign(
        {
            variable.name: (
                variable.dimensions,
                np.reshape(
                    values[variable.name], [grid.sizes[name] for name in variable.dimensions]
                ),
                get_attributes(variable),
            )
            for variable in variables
        }
    )
