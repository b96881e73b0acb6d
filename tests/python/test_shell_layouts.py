"""The shell model with its orders and latitudes split, as well as its radii."""

import math

import numpy as np
import pytest
from program import (
    assert_same_files,
    make_run_arguments,
    read_summary,
    read_variables,
    run_barocline,
)

DYNAMO = [
    *["shell/jones-dynamo", "grid.symmetry=1", "time.dt=50", "initial.thermal_noise=1e4"],
    *["initial.u_phi=100 * sin(2 * theta)", "initial.magnetic_noise=10", "time.steps=2"],
    "sections.variables=b_r_xy,u_phi_xmean,vorticity_r_xz,entropy_ymean",
]
# So many scalars need a second pass through the grid.
EXTENDED_EQUATIONS = [
    *["grid.nr=17", "grid.lmax=3", "grid.interfaces=4e9", "outer.b_r=5 * cos(theta)"],
    *["inner.flow=no-slip", "inner.magnetic=conducting", "core.rotation=free"],
    *[
        "core.angular_velocity=1e-7",
        "scalars.c1.buoyancy=density",
        "scalars.c1.stratification=1e-10",
    ],
    *["scalars.c4.outer.coupled_to=c1_slope", "scalars.c4.outer.coupling=1e9"],
    *[f"scalars.c{index}.initial.noise=0.1" for index in range(1, 5)],
]


def run_layout(directory, layout, *settings, options):
    """Run on `layout`, or without MPI if it is None, and return the summary."""
    layout_settings = [f"parallel.ranks={layout}"] if layout else []
    result = run_barocline(
        *make_run_arguments(directory, *DYNAMO, *settings, *layout_settings),
        *options,
        "--threads=1",
        ranks=math.prod(layout) if layout else 0,
    )
    assert result.returncode == 0, result.stderr
    return read_summary(directory)


@pytest.mark.parametrize(
    ("layout", "grid"),
    [
        pytest.param([1, 3, 2], ["grid.nr=17", "grid.lmax=7"], id="unequal-batches"),
        pytest.param([1, 2, 1], ["grid.nr=98", "grid.lmax=2"], id="reused-message-buffers"),
        pytest.param([1, 4, 1], ["grid.nr=6", "grid.lmax=47"], id="negligible-polar-terms"),
        pytest.param([1, 6, 1], ["grid.nr=8", "grid.lmax=2"], id="no-order-or-latitude"),
        pytest.param([1, 2, 2], EXTENDED_EQUATIONS, id="scalars-and-core"),
        pytest.param([1, 3, 1], ["grid.nr=9", "grid.lmax=20", "grid.symmetry=3"], id="sector"),
    ],
)
def test_output_and_checkpoint_do_not_depend_on_the_layout(tmp_path, device, layout, grid):
    run_layout(tmp_path / "serial", None, *grid, options=device)
    assert run_layout(tmp_path / "split", layout, *grid, options=device)["layout"] == layout
    names = ["fields.nc", "sections.nc", "checkpoint.nc"]
    assert_same_files(tmp_path / "split", tmp_path / "serial", names)
    statistics = read_variables(tmp_path / "split/stats.nc")
    for name, expected in read_variables(tmp_path / "serial/stats.nc").items():
        if name != "angular_momentum":  # zero up to rounding
            assert np.abs(statistics[name] - expected).max() <= 1e-11 * np.abs(expected).max(), name


def test_message_bytes_of_a_step_match_the_formula(tmp_path, device):
    nr, order_count, row_count, rank_count, y_rank_count = 8, 8, 12, 4, 2
    settings = [f"grid.nr={nr}", f"grid.lmax={order_count - 1}", "time.steps=3"]
    first = run_layout(tmp_path / "first", [1, 2, 2], *settings, options=device)
    second = run_layout(tmp_path / "second", [1, 2, 2], *settings, "time.steps=4", options=device)
    # Rings have 20 inputs with viscous heating, and 7 outputs. No term is negligible at lmax 7.
    series_bytes = 16 * (20 + 7) * nr * order_count * row_count * (1 - 1 / y_rank_count)
    mode_count = order_count * (order_count + 1) / 2
    profile_bytes = 16 * (12 + 7) * nr * mode_count * (1 - 1 / rank_count)
    # The fraction of a rank's modes that stay with it is exact only on average.
    assert second["message_bytes"] - first["message_bytes"] == pytest.approx(
        series_bytes + profile_bytes, abs=0.05 * profile_bytes
    )
