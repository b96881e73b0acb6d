"""CF conformance of the record files, and compression."""

import os
import resource
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import netCDF4
import numpy as np
import pytest
import xarray
from program import (
    assert_same_files,
    make_command,
    make_run_arguments,
    read_variables,
    run_barocline,
)
from restart_support import assert_extension_matches, read_directory, run_valid_case

RECORD_FILES = ["fields.nc", "stats.nc", "sections.nc", "means.nc", "mean_stats.nc"]
# A child's peak memory includes its parent's at the fork, so a small process starts the program.
PRINT_PEAK_KIBIBYTES = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
# The case, its time step, a field name, and further settings.
CASES = {
    "slice": ["weather/thermal", 1, "dye", "grid.nx=9", "grid.nz=6", "tracers.dye.initial=z"],
    "cube": ["weather/thermal-3d", 1, "pres", "grid.nx=6", "grid.ny=5", "grid.nz=4"],
    "city": [
        *["les/city", 1, "w", "grid.nx=24", "grid.ny=16", "grid.nz=8", "precision=single"],
        *["means.sample_interval=", "scalars.plume.unit=kg m-3"],
    ],
    "ocean": [
        "ocean/bloom",
        3600,
        "detritus",
        "grid.nx=9",
        "grid.ny=8",
        "grid.nz=5",
        "time.max_dt=",
        "tracers.oxygen.unit=mmol O2/m3",
    ],
    "plane": [
        *["ocean/gyre", 3600, "age", "grid.nx=6", "grid.ny=5", "grid.nz=4", "domain.shape=plane"],
        *[
            "domain.x=0,6e5",
            "domain.y=0,5e5",
            "domain.bathymetry=4000",
            "forcing.u=0",
            "forcing.v=0",
        ],
    ],
    "dynamo": ["shell/christensen-1", 1e-5, "vorticity_r", "grid.nr=8", "grid.lmax=5"],
    "planet": ["shell/jones-dynamo", 100, "b_r", "grid.nr=8", "grid.lmax=7", "description="],
}


def run_named_case(directory, name, steps, *options):
    case, dt, field, *settings = CASES[name]
    sections = ["xy", "xmean"] + ([] if name == "slice" else ["xz", "yz", "ymean", "zmean"])
    settings += [f"time.dt={dt}", f"time.steps={steps}", f"means.variables={field},{field}_xy"]
    settings += [f"{group}.interval={2 * dt}" for group in ("output", "means", "mean_stats")]
    settings += ["sections.variables=" + ",".join(f"{field}_{suffix}" for suffix in sections)]
    result = run_barocline(*make_run_arguments(directory, case, *settings), *options)
    assert result.returncode == 0, result.stderr


def test_record_files_pass_the_cf_checker_and_have_decodable_times(tmp_path):
    pytest.importorskip("compliance_checker")
    for name in CASES:
        run_named_case(tmp_path / name, name, 4)
    assert run_barocline("compress", tmp_path / "ocean").returncode == 0
    files = [tmp_path / name / record for name in CASES for record in RECORD_FILES]
    checker = [Path(sys.executable).with_name("compliance-checker"), "-t", "cf:1.8", "-c", "strict"]
    result = subprocess.run([*checker, *files], capture_output=True, text=True, check=False)
    assert result.stdout.count("All tests passed!") == len(files), result.stdout
    for file in files:
        header = subprocess.run(
            ["ncdump", "-t", "-v", "time", file], capture_output=True, check=True
        )
        assert b'"2000-01-01' in header.stdout

    with xarray.open_dataset(tmp_path / "city/fields.nc") as city:
        assert city.time[-1] == np.datetime64("2000-01-01T00:00:04")
        assert city.w.dims == ("time", "zw", "y", "x") and city.w.isnull().any()
    with xarray.open_dataset(tmp_path / "ocean/fields.nc") as ocean:
        assert (ocean.time.dt.calendar, int(ocean.time.dt.hour[-1])) == ("360_day", 4)
        assert (ocean.oxygen.units, ocean.oxygen.long_name) == ("mmol m-3", "oxygen, as O2")
        assert ocean.detritus.lon.dims == ("y", "x") and ocean.detritus.isnull().any()
        with xarray.open_dataset(tmp_path / "ocean/sections.nc") as sections:
            assert np.array_equal(
                sections.detritus_yz.lat_yz, ocean.lat[:, sections.x_yz.values.astype(int)]
            )


@pytest.mark.parametrize("name", ["city", "ocean"])
def test_compression_is_lossless_and_allows_a_restart(tmp_path, name):
    for directory, steps in (("compressed", 5), ("original", 5), ("uninterrupted", 9)):
        run_named_case(tmp_path / directory, name, steps)
    for _ in range(2):
        result = run_barocline("compress", tmp_path / "compressed")
        assert (result.returncode, len(result.stdout.splitlines())) == (0, 5), result.stderr
    for record in RECORD_FILES:
        with netCDF4.Dataset(tmp_path / "compressed" / record) as data:
            assert data.data_model == "NETCDF4" and data["time"].filters()["zlib"]
        with (
            xarray.open_dataset(tmp_path / "compressed" / record, decode_cf=False) as compressed,
            xarray.open_dataset(tmp_path / "original" / record, decode_cf=False) as original,
        ):
            assert compressed.identical(original)
    assert (
        run_barocline("plot", tmp_path / "compressed", "--variable", CASES[name][2]).returncode == 0
    )
    run_named_case(tmp_path / "compressed", name, 9, "--restart")
    assert_extension_matches(tmp_path / "compressed", tmp_path / "uninterrupted", 1, RECORD_FILES)


