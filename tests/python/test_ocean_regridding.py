"""Interpolation of the ocean's inputs from another grid."""

import numpy as np
import pytest
import xarray as xr
from current_files import (
    DOUBLE_OUTPUT,
    add_field,
    interpolate_multilinear,
    make_rectilinear_dataset,
    make_roms_dataset,
    run_successfully,
)
from netcdf_cases import assert_rejected, name_variable
from ocean_case import get_reference_path, read_last_records, try_run

ATLAS = name_variable("n_an", "atlas*.nc")
SEA = """grid = { nx = 40, ny = 20, nz = 5 }
domain = { x = [-10, 10], y = [30, 40], depth = 500 }
time.end = 0
forcing.diffusivity = 0
mixing.lateral = 'none'
"""
INITIAL = f"tracers.c.initial = {ATLAS}\n"


def make_atlas(depths=(0, 30, 120, 300, 600)):
    """A global grid from 0 to 360 degrees, with descending latitudes."""
    return make_rectilinear_dataset(np.arange(1, 360, 2), np.arange(89, -90, -2), depths)


def get_signed_longitudes(atlas):
    return (atlas.longitude + 180) % 360 - 180


def test_values_match_an_independent_trilinear_interpolation(tmp_path):
    atlas = make_atlas()
    add_field(atlas, "n_an", np.random.default_rng(1).random((5, 90, 180)))
    atlas.to_netcdf(tmp_path / "atlas.nc")
    floor = "domain.bathymetry=300 + 350 * sin(lon) * cos(lat)"
    _, output = run_successfully(tmp_path, SEA + INITIAL, floor, "tracers.z.initial=depth")
    field = atlas.n_an.assign_coords(longitude=get_signed_longitudes(atlas))
    field = field.sortby(["latitude", "longitude"])
    is_wet = np.isfinite(output["z"][0])
    points = np.stack(np.broadcast_arrays(output["z"][0], output["lat"], output["lon"]), -1)
    assert output["c"][0][is_wet] == pytest.approx(
        interpolate_multilinear(field, points[is_wet]), abs=1e-12
    )


def test_gaps_are_filled_through_the_water_and_not_across_land(tmp_path):
    atlas = make_atlas()
    lon = get_signed_longitudes(atlas)
    # The atlas has the western basin up to the isthmus at 0 degrees, but not most of the eastern.
    values = xr.where(lon < 0, 1, 9) + atlas.depth / 100
    add_field(atlas, "n_an", values.where((lon < 0) | (lon > 8))).to_netcdf(tmp_path / "atlas.nc")
    _, output = run_successfully(tmp_path, SEA + INITIAL, "domain.bathymetry=500 * (i != 20)")
    expected = np.where(output["lon"] < 0, 1, 9) + output["depth"][:, None, None] / 100
    expected[..., 20] = np.nan
    assert output["c"][0] == pytest.approx(expected, nan_ok=True)


def test_deep_gap_takes_values_at_its_depth_unless_a_sill_encloses_it(tmp_path):
    atlas = make_atlas([0, 200, 300, 400])
    is_valid = (atlas.depth <= 200) | (get_signed_longitudes(atlas) < -6)
    add_field(atlas, "n_an", atlas.depth.where(is_valid)).to_netcdf(tmp_path / "atlas.nc")
    log, output = run_successfully(tmp_path, SEA + INITIAL, "domain.bathymetry=i == 30 ? 100 : 500")
    assert output["c"][0, :, 10, 29] == pytest.approx([50, 150, 250, 350, 400])
    assert output["c"][0, :, 10, 31] == pytest.approx([50, 150, 200, 200, 200])
    assert "its values at 400 m also apply to all deeper cells" in log


