"""The conversion of PALM's input, against the results of PALM 25.10.1 in palm_results.json."""

import json
from dataclasses import replace
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from palm_inputs import (
    FILL,
    FROM_FILE,
    LAMINAR,
    MASK_CASES,
    NEUMANN,
    PROFILE_CASES,
    SHAPE,
    SPACING,
    PalmInput,
    make_courtyards,
    make_patch,
    summarise_mask,
    write_driver,
)
from program import make_run_arguments, read_variables, run_barocline

PALM_RESULTS = json.loads(Path(__file__).with_name("palm_results.json").read_text())

# Level means equal PALM's to rounding, except for the differences in docs/migration/palm.md.
# These are the tolerances for the wind and for the scalars.
ROUNDING = 1e-9
TOLERANCES = {
    # Differences of first order in the step, which is 0.5 s.
    "free_slip": (1e-2, ROUNDING),
    "neumann": (ROUNDING, 2e-3),
    "surface_cooling": (ROUNDING, 1e-3),
    "fluxes_off": (ROUNDING, 1e-3),
    "sponge": (3e-3, 3e-3),
    "volume_flow": (1e-3, ROUNDING),
    "volume_flow_tabulated": (1e-3, ROUNDING),
    "volume_flow_bulk": (3e-3, ROUNDING),
    "rough_neutral": (ROUNDING, 5e-5),
    "rough_flux": (3e-4, 2e-4),
    # The closure in a stable surface layer, and beside walls.
    "rough_value": (5e-3, 3e-3),
    "roughness_map": (1.5e-2, 3e-3),
    "plateau": (2e-2, 3e-3),
    "flow_around_building": (2e-2, ROUNDING),
}


def run_file(path, *settings):
    arguments = make_run_arguments(path.parent / "out", path, *settings)
    return run_barocline(*arguments, "--threads", 1, "--overwrite")


def run_valid_file(path, *settings):
    """Return the program's output and the variables of fields.nc."""
    result = run_file(path, *settings)
    assert result.returncode == 0, result.stderr
    return result.stdout, read_variables(path.parent / "out/fields.nc")


def read_errors(path):
    result = run_file(path)
    assert result.returncode == 2, result.stdout
    return result.stderr


@pytest.mark.parametrize("name", MASK_CASES)
def test_solid_cells_equal_palms(tmp_path, name):
    _, fields = run_valid_file(MASK_CASES[name].write(tmp_path))
    assert summarise_mask(np.isnan(fields["p"][-1])) == PALM_RESULTS[name]


@pytest.mark.parametrize("name", PROFILE_CASES)
def test_level_means_match_palms(tmp_path, name):
    run_valid_file(PROFILE_CASES[name].write(tmp_path))
    wind_tolerance, scalar_tolerance = TOLERANCES.get(name, (ROUNDING, ROUNDING))
    statistics = read_variables(tmp_path / "out/stats.nc")
    for variable, expected in PALM_RESULTS[name].items():
        tolerance = wind_tolerance if variable in ("u", "v") else scalar_tolerance
        np.testing.assert_allclose(
            statistics[variable][-1], expected, rtol=0, atol=tolerance, err_msg=variable
        )


def test_flux_map_emits_from_ground_roof_and_walls(tmp_path):
    """The map covers a block of 4 x 4 x 2 cells, whose walls belong to its columns."""
    case = PalmInput(
        f"{FROM_FILE}, neutral = .T., passive_scalar = .T., {NEUMANN}, bc_s_t = 'neumann',"
        " surface_scalarflux = 0.125, wall_scalarflux = 5*1.0, ug_surface = 1.0",
        "end_time = 8.0",
        driver={"zt": make_patch(20, 0), "ssws": make_patch(0.5)},
    )
    output, fields = run_valid_file(case.write(tmp_path))
    emission = SPACING**2 * (0.125 * (np.prod(SHAPE) - 16) + 0.5 * (16 + 32))
    assert np.nansum(fields["s"][-1]) * SPACING**3 == pytest.approx(8 * emission, rel=1e-6)
    assert "differs: shf, ssws" in output


def test_surface_fields_give_the_same_result_on_two_ranks(tmp_path):
    patches = {"zt": make_patch(20, 0), "z0": make_patch(0.5), "shf": make_patch(0.25)}
    path = PalmInput(
        f"{FROM_FILE}, bc_pt_b = 'neumann', ug_surface = 2.0", "end_time = 4.0, dt = 1.0", patches
    ).write(tmp_path)
    _, expected = run_valid_file(path)
    arguments = make_run_arguments(tmp_path / "ranks", path, "parallel.ranks=2,1,1")
    assert run_barocline(*arguments, "--threads", 1, ranks=2).returncode == 0
    fields = read_variables(tmp_path / "ranks/fields.nc")
    for name in ("u", "theta"):
        np.testing.assert_allclose(fields[name], expected[name], rtol=0, atol=1e-4)


