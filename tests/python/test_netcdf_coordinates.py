"""The order, direction and positions of the axes of NetCDF input, and the edges of NEMO meshes."""

import os
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from netcdf_cases import (
    OCEAN,
    OCEAN_SHAPE,
    assert_rejected,
    compute_fields,
    make_ocean_field,
    name_variable,
    run_case,
)
from program import read_variables

GRID = "grid = { nx = 6, ny = 5, nz = 4 }\ndomain = { lx = 600, ly = 500, lz = 40 }\n"
BOX_CENTRES = {
    "z": np.arange(5.0, 40, 10),
    "y": np.arange(50.0, 500, 100),
    "x": np.arange(50.0, 600, 100),
}
# For each model: a case, and the group of its tracers.
CASES = {
    "weather": (f"model = 'weather'\n{GRID}time.steps = 0\n", "tracers"),
    "les": (f"model = 'les'\n{GRID}time.steps = 0\n", "scalars"),
    "ocean": (f"{OCEAN}time.end = 0\n", "tracers"),
}


def get_reference(name):
    if "BAROCLINE_REFERENCE_DIR" not in os.environ:
        pytest.skip("BAROCLINE_REFERENCE_DIR is not set")
    return Path(os.environ["BAROCLINE_REFERENCE_DIR"]) / "ocean" / name


def make_field(model, values):
    if model == "ocean":
        return make_ocean_field(values)
    coordinates = {name: (name, points, {"units": "m"}) for name, points in BOX_CENTRES.items()}
    return xr.DataArray(np.broadcast_to(values, OCEAN_SHAPE), coordinates, list(coordinates))


def write_initial_fields(directory, model, fields):
    """Writes each field to its own file, and returns a case in which it initialises a tracer."""
    case, group = CASES[model]
    for index, field in enumerate(fields):
        field.to_dataset(name="a").to_netcdf(directory / f"{index}.nc")
        case += f"{group}.c{index}.initial = {name_variable('a', f'{index}.nc')}\n"
    return case


def shuffle_axes(field, random):
    """Returns the same field with its axes in another order and direction, under other names."""
    field = field.isel({name: slice(None, None, random.choice([-1, 1])) for name in field.dims})
    if random.random() < 0.5:
        for name, axis in zip(field.dims, "ZYX", strict=True):
            field[name] = field[name].assign_attrs(axis=axis)
        field = field.rename({name: f"dimension{index}" for index, name in enumerate(field.dims)})
    if random.random() < 0.5:
        field = xr.concat([field * 0, field], "time").expand_dims("member")
    return field.transpose(*random.permutation(field.dims))


@pytest.mark.parametrize(
    ("model", "ranks"), [("weather", 0), ("les", 0), ("ocean", 0), ("ocean", 2)]
)
def test_transposed_and_reversed_fields_are_read_as_xarray_labels_them(tmp_path, model, ranks):
    random = np.random.default_rng(ranks)
    expected = random.random(OCEAN_SHAPE)
    fields = [shuffle_axes(make_field(model, expected), random) for _ in range(12)]
    actual = compute_fields(tmp_path, write_initial_fields(tmp_path, model, fields), ranks=ranks)
    for index, field in enumerate(fields):
        np.testing.assert_allclose(actual[f"c{index}"], expected, 1e-14, err_msg=str(field))


def set_coordinate(field, name, values, **attributes):
    return field.assign_coords({name: (name, np.asarray(values), attributes)})


@pytest.mark.parametrize("model", ["weather", "les"])
def test_box_coordinates_may_be_staggered_translated_or_in_other_units(tmp_path, model):
    expected = np.random.default_rng(1).random(OCEAN_SHAPE)
    field = make_field(model, expected)
    fields = [
        set_coordinate(field, "x", field.x - 50, units="m"),
        set_coordinate(field, "z", field.z + 5, units="m"),
        set_coordinate(field, "z", field.z - 40, units="m"),
        set_coordinate(field, "x", np.linspace(0, 600, 6)),
        set_coordinate(field, "y", np.float32(field.y + 5812345.3), units="meters"),
        set_coordinate(field, "x", field.x / 1000, units="km"),
        set_coordinate(field, "x", np.arange(6)),
        set_coordinate(field, "z", 40 - field.z, units="m", positive="down")[::-1],
    ]
    actual = compute_fields(tmp_path, write_initial_fields(tmp_path, model, fields))
    for index in range(len(fields)):
        np.testing.assert_allclose(actual[f"c{index}"], expected, 1e-14, err_msg=str(index))


