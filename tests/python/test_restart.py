"""Restarts: extension, missing files, changed time steps and inputs, and runs of version 0.5.0."""

import random
import shutil
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from program import read_summary, read_variables, run_barocline
from restart_support import (
    BUBBLE_CASE,
    assert_rejected,
    assert_same_records,
    read_directory,
    read_records,
    run_valid_case,
)

STORED_RUNS = Path(__file__).resolve().parents[1] / "run"
RECORD_FILES = ["fields.nc", "stats.nc", "sections.nc", "means.nc", "mean_stats.nc"]
# A case, its time step, a field, and more settings.
MODELS = {
    "weather": ["weather/thermal", 1.0, "theta", "grid.nx=12", "grid.nz=6"],
    "les": ["les/city", 1.0, "w", "grid.nx=12", "grid.ny=8", "grid.nz=8", "means.sample_interval="],
    "ocean": [
        "ocean/bloom",
        3600.0,
        "detritus",
        "grid.nx=9",
        "grid.ny=8",
        "grid.nz=5",
        "time.max_dt=",
    ],
    "shell": ["shell/christensen-1", 2.0**-17, "u_r", "grid.nr=8", "grid.lmax=5"],
}


@pytest.fixture
def case(tmp_path):
    path = tmp_path / "bubble.toml"
    path.write_text(BUBBLE_CASE)
    return path


def run_model(directory, model, end_in_steps, **options):
    """Run or continue a model with every kind of record file."""
    name, dt, field, *settings = MODELS[model]
    settings += [f"time.dt={dt}", f"time.end={end_in_steps * dt}", "output.stats_interval="]
    settings += [f"means.variables={field}", f"sections.variables={field}_xy", "means.window="]
    groups = ("output", "sections", "means", "mean_stats")
    settings += [f"{group}.interval={2.5 * dt}" for group in groups]
    return run_valid_case(directory, name, *settings, flag="--restart", **options)


def read_times(path):
    return read_variables(path)["time"].tolist()


@pytest.mark.parametrize(("model", "ranks"), [*((model, 0) for model in MODELS), ("weather", 2)])
def test_extension_keeps_each_final_record_and_matches_an_uninterrupted_run(tmp_path, model, ranks):
    extended, uninterrupted = tmp_path / "extended", tmp_path / "uninterrupted"
    run_model(uninterrupted, model, 9)
    expected = {name: read_records(uninterrupted / name) for name in RECORD_FILES}
    # The end of a mean's window, a second end within that step, a full step, and a random end.
    for end in (2.5, 2.75, 4, random.Random(model).uniform(5, 8)):
        run_model(extended, model, end, ranks=ranks if end == 2.75 else 0)
        for name in RECORD_FILES:
            expected[name] = read_records(extended / name) | expected[name]
        assert read_summary(extended)["time"] in expected["fields.nc"]
        if end == 2.75:
            assert run_barocline("compress", extended).returncode == 0
    run_model(extended, model, 9, ranks=ranks)
    for name in RECORD_FILES:
        assert_same_records(read_records(extended / name), expected[name], name)
    times = read_times(extended / "fields.nc")
    assert len(times) == len(read_times(uninterrupted / "fields.nc")) + 4


@pytest.mark.parametrize("end_in_steps", [3, 3.5])
def test_restart_of_a_finished_run_changes_no_file(tmp_path, end_in_steps):
    run_model(tmp_path, "les", end_in_steps)
    assert run_barocline("compress", tmp_path).returncode == 0
    before = read_directory(tmp_path)
    assert "has finished" in run_model(tmp_path, "les", end_in_steps)
    assert read_directory(tmp_path) == before

    records = read_records(tmp_path / "stats.nc")
    (tmp_path / "summary.json").unlink()
    run_model(tmp_path, "les", end_in_steps)
    assert_same_records(read_records(tmp_path / "stats.nc"), records, "stats.nc")
    assert read_summary(tmp_path)["status"] == "finished"


def test_restart_rejects_an_end_before_the_final_record(tmp_path, case):
    run_valid_case(tmp_path / "out", case, "time.dt=2", "time.end=5.5")
    for end in ("time.end=4.5", "time.steps=2"):
        assert_rejected(
            tmp_path / "out", case, "time.dt=2", end, flag="--restart", message="t = 5.5"
        )


@pytest.mark.parametrize("case_name", ["checkpoint.nc", "case.toml", "."])
def test_checkpoint_alone_continues_a_run(tmp_path, case_name):
    run_model(tmp_path / "uninterrupted", "weather", 9)
    run_model(tmp_path / "first", "weather", 4)
    directory = tmp_path / "second"
    directory.mkdir()
    shutil.copy(tmp_path / "first/checkpoint.nc", directory)
    # The checkpoint stays at step 4, as after a kill, while the new files receive records.
    settings = ["time.end=8", "checkpoint.enabled=false"]
    run_valid_case(directory, directory / case_name, *settings, flag="--restart")
    run_model(directory, "weather", 5)
    run_model(directory, "weather", 9)
    for name in RECORD_FILES:
        records = read_records(tmp_path / "uninterrupted" / name)
        expected = {time: record for time, record in records.items() if time > 4}
        assert_same_records(read_records(directory / name), expected, name)


