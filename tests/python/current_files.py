"""Small data sets in the layouts of Copernicus Marine, ROMS and the World Ocean Atlas."""

import itertools

import numpy as np
import xarray as xr
from netcdf_cases import run_case
from program import read_variables

EARTH_RADIUS = 6371229
DOUBLE_OUTPUT = "model = 'ocean'\noutput.precision = 'double'\n"


def run_successfully(directory, case, *settings, ranks=0):
    """Returns the log, and all records of fields.nc and stats.nc."""
    result = run_case(directory, DOUBLE_OUTPUT + case, *settings, ranks=ranks)
    assert result.returncode == 0, result.stderr
    output_directory = directory / "out"
    statistics = read_variables(output_directory / "stats.nc")
    return result.stdout, statistics | read_variables(output_directory / "fields.nc")


def assert_conserved(output, *names):
    """The tracer `one` stays uniform, and the budgets of `names` close."""
    assert (output["one_min"] == 1).all() and (output["one_max"] == 1).all()
    for name in names:
        assert abs(output[f"{name}_residual"]).max() < 1e-13 * abs(output[f"{name}_total"]).max()


def interpolate_multilinear(field, points):
    """`points` has one row for each point, and one column for each dimension of `field`."""
    axes = [field[name].values for name in field.dims]
    indices = np.array(
        [np.interp(x, axis, np.arange(len(axis))) for x, axis in zip(points.T, axes, strict=True)]
    )
    lower = np.minimum(indices.astype(int), np.array(field.shape)[:, None] - 2)
    corners = (lower + np.c_[list(o)] for o in itertools.product((0, 1), repeat=field.ndim))
    return sum(field.values[tuple(c)] * (1 - abs(indices - c)).prod(axis=0) for c in corners)


def make_rectilinear_dataset(longitudes, latitudes, depths):
    return xr.Dataset(
        coords={
            "depth": ("depth", np.asarray(depths, float), {"units": "m", "positive": "down"}),
            "latitude": ("latitude", np.asarray(latitudes, float), {"units": "degrees_north"}),
            "longitude": ("longitude", np.asarray(longitudes, float), {"units": "degrees_east"}),
        }
    )


def add_field(dataset, name, values, **attributes):
    """Broadcasts `values` to all dimensions of `dataset`."""
    dimensions = [d for d in ("time", "depth", "latitude", "longitude") if d in dataset.dims]
    zeros = xr.DataArray(np.zeros([dataset.sizes[d] for d in dimensions]), dims=dimensions)
    dataset[name] = dimensions, (zeros + values).values, attributes
    return dataset


def make_copernicus_dataset():
    """Three days of currents across the date line, with an island and a sloping floor."""
    data = make_rectilinear_dataset(np.arange(178, 182, 0.25), np.arange(40, 43, 0.25), [2, 8, 20])
    data["time"] = "time", 613608.0 + 24 * np.arange(3), {"units": "hours since 1950-01-01"}
    x, y, day = data.longitude - 180, data.latitude - 41.5, (data.time - 613608) / 24
    is_wet = (np.hypot(x, y) > 0.3) & (data.depth < 25 + 8 * x)
    for name, values, unit in (
        ("uo", 0.3 * np.cos(2 * y + day) + data.depth / 100, "m s-1"),
        ("vo", 0.2 * np.sin(2 * x - day), "m s-1"),
        ("thetao", 15 + x + day - data.depth / 10, "degrees_C"),
    ):
        # Multiples of 2^-10 are exact as packed integers.
        add_field(data, name, (np.round(1024 * values) / 1024).where(is_wet), units=unit)
    return data


def compute_roms_depths(data, position, surface_height=0):
    """The depths of the rho or w points, by the formulas of the ROMS manual."""
    s, stretching, h, hc = data[f"s_{position}"], data[f"Cs_{position[0]}"], data.h, data.hc
    if data.Vtransform == 1:
        z = hc * s + (h - hc) * stretching
        return -(z + surface_height * (1 + z / h))
    return -(surface_height + (surface_height + h) * (hc * s + h * stretching) / (hc + h))


def make_roms_dataset(transform=2):
    """A plane annulus of 48 x 8 cells, periodic along xi, with one outer row on each side."""
    angle = xr.DataArray(-2 * np.pi * (np.arange(50) - 0.5) / 48, dims="xi_rho")
    radius = xr.DataArray(2e4 + 2e3 * (np.arange(10) - 0.5), dims="eta_rho") + 0 * angle
    s_w = np.linspace(-1, 0, 6)
    data = xr.Dataset(
        {
            "x_rho": radius * np.cos(angle),
            "y_rho": radius * np.sin(angle),
            "pm": 48 / (2 * np.pi * radius),
            "pn": 0 * radius + 1 / 2e3,
            "h": radius / 100 - 150,
            "mask_rho": 0 * radius + 1,
            "hc": 20.0,
            "Vtransform": transform,
        },
        {
            "s_w": s_w,
            "s_rho": (s_w[1:] + s_w[:-1]) / 2,
            "ocean_time": [0, 2e4, 4e4],
        },
        {"NLM_LBC": "\nEDGE: WEST SOUTH EAST NORTH\nu: Per Clo Per Clo\nv: Per Clo Per Clo"},
    )
    data["Cs_r"], data["Cs_w"] = -(data.s_rho**2), -(data.s_w**2)
    zeros = 0 * data.ocean_time + 0 * data.s_rho + 0 * radius
    # Each level rotates as a solid body, at 1e-5 / s times 1 + s.
    speed = zeros + 1e-5 * (1 + data.s_rho) * radius
    data["u"] = speed.isel(xi_rho=slice(-1)).rename(xi_rho="xi_u", eta_rho="eta_u")
    data["v"] = zeros.isel(eta_rho=slice(-1)).rename(xi_rho="xi_v", eta_rho="eta_v")
    data["zeta"] = zeros.isel(s_rho=0, drop=True)
    data["temp"] = zeros + 20 + 10 * data.s_rho + data.ocean_time / 1e4
    data.ocean_time.attrs["units"] = "seconds since 2020-01-01"
    return data
