"""Small cases that read NetCDF files, for the tests of the CF decoder."""

import numpy as np
import xarray as xr
from program import make_run_arguments, read_variables, run_barocline

# 6 x 5 x 4 cells in which nothing moves or mixes.
OCEAN = """model = 'ocean'
grid = { nx = 6, ny = 5, nz = 4 }
domain = { x = [-3, 3], y = [40, 45], depth = 40 }
mixing.lateral = 'none'
forcing.diffusivity = 0
"""
OCEAN_COORDINATES = {
    "depth": ("depth", np.arange(5.0, 40, 10), {"units": "m", "positive": "down"}),
    "lat": ("lat", np.arange(40.5, 45), {"units": "degrees_north"}),
    "lon": ("lon", np.arange(-2.5, 3), {"units": "degrees_east"}),
}
OCEAN_SHAPE = (4, 5, 6)


def name_variable(variable, file="input.nc"):
    return f"{{ file = '{file}', variable = '{variable}' }}"


def run_case(directory, case, *settings, ranks=0):
    """Writes case.toml in `directory`, runs it into out, and returns the completed process."""
    (directory / "case.toml").write_text(case)
    arguments = make_run_arguments(directory / "out", directory / "case.toml", *settings)
    return run_barocline(*arguments, "--device", "cpu", "--threads", 1, "--overwrite", ranks=ranks)


def compute_fields(directory, case, *settings, ranks=0):
    """Returns the last record of each variable in fields.nc."""
    result = run_case(directory, case, *settings, ranks=ranks)
    assert result.returncode == 0, result.stderr
    return {
        name: values[-1] for name, values in read_variables(directory / "out/fields.nc").items()
    }


def assert_rejected(directory, case, *fragments):
    result = run_case(directory, case)
    assert result.returncode == 2, result.stdout
    for fragment in fragments:
        assert fragment in result.stderr


def make_ocean_field(values, **attributes):
    return xr.DataArray(
        np.broadcast_to(values, OCEAN_SHAPE).astype(float),
        OCEAN_COORDINATES,
        list(OCEAN_COORDINATES),
        attrs=attributes,
    )


def make_series(values, times, **time_attributes):
    """Returns one spatially uniform record for each time."""
    series = xr.DataArray(np.asarray(values, float), {"time": ("time", times, time_attributes)})
    return series * make_ocean_field(1)