def test_result_has_no_new_extrema_and_is_bitwise_identical_on_any_ranks(tmp_path):
    random = np.random.default_rng(2)
    atlas = make_rectilinear_dataset(np.arange(-12, 13), np.arange(28, 43), [0, 100, 200, 400])
    is_valid = atlas.depth < xr.DataArray(
        random.uniform(-300, 500, (15, 25)), dims=atlas.latitude.dims + atlas.longitude.dims
    )
    is_valid &= (atlas.longitude < -5) | (atlas.longitude > 8)
    add_field(atlas, "n_an", random.uniform(3, 4, (4, 15, 25)) + xr.where(is_valid, 0, np.nan))
    add_field(atlas, "uniform", 0 * atlas.n_an + 0.1).to_netcdf(tmp_path / "atlas.nc")
    case = SEA + INITIAL + f"tracers.uniform.initial = {name_variable('uniform', 'atlas.nc')}"
    settings = "grid.nx=150", "domain.bathymetry=250 + 500 * sin(i * i + 3 * j * j)"
    _, serial = run_successfully(tmp_path, case, *settings)
    assert serial["c_min"] >= atlas.n_an.min().item() and serial["c_max"] <= atlas.n_an.max().item()
    assert serial["uniform_min"] == serial["uniform_max"] == 0.1
    _, parallel = run_successfully(tmp_path, case, *settings, ranks=4)
    assert parallel["c"].tobytes() == serial["c"].tobytes()


def write_monthly_atlas(directory):
    """One file a month, with the metadata of the World Ocean Atlas. The value is the month."""
    for month in range(12):
        atlas = make_rectilinear_dataset([-20, 0, 20], [20, 50], [0, 800])
        attributes = {"units": "months since 0000-01-01 00:00:00", "climatology": "bounds"}
        atlas["time"] = "time", [month + 0.5], attributes
        add_field(atlas, "n_an", month + 1, units="micromoles_per_kilogram")
        atlas.to_netcdf(directory / f"atlas_{month + 1:02}.nc")


def test_monthly_atlas_gives_initial_boundary_and_nudging_values(tmp_path):
    write_monthly_atlas(tmp_path)
    case = f"""{SEA}mesh.open = 'i == 0 || i == 39'
        forcing.u = 3
        tracers.c = {{ unit = 'mmol N/m3', initial = {ATLAS} }}
        tracers.inflow = {{ unit = 'mmol N/m3', boundary = {ATLAS} }}
        tracers.nudged = {{ unit = 'umol/kg', nudge_to = {ATLAS}, nudge_rate = 1 }}"""
    settings = "time.start=2021-01-01", "time.end=1d", "grid.ny=2", "time.dt=3600"
    _, output = run_successfully(tmp_path, case, *settings)
    # The run starts halfway between the records of December and January.
    assert output["c"][0] == pytest.approx(6.5 * 1.025)
    end_value = 6.5 - 11 / 31
    assert output["nudged"][-1, ..., 5:] == pytest.approx(end_value, abs=0.02)
    assert output["inflow"][-1, ..., 0] == pytest.approx(end_value * 1.025, abs=0.1)

    run_successfully(tmp_path, case, *settings, "time.end=12h")
    result = try_run(tmp_path / "case.toml", tmp_path / "out", *settings, restart=True)
    assert result.returncode == 0, result.stderr
    for name in ("c", "inflow", "nudged"):
        assert (read_last_records(tmp_path / "out")[name] == output[name][-1]).all()


def test_surface_forcing_and_temperature_are_interpolated(tmp_path):
    atlas = make_atlas()
    lon = get_signed_longitudes(atlas)
    add_field(atlas, "t_an", 15 + lon / 2 - atlas.depth / 100, units="degrees_celsius")
    atlas["sw"] = (200 + 5 * lon + atlas.latitude).assign_attrs(units="W m**-2")
    atlas.to_netcdf(tmp_path / "atlas.nc")
    case = f"{SEA}biology.model = 'npzd'\n" + "".join(
        f"tracers.{name}.initial = 1\n"
        for name in ("nutrient", "phytoplankton", "zooplankton", "detritus")
    )
    results = [
        run_successfully(
            tmp_path, case, "time.end=2h", f"forcing.temperature={heat}", f"forcing.light={light}"
        )[1]["phytoplankton"][-1]
        for heat, light in (
            ("15 + lon / 2 - depth / 100", "200 + 5 * lon + lat"),
            [name_variable(name, tmp_path / "atlas.nc") for name in ("t_an", "sw")],
        )
    ]
    assert np.ptp(results[0][0]) > 1e-4
    assert results[1] == pytest.approx(results[0], rel=1e-12)


