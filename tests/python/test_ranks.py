"""Results do not depend on the decomposition, and an error on any rank is reported once."""

import ctypes.util
import os

import numpy as np
import pytest
from program import (
    PROGRAM,
    assert_same_files,
    has_gpu,
    make_run_arguments,
    read_summary,
    read_variables,
    run_barocline,
)
from restart_support import assert_extension_matches, read_extended_run

TESTS = PROGRAM + "_tests"
SHORT = ["time.steps=45", "output.interval=10", "output.stats_interval=4"]
CASES = {
    "bubbles": [
        "weather/collision",
        "grid.nx=101",
        "grid.nz=53",
        "time.signal_speed=",
        "time.cfl=",
    ],
    "jet": [
        *["weather/injection", "grid.nx=83", "grid.nz=47", "precision=single", "output.stride=19"],
        *["forcing.w=0.1 * sin(x / 900)", "forcing.w_factor=cos(t)", "sponge.rate=z / 1e6"],
    ],
    "box": [
        *["weather/thermal-3d", "grid.nx=29", "grid.ny=44", "grid.nz=23", "boundary.y=wall"],
        *["physics.viscosity=300", "initial.u=9 * sin(z / 999)", "tracers.age.source=x / 1e4"],
        *["inflow.where=y < 4000 && z > 3000", "inflow.u=30", "inflow.theta=301"],
    ],
    # Long enough for a CPU to overlap the interior computation with the halo exchange.
    "strip": ["weather/thermal", "grid.nx=1601", "grid.nz=8", "tracers.dye.initial=x * z"],
    "tower": ["weather/thermal", "grid.nx=9", "grid.nz=1100"],
}
LAYOUTS = {
    "bubbles": ["1,1,1", "2,1,1", "1,1,2", "3,1,1", "1,1,3", "4,1,1", "2,1,2", "1,1,4"]
    + [f"{x},1,{6 // x}" for x in (1, 2, 3, 6)],
    "jet": ["2,1,1", "3,1,2", "1,1,6"],
    "box": ["1,2,1", "4,1,1", "2,1,3", "1,6,1", "1,2,2"],
    "strip": ["2,1,1"],
    "tower": ["1,1,2"],
}


def run_case(directory, case_name, *options, ranks=0):
    case, *settings = CASES[case_name]
    result = run_barocline(
        *make_run_arguments(directory, case, *SHORT, *settings), *options, ranks=ranks
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("case_name", CASES)
def test_every_layout_is_bitwise_identical_to_one_rank(tmp_path, device, case_name):
    run_case(tmp_path / "serial", case_name, *device)
    for layout in LAYOUTS[case_name]:
        x, y, z = map(int, layout.split(","))
        threads = ["--threads", 3] if x * y * z == 2 else []
        options = ["--set", f"parallel.ranks={layout}"]
        options += ["--set", "parallel.self_messages=true"] if z != 2 else []
        run_case(
            tmp_path / layout,
            case_name,
            *device,
            *threads,
            *options,
            ranks=x * y * z,
        )
        assert read_summary(tmp_path / layout)["layout"] == [x, y, z]
        assert_same_files(tmp_path / layout, tmp_path / "serial")


def test_restart_with_another_rank_count(tmp_path, device):
    run_case(tmp_path / "uninterrupted", "box", *device)
    for ranks, steps in [(3, 11), (0, 26), (4, 45)]:
        options = ["--restart", "--set", f"time.steps={steps}"]
        stdout = run_case(tmp_path / "restarted", "box", *device, *options, ranks=ranks)
    assert "resuming from step 26" in stdout
    assert "rank 0" in stdout
    assert read_summary(tmp_path / "restarted")["threads"] <= max(
        1, len(os.sched_getaffinity(0)) // 4
    )
    assert_extension_matches(tmp_path / "restarted", tmp_path / "uninterrupted", 2)
    assert_same_files(tmp_path / "restarted", tmp_path / "uninterrupted", ["checkpoint.nc"])


CITY = ["les/city", "grid.nx=25", "grid.ny=19", "grid.nz=14", "time.steps=12", "output.stride=2"]
CITY += ["physics.neutral=false", "surface.heat_flux=0.1", "forcing.fixed_flow=initial"]
CITY += ["sections.variables=plume_xz,u_xy,w_yz,v_xmean,theta_ymean", "sections.y=20,150,250"]
CITY += ["means.interval=9", "mean_stats.interval=9"]


def test_les_agrees_to_rounding_on_any_layout_and_across_restarts(tmp_path, device):
    def run_city(name, *settings, ranks=0):
        arguments = make_run_arguments(tmp_path / name, *CITY, *settings)
        result = run_barocline(*arguments, *device, "--restart", ranks=ranks)
        assert result.returncode == 0, result.stderr

    run_city("serial")
    for x, y in [(1, 3), (2, 1), (3, 2)]:
        run_city(f"{x},{y}", f"parallel.ranks={x},{y},1", ranks=x * y)
    run_city("restarted", "time.steps=5", ranks=4)
    run_city("restarted", ranks=2)
    for file in ("fields.nc", "stats.nc", "sections.nc", "means.nc", "mean_stats.nc"):
        expected = read_variables(tmp_path / "serial" / file)
        assert len(expected["time"]) > 0
        for name in ("1,3", "2,1", "3,2", "restarted"):
            paths = tmp_path / name / file, tmp_path / "serial" / file
            for variable, values in read_extended_run(*paths, int(name == "restarted")).items():
                np.testing.assert_allclose(
                    values, expected[variable], 1e-9, 1e-9, err_msg=f"{variable}, {file}, {name}"
                )


def test_restart_on_another_device(tmp_path):
    if not has_gpu():
        pytest.skip("there is no usable GPU")
    run_case(tmp_path / "uninterrupted", "box")
    for kind, steps in [("gpu", 11), ("cpu", 26), ("gpu", 45)]:
        run_case(
            tmp_path / "restarted",
            "box",
            "--device",
            kind,
            "--restart",
            "--set",
            f"time.steps={steps}",
        )
    actual = read_extended_run(
        tmp_path / "restarted/fields.nc", tmp_path / "uninterrupted/fields.nc", 2
    )
    for name, values in read_variables(tmp_path / "uninterrupted/fields.nc").items():
        assert abs(actual[name] - values).max() <= 1e-11 * abs(values).max(), name


def test_each_rank_reads_its_subdomain_of_an_input_file(tmp_path):
    run_case(tmp_path / "source", "bubbles")
    override = f"initial.u={{file='{tmp_path}/source/fields.nc', variable='wwnd'}}"
    for ranks in (0, 4):
        run_case(tmp_path / str(ranks), "bubbles", "--set", override, ranks=ranks)
    assert_same_files(tmp_path / "4", tmp_path / "0")


@pytest.mark.parametrize("ranks", [2, 6])
def test_halos_transposes_and_shared_errors(ranks):
    result = run_barocline("--gtest_filter=*Ranks.*", program=TESTS, ranks=ranks)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("settings", "status", "message"),
    [
        (["grid.nq=1"], 2, "unknown key"),
        (["parallel.ranks=1,1,3"], 2, "[4, 1, 1] works on 4"),
        (["initial.theta=sqrt(19000 - x)"], 2, "nan at x = 19100 m"),
        (["forcing.theta=-1e5 * (x > 19000 && z > 9500)"], 1, "became unstable at step 1"),
    ],
)
def test_an_error_on_one_rank_ends_all_with_one_message(tmp_path, settings, status, message):
    arguments = make_run_arguments(
        tmp_path / "a", "weather/thermal", "grid.nx=100", "grid.nz=20", *settings
    )
    result = run_barocline(*arguments, ranks=4)
    assert (result.returncode, result.stderr.count("barocline: error")) == (status, 1)
    assert message in result.stderr
    if status == 2:
        assert not (tmp_path / "a").exists()
    else:
        assert list(read_variables(tmp_path / "a/fields.nc")["time"]) == [0]


