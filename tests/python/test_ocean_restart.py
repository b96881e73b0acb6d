"""An ocean restart accepts changes of the time step and of unused forcing records only."""

import os
import shutil
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from ocean_case import BOX_SHAPE, DAY, format_file_variable, run_box, try_box, try_run, write_series
from program import assert_same_files, read_summary

SURFACE = BOX_SHAPE[1:]
DAYS = DAY * np.arange(5)
VALUES = 1e-3 * np.array([1, 3, 2, 5, 4])


def scale_one_value(path, record):
    """Modify the file in place, and restore its modification time."""
    status = path.stat()
    with netCDF4.Dataset(path, "a") as file:
        values = file["field"][record]
        values.flat[-2] *= 1.001
        file["field"][record] = values
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def assert_rejected(result, *phrases):
    assert result.returncode == 2
    for phrase in phrases:
        assert phrase in result.stderr


@pytest.mark.parametrize(
    ("key", "shape", "extra_settings"),
    [
        ("forcing.u", BOX_SHAPE, []),
        ("forcing.ssh", SURFACE, []),
        ("forcing.diffusivity", BOX_SHAPE, []),
        ("forcing.mixed_layer_depth", SURFACE, []),
        ("tracers.c.source", BOX_SHAPE, []),
        ("tracers.c.rivers", SURFACE, []),
        ("tracers.c.nudge_to", BOX_SHAPE, ["tracers.c.nudge_rate=1e-6"]),
        ("tracers.c.boundary", BOX_SHAPE, ["mesh.open=j == 2"]),
    ],
)
def test_only_unused_records_may_change(tmp_path, key, shape, extra_settings):
    path = tmp_path / "series.nc"
    settings = [
        f"{key}={write_series(path, DAYS, VALUES, shape)}",
        "tracers.c.initial=k",
        *extra_settings,
    ]
    run_box(tmp_path / "out", *settings)
    scale_one_value(path, 2)
    run_box(tmp_path / "out", *settings, "time.end=30h", restart=True)
    scale_one_value(path, 2)
    result = try_box(tmp_path / "out", *settings, "time.end=3d", restart=True)
    assert_rejected(result, key, str(path), "2000-01-03")


def test_series_may_grow_and_move_between_rank_counts(tmp_path):
    def format_settings(path):
        source = format_file_variable(path)
        return [f"forcing.u={source}", f"tracers.c.source={source}", "time.end=4d"]

    complete, first, moved = (tmp_path / name for name in ("whole.nc", "first.nc", "moved.nc"))
    values = VALUES[:, None] * np.arange(1, 5)
    write_series(complete, DAYS, values)
    run_box(tmp_path / "uninterrupted", *format_settings(complete))
    write_series(first, DAYS[:2], values[:2])
    run_box(tmp_path / "restarted", *format_settings(first), "time.end=1d", ranks=2)
    write_series(first, DAYS[:4], values[:4])
    run_box(tmp_path / "restarted", *format_settings(first), "time.end=2d", restart=True)
    first.unlink()
    shutil.copy(complete, moved)
    run_box(tmp_path / "restarted", *format_settings(moved), restart=True, ranks=2)
    assert_same_files(tmp_path / "restarted", tmp_path / "uninterrupted", ["checkpoint.nc"])


@pytest.mark.parametrize("days", [[0, 0.5, 1, 2, 3], [0, 2, 3], [0, 1.25, 2, 3]])
def test_used_records_may_not_be_added_removed_or_redated(tmp_path, days):
    path = tmp_path / "series.nc"
    settings = [f"tracers.c.source={write_series(path, DAYS, [1] * 5)}", "forcing.longest_gap=9d"]
    run_box(tmp_path / "out", *settings, "time.end=2d")
    write_series(path, DAY * np.array(days), [1] * len(days))
    result = try_box(tmp_path / "out", *settings, "time.end=3d", restart=True)
    assert_rejected(result, "tracers.c.source: expected a record for 2000-01-02", str(path))


def test_repeated_climatology_may_not_grow(tmp_path):
    path = tmp_path / "series.nc"
    source = write_series(path, DAYS[:2], VALUES[:2])
    settings = [f"tracers.c.source={source}", "tracers.c.repeat=true"]
    run_box(tmp_path / "out", *settings, "time.end=3d")
    run_box(tmp_path / "out", *settings, "time.end=5d", restart=True)
    write_series(path, DAYS[:3], VALUES[:3])
    assert_rejected(try_box(tmp_path / "out", *settings, "time.end=6d", restart=True), str(path))


@pytest.mark.parametrize("flow", [[], ["forcing.u=1e-9 * t", "forcing.interval=1d"]])
def test_step_may_change(tmp_path, flow):
    settings = ["tracers.c.source=1", *flow]
    run_box(tmp_path / "out", *settings, "time.dt=1000.3", "time.end=1000.3")
    last = run_box(tmp_path / "out", *settings, "time.max_dt=1h", "time.end=2d", restart=True)
    assert 48 <= read_summary(tmp_path / "out")["steps"] < 70
    np.testing.assert_allclose(last["c"], 2 * DAY, rtol=1e-12)


def test_thicknesses_interpolated_to_the_velocities_may_be_moved(tmp_path):
    if "BAROCLINE_REFERENCE_DIR" not in os.environ:
        pytest.skip("BAROCLINE_REFERENCE_DIR is not set")
    reference = Path(os.environ["BAROCLINE_REFERENCE_DIR"]) / "ocean/agrif_nordic"
    case = tmp_path / "case.toml"
    case.write_text(
        f"model = 'ocean'\nmesh.files = '{reference}/2_domain_cfg.nc'\noutput.enabled = false\n"
        "forcing.transports = false\ntracers.c.initial = 1"
    )
    copy = shutil.copytree(reference, tmp_path / "copy", copy_function=shutil.copyfile)
    for steps, directory in enumerate([reference, copy], start=1):
        settings = [f"time.steps={steps}", f"forcing.files={directory}/*_grid_?.nc"]
        result = try_run(case, tmp_path / "out", *settings, restart=True)
        assert (result.returncode, result.stderr) == (0, "")
