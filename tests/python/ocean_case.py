"""Small cases of the ocean model, and the NetCDF files that they read."""

import os
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from program import make_run_arguments, read_variables, run_barocline

DAY = 86400
# 4 x 3 x 4 cells of 10 km x 10 km x 100 m, without flow or mixing.
BOX = """model = "ocean"
grid = { nx = 4, ny = 3, nz = 4 }
domain = { shape = "plane", x = [0, 4e4], y = [0, 3e4], depth = 400 }
time = { start = "2000-01-01", end = "1d" }
forcing.diffusivity = 0
mixing.lateral = "none"
"""
BOX_SHAPE = (4, 3, 4)
BOX_AREA = 12e8
BOX_VOLUME = 400 * BOX_AREA


def get_reference_path(relative_path):
    if "BAROCLINE_REFERENCE_DIR" not in os.environ:
        pytest.skip("BAROCLINE_REFERENCE_DIR is not set")
    return Path(os.environ["BAROCLINE_REFERENCE_DIR"]) / "ocean" / relative_path


def try_run(case, output_directory, *settings, ranks=0, restart=False):
    options = ["--threads", 1, *(["--restart"] if restart else [])]
    return run_barocline(
        *make_run_arguments(output_directory, case, *settings), *options, ranks=ranks
    )


def try_box(output_directory, *settings, **options):
    case = output_directory.parent / "box.toml"
    case.write_text(BOX)
    return try_run(case, output_directory, *settings, **options)


def run_box(output_directory, *settings, **options):
    """Return the last record of each variable in stats.nc and fields.nc."""
    result = try_box(output_directory, *settings, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return read_last_records(output_directory)


def read_last_records(output_directory):
    variables = read_variables(output_directory / "stats.nc") | read_variables(
        output_directory / "fields.nc"
    )
    return {name: values[-1].astype(float) for name, values in variables.items() if values.ndim}


def write_series(path, times, values, shape=BOX_SHAPE):
    """Write the variable `field`, with one record for each time in seconds since 2000."""
    dimensions = ("depth", "y", "x")[-len(shape) :]
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", None)
        for name, length in zip(dimensions, shape, strict=True):
            file.createDimension(name, length)
        time = file.createVariable("time", "f8", ("time",))
        time.units = "seconds since 2000-01-01"
        time[:] = times
        field = file.createVariable("field", "f8", ("time", *dimensions))
        for index, value in enumerate(values):
            field[index] = np.broadcast_to(value, shape)
    return format_file_variable(path)


def format_file_variable(path):
    return f"{{ file = '{path}', variable = 'field' }}"
