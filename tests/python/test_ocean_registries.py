"""The ocean model's named budget terms, requested diagnostics and tabulated inputs."""

import numpy as np
import pytest
from ocean_case import BOX_AREA, BOX_VOLUME, DAY, run_box, try_box
from program import read_variables

TRACERS = ["tracers.a.initial=2", "tracers.a.decay_time=1d", "tracers.b.surface_flux=1e-6"]


def test_checkpoint_stores_each_budget_term_by_name(tmp_path):
    last = run_box(tmp_path / "out", *TRACERS)
    variables = read_variables(tmp_path / "out/checkpoint.nc")
    prefix = "root.budget."
    sums = {
        name.removeprefix(prefix): values.sum()
        for name, values in variables.items()
        if name.startswith(prefix)
    }
    expected = {
        "a.initial": 2 * BOX_VOLUME,
        "a.decay": last["a_decay"],
        "b.initial": 0,
        "b.surface": 1e-6 * DAY * BOX_AREA,
    }
    assert sums == pytest.approx(expected, rel=1e-13)


def test_subset_of_statistics_is_bitwise_identical_to_the_full_set(tmp_path):
    names = ["a_max", "b_residual"]
    run_box(tmp_path / "full", *TRACERS)
    run_box(tmp_path / "subset", *TRACERS, "output.statistics=" + ",".join(names))
    full = read_variables(tmp_path / "full/stats.nc")
    subset = read_variables(tmp_path / "subset/stats.nc")
    assert [name for name in subset if name.startswith(("a_", "b_", "volume"))] == names
    for name in names:
        np.testing.assert_array_equal(subset[name], full[name])


def test_tabulated_source_and_factor_add_their_time_integrals(tmp_path):
    triangle = "{ t = [0, 1000, 3000, 86400], values = [0, 2, 0, 0] }"
    settings = [f"tracers.a.source={triangle}", "tracers.b.source=2"]
    last = run_box(tmp_path / "out", *settings, f"tracers.b.source_factor={triangle}")
    np.testing.assert_allclose(last["a"], 3000, rtol=1e-12)
    np.testing.assert_allclose(last["b"], 6000, rtol=1e-12)


def test_circulation_tables_with_different_times_are_rejected(tmp_path):
    u = "forcing.u={ t = [0, 86400], values = [0, 0.1] }"
    v = "forcing.v={ t = [0, 3600, 86400], values = [0, 0.1, 0] }"
    result = try_box(tmp_path / "out", "tracers.c.initial=1", u, v)
    assert result.returncode == 2
    assert "forcing.v: expected the record times of forcing.u" in result.stderr
