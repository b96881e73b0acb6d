"""Meshes and currents from the files of Copernicus Marine, ROMS and CROCO."""

import netCDF4
import numpy as np
import pytest
import xarray as xr
from current_files import (
    DOUBLE_OUTPUT,
    EARTH_RADIUS,
    add_field,
    assert_conserved,
    compute_roms_depths,
    interpolate_multilinear,
    make_copernicus_dataset,
    make_rectilinear_dataset,
    make_roms_dataset,
    run_successfully,
)
from netcdf_cases import assert_rejected, name_variable
from ocean_case import get_reference_path

TRACERS = """forcing.files = '*.nc'
tracers.one.initial = 1
tracers.dye.initial = '2 + sin(i) * cos(j + k)'
"""
COPERNICUS = TRACERS + "time.end = '30h'\n"
ROMS = TRACERS + "time.end = 4e4\nmixing.lateral = 'none'\n"
NPZD = "biology.model = 'npzd'\nforcing.light = 100\n" + "".join(
    f"tracers.{name}.initial = 1\n"
    for name in ("nutrient", "phytoplankton", "zooplankton", "detritus")
)


def write_datasets(directory, *datasets):
    directory.mkdir(exist_ok=True)
    for index, dataset in enumerate(datasets):
        dataset.to_netcdf(directory / f"part_{index}.nc")
    return directory


def pack_and_split(data):
    packing = {"dtype": "i2", "scale_factor": 2.0**-10, "_FillValue": -32767}
    for variable in data.data_vars.values():
        variable.encoding = packing
    return [data[[name]].isel(time=[day]) for day in (2, 0, 1) for name in data.data_vars]


def use_standard_names(data):
    data.uo.attrs["standard_name"] = "eastward_sea_water_velocity"
    data.vo.attrs["standard_name"] = "northward_sea_water_velocity"
    data.thetao.attrs["standard_name"] = "sea_water_temperature"
    return [data.rename(uo="water_u", vo="water_v", thetao="water_temp")]


def reverse_axes(data):
    return [data.isel(dict.fromkeys(("depth", "latitude", "longitude"), slice(None, None, -1)))]


def wrap_longitudes(data):
    longitudes = (data.longitude.values + 180) % 360 - 180
    return [data.assign_coords(longitude=data.longitude.copy(data=longitudes))]


@pytest.fixture(scope="module")
def copernicus_output(tmp_path_factory):
    directory = write_datasets(tmp_path_factory.mktemp("plain"), make_copernicus_dataset())
    return run_successfully(directory, COPERNICUS + NPZD)[1]


def test_copernicus_mesh_has_the_mask_and_conserves(copernicus_output):
    data = make_copernicus_dataset()
    assert (np.isnan(copernicus_output["one"][0]) == np.isnan(data.uo[0])).all()
    assert (copernicus_output["lon"] == data.longitude.values).all()
    assert (copernicus_output["depth"] == data.depth).all()
    assert copernicus_output["dye_boundary"][-1] != 0
    assert_conserved(copernicus_output, "dye", "nutrient")


@pytest.mark.parametrize(
    ("rearrange", "ranks"),
    [(pack_and_split, 0), (use_standard_names, 0), (wrap_longitudes, 0), (reverse_axes, 3)],
)
def test_copernicus_layout_does_not_change_the_result(
    tmp_path, copernicus_output, rearrange, ranks
):
    write_datasets(tmp_path, *rearrange(make_copernicus_dataset()))
    _, output = run_successfully(tmp_path, COPERNICUS + NPZD, ranks=ranks)
    for name in ("dye", "phytoplankton"):
        assert output[name].tobytes() == copernicus_output[name].tobytes()


def test_changing_mask_is_an_error_unless_missing_values_are_zero(tmp_path):
    data = make_copernicus_dataset()
    data.uo[1, :, 3, 3] = np.nan
    write_datasets(tmp_path, data)
    assert_rejected(tmp_path, DOUBLE_OUTPUT + COPERNICUS, "forcing.u", "uo in", "has no value")
    assert_conserved(run_successfully(tmp_path, COPERNICUS, "forcing.missing=zero")[1], "dye")


