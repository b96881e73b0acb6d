"""Runs the built executable in a subprocess, and reads its output files."""

import functools
import json
import os
import shlex
import subprocess

import netCDF4
import numpy as np
import pytest

PROGRAM = os.environ["BAROCLINE"]
# Allow Open MPI 4 and 5 to run as root, as in a container, and to oversubscribe the cores.
os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_rmaps_base_oversubscribe="1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    OMPI_MCA_odls_base_sigkill_timeout="0",
)


def make_launcher_prefix(ranks):
    if not ranks:
        return []
    if "BAROCLINE_MPIRUN" not in os.environ:
        pytest.skip("this build has no MPI")
    # Open MPI leaks, which a build with AddressSanitizer would report.
    mpirun = ["env", "LSAN_OPTIONS=detect_leaks=0", *shlex.split(os.environ["BAROCLINE_MPIRUN"])]
    return [*mpirun, "-n", str(ranks)]


def make_command(*arguments, ranks=0, program=PROGRAM):
    return [*make_launcher_prefix(ranks), program, *map(str, arguments)]


def run_barocline(*arguments, ranks=0, program=PROGRAM, **options):
    command_line = make_command(*arguments, ranks=ranks, program=program)
    return subprocess.run(
        command_line, capture_output=True, text=True, check=False, timeout=120, **options
    )


def make_run_arguments(directory, case, *settings):
    return [
        "run",
        case,
        "--out",
        directory,
        *(argument for setting in settings for argument in ("--set", setting)),
    ]


@functools.cache
def has_gpu():
    return "runs use   GPU" in run_barocline("info").stdout


def read_summary(directory):
    return json.loads((directory / "summary.json").read_text())


def read_variables(path):
    with netCDF4.Dataset(path) as data:
        data.set_auto_mask(False)
        return {name: variable[:] for name, variable in data.variables.items()}


def assert_same_files(
    actual, expected, names=("fields.nc", "stats.nc", "checkpoint.nc"), allow_missing=False
):
    for name in names:
        actual_variables, expected_variables = (
            read_variables(actual / name),
            read_variables(expected / name),
        )
        assert actual_variables.keys() == expected_variables.keys()
        for variable, values in expected_variables.items():
            assert np.isfinite(values).any() if allow_missing else np.isfinite(values).all()
            assert actual_variables[variable].tobytes() == values.tobytes(), f"{variable} in {name}"
