"""Operations on the output directory of a run."""

import warnings
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from barocline import _core, lifecycle

if TYPE_CHECKING:
    import xarray


def open_run(
    folder: str | PathLike[str], *, decode_times: bool = True
) -> "dict[str, xarray.Dataset]":
    """Opens the output files of a run with xarray, even while the run continues.

    Args:
        folder: The output directory of the run.
        decode_times: Whether to convert times to dates. A nondimensional time stays a number.

    Returns:
        A dict with one dataset for each output stream, such as `"fields"` and `"stats"`. The
        values are read when they are first used. Fields that store only wet cells are
        expanded to the grid.
    """
    import xarray  # slow to import

    from barocline.expansion import expand_dataset
    from barocline.plotting.stream_files import find_stream_files

    datasets = {}
    for path in find_stream_files(Path(folder)):
        data = xarray.open_dataset(path.resolve(), engine="netcdf4", decode_times=False)
        # A record that is being written has no time yet.
        complete = data.isel(time=slice(int(data["time"].notnull().sum())))
        has_dates = complete["time"].long_name != "dimensionless time"
        if not has_dates:
            complete["time"].attrs = {"units": "1"}
        datasets[path.stem] = xarray.decode_cf(
            expand_dataset(complete),
            decode_times=decode_times and has_dates,
            decode_timedelta=False,
        )
    return datasets


def compress(folder: str | PathLike[str]) -> None:
    """Rewrites the output of the run in `folder` as compressed NetCDF-4, without loss."""
    with lifecycle.catch_signals_natively():  # so that a stop signal leaves no temporary file
        _core.compress(folder)


def export(
    directory: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
) -> Path:
    """Writes the output of a run as the files of the code that its model replaces.

    Args:
        directory: The output directory of the run, which may still be running.
        out: The destination directory; by default, `directory`.
        overwrite: Whether to replace files that no export of this run wrote.

    Returns:
        The destination directory. Output that cannot be exported is reported as a warning.
    """
    with lifecycle.catch_signals_natively():
        destination, notes = _core.export_run(directory, out, overwrite)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return destination