def test_surface_height_stretches_only_complete_columns(tmp_path):
    data = make_copernicus_dataset()
    data["zos"] = xr.full_like(data.uo.isel(depth=0, drop=True), 0.5).assign_attrs(units="m")
    complete = data.assign({name: data[name].where(data.depth < 10) for name in ("uo", "vo")})
    volumes = []
    for name, dataset in (("subset", data), ("complete", complete)):
        directory = write_datasets(tmp_path / name, dataset)
        log, output = run_successfully(directory, COPERNICUS, "output.variables=['cell_volume']")
        assert ("surface height is ignored" in log) == (name == "subset")
        volumes.append(output["cell_volume"][-1, 0, 0, -1])
    assert volumes[1] / volumes[0] == pytest.approx(14.5 / 14)


def test_inconsistent_rectilinear_files_are_rejected(tmp_path):
    data = make_copernicus_dataset()
    shifted = data.assign_coords(latitude=data.latitude.copy(data=data.latitude + 0.1))
    for name, datasets, fragment in (
        ("series", [data.isel(time=[0]), shifted.isel(time=[1, 2])], "expected the grid of uo"),
        ("components", [data[["uo"]], shifted[["vo"]]], "expected the points of uo"),
        ("gap", [data.isel(longitude=[0, 1, 2, 9, 10])], "expected coordinates without a gap"),
        ("no_currents", [data[["thetao"]]], "expected a mesh"),
    ):
        directory = write_datasets(tmp_path / name, *datasets)
        assert_rejected(directory, DOUBLE_OUTPUT + COPERNICUS, "forcing.", fragment)


@pytest.mark.parametrize("last_longitude", [355, 360])
def test_global_surface_currents_carry_a_patch_across_the_periodic_edge(tmp_path, last_longitude):
    data = make_rectilinear_dataset(
        np.arange(0, last_longitude + 1, 5), np.arange(-90, 91, 10), [0]
    )
    data = data.isel(depth=0, drop=True)
    speed = EARTH_RADIUS * np.radians(1) / 86400  # one degree a day
    add_field(data, "uo", speed * np.cos(np.radians(data.latitude)))
    write_datasets(tmp_path, add_field(data, "vo", 0))
    patch = "tracers.dye.initial=exp(-((lon - 320) / 15)^2)"
    log, output = run_successfully(tmp_path, TRACERS, patch, "time.end=60d")
    assert "periodic in x" in log and "open lateral" not in log
    assert_conserved(output, "dye")
    moments = (output["dye"][-1, 0] * np.exp(1j * np.radians(output["lon"]))).sum(axis=1)
    assert np.degrees(np.angle(moments[1:-1])) == pytest.approx(20, abs=0.3)


def test_patch_follows_the_trajectories_of_copernicus_velocities(tmp_path):
    path = get_reference_path("copernicus/agulhas_uo_vo.nc")
    with xr.open_dataset(path, decode_times=False) as data:
        surface = data.isel(depth=0).load()
    surface["time"] = (surface.time.values - surface.time.values[0]) * 3600.0

    def compute_rate(time, positions):
        points = np.insert(positions, 0, time, axis=1)
        velocity = np.stack([interpolate_multilinear(surface[n], points) for n in ("vo", "uo")], -1)
        velocity[:, 1] /= np.cos(np.radians(positions[:, 0]))
        return np.degrees(velocity / EARTH_RADIUS)

    latitude, longitude = float(surface.latitude.mean()), float(surface.longitude.mean())
    patch = f"max(0, 1 - ((lon - {longitude})^2 + (lat - {latitude})^2) / 0.3^2)"
    case = f"""forcing.files = '{path}'
        time.end = '1d'
        tracers.one.initial = 1
        tracers.dye = {{ initial = '{patch}', boundary = 0 }}"""
    _, output = run_successfully(tmp_path, case)
    assert_conserved(output, "dye")

    points, dye = np.stack([output["lat"], output["lon"]], -1), output["dye"][:, 0]
    start, weights = points[dye[0] > 0], dye[0][dye[0] > 0]
    positions, dt = start, 1800
    for time in range(0, 86400, dt):
        midpoints = positions + dt / 2 * compute_rate(time, positions)
        positions = positions + dt * compute_rate(time + dt / 2, midpoints)
    expected = np.average(positions, 0, weights)
    distance = np.linalg.norm(expected - np.average(start, 0, weights))
    error = np.linalg.norm(np.average(points.reshape(-1, 2), 0, dye[-1].ravel()) - expected)
    assert distance > 0.15 and error < 0.05 * distance


