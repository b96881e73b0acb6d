"""Only --overwrite replaces a run, and never a user's file or a running job."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import netCDF4
import pytest
from program import make_command, make_run_arguments, read_summary
from restart_support import BUBBLE_CASE, assert_rejected, read_directory, run_case, run_valid_case

FLAGS = [None, "--restart", "--overwrite"]


@pytest.fixture
def case(tmp_path):
    path = tmp_path / "bubble.toml"
    path.write_text(BUBBLE_CASE)
    return path


@pytest.fixture
def directory(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.mark.parametrize("flag", FLAGS)
def test_users_case_file_is_not_replaced(directory, flag):
    (directory / "case.toml").write_text(BUBBLE_CASE)
    assert_rejected(directory, directory / "case.toml", flag=flag, message="case.toml")


@pytest.mark.parametrize("flag", ["--restart", "--overwrite"])
def test_edited_case_file_of_a_run_is_used_and_kept(directory, case, flag):
    run_valid_case(directory, case)
    path = directory / "case.toml"
    text = path.read_text().replace("end = 60", "end = 90  # extended")
    path.write_text(text)
    assert "case.toml was edited" in run_valid_case(directory, path, flag=flag)
    assert (path.read_text(), read_summary(directory)["time"]) == (text, 90)


@pytest.mark.parametrize("flag", ["--restart", "--overwrite"])
@pytest.mark.parametrize("name", ["fields.nc", "stats.nc", "checkpoint.nc", "summary.json"])
def test_users_file_with_the_name_of_an_output_is_not_replaced(directory, case, name, flag):
    run_valid_case(directory, case)
    if name.endswith(".nc"):
        netCDF4.Dataset(directory / name, "w").close()
    else:
        (directory / name).write_text('{"status": "draft"}')
    assert_rejected(directory, case, "time.end=90", flag=flag, message=name)


def test_overwrite_replaces_a_damaged_run_and_only_its_files(tmp_path, directory, case):
    run_valid_case(tmp_path / "other", case, "means.variables=theta", "means.interval=30")
    run_valid_case(directory, case, "sections.variables=theta_xy")
    shutil.copy(tmp_path / "other/means.nc", directory)
    for name in ("checkpoint.nc", "fields.nc"):
        os.truncate(directory / name, (directory / name).stat().st_size - 100)
    for name in ("summary.json", "stats.nc"):
        os.truncate(directory / name, 0)
    (directory / "sections.nc.partial").write_text("left by a kill")
    run_valid_case(directory, case, "grid.nx=14", flag="--overwrite")
    expected = ["case.toml", "checkpoint.nc", "fields.nc", "means.nc", "stats.nc", "summary.json"]
    assert sorted(read_directory(directory)) == expected
    assert read_directory(directory)["means.nc"] == (tmp_path / "other/means.nc").read_bytes()


@pytest.mark.parametrize("name", ["fields.nc", "checkpoint.nc", "case.toml", "summary.json"])
def test_overwrite_replaces_no_symbolic_link(tmp_path, directory, case, name):
    run_valid_case(directory, case)
    (directory / name).symlink_to((directory / name).rename(tmp_path / name))
    assert_rejected(directory, case, flag="--overwrite", message="symbolic link")
    assert (directory / name).is_symlink()


def test_records_are_written_through_a_symbolic_link(tmp_path, directory, case):
    (directory / "fields.nc").symlink_to("../elsewhere.nc")
    run_valid_case(directory, case)
    run_valid_case(directory, case, "time.end=90", flag="--restart")
    with netCDF4.Dataset(tmp_path / "elsewhere.nc") as file:
        assert file["time"][:].tolist() == [0, 60, 90]


@pytest.mark.parametrize("pattern", ["fields.nc", "fi*.nc", "{names.txt}.nc"])
def test_overwrite_deletes_no_input(directory, pattern):
    ocean = ["ocean/gyre", "grid.nx=6", "grid.ny=5", "grid.nz=4", "time.steps=0"]
    run_valid_case(directory, *ocean)
    (directory / "names.txt").write_text("fields\n")
    setting = f"tracers.age.initial={{file='{directory / pattern}', variable='age'}}"
    assert_rejected(
        directory, *ocean, setting, flag="--overwrite", message="tracers.age.initial reads"
    )


def test_running_job_is_not_replaced(directory, case):
    command_line = make_command(
        *make_run_arguments(directory, case, "time.end=1e9"), "--threads", 1
    )
    with subprocess.Popen(command_line, stdout=subprocess.PIPE, text=True) as job:
        try:
            assert any(line.startswith("output") for line in job.stdout)
            for flag in FLAGS:
                result = run_case(directory, case, flag=flag)
                assert (result.returncode, "another run" in result.stderr) == (2, True)
        finally:
            job.kill()


@pytest.mark.parametrize("flag", [[], ["--restart"]])
def test_run_that_finishes_during_the_setup_of_another_is_not_replaced(tmp_path, case, flag):
    """The slow run hashes a large input after its first check of the directory."""
    directory, path = tmp_path / "out", tmp_path / "wind.nc"
    run_valid_case(tmp_path / "finished", case)
    expected = read_directory(tmp_path / "finished")
    shutil.copy(tmp_path / "finished/fields.nc", path)
    os.truncate(path, 2**27)  # sparse
    setting = f"initial.u={{file='{path}', variable='uwnd'}}"
    command_line = make_command(
        *make_run_arguments(directory, case, setting), "--threads", 1, *flag
    )
    with subprocess.Popen(command_line, stderr=subprocess.PIPE, text=True) as job:
        while count_bytes_read(job.pid) < 2**24:
            assert job.poll() is None
        job.send_signal(signal.SIGSTOP)
        (tmp_path / "finished").rename(directory)
        job.send_signal(signal.SIGCONT)
        assert job.wait(timeout=60) == 2, job.stderr.read()
    assert read_directory(directory) == expected


def count_bytes_read(pid):
    return int(Path(f"/proc/{pid}/io").read_text().split()[1])
