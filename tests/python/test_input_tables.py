"""Tables, text files and NetCDF profiles drive each model, against exact solutions."""

import numpy as np
import pytest
import xarray as xr
from program import assert_same_files, make_run_arguments, read_variables, run_barocline

SOUNDING = "\ufeffHeight (m),THETA (K),U (m/s)\r\n\r\n0,300,2\r\n100,300,4\r\n400,303,4\r\n"
# Means over 20 s, whose integral is 7 K m.
TOWER = """TIMESTAMP_START,TIMESTAMP_END,wtheta
20200601120000,20200601120020,0.05
20200601120020,20200601120040,0.2
20200601120040,20200601120100,0.1
"""
LES_CASE = """model = "les"
precision = "double"
grid = { nx = 8, ny = 8, nz = 8 }
domain = { lx = 400, ly = 400, lz = 400 }
time = { start = "2020-06-01 12:00", end = 60, dt_max = 7 }
rotation.f = 1e-4
initial.theta = { file = "sounding.csv", variable = "theta" }
forcing.ug = { file = "sounding.csv", variable = "u" }
surface.heat_flux = { file = "tower.csv", variable = "wtheta" }
"""
WEATHER_CASE = """model = "weather"
grid = { nx = 8, nz = 4 }
domain = { lx = 800, lz = 400 }
time.end = 4
[tracers.c]
"""
OCEAN_CASE = """model = "ocean"
precision = "double"
grid = { nx = 4, ny = 3, nz = 4 }
domain = { x = [0, 4], y = [0, 3], depth = 400 }
time.end = "4h"
forcing.diffusivity = 0
[tracers.c]
"""
# The heights of the cell centres in `les`, and in `weather`; the latter are also `ocean`'s depths.
LES_HEIGHTS = np.arange(25.0, 400, 50)
COARSE_LEVELS = np.arange(50.0, 400, 100)


@pytest.fixture
def run_case(tmp_path):
    (tmp_path / "sounding.csv").write_bytes(SOUNDING.encode())
    (tmp_path / "tower.csv").write_text(TOWER)

    def run_toml(toml, *settings, out="out", ranks=0):
        (tmp_path / "case.toml").write_text(toml)
        arguments = make_run_arguments(tmp_path / out, tmp_path / "case.toml", *settings)
        result = run_barocline(*arguments, "--threads", 1, ranks=ranks)
        assert result.returncode == 0, result.stderr
        return read_variables(tmp_path / out / "fields.nc")

    return run_toml


@pytest.mark.parametrize("ranks", [0, 2])
def test_les_starts_from_a_sounding_and_receives_the_towers_integral(run_case, ranks):
    fields = run_case(LES_CASE, "noise.theta=0", ranks=ranks)
    theta = fields["theta"].mean(axis=(2, 3))
    assert theta[0] == pytest.approx(np.interp(LES_HEIGHTS, [0, 100, 400], [300, 300, 303]))
    assert fields["u"][0].mean(axis=(1, 2)) == pytest.approx(np.minimum(2 + LES_HEIGHTS / 50, 4))
    assert 50 * (theta[-1] - theta[0]).sum() == pytest.approx(7, rel=1e-9)


def test_les_source_depends_on_height_and_time(run_case):
    source = "{ time = [0, 25, 60], z = [0, 400], values = [[0, 0], [1, 3], [0, 0]] }"
    fields = run_case(LES_CASE + f"scalars.c.source = {source}")
    assert fields["c"][-1].mean() == pytest.approx(60, rel=1e-10)


UNIFORM_FLOW_CASE = """model = "les"
grid = { nx = 4, ny = 8, nz = 8 }
domain = { lx = 400, ly = 400, lz = 400 }
time = { end = 60, dt_max = 0.5 }
physics.neutral = true
closure = { kind = "constant", viscosity = 0 }
surface.kind = "free-slip"
"""


@pytest.mark.parametrize("ranks", [0, 2])
def test_les_pressure_gradient_pulse_releases_its_integral(run_case, ranks):
    values = "[[0, 0], [0, 0], [1e3, 3e3], [0, 0], [0, 0]]"
    pulse = f"{{ time = [0, 7, 7.001, 7.002, 60], z = [0, 400], values = {values} }}"
    fields = run_case(UNIFORM_FLOW_CASE + f"forcing.u = {pulse}", ranks=ranks)
    assert fields["u"][-1].mean(axis=(1, 2)) == pytest.approx(1 + LES_HEIGHTS / 200, rel=1e-6)


@pytest.mark.parametrize("wind", ["'2 + t / 20'", "{ time = [0, 60], values = [2, 5] }"])
def test_les_geostrophic_ramp_drives_the_exact_inertial_oscillation(run_case, wind):
    fields = run_case(UNIFORM_FLOW_CASE + f"rotation.f = 0.05\nforcing.ug = {wind}")
    # The ramp's slope over f is 1 m/s, and f t is 3.
    assert fields["u"][-1] == pytest.approx(5 - np.sin(3), abs=1e-5)
    assert fields["v"][-1] == pytest.approx(1 - np.cos(3), abs=1e-5)