@pytest.mark.parametrize(
    ("name", "end", "wet_cell_count"),
    [
        ("copernicus/netherlands.nc", "7d", 65),
        ("croco/over_his.nc", "1d", 4 * 128 * 10),
        ("croco/CROCO_idealized.nc", "10min", 62 * 52 * 10),
    ],
)
def test_real_files_run_and_conserve(tmp_path, name, end, wet_cell_count):
    files = f"forcing.files={get_reference_path(name)}"
    _, output = run_successfully(tmp_path, TRACERS, files, f"time.end={end}")
    assert np.isfinite(output["one"][-1]).sum() == wet_cell_count
    assert_conserved(output, "dye")


def order_as_output(field):
    """The top level first, without the rows beyond the walls."""
    return field.transpose("s_rho", "eta_rho", "xi_rho").values[::-1, 1:-1]


@pytest.mark.parametrize("transform", [1, 2])
def test_roms_cells_have_the_depths_and_volumes_of_the_s_coordinate(tmp_path, transform):
    data = make_roms_dataset(transform)
    wave = data.x_rho / np.hypot(data.x_rho, data.y_rho)
    data["zeta"] = data.zeta.dims, np.multiply.outer([0, 0.5, 1], wave.values)
    centre_depths = order_as_output(compute_roms_depths(data, "rho"))
    face_depths = compute_roms_depths(data, "w").transpose("s_w", ...).values[::-1]
    x, y = float(data.x_rho[2, 7]), float(data.y_rho[2, 7])
    depth = face_depths[3, 2, 7] - 0.01
    case = f"""{ROMS}output.variables = ['z', 'heat', 'spill', 'one', 'cell_volume']
        tracers.z.initial = 'depth'
        tracers.heat.initial = {name_variable("temp", "part_0.nc")}
        tracers.spill = {{}}
        releases.a = {{ tracer = 'spill', lon = {x}, lat = {y}, depth = {depth}, amount = 1 }}"""
    log, output = run_successfully(write_datasets(tmp_path, data), case)
    assert "periodic in x" in log and " open" not in log
    assert_conserved(output, "dye")
    assert np.isnan(output["one"][:, :, [0, -1]]).all()
    assert output["z"][0, :, 1:-1] == pytest.approx(centre_depths, rel=1e-12)
    assert output["cell_depth"][:, 1:-1] == pytest.approx(centre_depths, rel=1e-12)
    assert output["heat"][0, :, 1:-1] == pytest.approx(order_as_output(data.temp[0]))
    assert np.nansum(output["spill"][-1], axis=(1, 2)).argmax() == 2
    thicknesses = -compute_roms_depths(data, "w", data.zeta[-1]).diff("s_w")
    volumes = order_as_output(thicknesses.rename(s_w="s_rho") / (data.pm * data.pn))
    assert output["cell_volume"][-1, :, 1:-1] == pytest.approx(volumes, rel=1e-9)


def test_roms_levels_rotate_at_their_own_rates_and_mix_by_akt(tmp_path):
    data = make_roms_dataset()
    # Only the face between the two top levels has a diffusivity.
    data["AKt"] = (data.zeta + 10.0 * (data.s_w == data.s_w[-2])).transpose(
        "ocean_time", "s_w", ...
    )
    settings = "tracers.dye.initial=exp(x / 1e4)", "tracers.layer.initial=k"
    _, output = run_successfully(write_datasets(tmp_path, data), ROMS, *settings)
    assert output["correction"].max() < 1e-12
    direction = np.exp(1j * np.arctan2(output["lat"], output["lon"]))
    angles = np.angle((output["dye"][-1] * direction)[2:, 1:-1, 1:-1].sum(axis=(1, 2)))
    assert angles == pytest.approx([-0.2, -0.12, -0.04], rel=0.02)
    layer = output["layer"][-1, :, 4, 4]
    assert layer[0] == pytest.approx(layer[1]) and layer[2:] == pytest.approx([2, 3, 4])


