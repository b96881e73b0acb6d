"""The pressure solver, the overlapped halo exchange and the distributed inputs of les."""

import json

import numpy as np
import pytest
from palm_inputs import FILL, SPACING, write_driver
from program import assert_same_files, make_run_arguments, read_variables, run_barocline

# Enough rows for two ranks to compute their interior while the halos are in flight.
CONVECTION = ["les/nieuwstadt", "grid.nx=6", "grid.ny=67", "grid.nz=8", "time.steps=4"]
CONVECTION += ["initial.u=sin(y / 500)", "initial.v=2 + cos(x / 900)", "noise.wind=1"]
CONVECTION += ["scalars.limited.initial=y > 3000", "scalars.signed.positive=false"]
CONVECTION += ["scalars.signed.source=sin(y / 300)"]
CITY = ["les/city", "grid.nx=16", "grid.ny=15", "grid.nz=12", "time.steps=5"]


def run_les(directory, case, device, *settings, ranks=0):
    arguments = make_run_arguments(directory, *case, *settings)
    result = run_barocline(*arguments, *device, "--restart", "--threads", 1, ranks=ranks)
    assert result.returncode == 0, result.stderr
    return directory


def assert_close_files(actual, expected):
    for file in ("fields.nc", "stats.nc"):
        actual_variables = read_variables(actual / file)
        for name, values in read_variables(expected / file).items():
            np.testing.assert_allclose(actual_variables[name], values, 1e-9, 1e-9, err_msg=name)


@pytest.mark.parametrize("closure", ["smagorinsky", "deardorff"])
def test_overlapped_stages_agree_with_one_rank(tmp_path, device, closure):
    case = [*CONVECTION, f"closure.kind={closure}"]
    expected = run_les(tmp_path / "serial", case, device)
    assert_close_files(run_les(tmp_path / "slabs", case, device, ranks=2), expected)


@pytest.mark.parametrize("precision", ["single", "double"])
def test_restart_among_obstacles_is_bitwise_identical_on_slabs(tmp_path, device, precision):
    case = [*CITY, f"precision={precision}"]
    expected = run_les(tmp_path / "uninterrupted", case, device, ranks=3)
    run_les(tmp_path / "restarted", case, device, "time.steps=2", ranks=3)
    actual = run_les(tmp_path / "restarted", case, device, ranks=3)
    assert_same_files(actual, expected, ["checkpoint.nc"], allow_missing=True)


def test_ranks_read_their_parts_of_terrain_buildings_and_surface_maps(tmp_path):
    random = np.random.default_rng(1)
    ny, nx = 120, 8
    # Building 1 crosses the periodic edge, and building 2 stands on terrain of two ranks.
    ids = np.full((ny, nx), FILL)
    ids[:3, 1:4] = ids[-4:, 1:4] = 1
    ids[30:75, 2:5] = 2
    terrain = np.full((ny, nx), 100.0)
    terrain[70:90] += SPACING
    terrain[100] -= SPACING / 4
    fluxes = random.uniform(0, 0.1, (ny, nx))
    variables = {
        "zt": terrain,
        "building_id": ids,
        "buildings_2d": np.where(ids == FILL, FILL, 2 * SPACING),
        "z0": random.uniform(0.01, 0.1, (ny, nx)),
        "shf": np.where(fluxes < 0.02, FILL, fluxes),
    }
    write_driver(tmp_path / "static", variables)
    np.savetxt(tmp_path / "topo", SPACING * (random.random((ny, nx)) < 0.1), newline="\r\n")
    (tmp_path / "case.toml").write_text(f"""
        model = "les"
        grid = {{ nx = {nx}, ny = {ny}, nz = 5 }}
        domain = {{ lx = {nx * SPACING}, ly = {ny * SPACING}, lz = {5 * SPACING} }}
        obstacles = {{ driver = "static", height_map = "topo", fill_holes = true }}
        surface = {{ driver = "static", heat_flux = "y / 1e5" }}
        initial = {{ u = 1, v = 1 }}
        time.steps = 1
    """)
    case, device = [tmp_path / "case.toml"], ["--device", "cpu"]
    expected = run_les(tmp_path / "serial", case, device)
    actual = run_les(tmp_path / "blocks", case, device, "parallel.ranks=2,2,1", ranks=4)
    assert_close_files(actual, expected)


def test_traffic_of_slabs_is_independent_of_their_row_count():
    def measure_traffic(row_count, ranks):
        grid = ["--set", "grid.nx=8", "--set", f"grid.ny={row_count * ranks}", "--set", "grid.nz=8"]
        options = ["--device", "cpu", "--threads", 1, "--seconds", 0, "--json"]
        result = run_barocline("bench", "les-medium", *grid, *options, ranks=ranks)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)[0]["bytes_per_step"]

    # On each side: 13 rows with their halos, one row of v, and the amplitudes of 5 x 8 modes.
    expected = 3 * 2 * (8 * 8 * (13 * 14 + 8) + 16 * (2 + 5 * 8))
    assert measure_traffic(8, ranks=2) == measure_traffic(40, ranks=2) == expected
