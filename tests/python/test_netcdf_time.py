"""Calendars, time units and time coordinates of NetCDF input, against cftime and xarray."""

import datetime

import cftime
import netCDF4
import numpy as np
import pytest
import xarray as xr
from netcdf_cases import (
    OCEAN,
    assert_rejected,
    compute_fields,
    make_series,
    name_variable,
)
from program import read_variables

CALENDARS = ["standard", "gregorian", "proleptic_gregorian", "julian", "noleap", "365_day"]
CALENDARS += ["all_leap", "366_day", "360_day"]
SOURCE = f"{OCEAN}tracers.c.source = {name_variable('a')}\n"


def decode_start(directory, value, **attributes):
    """Returns the date and the calendar with which a run starts on a record of forcing."""
    make_series([0], [value], **attributes).to_dataset(name="a").to_netcdf(directory / "input.nc")
    compute_fields(directory, f"{OCEAN}time.end = 0\nforcing.u = {name_variable('a')}\n[tracers.c]")
    with netCDF4.Dataset(directory / "out/fields.nc") as file:
        return file["time"].units.removeprefix("seconds since "), file["time"].calendar


def format_date(date):
    return (date + datetime.timedelta(seconds=0.5)).strftime("%Y-%m-%d %H:%M:%S")


@pytest.mark.parametrize("seed", range(3 * len(CALENDARS)))
def test_random_times_match_cftime_and_xarray(tmp_path, seed):
    random = np.random.default_rng(seed)
    calendar = CALENDARS[seed % len(CALENDARS)]
    year, month, day, hour, minute = random.integers([1, 1, 1, 0, 0], [2100, 13, 29, 24, 60])
    interval = random.choice(["days", "hours", "minutes", "seconds", "milliseconds"])
    zone = random.choice(["", "Z", " UTC", "+05:30", " -08:00"])
    units = f"{interval} since {year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:00{zone}"
    date = cftime.datetime(*random.integers([2, 1, 1, 0], [2300, 13, 29, 24]), calendar=calendar)
    value = float(cftime.date2num(date, units, calendar))

    actual, actual_calendar = decode_start(tmp_path, value, units=units, calendar=calendar)
    assert actual == format_date(cftime.num2date(value, units, calendar)), units
    coder = xr.coders.CFDatetimeCoder(use_cftime=True)
    with xr.open_dataset(tmp_path / "input.nc", decode_times=coder) as dataset:
        assert actual == format_date(dataset.time.item())
    is_proleptic = date.calendar == "standard" and date.year > 1582
    assert actual_calendar == ("proleptic_gregorian" if is_proleptic else date.calendar)


@pytest.mark.parametrize(
    ("value", "units"),
    [
        (24, "hr since 2020-01-01"),
        (24, "hrs since 2020-01"),
        (1440, "mins after 2020"),
        (86400, "secs since 20200101T000000Z"),
        (864e11, "nanoseconds since 2020-01-01"),
        (1, " Days  Since  2020-1-1 0:0:0.0 "),
        (24, "hours since 2020-01-01 01:00:00 +01:00"),
        (24, "hours since 2019-12-31 18:00:00 -6:00"),
        (24, "hours since 2019-12-31T18:00-0600"),
        (24, "hours since 2020-01-01 00:00:00 +00"),
        (24, "hours since 2020-01-01 00:00:00 GMT"),
        (24, "hours since 2020-01-01 00:00:0.0 0:00"),
        (12, "hours since 2020010112 UTC"),
        (1, "day since 1-JAN-2020"),
        (1, "weeks since 2019-12-26"),
        (1 + 1 / 31, "months since 2019-12-01"),
        (20, "years since 2000-01-02"),
        (427330, "days since 850-01-01"),
        (737427, "days since 1-1-1 00:00:0.0"),
        (2458850.5, "days since -4713-01-01 12:00"),
    ],
)
def test_time_unit_spellings(tmp_path, value, units):
    assert decode_start(tmp_path, value, units=units)[0] == "2020-01-02 00:00:00"


def test_the_gregorian_calendar_of_nemo_is_proleptic(tmp_path):
    attributes = {"units": "days since 1900-01-01", "calendar": "gregorian"}
    days = (datetime.date(1, 1, 1) - datetime.date(1900, 1, 1)).days
    start = decode_start(tmp_path, days, time_origin="1900-01-01 00:00:00", **attributes)
    assert start == ("0001-01-01 00:00:00", "proleptic_gregorian")


def write_daily_source(directory, values, times, **attributes):
    """Writes a source whose values are the gain per day."""
    dataset = (
        make_series(values, times, **attributes).assign_attrs(units="d-1").to_dataset(name="a")
    )
    dataset.to_netcdf(directory / "input.nc")
    return dataset


