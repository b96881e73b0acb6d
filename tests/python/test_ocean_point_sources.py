"""Rivers and releases of the ocean model that take time series."""

import netCDF4
import numpy as np
import pytest
from ocean_case import BOX, DAY, read_last_records, run_box, try_box, try_run, write_series
from program import assert_same_files

CELL_VOLUME = 1e10
TRACER = ["tracers.c.unit=kg m-3", "output.precision=double"]


def locate(table, *keys):
    """Return the settings of a source in the column i = 2, j = 1."""
    return [f"{table}.{key}" for key in ("tracer=c", "lon=2.5e4", "lat=1.5e4", *keys)]


def write_text(path, text, variable, options=""):
    path.write_text(text, newline="")
    return f"{{ file = '{path}', variable = '{variable}'{options} }}"


def test_a_pulse_within_one_step_is_integrated_exactly(tmp_path):
    text = "\ufeffTime,Load (t/h)\r\n2000-01-01 00:00,0\r\n2000-01-01 07:00,0\r\n\r\n"
    text += "2000-01-01 07:01,360\r\n2000-01-01 07:04,0\r\n2000-01-02 00:00,0\r\n"
    load = write_text(tmp_path / "po.csv", text, "load")
    last = run_box(tmp_path / "run", *TRACER, *locate("rivers.po", f"load={load}"))
    expected = 100 * 240 / 2  # a triangle of 100 kg/s and four minutes
    np.testing.assert_allclose([last["c_rivers"], last["c_total"]], expected, 1e-13)
    np.testing.assert_allclose(last["c"][0, 1, 2], expected / CELL_VOLUME, 1e-13)


RAMP = "{ time = [0, 1000, 86400], values = [0, 1000, 86400] }"
OTHER_RAMP = "{ time = [0, 777, 86400], values = [0, 777, 86400] }"


@pytest.mark.parametrize("discharge", [RAMP, "t"])
@pytest.mark.parametrize("concentration", [OTHER_RAMP, "t"])
def test_discharge_times_concentration_is_integrated_exactly(tmp_path, discharge, concentration):
    keys = [f"discharge={discharge}", f"concentration={concentration}", "start=100", "end=50000"]
    last = run_box(tmp_path / "run", *TRACER, *locate("releases.pipe", *keys, "depth=150"))
    expected = (50000**3 - 100**3) / 3
    np.testing.assert_allclose(last["c_releases"], expected, 1e-12)
    np.testing.assert_allclose(last["c"][1, 1, 2], expected / CELL_VOLUME, 1e-12)


def test_units_of_a_netcdf_series_are_converted(tmp_path):
    with netCDF4.Dataset(tmp_path / "gauge.nc", "w") as file:
        file.createDimension("time", 3)
        for name, units, values in [
            ("time", "hours since 1999-12-31", [0, 36, 72]),
            ("flow", "L/s", [2000, 2000, 2000]),
            ("nitrate", "mg/L", [0, 3, 6]),
        ]:
            file.createVariable(name, "f8", ["time"]).units = units
            file[name][:] = values
    keys = [
        f"{key}={{ file = '{tmp_path}/gauge.nc', variable = '{name}' }}"
        for key, name in [("discharge", "flow"), ("concentration", "nitrate")]
    ]
    last = run_box(tmp_path / "run", *TRACER, *locate("rivers.po", *keys))
    np.testing.assert_allclose(last["c_rivers"], 2 * 3e-3 * DAY, 1e-13)


def test_dates_count_from_the_start_that_the_forcing_sets(tmp_path):
    case = tmp_path / "case.toml"
    case.write_text(BOX.replace('start = "2000-01-01", ', ""))
    flow = write_series(tmp_path / "u.nc", [10 * DAY, 11 * DAY], [0, 0])
    text = "date,rate\n2000-01-01,5\n2000-01-11 12:00,1\n2000-01-20,1\n"
    rate = write_text(tmp_path / "rate.csv", text, "rate", ", interpolation = 'step'")
    result = try_run(
        case, tmp_path / "run", f"forcing.u={flow}", *TRACER, *locate("releases.a", f"rate={rate}")
    )
    assert (result.returncode, result.stderr) == (0, "")
    np.testing.assert_allclose(read_last_records(tmp_path / "run")["c_total"], 3 * DAY, 1e-13)


def test_a_series_needs_to_cover_only_the_time_of_the_release(tmp_path):
    settings = [*TRACER, *locate("releases.a", "rate={ time = ['2h', '3h'], values = [1, 3] }")]
    result = try_box(tmp_path / "run", *settings)
    assert result.returncode == 2
    assert "releases.a.rate: the table: expected data from t = 0 s to t = 86400 s" in result.stderr
    last = run_box(tmp_path / "run", *settings, "releases.a.start=2h", "releases.a.end=3h")
    np.testing.assert_allclose(last["c_total"], 7200, 1e-13)


def test_budgets_close_on_any_layout_and_across_a_restart(tmp_path):
    settings = [*TRACER, "forcing.u=0.1 * sin(j + k)", "tracers.c.rivers=1e-3", "time.dt=1h"]
    settings += locate("rivers.po", f"discharge={RAMP}", "concentration=2")
    settings += [
        *locate("rivers.nile", f"load={OTHER_RAMP}"),
        "rivers.nile.lat=0",
        "output.interval=12h",
    ]
    settings += ["output.stats_interval=12h"]
    last = run_box(tmp_path / "serial", *settings)
    np.testing.assert_allclose(last["c_rivers"], 1.5 * DAY**2 + 1e-3 * 12e8 * DAY, 1e-13)
    assert abs(last["c_residual"]) < 1e-14 * last["c_total"]
    run_box(tmp_path / "ranks", *settings, "time.end=12h", "parallel.ranks=2,2,1", ranks=4)
    run_box(tmp_path / "ranks", *settings, restart=True)
    assert_same_files(tmp_path / "ranks", tmp_path / "serial", ["fields.nc", "stats.nc"], True)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ([], "rivers.po.load: expected a load or a discharge, got neither"),
        (["discharge=1"], "rivers.po.concentration: expected a concentration"),
        (["load=1", "concentration=1"], "it has no effect without discharge"),
        (["load=1", "discharge=1", "concentration=1"], "it has no effect with rivers.po.load"),
        (
            ["load={ time = [0, '1d'], values = [1, 1], units = 'm/s' }"],
            "expected units convertible",
        ),
    ],
)
def test_invalid_rivers_are_rejected(tmp_path, keys, expected):
    result = try_box(tmp_path / "run", *TRACER, *locate("rivers.po", *keys))
    assert result.returncode == 2
    assert expected in result.stderr
