"""Finds and opens the files of a run's output streams."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import netCDF4

from barocline.errors import InputError
from barocline.plotting.gathering import expand_variables

DEFAULT_STREAMS = ("fields", "stats", "sections", "means", "mean_stats")


def find_stream_files(directory: Path) -> list[Path]:
    """The existing files of the default streams, then those of user-defined streams."""
    paths = [path for name in DEFAULT_STREAMS if (path := directory / f"{name}.nc").is_file()]
    paths += filter(is_user_stream, sorted(directory.glob("*.nc")))
    if not paths:
        raise InputError(
            f"{directory}: expected fields.nc, stats.nc or another output stream, got none"
        )
    return paths


def is_user_stream(path: Path) -> bool:
    """The file of a user-defined stream has the stream's name in its `stream` attribute."""
    if path.stem in (*DEFAULT_STREAMS, "checkpoint"):
        return False
    try:
        with netCDF4.Dataset(path.resolve()) as data:
            return bool(getattr(data, "stream", None) == path.stem)
    except OSError:
        return False


@contextmanager
def report_file_errors(path: Path) -> Iterator[None]:
    """Raises InputError if `path` is not NetCDF, or lacks a variable or an attribute."""
    try:
        yield
    except (OSError, IndexError, AttributeError) as error:
        raise InputError(
            f"{path}: expected a Barocline output file, got the error {error}"
        ) from error


def open_stream_file(path: Path) -> netCDF4.Dataset:
    """Opens `path` without masking: missing values are NaN. Gathered variables are expanded."""
    with report_file_errors(path):
        data = netCDF4.Dataset(path.resolve())
        data.set_auto_mask(False)
        expand_variables(data)
    return data