def test_restart_is_bitwise_identical_and_rejects_a_changed_file(run_case, tmp_path):
    toml = LES_CASE + "forcing.vg = { z = [0, 400], values = [0, 1.5] }"
    run_case(toml, out="unbroken")
    run_case(toml, "time.steps=3")
    restart = ["run", tmp_path / "out/case.toml", "--out", tmp_path / "out", "--restart"]
    restart += ["--threads", 1, "--set", "time.end=60"]

    (tmp_path / "tower.csv").write_text(TOWER.replace("0.05", "0.06"))
    assert "file of surface.heat_flux has changed" in run_barocline(*restart).stderr
    (tmp_path / "tower.csv").write_text(TOWER)
    shifted = run_barocline(
        *restart, "--set", "time.start=2020-06-01 12:00:10", "--set", "time.end=50"
    )
    assert "time.start has changed" in shifted.stderr
    option = "forcing.ug={ file = 'sounding.csv', variable = 'u', units = 'knot' }"
    assert "forcing.ug was" in run_barocline(*restart, "--set", option, cwd=tmp_path).stderr

    result = run_barocline(*restart)
    assert result.returncode == 0, result.stderr
    assert_same_files(tmp_path / "out", tmp_path / "unbroken", ["checkpoint.nc"])


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("time.end=61", "to 2020-06-01 12:01:01, got 2020-06-01 12:00:00 to 2020-06-01 12:01:00"),
        ("domain.lz=800", "got z = 0 to 400"),
        ("time.start=", "expected time.start"),
    ],
)
@pytest.mark.usefixtures("run_case")
def test_check_rejects_data_that_do_not_cover_the_run(tmp_path, setting, message):
    (tmp_path / "case.toml").write_text(LES_CASE)
    result = run_barocline("check", tmp_path / "case.toml", "--set", setting)
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    "keys",
    [
        "source = { time = [0, 0.9, 4], values = [0, 3, 0] }",
        "source = 2\nsource_factor = { time = [0, 0.9, 4], values = [0, 1.5, 0] }",
        "source = { time = [0, 0.9, 4], z = [0, 400], values = [[0, 0], [3, 3], [0, 0]] }",
    ],
)
def test_weather_source_releases_its_integral(run_case, keys):
    assert run_case(WEATHER_CASE + keys)["c"][-1] == pytest.approx(6, rel=1e-9)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("initial = { depth = [0, 400], values = [0, 4] }", COARSE_LEVELS / 100),
        ("initial = { file = 'data.nc', variable = 'profile' }", 1 + COARSE_LEVELS / 100),
        ("initial = { file = 'data.nc', variable = 'map' }", np.full(4, 5.5)),
        ("source = { file = 'data.nc', variable = 'series' }", np.full(4, 7.2)),
        ("source = { file = 'data.nc', variable = 'field', interpolation = 'linear' }", 7.2),
        (
            "source = { time = [0, '1h', '4h'], depth = [0, 400], "
            "values = [[0, 0], [0, 1e-3], [0, 0]] }",
            7.2 * COARSE_LEVELS / 400,
        ),
        ("source = 1e-3\nsource_factor = { time = [0, 1000, 14400], values = [0, 1, 0] }", 7.2),
        (
            "source = 't / 14400^2'\n"
            "source_factor = { time = [0, 3600, 14400], values = [0, 1, 4] }",
            4 / 3,
        ),
    ],
)
def test_ocean_tracer_follows_its_data(run_case, tmp_path, keys, expected):
    pulse = np.array([0, 1e-3, 0])
    xr.Dataset(
        {
            "profile": ("depth", [1.0, 5.0]),
            "map": (("y", "x"), np.arange(12.0).reshape(3, 4)),
            "series": ("time", pulse),
            "field": (("time", "k", "y", "x"), pulse.reshape(3, 1, 1, 1) * np.ones((4, 3, 4))),
        },
        {
            "depth": ("depth", [0, 0.4], {"units": "km"}),
            "time": ("time", [0, 2, 4], {"units": "h"}),
        },
    ).to_netcdf(tmp_path / "data.nc")
    assert run_case(OCEAN_CASE + keys)["c"][-1].mean(axis=(1, 2)) == pytest.approx(expected)


def test_shell_table_equals_the_linear_expression(tmp_path):
    results = []
    for name, setting in {
        "expression": "1 + r",
        "table": "{ r = [0, 1, 2], values = [1, 2, 3] }",
    }.items():
        settings = ["grid.nr=12", "grid.lmax=7", "time.steps=2", f"heating.profile={setting}"]
        settings += [f"initial.thermal={setting}"]
        arguments = make_run_arguments(tmp_path / name, "shell/christensen-0", *settings)
        result = run_barocline(*arguments, "--threads", 1)
        assert result.returncode == 0, result.stderr
        results.append(read_variables(tmp_path / name / "fields.nc")["temperature"])
    assert results[1] == pytest.approx(results[0], abs=1e-6)
