"""Streams that a case defines: on ranks, across a restart, compressed, and from Python."""

import shutil

import netCDF4
import numpy as np
import pytest
from program import assert_same_files, read_variables, run_barocline
from restart_support import assert_rejected, read_directory, run_valid_case

CASE = """model = 'weather'
grid = { nx = 12, ny = 8, nz = 12 }
domain = { lx = 1200, ly = 800, lz = 1200 }
initial.theta = 'exp(-((x - 500)^2 + (y - 400)^2 + (z - 300)^2) / 4e4)'
time = { dt = 0.125, end = 2 }
output.interval = 0.5
sections = { variables = ['theta_xy'], z = [250] }
means = { variables = ['wwnd'], interval = 1 }

[output.streams.tower]
variables = ['theta_xy']
statistics = ['mass']
names = ['pt', 'tonnes']
scales = [1000, 1e-3]
units = ['mK', 't']
z = [250]

[output.streams.coarse]
variables = ['wwnd']
stride = 3
interval = 1
window = 1
precision = 'single'
"""
STREAM_FILES = ["tower.nc", "coarse.nc"]


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    path = tmp_path_factory.mktemp("case") / "case.toml"
    path.write_text(CASE)
    return path


@pytest.fixture(scope="module")
def reference(tmp_path_factory, case):
    directory = tmp_path_factory.mktemp("reference")
    run_valid_case(directory, case)
    return directory


def test_user_streams_agree_with_the_default_streams(reference):
    tower, coarse, sections, stats, means = (
        read_variables(reference / f"{name}.nc")
        for name in ("tower", "coarse", "sections", "stats", "means")
    )
    assert np.ptp(tower["pt"]) > 0 and np.ptp(coarse["wwnd"]) > 0
    np.testing.assert_array_equal(tower["pt"], 1000 * sections["theta_xy"])
    np.testing.assert_array_equal(tower["tonnes"], 1e-3 * stats["mass"])
    np.testing.assert_array_equal(coarse["wwnd"], np.float32(means["wwnd"][:, ::3, ::3, ::3]))
    with netCDF4.Dataset(reference / "tower.nc") as file:
        assert (file.stream, file["pt"].units) == ("tower", "mK")


def test_restart_of_a_compressed_run_on_other_ranks_is_bitwise_identical(tmp_path, case, reference):
    run_valid_case(tmp_path, case, "time.end=0.5", "parallel.ranks=2,1,1", ranks=2)
    shutil.copy(tmp_path / "tower.nc", tmp_path / "backup.nc")
    assert run_barocline("compress", tmp_path).returncode == 0
    files = read_directory(tmp_path)
    assert all(files[name].startswith(b"\x89HDF") for name in STREAM_FILES)
    assert files["backup.nc"].startswith(b"CDF")
    run_valid_case(tmp_path, case, "parallel.ranks=1,1,2", flag="--restart", ranks=2)
    assert_same_files(tmp_path, reference, STREAM_FILES)


def test_python_writes_the_same_streams(tmp_path, case, reference):
    module = pytest.importorskip("barocline")
    module.Simulation(case, out=tmp_path, threads=1, quiet=True).run()
    assert_same_files(tmp_path, reference, STREAM_FILES)


def test_overwrite_removes_the_streams_of_the_earlier_run_only(tmp_path, reference):
    directory = shutil.copytree(reference, tmp_path / "run")
    (tmp_path / "case.toml").write_text(CASE.replace("streams.tower", "streams.mast"))
    (directory / "mast.nc").write_text("a user's file")
    assert_rejected(directory, tmp_path / "case.toml", flag="--overwrite", message="mast.nc")
    (directory / "mast.nc").unlink()
    run_valid_case(directory, tmp_path / "case.toml", flag="--overwrite")
    assert (directory / "mast.nc").exists() and not (directory / "tower.nc").exists()


def test_restart_rejects_a_changed_stream(tmp_path, case, reference):
    directory = shutil.copytree(reference, tmp_path / "run")
    settings = ["time.end=3", "output.streams.tower.scales=1,1"]
    assert_rejected(directory, case, *settings, flag="--restart", message="streams.tower.scales")