def test_compression_of_many_chunks_is_bitwise_lossless(tmp_path):
    for directory in ("compressed", "original"):
        grid = ["grid.nx=701", "grid.nz=400", "time.steps=1", "output.variables=theta"]
        assert (
            run_barocline(
                *make_run_arguments(tmp_path / directory, "weather/thermal", *grid)
            ).returncode
            == 0
        )
    assert run_barocline("compress", tmp_path / "compressed").returncode == 0
    assert_same_files(tmp_path / "compressed", tmp_path / "original")
    compressed, original = (
        (tmp_path / name / "fields.nc").stat().st_size for name in ("compressed", "original")
    )
    assert compressed < original / 2


def test_compress_preserves_user_files_and_truncated_files(tmp_path):
    result = run_barocline("compress", tmp_path)
    assert (result.returncode, "expected the directory of a completed run" in result.stderr) == (
        2,
        True,
    )
    run_named_case(tmp_path, "slice", 4)
    with netCDF4.Dataset(tmp_path / "means.nc", "w", format="NETCDF3_CLASSIC") as user_file:
        user_file.source = "a user"
    truncated = (tmp_path / "mean_stats.nc").read_bytes()[:-9]
    (tmp_path / "mean_stats.nc").write_bytes(truncated)
    result = run_barocline("compress", tmp_path)
    assert (result.returncode, "truncated" in result.stderr) == (2, True)
    assert (tmp_path / "mean_stats.nc").read_bytes() == truncated
    assert (tmp_path / "means.nc").read_bytes().startswith(b"CDF")
    assert not list(tmp_path.glob("*.partial"))


def write_large_run(directory):
    """Write a fields.nc of 10 MB that compresses poorly."""
    settings = ["grid.nx=400", "grid.nz=200", "time.steps=3", "output.steps=1"]
    settings += ["initial.u=sin(x * z)", "checkpoint.enabled=false"]
    run_valid_case(directory, "weather/thermal", *settings)
    return read_directory(directory)


@pytest.mark.parametrize("max_bytes", [100, 20_000, 2_000_000])
def test_compress_reports_a_file_size_limit_and_preserves_the_files(tmp_path, max_bytes):
    before = write_large_run(tmp_path)
    limits = (max_bytes, max_bytes)
    result = run_barocline(
        "compress", tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    )
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert "File too large" in result.stderr
    assert read_directory(tmp_path) == before


def test_compress_reports_a_full_disk_and_preserves_the_files(tmp_path):
    namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*namespace, f"mount -t tmpfs none {tmp_path}"], check=False).returncode:
        pytest.skip("a small disk cannot be mounted here")
    before = write_large_run(tmp_path / "before")
    (tmp_path / "disk").mkdir()
    size = sum(map(len, before.values())) + 500_000
    script = f"mount -t tmpfs -o size={size} none disk; cp before/* disk; "
    script += (
        f"{shlex.join(make_command('compress', 'disk'))}; status=$?; cp -r disk after; exit $status"
    )
    result = subprocess.run(
        [*namespace, script], cwd=tmp_path, capture_output=True, text=True, timeout=60, check=False
    )
    assert (result.returncode, "No space left on device" in result.stderr) == (1, True), (
        result.stderr
    )
    assert read_directory(tmp_path / "after") == before


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_interrupted_compress_leaves_no_temporary_file(tmp_path, signal_number):
    before = write_large_run(tmp_path)
    with subprocess.Popen(make_command("compress", tmp_path), stderr=subprocess.DEVNULL) as job:
        while not (tmp_path / "fields.nc.partial").exists():
            assert job.poll() is None
        job.send_signal(signal_number)
    if signal_number == signal.SIGKILL:
        assert run_barocline("compress", tmp_path).returncode == 0
    assert read_directory(tmp_path).keys() == before.keys()


def test_compress_and_restart_accept_a_backslash_in_the_path(tmp_path):
    directory = tmp_path / "back\\slash"
    run_named_case(directory, "slice", 2)
    result = run_barocline("compress", directory)
    assert result.returncode == 0, result.stderr
    assert (directory / "fields.nc").read_bytes().startswith(b"\x89HDF")
    run_named_case(directory, "slice", 4, "--restart")
    assert read_variables(directory / "fields.nc")["time"].tolist() == [0, 2, 4]


def test_write_queue_of_many_small_records_stays_within_32_mebibytes(tmp_path):
    def measure_peak_bytes(steps):
        settings = ["grid.nx=8", "grid.nz=8", f"time.steps={steps}", "output.steps=1"]
        arguments = make_run_arguments(tmp_path / str(steps), "weather/thermal", *settings)
        command_line = make_command(*arguments, "--device", "cpu", "--threads", 1)
        # The quarantine of AddressSanitizer would count freed memory.
        environment = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=0"}
        result = subprocess.run(
            [sys.executable, "-c", PRINT_PEAK_KIBIBYTES, *command_line],
            env=environment,
            capture_output=True,
            check=True,
        )
        return 1024 * int(result.stdout.split()[-1])

    assert measure_peak_bytes(5000) - measure_peak_bytes(1) < 32 * 2**20