def test_walls_have_the_roughness_of_their_own_columns(tmp_path):
    """The map differs only under a wall that reaches the lid, so no floor has the other value."""
    heights = np.zeros(SHAPE)
    heights[:4] = 200
    winds = []
    for wall_roughness in (0.125, 2):
        driver = {"zt": heights, "z0": np.where(heights > 0, wall_roughness, 0.125)}
        case = PalmInput(f"{FROM_FILE}, neutral = .T., ug_surface = 5.0", "end_time = 1.0", driver)
        winds.append(run_valid_file(case.write(tmp_path), "time.dt=0.01")[1]["u"][-1, 7, 4, 0])
    for wind, roughness in zip(winds, (0.125, 2), strict=True):
        drag_rate = (0.4 / np.log(SPACING / 2 / roughness)) ** 2 / SPACING
        assert 5 - wind == pytest.approx(5 - 5 / (1 + 5 * drag_rate), rel=0.01)


def test_raised_surface_has_the_initial_value_of_the_cell_below(tmp_path):
    """Without a gradient above it, the air on a plateau is in equilibrium with it."""
    case = PalmInput(
        f"{FROM_FILE}, {LAMINAR}, pt_vertical_gradient = 5.0, 0.0,"
        " pt_vertical_gradient_level = 0.0, 10.0",
        "end_time = 2.0, dt = 0.1",
        driver={"zt": make_patch(0, 100)},
    )
    theta = run_valid_file(case.write(tmp_path))[1]["theta"][-1]
    assert theta[10:, 0, 0] == pytest.approx(300.5, abs=1e-5)
    assert theta[0, 5, 7] < 300.25


def test_volume_flow_is_measured_at_the_last_plane(tmp_path):
    """The obstacle blocks part of the plane i = nx, where PALM integrates, and none of i = 0."""
    heights = np.zeros(SHAPE)
    heights[:6, 11:15] = 70
    case = PalmInput(
        f"{FROM_FILE}, neutral = .T., ug_surface = 2.0, conserve_volume_flow = .T.",
        "end_time = 2.0",
        height_map=heights,
    )
    wind = run_valid_file(case.write(tmp_path))[1]["u"][-1]
    # The point above the floor of each of the 12 rows starts at rest.
    assert np.nansum(wind[:, :, -1]) == pytest.approx(2 * (12 * 14 - 6 * 7 - 12), rel=1e-5)


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("", "2019-06-21 12:00:00"),
        ("origin_date_time = '2021-01-01 01:30:00 +02'", "2020-12-31 23:30:00"),
        ("origin_date_time = '2021-03-04 05:00:00 -07'", "2021-03-04 12:00:00"),
    ],
)
def test_origin_date_time_is_the_epoch(tmp_path, setting, expected):
    run_valid_file(PalmInput(setting).write(tmp_path))
    with netCDF4.Dataset(tmp_path / "out/fields.nc") as file:
        assert file["time"].units == f"seconds since {expected}"


def test_one_report_names_all_problems(tmp_path):
    case = PalmInput(
        f"{FROM_FILE}, pt_surfase = 290.0, nx = -3, humidity = .T., bc_uv_t = 'slip', e_min = x,"
        " cfl_factor = 7.0, surface_heatflux = 0.1, netcdf_deflate = 2",
        "dt_do3d = .T., data_ouput = 'u', data_output = 'u'",
        other_groups="&radiation_parameters /",
    )
    errors = read_errors(case.write(tmp_path))
    for problem in (
        "pt_surfase: unknown PALM parameter",
        "data_ouput: unknown PALM parameter",
        "nx: expected",
        "expected a _static or _topo",
        "bc_uv_t: expected",
        "e_min: expected a number",
        "dt_do3d: expected a number",
        "time.cfl: expected",
        "surface_heatflux: expected 0 unless",
        "lacks: humidity, radiation_parameters",
    ):
        assert problem in errors
    assert "has 10 problems" in errors


def test_model_errors_do_not_hide_missing_physics(tmp_path):
    errors = read_errors(PalmInput("humidity = .T., roughness_length = 7.0").write(tmp_path))
    assert "lacks: humidity" in errors
    assert "surface.roughness" in errors


def test_disabled_groups_and_earlier_parameters_are_accepted(tmp_path):
    case = PalmInput(
        "most_method = 'newton', ocean = .F., turbulence_closure = 'Moeng_Wyngaard'",
        "netcdf_deflate = 4",
        other_groups="&xxxradiation_parameters it's off\n&runtime_parameters end_time = 9.0 /",
    )
    output, fields = run_valid_file(case.write(tmp_path))
    for note in ("most_method", "netcdf_deflate", "xxxradiation_parameters", "only the first"):
        assert note in output
    assert fields["time"].tolist() == [0]