def test_terrain_following_cells_take_the_values_at_their_depths(tmp_path):
    make_roms_dataset().to_netcdf(tmp_path / "history.nc")
    axes = {"depth": [0, 20, 50, 100, 300], "y": [-5e4, 0, 5e4], "x": [-5e4, 5e4]}
    atlas = xr.Dataset(coords={name: (name, v, {"units": "m"}) for name, v in axes.items()})
    atlas.assign(
        n_an=(atlas.depth + atlas.y / 1e3 - atlas.x / 1e2).drop_attrs(deep=False)
    ).to_netcdf(tmp_path / "atlas.nc")
    case = f"forcing.files = 'history.nc'\ntime.end = 0\n{INITIAL}"
    _, output = run_successfully(tmp_path, case, "tracers.exact.initial=depth + y / 1e3 - x / 1e2")
    assert output["c"] == pytest.approx(output["exact"], abs=1e-9, nan_ok=True)


def test_global_nemo_mesh_takes_a_smooth_field(tmp_path):
    atlas = make_atlas([0, 6000])
    field = np.cos(np.radians(atlas.latitude)) * np.sin(np.radians(atlas.longitude))
    add_field(atlas, "n_an", field + atlas.depth / 1e3).to_netcdf(tmp_path / "atlas.nc")
    case = f"""mesh.files = '{get_reference_path("orca2_mesh/mesh_mask_ORCA2.nc4")}'
        time.end = 0
        tracers.exact.initial = 'cos(lat * pi / 180) * sin(lon * pi / 180) + depth / 1e3'
        {INITIAL}"""
    _, output = run_successfully(tmp_path, case)
    assert np.nanmax(abs(output["c"] - output["exact"])[:, :, output["lat"] < 89]) < 4e-4


def test_other_depths_with_the_mesh_shape_are_interpolated_on_request(tmp_path):
    axes = np.arange(-9.75, 10, 0.5), np.arange(30.25, 40, 0.5), [0, 10, 20, 400, 900]
    atlas = make_rectilinear_dataset(*axes)
    add_field(atlas, "n_an", atlas.depth).to_netcdf(tmp_path / "atlas.nc")
    assert_rejected(tmp_path, DOUBLE_OUTPUT + SEA + INITIAL, 'set interpolation = "linear"')
    case = SEA + INITIAL.replace("}", ", interpolation = 'linear' }")
    _, output = run_successfully(tmp_path, case)
    assert output["c"][0, :, 3, 3] == pytest.approx(output["depth"])


def test_unusable_atlas_is_rejected(tmp_path):
    atlas = add_field(make_atlas(), "n_an", 1, units="ml/l")
    for dataset, keys, fragment in (
        (atlas.sel(longitude=slice(0, 20)), INITIAL, "a grid that covers the mesh's wet column"),
        (atlas.where(atlas.latitude < 0), INITIAL, "has no value"),
        (atlas, INITIAL + "tracers.c.unit = 'mmol/m3'", 'got "ml/l"'),
        (atlas.isel(depth=0), f"tracers.c.rivers = {ATLAS}", "expected the mesh's shape"),
    ):
        dataset.to_netcdf(tmp_path / "atlas.nc")
        assert_rejected(tmp_path, DOUBLE_OUTPUT + SEA + keys, "tracers.c.", "n_an in", fragment)
