"""Restarts of runs that were stopped or killed, or that filled the disk."""

import contextlib
import os
import random
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import (
    PROGRAM,
    assert_same_files,
    make_command,
    make_run_arguments,
    read_summary,
    read_variables,
    run_barocline,
)

KILL_COUNT = int(os.environ.get("BAROCLINE_KILLS", "2"))
# These runs spend much of their time writing output.
OUTPUT_HEAVY_CASE = [
    *[
        "weather/collision",
        "grid.nx=160",
        "grid.nz=80",
        "time.end=100",
        "time.signal_speed=",
        "time.cfl=",
    ],
    *["output.interval=2", "output.stats_interval=1", "checkpoint.interval=5"],
]
OUTPUT_HEAVY_CASES = {
    "weather": OUTPUT_HEAVY_CASE,
    "les": [
        *["les/city", "grid.nx=24", "grid.ny=16", "grid.nz=12", "time.end=40", "noise.interval=7"],
        *["output.interval=2", "output.stats_interval=1", "sections.interval=3"],
        *["means.interval=9", "mean_stats.interval=11", "checkpoint.interval=4"],
    ],
    "ocean": [
        *["ocean/bloom", "grid.nx=18", "grid.ny=13", "grid.nz=11", "time.end=10d"],
        *["forcing.interval=31h", "output.interval=7h", "output.stats_interval=3h"],
        *["means.variables=nutrient", "means.interval=2d", "checkpoint.interval=13h"],
    ],
    "shell": [
        *["shell/christensen-1", "grid.nr=12", "grid.lmax=10", "time.steps=100"],
        *["output.steps=5", "output.stats_steps=2", "sections.steps=7", "checkpoint.steps=9"],
        *["means.variables=u_phi_xmean", "means.interval=1e-3"],
    ],
}
# In the other models, the rounding of transforms and sums depends on the decomposition.
RANK_INDEPENDENT_MODELS = ("weather", "ocean")
LONG_CASE = ["weather/collision", "grid.nx=60", "grid.nz=30", "time.end=30d", "output.interval=1h"]


def start_run(*arguments, ranks):
    """Start a run, and return its process once it has printed its output directory."""
    command = make_command(*arguments, ranks=ranks)
    process = subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    while not (output_line := process.stdout.readline()).startswith("output"):
        assert output_line, "the run did not start"
    return process


def list_process_ids(process):
    """Return the ranks' IDs, or that of a serial run, whose child may belong to a sanitizer."""
    if process.args[0] == PROGRAM:
        return [process.pid]
    tasks = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for task in tasks for pid in task.read_text().split()] or [process.pid]


def run_to_completion(*arguments, ranks=0):
    result = run_barocline(*arguments, ranks=ranks)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("ranks", "stop_signal"),
    [(0, signal.SIGTERM), (0, signal.SIGINT), (0, signal.SIGUSR1), (2, signal.SIGUSR1), (2, None)],
)
def test_a_signal_or_the_wall_limit_stops_a_run_cleanly(tmp_path, device, ranks, stop_signal):
    wall_limit = [] if stop_signal else ["time.wall_limit=1"]
    process = start_run(
        *make_run_arguments(tmp_path / "restarted", *LONG_CASE, *wall_limit), *device, ranks=ranks
    )
    if stop_signal:
        time.sleep(0.1)
        os.kill(list_process_ids(process)[-1], stop_signal)
    assert "continue with --restart" in process.communicate(timeout=60)[0]
    summary = read_summary(tmp_path / "restarted")
    assert (process.returncode, summary["status"]) == (0, "stopped")
    assert read_variables(tmp_path / "restarted/fields.nc")["time"][-1] == pytest.approx(
        summary["time"]
    )

    extended_case = [*LONG_CASE, f"time.steps={summary['steps'] + 50}"]
    run_to_completion(
        *make_run_arguments(tmp_path / "restarted", *extended_case), *device, "--restart"
    )
    run_to_completion(*make_run_arguments(tmp_path / "uninterrupted", *extended_case), *device)
    assert_same_files(tmp_path / "restarted", tmp_path / "uninterrupted")


def test_checkpoints_are_also_written_by_the_wall_clock(tmp_path):
    process = start_run(
        *make_run_arguments(
            tmp_path, *LONG_CASE, "checkpoint.wall_interval=0.1", "time.wall_limit=30"
        ),
        ranks=0,
    )
    while not (tmp_path / "checkpoint.nc").exists():
        time.sleep(0.01)
    process.kill()
    process.communicate()
    assert process.returncode == -signal.SIGKILL


