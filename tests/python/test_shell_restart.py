"""The multistep scheme of the shell model across a restart that changes the time step."""

import pytest
from program import make_run_arguments, read_variables, run_barocline

SMALL_CASE = ("benchmark=none", "grid.nr=10", "grid.lmax=8", "grid.symmetry=4")


def run_small_case(directory, *settings):
    arguments = make_run_arguments(directory, "shell/christensen-0", *SMALL_CASE, *settings)
    result = run_barocline(*arguments, "--restart", "--threads", 1)
    assert result.returncode == 0, result.stderr
    return read_variables(directory / "stats.nc")["kinetic_energy"][-1]


@pytest.fixture(scope="module")
def converged_energy(tmp_path_factory):
    return run_small_case(tmp_path_factory.mktemp("converged"), "time.dt=5e-6", "time.end=4e-3")


@pytest.mark.parametrize(
    ("first_settings", "second_setting"),
    [
        (("time.dt=2e-5", "time.end=2e-3"), "time.dt=5e-5"),
        (("time.dt=5e-5", "time.end=2e-3"), "time.dt=1e-5"),
        (("time.dt=1e-14", "time.steps=3"), "time.dt=5e-5"),
        (("time.dt=5e-5", "time.end=2e-3"), "time.dt_max=2e-5"),
        (("time.cfl=0.05", "time.steps=20"), "time.dt=5e-5"),
    ],
)
def test_time_step_changes_on_restart(tmp_path, converged_energy, first_settings, second_setting):
    unbroken_energy = run_small_case(tmp_path / "unbroken", "time.dt=5e-5", "time.end=4e-3")
    run_small_case(tmp_path / "restarted", *first_settings)
    energy = run_small_case(tmp_path / "restarted", second_setting, "time.end=4e-3")
    assert abs(energy - converged_energy) < 1.5 * abs(unbroken_energy - converged_energy)
