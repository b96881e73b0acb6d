"""weather with forcing from data that vary in space and time."""

import numpy as np
import pytest
from program import assert_same_files, read_variables
from restart_support import run_valid_case

CASE = """model = "weather"
grid = { nx = 16, nz = 16 }
domain = { lx = 1.6, lz = 1.6 }
time = { dt = 1e-4, end = 2e-3 }
physics.hyperviscosity = 0
"""
# Triangular pulses in time, shorter than a step, whose integral is `amplitude` * 2e-5 s.
PULSE_TIMES = "time = [0, 1.11e-3, 1.13e-3, 1.15e-3, 1]"


def write_case(directory, key, axis, amplitudes):
    values = [[0, 0], [0, 0], amplitudes, [0, 0], [0, 0]]
    path = directory / "case.toml"
    path.write_text(f"{CASE}{key} = {{ {PULSE_TIMES}, {axis} = [0, 1.6], values = {values} }}\n")
    return path


@pytest.mark.parametrize("axis", ["x", "z"])
def test_tracer_source_releases_its_integral_at_each_position(tmp_path, device, axis):
    case = write_case(tmp_path, "tracers.dye.source", axis, [1e5, 9e5])
    run_valid_case(tmp_path / "run", case, flag="--device=" + device[1])
    fields = read_variables(tmp_path / "run/fields.nc")
    position = fields["x"] if axis == "x" else fields["z"][:, None]
    expected = np.broadcast_to(2 + 10 * position, (16, 16))
    np.testing.assert_allclose(fields["dye"][-1], expected, rtol=1e-12)


def test_acceleration_profile_is_exact_on_ranks_and_across_a_restart(tmp_path, device):
    case = write_case(tmp_path, "forcing.u", "z", [1e5, 9e5])
    run_valid_case(tmp_path / "run", case, flag="--device=" + device[1])
    fields = read_variables(tmp_path / "run/fields.nc")
    expected = np.broadcast_to(2 + 10 * fields["z"][:, None], (16, 16))
    np.testing.assert_allclose(fields["uwnd"][-1], expected, rtol=1e-9)

    run_valid_case(tmp_path / "serial", case)
    run_valid_case(tmp_path / "split", case, "time.end=1e-3", ranks=2)
    run_valid_case(tmp_path / "split", case, flag="--restart", ranks=2)
    assert_same_files(tmp_path / "split", tmp_path / "serial", ["checkpoint.nc"])