def test_croco_files_with_a_separate_grid_give_the_result_of_roms(tmp_path):
    data = make_roms_dataset()
    data.mask_rho[4:6, 10:13] = 0
    data["u"] = data.u.where(data.mask_rho.values[:, 1:] * data.mask_rho.values[:, :-1] > 0)
    _, expected = run_successfully(write_datasets(tmp_path / "roms", data), ROMS + NPZD)
    assert_conserved(expected, "dye", "nutrient")

    grid_names = ["h", "pm", "pn", "x_rho", "y_rho", "mask_rho"]
    history = data[["u", "v", "zeta", "temp"]].drop_vars(["s_rho", "ocean_time"])
    history = history.rename(ocean_time="time")
    history["scrum_time"] = "time", 1e6 + data.ocean_time.values, {"units": "second"}
    history.attrs = {
        "CPP-options": "SOLVE3D EW_PERIODIC",
        "VertCoordType": "NEW",
        **{name: data[name].values for name in ("Cs_r", "Cs_w", "hc")},
        "sc_r": data.s_rho.values,
        "sc_w": data.s_w.values,
    }
    # The first record after a restart repeats the last one before it.
    parts = history.isel(time=[0, 1]), history.isel(time=[1, 2])
    directory = write_datasets(tmp_path / "croco", *parts)
    data[grid_names].drop_attrs().to_netcdf(directory / "grid.cdf")
    _, output = run_successfully(directory, ROMS + NPZD + "mesh.files = 'grid.cdf'", ranks=3)
    for name in ("dye", "phytoplankton"):
        assert output[name].tobytes() == expected[name].tobytes()


def test_roms_subset_is_open_where_the_flow_crosses_its_edges(tmp_path):
    data = make_roms_dataset().isel(xi_rho=slice(20), xi_u=slice(19), xi_v=slice(20))
    data["u"] += 1e-9 * data.xi_u
    log, output = run_successfully(write_datasets(tmp_path, data), ROMS, "tracers.dye.boundary=0")
    assert "16 columns are open lateral" in log and "periodic" not in log
    assert output["correction"].max() < 1e-6
    assert output["dye_boundary"][-1] < 0
    assert_conserved(output, "dye")


def test_unsupported_roms_files_are_rejected_by_name(tmp_path):
    data = make_roms_dataset()
    for index, (dataset, fragment) in enumerate(
        [
            (data.assign(wetdry_mask_rho=data.mask_rho), "WET_DRY"),
            (data.assign(zice=data.h), "ICESHELF"),
            (data.assign(Vtransform=3), "Vtransform"),
            (data.isel(s_rho=[3, 4], s_w=[3, 4, 5]), "for all levels of the model"),
            (data.drop_vars("Cs_w"), "Cs_w"),
        ]
    ):
        directory = write_datasets(tmp_path / str(index), dataset)
        assert_rejected(directory, DOUBLE_OUTPUT + ROMS, "forcing.files", fragment)


def test_sections_of_terrain_following_levels_have_their_depths(tmp_path):
    settings = (
        "tracers.z.initial=depth",
        "time.end=0",
        "sections.variables=['z_xz', 'z_xy', 'z_yz']",
    )
    planes = "sections.y=[3]", "sections.x=[5]", "sections.z=[50]"
    run_successfully(write_datasets(tmp_path, make_roms_dataset()), ROMS, *settings, *planes)
    with netCDF4.Dataset(tmp_path / "out/sections.nc") as sections:
        for suffix in ("xz", "xy", "yz"):
            assert np.ma.allclose(sections[f"z_{suffix}"][0], sections[f"cell_depth_{suffix}"][:])