def compute_gain(directory, start, duration, *settings):
    settings = (f"time.start={start}", f"time.end={duration}", *settings)
    return compute_fields(directory, SOURCE, *settings)["c"][0, 0, 0]


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"units": "days since 2020-01-01", "calendar": "none"}, 'got "none"'),
        ({"units": "metres since 2020-01-01"}, 'got "metres since 2020-01-01"'),
        ({"units": "days since 01/02/2020"}, "expected time units"),
        ({"units": "days since 1582-10-10"}, "calendar, got 1582-10-10"),
    ],
)
def test_invalid_time_units_are_rejected(tmp_path, attributes, cause):
    write_daily_source(tmp_path, [0, 0], [0, 1], **attributes)
    assert_rejected(tmp_path, SOURCE + "time.end = 0", "a in", cause)


@pytest.mark.parametrize(
    ("file_calendar", "run_calendar", "year"),
    [
        ("noleap", "gregorian", 2020),
        ("standard", "noleap", 2020),
        ("360_day", "gregorian", 2021),
        ("standard", "360_day", 2021),
        ("all_leap", "gregorian", 2021),
    ],
)
def test_records_keep_their_dates_in_another_calendar(tmp_path, file_calendar, run_calendar, year):
    """Each record contains the number of its day in the month. xarray gives the expected dates."""
    units = f"days since {year}-01-01"
    times = np.arange(20.0, 100)
    dates = cftime.num2date(times, units, file_calendar)
    days = [date.day for date in dates]
    write_daily_source(tmp_path, days, times, units=units, calendar=file_calendar)
    converted = xr.DataArray(days, {"time": dates}).convert_calendar(
        run_calendar, align_on="date", use_cftime=True
    )
    run_days = cftime.date2num(converted.time.values, units, run_calendar)
    expected = np.trapezoid(np.interp(np.arange(24, 95), run_days, converted))
    actual = compute_gain(tmp_path, f"{year}-01-25", "70d", f"time.calendar={run_calendar}")
    assert actual == pytest.approx(expected, rel=1e-12)


def test_a_missing_record_is_found_in_another_calendar(tmp_path):
    write_daily_source(
        tmp_path, [1] * 5, [55, 56, 57, 58, 60], units="d since 2020-01-01", calendar="noleap"
    )
    case = SOURCE + "time.start = '2020-02-26'\ntime.end = '5d'"
    assert_rejected(tmp_path, case, "missing between 2020-02-28")


def test_a_climatology_in_months_repeats_every_year(tmp_path):
    """As in the World Ocean Atlas. Each record contains the number of its month."""
    months = np.arange(12)
    attributes = {"units": "months since 0000-01-01 00:00:00", "climatology": "climatology_bounds"}
    write_daily_source(tmp_path, months + 1, months + 0.5, **attributes)
    assert compute_gain(tmp_path, "2021-07-16 12:00", "31d") == pytest.approx(7.5 * 31, rel=1e-12)


def test_a_mean_dated_at_the_end_of_its_interval_is_centred(tmp_path):
    ends = np.arange(1.0, 5)
    dataset = write_daily_source(
        tmp_path, ends - 0.5, ends, units="days since 2020-01-01", bounds="ends"
    )
    dataset.assign(ends=(("time", "two"), ends[:, None] - [1, 0])).to_netcdf(tmp_path / "input.nc")
    assert compute_gain(tmp_path, "2020-01-02", "2d") == pytest.approx(4, rel=1e-12)
    piecewise_constant = compute_gain(tmp_path, "2020-01-02", "2d", "forcing.interpolation=next")
    assert piecewise_constant == pytest.approx(1.5 + 2.5, rel=1e-12)


def write_nemo_output(directory, snapshots, means):
    """Writes four daily records as XIOS does. Each field is a function of the time in days."""
    units = {"units": "days since 2020-01-01"}
    ends = np.arange(1.0, 5)
    dataset = xr.Dataset({"ends": (("time", "two"), ends[:, None] - [1, 0])})
    for fields, name, times in (
        (snapshots, "time_instant", ends),
        (means, "time_centered", ends - 0.5),
    ):
        dataset[name] = ("time", times, units)
        for variable, function in fields.items():
            series = make_series(function(times), ends - 0.5, bounds="ends", **units)
            dataset[variable] = series.assign_attrs(coordinates=name)
    dataset.to_netcdf(directory / "input.nc")


def test_a_snapshot_is_taken_at_its_own_time(tmp_path):
    write_nemo_output(tmp_path, {"a": lambda days: days / 86400}, {})
    assert compute_gain(tmp_path, "2020-01-02", "2d") == pytest.approx(4, rel=1e-12)
    by_record = compute_gain(tmp_path, "2020-01-02", "2d", "input.metadata=ignore")
    assert by_record == pytest.approx(5, rel=1e-12)


def test_mean_thicknesses_are_interpolated_to_the_times_of_snapshot_velocities(tmp_path):
    velocities = dict.fromkeys(("uo", "vo"), np.zeros_like)
    write_nemo_output(tmp_path, velocities, {"e3t": lambda days: 10 + days})
    case = OCEAN + "forcing.files = 'input.nc'\nmesh.open = 'i == 0'\ntime.end = '2d'\n[tracers.c]"
    compute_fields(tmp_path, case, "time.start=2020-01-02")
    volume = read_variables(tmp_path / "out/stats.nc")["volume"]
    assert volume[-1] / volume[0] == pytest.approx(13 / 11, rel=1e-12)
