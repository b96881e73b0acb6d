"""The time types of NumPy, pandas, xarray and cftime, wherever the module takes a time."""

import datetime

import cftime
import numpy as np
import pandas as pd
import pytest
import xarray

import barocline

SMALL = {"grid": {"nx": 8, "nz": 8}, "time.dt": 1, "time.end": 200}
DURATIONS = [
    *(np.timedelta64(2, "m").astype(f"m8[{unit}]") for unit in ("m", "s", "ms", "ns", "ps", "10s")),
    np.array(np.timedelta64(120 * 10**9, "ns")),
    xarray.DataArray(np.timedelta64(120 * 10**9, "ns")),
    xarray.DataArray(120),
    xarray.DataArray(2, attrs={"units": "minutes"}),
    pd.Timedelta(minutes=2),
    datetime.timedelta(minutes=2),
]
DATES = [
    np.datetime64("2000-01-01T00:02"),
    xarray.DataArray(np.datetime64("2000-01-01T00:02", "ns")),
    xarray.DataArray(24 * 60 + 2, attrs={"units": "minutes since 1999-12-31"}),
    pd.Timestamp("2000-01-01 01:02+01:00"),
    datetime.datetime.fromisoformat("1999-12-31 22:02-02:00"),
    cftime.DatetimeProlepticGregorian(2000, 1, 1, 0, 2),
]


def make_simulation(settings=(), **options):
    return barocline.Simulation(
        "weather/thermal", SMALL | dict(settings), device="cpu", threads=1, quiet=True, **options
    )


@pytest.mark.parametrize("time", DURATIONS + DATES)
def test_every_instant_type_converts_to_120_seconds(time):
    simulation = make_simulation({"time.end": time, "output.times": [60, time]})
    assert simulation.settings["time"]["end"] == 120
    assert simulation.settings["output"]["times"] == [60, 120]
    simulation = make_simulation()
    simulation.run(until=time)
    assert simulation.time == 120


@pytest.mark.parametrize("interval", DURATIONS)
def test_every_duration_type_converts_to_120_seconds(interval):
    assert list(make_simulation().every(interval)) == [120, 200]


def test_the_times_of_a_stored_run_select_its_steps(tmp_path):
    settings = {"time.dt": 2 / 3, "time.end": 4, "output.steps": 1}
    make_simulation(settings, out=tmp_path).run()
    for decode_times in (True, False):
        times = barocline.open_run(tmp_path, decode_times=decode_times)["fields"].time
        simulation = make_simulation(settings)
        for step in range(1, 7):
            simulation.run(until=times[step] if step % 2 else times[step] - times[0])
            assert simulation.steps == step
        assert simulation.has_ended
        listed = make_simulation({"output.times": times[1:]}).settings["output"]["times"]
        np.testing.assert_allclose(listed, np.arange(1, 7) * 2 / 3, rtol=0, atol=1e-6)


def test_plot_selects_a_record_by_date_or_timedelta(tmp_path):
    make_simulation({"output.interval": 60, "output.variables": "theta"}, out=tmp_path).run()
    (tmp_path / "stats.nc").unlink()
    expected, *images = (
        barocline.plot(tmp_path, time=time)[0].read_bytes()
        for time in (120, DATES[1], DURATIONS[3])
    )
    assert images == [expected] * 2


def test_dates_count_from_the_epoch_in_the_calendar_of_the_case():
    settings = {"grid": {"nx": 6, "ny": 6, "nz": 6}, "time.calendar": "noleap"}
    settings |= {"time.start": np.datetime64("2020-02"), "time.end": datetime.date(2020, 3, 1)}
    ocean = barocline.Simulation("ocean/bloom", settings, device="cpu", threads=1, quiet=True)
    assert ocean.settings["time"]["end"] == 28 * 86400
    with pytest.raises(barocline.InputError, match="noleap calendar"):
        ocean.run(until=np.datetime64("2020-02-29"))


def test_invalid_times_are_rejected():
    simulation = make_simulation()
    for value in (np.timedelta64("NaT", "s"), pd.NaT, np.timedelta64(1, "M"), np.ma.masked):
        with pytest.raises(barocline.InputError, match=r"time\.end: expected"):
            make_simulation({"time.end": value})
        with pytest.raises(barocline.InputError, match="until: expected"):
            simulation.run(until=value)
    with pytest.raises(barocline.InputError, match="single duration"):
        next(simulation.every(np.datetime64("2000-01-02")))
    with pytest.raises(barocline.InputError, match="number of steps"):
        simulation.step(np.timedelta64(5, "ns"))
