"""examples/, as a user would build and run them."""

import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, assert_same_files, make_run_arguments, read_variables, run_barocline
from restart_support import assert_extension_matches

EXAMPLES = Path(__file__).parents[2] / "examples"


def run_checked(*arguments, **options):
    result = subprocess.run(arguments, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def build_example(tmp_path_factory):
    """A function that builds an example outside the tree, against an installed library."""
    if "BAROCLINE_EXAMPLES" in os.environ:  # a directory of programs built on another machine
        return lambda name: str(Path(os.environ["BAROCLINE_EXAMPLES"]) / name)
    prefix = tmp_path_factory.mktemp("installed")
    run_checked("cmake", "--install", Path(PROGRAM).parent, "--prefix", prefix)
    assert "weather/thermal" in run_checked(prefix / "bin/barocline", "cases")
    assert [path.name for path in (prefix / "include").iterdir()] == ["barocline"]

    @functools.cache
    def build_program(name):
        directory = tmp_path_factory.mktemp(name)
        shutil.copytree(EXAMPLES / name, directory / "source")
        options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Release"]
        run_checked("cmake", "-S", directory / "source", "-B", directory / "build", *options)
        run_checked("cmake", "--build", directory / "build")
        return str(directory / "build" / name)

    return build_program


def test_an_external_model_converges_plots_and_restarts(tmp_path, build_example, device):
    soil = build_example("soil")

    def compute_error(output_name, *settings, options=(), ranks=0):
        arguments = make_run_arguments(
            tmp_path / output_name, EXAMPLES / "soil/wave.toml", *settings
        )
        result = run_barocline(*arguments, *device, *options, program=soil, ranks=ranks)
        assert result.returncode == 0, result.stderr
        fields = read_variables(tmp_path / output_name / "fields.nc")
        decay = np.exp(-2e-6 * np.pi**2 * fields["time"][-1])
        wave = 5 * decay * np.cos(np.pi * fields["x"]) * np.cos(np.pi * fields["z"][:, None])
        return np.abs(fields["temperature"][-1] - 283 - wave).max()

    order = np.log2(
        compute_error("coarse", "grid.nx=32", "grid.nz=16") / compute_error("uninterrupted")
    )
    assert order == pytest.approx(2, abs=0.05)
    assert np.abs(read_variables(tmp_path / "uninterrupted/stats.nc")["mean"] - 283).max() < 1e-11
    assert run_barocline("plot", tmp_path / "uninterrupted", program=soil).returncode == 0

    compute_error("restarted", "time.end=5h", "parallel.ranks=2,1,2", ranks=4)
    compute_error("restarted", options=["--restart"], ranks=3)
    assert_extension_matches(tmp_path / "restarted", tmp_path / "uninterrupted", 1)
    assert_same_files(tmp_path / "restarted", tmp_path / "uninterrupted", ["checkpoint.nc"])


def test_an_external_process_extends_les(tmp_path, build_example, device):
    radon = build_example("radon")

    def run_thoron(name, step_count, *options, ranks=2):
        settings = ["time.dt=0.25", f"time.steps={step_count}", "output.stats_steps=1"]
        arguments = make_run_arguments(tmp_path / name, EXAMPLES / "radon/thoron.toml", *settings)
        result = run_barocline(*arguments, *device, *options, program=radon, ranks=ranks)
        assert result.returncode == 0, result.stderr

    run_thoron("uninterrupted", 40)
    fields = read_variables(tmp_path / "uninterrupted/fields.nc")
    statistics = read_variables(tmp_path / "uninterrupted/stats.nc")
    assert (fields["radon"].shape[1:], fields["exposure"].shape[1:]) == ((16, 16, 32), (16, 32))
    # The inventory of a decaying gas under a mean surface flux of 0.5, in a layer 32 m deep.
    decay_rate = np.log(2) / 55.6
    expected_mean = 0.5 / 32 * -np.expm1(-decay_rate * statistics["time"]) / decay_rate
    np.testing.assert_allclose(statistics["radon"].mean(axis=1), expected_mean, rtol=1e-6)
    np.testing.assert_allclose(statistics["radon_decay"], decay_rate * statistics["radon"])
    expected_exposure = np.trapezoid(statistics["radon"][:, 0], statistics["time"])
    assert fields["exposure"][-1].mean() == pytest.approx(expected_exposure, rel=1e-9)
    plot = run_barocline(
        "plot", tmp_path / "uninterrupted", "--variable", "exposure", program=radon
    )
    assert plot.returncode == 0, plot.stderr

    run_thoron("restarted", 15)
    run_thoron("restarted", 40, "--restart")
    assert_same_files(tmp_path / "restarted", tmp_path / "uninterrupted", ["checkpoint.nc"])


def test_the_sweep_finds_the_onset_of_convection(tmp_path):
    stdout = run_checked(sys.executable, EXAMPLES / "sweep.py", cwd=tmp_path)
    onset = float(re.search(r"number: Ra = (\d+)", stdout)[1])
    assert onset == pytest.approx(55_900, rel=0.005)  # the accepted critical value for this shell
    assert [path.name for path in tmp_path.iterdir()] == ["onset.png"]