def test_ocean_coordinates_may_use_other_conventions(tmp_path):
    expected = np.random.default_rng(2).random(OCEAN_SHAPE)
    field = make_ocean_field(expected)
    lat, lon = (coordinate.values for coordinate in xr.broadcast(field.lat, field.lon))
    curvilinear = xr.DataArray(
        expected,
        {"nav_lon": (("y", "x"), lon), "nav_lat": (("y", "x"), lat)},
        ("deptht", "y", "x"),
    )
    fields = [
        set_coordinate(field, "lon", field.lon % 360, units="degrees_east"),
        set_coordinate(field, "lat", np.radians(field.lat), units="radians"),
        set_coordinate(field, "depth", field.depth * 100, units="centimeters"),
        set_coordinate(field, "depth", -field.depth, units="m", positive="up")[::-1],
        set_coordinate(field.rename(depth="z"), "z", 40 - field.depth, units="m", positive="up")[
            ::-1
        ],
        curvilinear[:, ::-1].transpose("x", "deptht", "y"),
    ]
    actual = compute_fields(tmp_path, write_initial_fields(tmp_path, "ocean", fields))
    for index in range(len(fields)):
        np.testing.assert_array_equal(actual[f"c{index}"], expected, err_msg=str(index))


@pytest.mark.parametrize(
    ("model", "name", "scale", "shift"),
    [
        ("weather", "x", 10, 0),
        ("weather", "z", 1, 100),
        ("les", "y", 0.9, 1000),
        ("les", "z", 20, 0),
        ("ocean", "lon", 1, 1),
        ("ocean", "lat", -1, 0),
        ("ocean", "depth", 2, 0),
    ],
)
def test_a_field_of_another_domain_is_rejected(tmp_path, model, name, scale, shift):
    field = make_field(model, 1.0)
    field = set_coordinate(field, name, field[name] * scale + shift, **field[name].attrs)
    case = write_initial_fields(tmp_path, model, [field])
    assert_rejected(tmp_path, case, "c0.initial", "0.nc: expected", f" {name} ")
    assert compute_fields(tmp_path, case, "input.metadata=ignore")["c0"].min() == pytest.approx(1)


def test_velocities_on_the_west_faces_are_rejected(tmp_path):
    field = make_ocean_field(0.1)
    case = f"{OCEAN}time.end = 0\nforcing.u = {name_variable('u')}\n[tracers.c]"
    for shift, status in (0.5, 0), (0, 0), (-0.5, 2):
        shifted = set_coordinate(field, "lon", field.lon + shift, units="degrees_east")
        shifted.to_dataset(name="u").to_netcdf(tmp_path / "input.nc")
        assert run_case(tmp_path, case).returncode == status, shift


def test_les_starts_from_its_own_staggered_output(tmp_path):
    case = CASES["les"][0]
    expected = compute_fields(tmp_path, case, "initial.u=1 + z / 10", "initial.v=sin(x)")
    (tmp_path / "out/fields.nc").rename(tmp_path / "input.nc")
    case += "".join(
        f"initial.{name} = {name_variable(name)}\n" for name in ("u", "v", "w", "theta")
    )
    actual = compute_fields(tmp_path, case)
    for name in "uvw":
        np.testing.assert_allclose(actual[name], expected[name], atol=1e-12)


def test_currents_of_another_ocean_are_rejected(tmp_path):
    case = f"""model = 'ocean'
        grid = {{ nx = 25, ny = 37, nz = 41 }}
        forcing.files = '{get_reference("copernicus/agulhas_uo_vo.nc")}'
        time.end = 0
        tracers.c.initial = 1
        [domain]
        depth = 100
        """
    assert_rejected(tmp_path, case + "x = [-60, -20]\ny = [30, 50]", "latitude = -33")
    assert_rejected(tmp_path, case + "x = [31, 33]\ny = [-33, -30]", "got a depth of 1.54")