def test_fixed_time_step_changes_immediately(tmp_path, case):
    directory = tmp_path / "out"
    run_valid_case(directory, case, "output.steps=1", "time.dt=1", "time.end=2.75")
    run_valid_case(directory, case, "output.steps=1", "time.dt=0.5", "time.end=4", flag="--restart")
    assert read_times(directory / "stats.nc") == [0, 1, 2, 2.75, 3, 3.5, 4]


def test_courant_number_changes_immediately(tmp_path, case):
    for cfl, steps in ((1, 3), (0.5, 4)):
        settings = ["output.steps=1", f"time.cfl={cfl}", f"time.steps={steps}"]
        run_valid_case(tmp_path / "out", case, *settings, flag="--restart")
    steps = np.diff(read_times(tmp_path / "out/stats.nc"))
    assert steps[3] / steps[2] == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("grid.nx=14", "x: expected 12 points, got 14"),
        ("domain.lx=24000", "x[0]: expected 833.333, got 1000"),
        ("output.variables=theta", "expected a variable"),
        ("initial.theta=1", "another run"),
    ],
)
def test_restart_rejects_the_fields_of_another_run(tmp_path, case, setting, message):
    run_valid_case(tmp_path / "out", case)
    run_valid_case(tmp_path / "other", case, setting)
    shutil.copy(tmp_path / "other/fields.nc", tmp_path / "out")
    assert_rejected(tmp_path / "out", case, "time.end=90", flag="--restart", message=message)


def test_restart_compares_the_input_files_that_a_pattern_names(tmp_path):
    ocean = ["ocean/gyre", "grid.nx=6", "grid.ny=5", "grid.nz=4"]
    path = tmp_path / "age_1.nc"
    with netCDF4.Dataset(path, "w") as file:
        for name, length in zip("zyx", (4, 5, 6), strict=True):
            file.createDimension(name, length)
        file.createVariable("age", "f8", tuple("zyx"))[:] = 1
    ocean.append(f"tracers.age.initial={{file='{tmp_path}/age_*.nc', variable='age'}}")
    run_valid_case(tmp_path / "out", *ocean, "time.steps=1")
    path = path.rename(tmp_path / "age_2.nc")
    run_valid_case(tmp_path / "out", *ocean, "time.steps=2", flag="--restart")
    with netCDF4.Dataset(path, "a") as file:
        file["age"][0, 0, 0] = 2
    message = "tracers.age.initial has changed"
    assert_rejected(tmp_path / "out", *ocean, "time.steps=3", flag="--restart", message=message)


def test_checkpoint_as_the_case_continues_in_its_own_directory(tmp_path, case):
    run_valid_case(tmp_path / "out", case)
    checkpoint = tmp_path / "out/checkpoint.nc"
    result = run_barocline("run", checkpoint, "--restart", "--set", "time.end=90", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert read_times(tmp_path / "out/fields.nc") == [0, 60, 90]
    assert_rejected(tmp_path, checkpoint, flag="--restart", message="copy")


@pytest.mark.parametrize("name", ["format-1", "format-1-les", "format-1-ocean", "format-1-shell"])
def test_format_1_run_keeps_its_schemes_at_every_restart(tmp_path, name):
    directory = tmp_path / "out"
    shutil.copytree(STORED_RUNS / name, directory)
    original_case = shutil.copy(directory / "case.toml", tmp_path)
    records = read_records(directory / "fields.nc")
    for steps in (26, 27, 28):
        output = run_valid_case(directory, original_case, f"time.steps={steps}", flag="--restart")
        assert 'kept       input.metadata = "ignore"' in output
    assert 'metadata = "ignore"' in (directory / "case.toml").read_text()
    kept_records = dict(list(read_records(directory / "fields.nc").items())[: len(records)])
    assert_same_records(kept_records, records, "fields.nc")

    message = 'input.metadata was "ignore" and is now "apply"'
    assert_rejected(
        directory, original_case, "input.metadata=apply", flag="--restart", message=message
    )


def test_format_3_run_continues_like_an_uninterrupted_one(tmp_path):
    directory = shutil.copytree(STORED_RUNS / "format-3-ocean", tmp_path / "continued")
    checkpoint = directory / "checkpoint.nc"
    run_valid_case(tmp_path / "uninterrupted", checkpoint, "time.steps=12")
    run_valid_case(directory, checkpoint, "time.steps=12", flag="--restart")
    actual, expected = (
        read_variables(tmp_path / run / "checkpoint.nc") for run in ("continued", "uninterrupted")
    )
    assert actual.keys() == expected.keys()
    for variable, values in expected.items():
        # Another CPU may have written the stored run.
        tolerance = 1e-12 * np.abs(values).max()
        np.testing.assert_allclose(actual[variable], values, 0, tolerance, err_msg=variable)


def test_new_run_keeps_the_current_schemes(tmp_path, case):
    run_valid_case(tmp_path / "out", case)
    assert "kept" not in run_valid_case(tmp_path / "out", case, "time.end=90", flag="--restart")


def test_error_for_a_changed_built_in_case_names_the_restart_command(tmp_path):
    shutil.copytree(STORED_RUNS / "format-1", tmp_path, dirs_exist_ok=True)
    checkpoint = tmp_path / "checkpoint.nc"
    advice = f"barocline run {checkpoint} --out {tmp_path} --restart"
    for arguments in (["weather/collision"], ["weather/collision", "grid.nx=-1"], ["missing_p3d"]):
        assert_rejected(tmp_path, *arguments, flag="--restart", message=advice)
    assert "from step 25" in run_valid_case(tmp_path, checkpoint, "time.steps=26", flag="--restart")
