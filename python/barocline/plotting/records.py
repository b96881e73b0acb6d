"""Selects the records of a file by time, and weights them for a time mean."""

import re
from dataclasses import dataclass

import netCDF4
import numpy as np

from barocline.errors import InputError
from barocline.plotting.coordinates import (
    Array,
    Coordinate,
    compute_edges,
    find_nearest_index,
    make_coordinate,
)
from barocline.plotting.options import PlotOptions

SECONDS_PER_UNIT = {"ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86400}
UNIT_ALIASES = {"": "s", "sec": "s", "second": "s", "minute": "min", "hour": "h", "day": "d"}


@dataclass(frozen=True)
class Records:
    """One record, or the records of a time mean."""

    indices: tuple[int, ...]
    weights: tuple[float, ...] = (1,)

    def subsample(self, max_count: int) -> "Records":
        step = -(-len(self.indices) // max_count)
        return Records(self.indices[::-step], self.weights[::-step])


class Timeline:
    """The records of a file that are within the option `period`."""

    def __init__(self, data: netCDF4.Dataset, options: PlotOptions) -> None:
        self._data, self._options = data, options
        time = data["time"]
        # A record that is being written has no time yet.
        self._times: Array = time[: int(np.isfinite(time[:]).sum())]
        self._is_dimensionless = time.long_name == "dimensionless time"
        self._has_dates = data.model == "ocean"
        self.contains_means = any(
            "time: mean" in getattr(variable, "cell_methods", "")
            for variable in data.variables.values()
        )
        self.indices = list(range(len(self._times)))
        if options.period:
            start, end = (self._parse_time("period", text) for text in options.period)
            # A record is written at the first step that reaches its nominal time.
            tolerance = 0.1 * np.median(np.diff(self._times)) if len(self._times) > 1 else 0
            is_inside = (self._times >= start - tolerance) & (self._times <= end + tolerance)
            self.indices = np.nonzero(is_inside)[0].tolist()

    def select_records(self) -> Records:
        """The records that the options `time` and `mean` select."""
        times = self._times[self.indices]
        if self._options.time is not None:
            nearest = find_nearest_index(times, self._parse_time("time", self._options.time))
            return Records((self.indices[nearest],))
        if not self._options.mean or len(times) == 1:
            return Records((self.indices[-1],))
        # Snapshots are integrated by the trapezoidal rule. Stored means count in full.
        bounds = () if self.contains_means else (times[0], times[-1])
        return Records(tuple(self.indices), tuple(np.diff(compute_edges(times, *bounds))))

    def make_coordinate(self) -> Coordinate:
        """The times in a unit that suits the period. The indices are those of the records."""
        times = self._times[self.indices]
        unit = "1" if self._is_dimensionless else select_time_unit(times[-1])
        points = times / SECONDS_PER_UNIT.get(unit, 1)
        name = f"time since {self._format_time(0)}" if self._has_dates else "time"
        edges = make_coordinate(name, unit, points, points[0], points[-1]).edges
        return Coordinate(name, unit, points, edges, np.array(self.indices))

    def format_records(self, records: Records) -> str:
        first, last = (self._format_time(self._times[records.indices[n]]) for n in (0, -1))
        prefix = "" if self._has_dates else "t = "
        if len(records.indices) == 1:
            return ("time mean ending at " if self.contains_means else "") + prefix + last
        subject = "the time means ending" if self.contains_means else "the records"
        return f"mean of {subject} from {prefix}{first} to {last}"

    def _format_time(self, seconds: float) -> str:
        if self._has_dates:
            time = self._data["time"]
            date = netCDF4.num2date(np.round(np.array(seconds)), time.units, time.calendar)
            return str(date).removesuffix(" 00:00:00")
        if self._is_dimensionless:
            return f"{seconds:.5g}"
        unit = select_time_unit(self._times[-1])
        return f"{seconds / SECONDS_PER_UNIT[unit]:.5g} {unit}"

    def _parse_time(self, name: str, text: str) -> float:
        """The model time of a number, a duration or a date."""
        if match := re.fullmatch(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) ?([a-z]*)", text):
            unit = match[2] if match[2] in SECONDS_PER_UNIT else match[2].removesuffix("s")
            if factor := SECONDS_PER_UNIT.get(UNIT_ALIASES.get(unit, unit)):
                return float(match[1]) * factor
        elif re.match(r"\d+-\d+-\d+", text) and not self._is_dimensionless:
            time = self._data["time"]
            try:
                date = netCDF4.num2date(np.array(0), f"seconds since {text}", time.calendar)
                return float(netCDF4.date2num(date, time.units, time.calendar))
            except ValueError:
                raise InputError(
                    f"{name}: expected a date of the {time.calendar} calendar, got {text}"
                ) from None
        forms = "a number, a duration such as 10min, 6h or 30d, or a date such as 2000-04-01"
        raise InputError(
            f"{name}: expected {'a number' if self._is_dimensionless else forms}, got {text}"
        )


def select_time_unit(seconds: float) -> str:
    return "d" if seconds > 3 * 86400 else "h" if seconds > 4 * 3600 else "s"