def test_a_directory_that_mpi_io_cannot_open_is_rejected(tmp_path):
    result = run_barocline(*make_run_arguments(tmp_path / "12:30", "weather/thermal"), ranks=2)
    assert (result.returncode, "colon" in result.stderr) == (2, True)


def test_a_non_collective_failure_aborts_the_job_with_one_message():
    options = ["--gtest_also_run_disabled_tests", "--gtest_filter=*FailAlone"]
    result = run_barocline(*options, program=TESTS, ranks=3)
    assert result.returncode != 0
    assert result.stderr.count("barocline: error") == result.stderr.count("rank 1: lost a GPU") == 1


@pytest.mark.parametrize("transport", ["ipc", "nccl", "direct", "staged"])
def test_only_staged_messages_are_copied_to_the_host(tmp_path, transport):
    if not has_gpu():
        pytest.skip("there is no usable GPU")
    if transport == "direct" and "; GPU-aware" not in run_barocline("info", ranks=1).stdout:
        pytest.skip("this MPI is not GPU-aware")
    if transport == "nccl" and not ctypes.util.find_library("nccl"):
        pytest.skip("NCCL is not installed")
    # NCCL accepts several ranks on one GPU only if it takes them for different hosts.
    environment = "NCCL_HOSTID=$$ NCCL_SOCKET_IFNAME=lo"
    run_case(tmp_path / "serial", "bubbles")
    arguments = make_run_arguments(
        tmp_path / "a", *CASES["bubbles"], *SHORT, f"parallel.transport={transport}"
    )
    result = run_barocline(
        "-c", f'{environment} exec "$0" "$@"', PROGRAM, *arguments, program="sh", ranks=4
    )
    assert result.returncode == 0, result.stderr
    assert_same_files(tmp_path / "a", tmp_path / "serial")
    assert f"messages   {transport}" in result.stdout
    report = read_summary(tmp_path / "a")
    transferred = report["transfers_by_phase"]["stepping"]
    staged = report["message_bytes"] if transport == "staged" else 0
    assert report["message_bytes"] > 1e6
    assert report["message_bytes_by_path"] == {transport: report["message_bytes"]}
    assert transferred["host_to_device"] == staged
    assert 0 < transferred["device_to_host"] - staged < 4 * 45 * 16