def test_earlier_physics_is_rejected_by_name(tmp_path):
    case = PalmInput("cloud_physics = .T.", other_groups="&lsm_par /")
    assert "lacks: cloud_physics, lsm_par" in read_errors(case.write(tmp_path))


def test_nest_child_is_rejected_and_has_its_own_driver(tmp_path):
    parent = PalmInput(FROM_FILE, driver={"zt": make_patch(10, 0)}).write(tmp_path)
    child = parent.rename(tmp_path / "run_p3d_N02")
    write_driver(tmp_path / "run_static_N02", {"zt": make_patch(30, 0)})
    assert "lacks: nesting" in read_errors(child)
    assert np.isnan(run_valid_file(child, "palm.drop=nesting")[1]["p"]).sum() == 48


def test_topography_of_a_driver_is_not_ignored(tmp_path):
    driver = {"buildings_2d": make_patch(30), "building_id": make_patch(1)}
    errors = read_errors(PalmInput("", driver=driver).write(tmp_path))
    assert "topography: expected 'read_from_file'" in errors


def test_ignored_settings_are_listed(tmp_path):
    output, _ = run_valid_file(PROFILE_CASES["fluxes_off"].write(tmp_path), "time.end=0")
    assert "surface_heatflux (PALM ignores it without use_surface_fluxes" in output


def test_differences_are_printed_only_when_they_apply(tmp_path):
    case = PalmInput(f"{LAMINAR}, dt = 1.0")
    assert "differs" not in run_valid_file(case.write(tmp_path))[0]
    path = replace(case, initialization=f"{LAMINAR}, {FROM_FILE}").write(tmp_path)
    write_driver(tmp_path / "run_static", {"zt": make_patch(20, 0)[::2, ::2]}, 2 * SPACING)
    output, fields = run_valid_file(path)
    for difference in ("static driver: each column", "constant_flux_layer = .FALSE.", "dt:"):
        assert f"differs: {difference}" in output
    assert np.isnan(fields["p"]).sum() == 32


def test_driver_is_decoded_by_cf_conventions(tmp_path):
    path = MASK_CASES["terrain"].write(tmp_path)
    with netCDF4.Dataset(tmp_path / "run_static", "a") as file:
        file["y"][:] = file["y"][::-1]
        file["zt"][:] = 100 * file["zt"][::-1]
        file["zt"].units = "cm"
    assert summarise_mask(np.isnan(run_valid_file(path)[1]["p"][-1])) == PALM_RESULTS["terrain"]


def write_native_case(directory, settings):
    path = directory / "case.toml"
    path.write_text(f"""model = "les"
grid = {{ nx = 16, ny = 12, nz = 8 }}
domain = {{ lx = 160, ly = 120, lz = 80 }}
physics.neutral = true
{settings}
""")
    return path


def test_native_case_keeps_a_narrow_alley_and_its_source(tmp_path):
    path = write_native_case(
        tmp_path,
        """time.end = 10
initial.u = 2
obstacles.height = "40 * (20 < x < 120) * (30 < y < 90) * (1 - (x < 100) * (50 < y < 60))"
scalars.c.source = "(60 < x < 70) * (50 < y < 60) * (z < 10)"
""",
    )
    run_valid_file(path)
    assert read_variables(tmp_path / "out/stats.nc")["c_total"][-1] == pytest.approx(1e4, rel=1e-9)
    output, _ = run_valid_file(path, "obstacles.fill_holes=true", "time.end=0")
    assert "obstacles.fill_holes made 32 cells solid" in output


def test_format_1_conventions_keep_their_solid_cells(tmp_path):
    """Version 0.5.0 fills courtyards of 9 columns, and levels the terrain under a bridge."""
    terrain = make_courtyards()
    terrain[11, 0] = 20
    ids = np.full(SHAPE, FILL)
    ids[11, :3] = 1
    voxels = np.array([ids < 0, ids < 0, ids > 0]) & (ids > 0)
    types = np.where(ids > 0, 7, FILL)
    driver = {"zt": terrain, "building_id": ids, "building_type": types}
    write_driver(tmp_path / "static", driver | {"z": (0, 5, 15), "buildings_3d": voxels})
    path = write_native_case(
        tmp_path, "time.end = 0\nobstacles = { driver = 'static', fill_holes = true }"
    )
    is_solid = np.isnan(run_valid_file(path, "palm.conventions=format-1")[1]["p"][0])
    assert is_solid[0, 2, 9]
    assert np.flatnonzero(is_solid[:, 11, 2]).tolist() == [0, 1, 3]
