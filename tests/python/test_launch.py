"""How a run is launched: by Slurm, with different cases on its ranks, and under limits."""

import os
import resource
import shlex
import shutil
import signal
import subprocess

import pytest
from program import (
    PROGRAM,
    make_command,
    make_launcher_prefix,
    make_run_arguments,
    read_summary,
    run_barocline,
)

SMALL = ["weather/thermal", "grid.nx=16", "grid.nz=8", "time.steps=2"]
LONG_RUN = [*SMALL[:3], "time.end=30d", "output.interval=", "physics.viscosity=500"]
OPTIONS = ["--threads", "1", "--device", "cpu"]

# As Slurm's src/common/env.c and its PMI plugins set them.
ALLOCATION = {"SLURM_JOB_ID": "7", "SLURM_NTASKS": "8", "SLURM_NPROCS": "8"}
STEP = ALLOCATION | {"SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "8", "SLURM_PROCID": "0"}
TERMINAL = STEP | {"SLURM_PTY_PORT": "1", "SLURM_PTY_WIN_ROW": "24"}
OTHER_TASK = {"SLURM_TASK_PID": str(os.getpid())}


@pytest.mark.parametrize(
    "variables",
    [
        ALLOCATION,
        ALLOCATION | OTHER_TASK | {"SLURM_PROCID": "0"},
        TERMINAL,
        TERMINAL | OTHER_TASK,
        TERMINAL | OTHER_TASK | {"PMI_RANK": "0", "PMI_SIZE": "8"},
        TERMINAL | OTHER_TASK | {"PMIX_RANK": "0"},
    ],
    ids=["salloc", "sbatch", "pty", "pty-task", "pty-pmi2", "pty-pmix"],
)
def test_one_process_runs_in_a_slurm_allocation(tmp_path, variables):
    # An interactive shell starts each command in a new process group.
    arguments = make_run_arguments(tmp_path, *SMALL)
    result = run_barocline(*arguments, *OPTIONS, env=os.environ | variables, process_group=0)
    assert result.returncode == 0, result.stderr
    assert read_summary(tmp_path)["ranks"] == 1


def test_mpirun_starts_ranks_from_a_slurm_shell(tmp_path):
    variables = {"SLURM_STEP_NUM_TASKS": "8", "SLURM_PROCID": "0", "SLURM_PTY_WIN_ROW": "24"}
    result = run_barocline(
        *make_run_arguments(tmp_path, *SMALL), *OPTIONS, ranks=2, env=os.environ | variables
    )
    assert result.returncode == 0, result.stderr
    assert read_summary(tmp_path)["ranks"] == 2


@pytest.mark.parametrize("terminal", [{}, {"SLURM_PTY_WIN_ROW": "24"}])
def test_srun_tasks_that_mpi_cannot_connect_are_rejected(tmp_path, terminal):
    command_line = shlex.join(make_command(*make_run_arguments(tmp_path / "out", *SMALL)))
    result = run_barocline(
        *["-c", f"SLURM_TASK_PID=$$ exec {command_line}"],
        program="sh",
        env=os.environ | terminal | {"SLURM_STEP_NUM_TASKS": "8", "SLURM_PROCID": "0"},
    )
    assert result.returncode == 2, result.stderr
    assert not (tmp_path / "out").exists()


@pytest.fixture
def rank_directories(tmp_path):
    """A directory for each of two ranks, with equal copies of a case and its sounding."""
    (tmp_path / "0").mkdir()
    (tmp_path / "0/case.toml").write_text(
        'model = "weather"\ngrid = { nx = 16, nz = 8 }\ndomain = { lx = 1600, lz = 800 }\n'
        'time.steps = 2\nbackground.sounding = "sounding.txt"\n'
    )
    (tmp_path / "0/sounding.txt").write_text("z theta\n0 300\n900 303\n")
    shutil.copytree(tmp_path / "0", tmp_path / "1")
    return tmp_path


def run_on_two_ranks(directory, rank_1_options=()):
    options = ["--out", "out", *OPTIONS]
    command_line = [
        *make_launcher_prefix(1),
        PROGRAM,
        "run",
        "0/case.toml",
        *options,
        ":",
        "-n",
        "1",
        PROGRAM,
    ]
    if set(rank_1_options) & {"--out", "--device"}:
        options = []
    command_line += ["run", "1/case.toml", *options, *rank_1_options]
    return subprocess.run(
        command_line, cwd=directory, capture_output=True, text=True, check=False, timeout=120
    )


def test_ranks_may_read_separate_copies_of_the_input(rank_directories):
    result = run_on_two_ranks(
        rank_directories, ["--set", "grid.nx=16", "--out", "./out/", *OPTIONS]
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("options", "edit", "expected"),
    [
        (
            ["--set", "initial.u=3"],
            None,
            'initial.u: expected the same value on all ranks, got "0"',
        ),
        (["--set", "tracers.dye.initial=1"], None, "got no value on rank 0"),
        (["--set", "grid.nq=3"], None, "unknown key grid.nq"),
        (["--out", "other", *OPTIONS], None, "--out: expected the same"),
        (["--out", "out"], None, "--device: expected the same"),
        (["--restart"], None, "--restart: expected the same"),
        (["--unknown"], None, "command: expected the same"),
        ([], ("case.toml", "1600", "1700"), "domain.lx: expected the same"),
        ([], ("sounding.txt", "303", "304"), "background.sounding: expected the same"),
    ],
)
def test_ranks_with_different_cases_are_rejected(rank_directories, options, edit, expected):
    if edit:
        path = rank_directories / "1" / edit[0]
        path.write_text(path.read_text().replace(*edit[1:]))
    result = run_on_two_ranks(rank_directories, options)
    assert (result.returncode, result.stderr.count("barocline: error")) == (2, 1), result.stderr
    assert expected in result.stderr
    assert sorted(path.name for path in rank_directories.iterdir()) == ["0", "1"]


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_grid_above_a_memory_limit_is_rejected(tmp_path, limit):
    def set_limit():
        resource.setrlimit(limit, (4 * 10**9, 4 * 10**9))

    if run_barocline("--version", preexec_fn=set_limit).returncode != 0:
        pytest.skip("a sanitizer needs more address space")
    grid = ["weather/thermal", "grid.nx=12500", "grid.nz=10000"]
    result = run_barocline(
        *make_run_arguments(tmp_path / "out", *grid), *OPTIONS, preexec_fn=set_limit
    )
    assert (result.returncode, "of memory" in result.stderr) == (2, True), result.stderr
    result = run_barocline(
        *make_run_arguments(tmp_path / "out", *SMALL), *OPTIONS, preexec_fn=set_limit
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("prefix", [["env", "--default-signal=HUP"], ["nohup"]])
def test_sighup_stops_a_run_except_under_nohup(tmp_path, prefix):
    command_line = make_command(
        *make_run_arguments(tmp_path, *LONG_RUN, "time.wall_limit=1"), *OPTIONS
    )
    with subprocess.Popen([*prefix, *command_line], stdout=subprocess.PIPE, text=True) as job:
        next(text for text in job.stdout if text.startswith("output"))
        job.send_signal(signal.SIGHUP)
        output = job.stdout.read()
    assert (job.returncode, read_summary(tmp_path)["status"]) == (0, "stopped")
    assert ("time.wall_limit" if prefix == ["nohup"] else "a signal") in output
    assert (tmp_path / "checkpoint.nc").exists()
