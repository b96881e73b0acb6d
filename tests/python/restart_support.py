"""Helpers for tests of restarts and of the output directory."""

import netCDF4
import numpy as np
from program import make_run_arguments, read_variables, run_barocline

BUBBLE_CASE = """model = "weather"
grid = { nx = 12, nz = 8 }
domain = { lx = 20000, lz = 10000 }
time.end = 60
initial.theta = "3 * bump(hypot(x - 10000, z - 2000) / 3000)"
"""


def run_case(directory, case, *settings, flag=None, ranks=0, **options):
    """Run on the GPU or else on one CPU thread, and return the completed process."""
    arguments = [*make_run_arguments(directory, case, *settings), "--threads", 1]
    return run_barocline(*arguments, *([flag] if flag else []), ranks=ranks, **options)


def run_valid_case(*arguments, **options):
    """As `run_case`, but assert success and return the standard output."""
    result = run_case(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def read_directory(directory):
    """Return the bytes of each file, by name."""
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


def assert_rejected(directory, *arguments, message, **options):
    """Assert that the run exits with status 2 and changes no file in `directory`."""
    before = read_directory(directory)
    result = run_case(directory, *arguments, **options)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert read_directory(directory) == before


def read_records(path):
    """Return each record of a file as arrays by variable name, keyed by its time."""
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        variables = {
            name: variable[:]
            for name, variable in file.variables.items()
            if variable.dimensions[0] == "time"
        }
    times = variables["time"]
    assert (np.diff(times) > 0).all(), f"{path}: times do not increase: {times}"
    return {
        float(time): {name: values[index] for name, values in variables.items()}
        for index, time in enumerate(times)
    }


def assert_same_records(actual, expected, label):
    """Compare two results of `read_records` bitwise."""
    assert sorted(actual) == sorted(expected), label
    for time, record in expected.items():
        for name, values in record.items():
            assert actual[time][name].tobytes() == values.tobytes(), (
                f"{label}: {name} at t = {time}"
            )


def read_extended_run(path, uninterrupted_path, extension_count):
    """As `read_variables`, without the final records that the extensions of a run have kept."""
    times = read_variables(uninterrupted_path)["time"]
    with netCDF4.Dataset(path) as file:
        file.set_auto_mask(False)
        is_scheduled = np.isclose(file["time"][:][:, None], times, rtol=1e-9, atol=0).any(axis=1)
        assert np.count_nonzero(~is_scheduled) <= extension_count, path
        return {
            name: variable[:][is_scheduled] if variable.dimensions[0] == "time" else variable[:]
            for name, variable in file.variables.items()
        }


def assert_extension_matches(
    extended, uninterrupted, extension_count, names=("fields.nc", "stats.nc")
):
    """Assert that two runs are bitwise identical, except for the kept final records."""
    for name in names:
        actual = read_extended_run(extended / name, uninterrupted / name, extension_count)
        assert_same_variables(actual, read_variables(uninterrupted / name), name)


def assert_same_variables(actual, expected, label):
    assert actual.keys() == expected.keys(), label
    for name, values in expected.items():
        assert np.isfinite(values).any(), f"{label}: {name}"
        assert actual[name].tobytes() == values.tobytes(), f"{label}: {name}"