def list_record_files(directory):
    return [file.name for file in directory.glob("*.nc") if file.name != "checkpoint.nc"]


def assert_visible_records_match(directory, reference_directory):
    """Assert that every complete record equals that of the uninterrupted run."""
    for name in list_record_files(reference_directory):
        actual, expected = (
            read_variables(directory / name),
            read_variables(reference_directory / name),
        )
        record_count = sum(
            actual["time"] == actual["time"]
        )  # the time of an incomplete record is NaN
        for variable, values in expected.items():
            assert actual[variable][:record_count].tobytes() == values[:record_count].tobytes(), (
                variable
            )


@pytest.mark.parametrize("ranks", [0, 2])
@pytest.mark.parametrize("model", OUTPUT_HEAVY_CASES)
def test_restart_after_sigkill_is_bitwise_identical(tmp_path, device, model, ranks):
    reference_directory = tmp_path / "uninterrupted"
    run_to_completion(
        *make_run_arguments(reference_directory, *OUTPUT_HEAVY_CASES[model]), *device, ranks=ranks
    )
    timers = read_summary(reference_directory)["timers"]
    seconds = timers["total"] - timers["setup"]
    generator = random.Random(ranks)
    kill_count = 0
    for trial in range(20 * KILL_COUNT):
        directory = tmp_path / str(trial)
        arguments = [
            *make_run_arguments(directory, *OUTPUT_HEAVY_CASES[model]),
            *device,
            "--restart",
        ]
        for _ in range(2):
            process = start_run(*arguments, ranks=ranks)
            time.sleep(generator.uniform(0, seconds * 0.6))
            with contextlib.suppress(ProcessLookupError, FileNotFoundError):
                os.kill(generator.choice(list_process_ids(process)), signal.SIGKILL)
            process.communicate(timeout=60)
            kill_count += process.returncode != 0 and not (directory / "summary.json").exists()
            if (directory / "checkpoint.nc").exists():
                assert_visible_records_match(directory, reference_directory)
        layouts = [0, ranks] if model in RANK_INDEPENDENT_MODELS else [ranks]
        run_to_completion(*arguments, ranks=generator.choice(layouts))
        names = [*list_record_files(reference_directory), "checkpoint.nc"]
        assert_same_files(
            directory, reference_directory, names, allow_missing=model in ("les", "ocean")
        )
        for file in directory.iterdir():
            file.unlink()
        if kill_count >= KILL_COUNT:
            break
    assert kill_count >= KILL_COUNT


@pytest.mark.parametrize("ranks", [0, 2])
def test_output_can_be_read_during_the_run(tmp_path, ranks):
    run_to_completion(*make_run_arguments(tmp_path / "uninterrupted", *OUTPUT_HEAVY_CASE))
    process = start_run(*make_run_arguments(tmp_path / "live", *OUTPUT_HEAVY_CASE), ranks=ranks)
    read_count = 0
    while process.poll() is None:
        if (tmp_path / "live/checkpoint.nc").exists():
            assert_visible_records_match(tmp_path / "live", tmp_path / "uninterrupted")
            read_count += 1
    process.communicate()
    assert read_count > 0


@pytest.mark.parametrize("ranks", [0, 2])
@pytest.mark.parametrize("kibibytes", [300, 5500, 5900])
def test_restart_after_a_full_disk_is_bitwise_identical(tmp_path, ranks, kibibytes):
    unshare_command = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run(
        [*unshare_command, f"mount -t tmpfs none {tmp_path}"], check=False
    ).returncode:
        pytest.skip("cannot mount a tmpfs in a user namespace")
    (tmp_path / "disk").mkdir()
    command = shlex.join(
        make_command(*make_run_arguments("disk/run", *OUTPUT_HEAVY_CASE), ranks=ranks)
    )
    script = (
        f"mount -t tmpfs -o size={kibibytes}k none disk; {command}; s=$?; cp -r disk/run .; exit $s"
    )
    result = subprocess.run(
        [*unshare_command, script],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert (result.returncode, result.stderr.count("barocline: error")) == (1, 1), result.stderr
    assert "No space left on device" in result.stderr

    run_to_completion(*make_run_arguments(tmp_path / "uninterrupted", *OUTPUT_HEAVY_CASE))
    assert (tmp_path / "run/checkpoint.nc").exists() == (kibibytes > 1000)
    assert_visible_records_match(tmp_path / "run", tmp_path / "uninterrupted")
    run_to_completion(
        *make_run_arguments(tmp_path / "run", *OUTPUT_HEAVY_CASE), "--restart", ranks=ranks
    )
    assert_same_files(tmp_path / "run", tmp_path / "uninterrupted")