def make_channel_mesh(is_wet, longitudes):
    """Returns a domain_cfg with two wet levels of 10 m, and cells of 100 x 100 km."""
    surface_fields = {f"e{axis}{point}": 1e5 for axis in "12" for point in "tuv"}
    surface_fields |= {"glamt": longitudes, "gphit": np.arange(len(is_wet))[:, None]}
    surface_fields |= {"top_level": is_wet, "bottom_level": 2 * is_wet}
    mesh = xr.Dataset(
        {
            name: (("y", "x"), values * np.ones(is_wet.shape))
            for name, values in surface_fields.items()
        }
    )
    return mesh.assign(e3t_0=(("z", "y", "x"), np.full((3, *is_wet.shape), 10.0)))


@pytest.mark.parametrize(
    ("spacing", "variables", "attributes", "column_count"),
    [
        (30, {}, {}, 12),
        (1, {}, {}, 12),
        (30, {}, {"Iperio": 1, "Jperio": 0, "NFold": 0, "NFtype": "-"}, 12),
        (30, {"jpiglo": 14}, {}, 12),
        (36, {}, {}, 10),
        (1, {"jpiglo": 12}, {}, 10),
    ],
)
def test_halos_of_a_jperio_mesh_are_detected_from_its_metadata(
    tmp_path, spacing, variables, attributes, column_count
):
    is_wet = np.outer([0, 1, 1, 1, 0], np.ones(12))
    mesh = make_channel_mesh(is_wet, spacing * np.arange(12)).assign(jperio=1, **variables)
    mesh.assign_attrs(attributes).to_netcdf(tmp_path / "mesh.nc")
    compute_fields(tmp_path, "model = 'ocean'\nmesh.files = 'mesh.nc'\ntime.end = 0\n[tracers.c]")
    assert read_variables(tmp_path / "out/stats.nc")["volume"][0] == column_count * 3 * 2e11


@pytest.mark.parametrize(
    ("names", "units", "value"),
    [
        (("uo", "vo"), "cm/s", 10),
        (("uocetr_eff", "vocetr_eff"), "m3/s", 1e5),
        (("uocetr_eff", "vocetr_eff"), "Sv", 0.1),
    ],
)
def test_only_boundaries_with_a_normal_flow_are_opened(tmp_path, names, units, value):
    """A flow of 0.1 m/s brings tracer in from the west, between walls in the south and north."""
    is_wet = np.pad(np.ones((5, 8)), 1)
    mesh = make_channel_mesh(is_wet, np.arange(10))
    mesh.to_netcdf(tmp_path / "mesh.nc")
    eastward = xr.full_like(mesh.e3t_0, value).assign_attrs(units=units)
    xr.Dataset({names[0]: eastward, names[1]: 0 * eastward}).to_netcdf(tmp_path / "flow.nc")
    case = """model = 'ocean'
        mesh.files = 'mesh.nc'
        forcing.files = 'flow.nc'
        time.end = '1d'
        tracers.c = { initial = 0, boundary = 1 }"""
    assert "10 columns are open" in run_case(tmp_path, case).stdout
    statistics = read_variables(tmp_path / "out/stats.nc")
    assert statistics["correction"][-1] < 1e-12
    assert statistics["c_total"][-1] == pytest.approx(0.1 * 5e5 * 20 * 86400, rel=1e-9)


def test_the_nordic_nest_is_open_and_uses_its_effective_transports(tmp_path):
    directory = get_reference("agrif_nordic")
    case = f"""model = 'ocean'
        mesh.files = '{directory}/2_domain_cfg.nc'
        forcing.files = '{directory}/*_grid_?.nc'
        time.steps = 1
        [tracers.c]"""
    output = run_case(tmp_path, case).stdout
    is_wet = read_variables(directory / "2_domain_cfg.nc")["bottom_level"] > 0
    assert f"{is_wet.sum() - is_wet[2:-2, 2:-2].sum()} columns are open" in output
    assert "u from 2 records of uocetr_eff" in output
    assert read_variables(tmp_path / "out/stats.nc")["correction"][-1] < 0.03
