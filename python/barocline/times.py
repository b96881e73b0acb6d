"""The time types of Python, NumPy, pandas, xarray and cftime, as seconds of model time."""

import datetime
import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

import cftime
import numpy as np

from barocline import _core
from barocline.errors import InputError


class LabelledArray(Protocol):
    """Such as xarray's DataArray, whose module is slow to import."""

    def to_numpy(self) -> object: ...


Duration: TypeAlias = float | str | datetime.timedelta | np.timedelta64 | LabelledArray
Time: TypeAlias = Duration | datetime.date | np.datetime64 | cftime.datetime

SECONDS_PER_UNIT = {"W": 604800, "D": 86400, "h": 3600, "m": 60, "s": 1} | {
    unit: Fraction(1, 1000**power)
    for power, unit in enumerate(("ms", "us", "ns", "ps", "fs", "as"), start=1)
}


@dataclass(frozen=True)
class Epoch:
    date: str
    """The date of model time 0; empty if time is dimensionless."""
    calendar: str


@dataclass(frozen=True)
class Date:
    """A date in UTC, interpreted in the calendar of the simulation that receives it."""

    fields: tuple[int, int, int, int, int, int]
    """Year, month, day, hour, minute and second."""
    fraction: float
    """The fractional part of the second."""
    text: str

    def __str__(self) -> str:
        return self.text

    def count_seconds(self, name: str, epoch: Epoch) -> float:
        if not epoch.date:
            raise InputError(f"{name}: expected a number, as time is dimensionless, got {self}")
        try:
            date = cftime.datetime(*self.fields, calendar=epoch.calendar)
            return float(cftime.date2num(date, f"seconds since {epoch.date}")) + self.fraction
        except ValueError:
            raise InputError(
                f"{name}: expected a date of the {epoch.calendar} calendar, got {self}"
            ) from None


def decode_times(name: str, value: Any) -> Any:  # noqa: ANN401
    """Turns durations into seconds, dates into `Date`, and arrays into lists or scalars."""
    if isinstance(value, list | tuple):
        return [decode_times(name, item) for item in value]
    if hasattr(value, "to_numpy"):  # xarray and pandas, whose Timestamp converts to UTC
        return decode_times(name, apply_time_units(value))
    if isinstance(value, np.ndarray):
        if np.ma.is_masked(value):
            raise InputError(f"{name}: expected values, got an array with masked cells")
        return decode_times(name, list(value) if value.ndim else value[()])
    if isinstance(value, np.timedelta64 | np.datetime64):
        return decode_numpy_time(name, value)
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if isinstance(value, datetime.datetime) and value.utcoffset():
        value = value.astimezone(datetime.UTC)
    if isinstance(value, datetime.date | cftime.datetime):
        return Date(value.timetuple()[:6], getattr(value, "microsecond", 0) / 1e6, str(value))
    return value.item() if isinstance(value, np.generic) else value


def apply_time_units(labelled: Any) -> object:  # noqa: ANN401
    """The values of `labelled`, decoded by CF `units` such as "hours" or "days since 2000-1-1"."""
    values = labelled.to_numpy()
    attributes = getattr(labelled, "attrs", {})
    units = str(attributes.get("units", ""))
    if values.dtype.kind in "iuf" and units:
        calendar = attributes.get("calendar", "standard")
        with suppress(ValueError):  # `units` is not a time unit
            if " since " in units:
                return cftime.num2date(values, units, calendar)
            zero, one = cftime.num2date([0, 1], f"{units} since 2000-01-01")
            return values * np.float64((one - zero).total_seconds())
    return values


def decode_numpy_time(name: str, value: np.timedelta64 | np.datetime64) -> float | Date:
    if np.isnat(value):
        raise InputError(f"{name}: expected a time, got NaT")
    unit, multiple = np.datetime_data(value.dtype)
    if isinstance(value, np.datetime64) and unit in ("Y", "M"):
        return decode_numpy_time(name, value.astype("datetime64[D]"))
    if unit not in SECONDS_PER_UNIT:
        raise InputError(f"{name}: expected a duration in weeks or a shorter unit, got {value!r}")
    # Exact, because NumPy's own conversions truncate or overflow.
    seconds = int(value.astype(np.int64)) * multiple * SECONDS_PER_UNIT[unit]
    if isinstance(value, np.timedelta64):
        return float(seconds)
    date = cftime.num2date(int(seconds // 1), "seconds since 1970-01-01", "proleptic_gregorian")
    text = str(value) if unit == "D" else str(date) + f"{float(seconds % 1):.9f}"[1:].rstrip(".0")
    return Date(date.timetuple()[:6], float(seconds % 1), text)


def to_seconds(name: str, duration: object) -> float:
    value = decode_times(name, duration)
    if isinstance(value, str):
        return _core.parse_duration(value)
    try:
        return float(value)
    except TypeError:
        raise InputError(f"{name}: expected a single duration, got {value}") from None


def to_model_time(name: str, time: object, get_epoch: Callable[[], Epoch]) -> float:
    value = decode_times(name, time)
    if isinstance(value, Date):
        return value.count_seconds(name, get_epoch())
    return to_seconds(name, value)


def to_step_count(name: str, count: object) -> int:
    array = np.asarray(count)
    if array.dtype.kind not in "biuO" or array.ndim > 0:
        raise InputError(f"{name}: expected an integer number of steps, got {count!r}")
    return operator.index(array.item())
