"""The ocean model's time integrals, slow terms in single precision, ages and sections."""

import numpy as np
import pytest
from ocean_case import BOX_AREA, BOX_SHAPE, BOX_VOLUME, DAY, run_box, try_box, write_series
from program import assert_same_files, read_variables

SMOLARKIEWICZ = ["advection.scheme=smolarkiewicz", "advection.corrections=2"]
PULSE = "(t > 30000) * (t < 30020)"  # 20 s, in a step of 21,600 s


@pytest.mark.parametrize("scheme", [[], [*SMOLARKIEWICZ, "forcing.correct=false"]])
def test_expression_sources_add_their_time_integrals(tmp_path, scheme):
    tracers = {
        "factor": ["source=1", "source_factor=t < 7200"],
        "pulse": ["source=2", f"source_factor={PULSE}"],
        "gauss": ["source=exp(-((t - 50000) / 10)^2)"],
        "front": ["source=t < x / 100 + depth"],
        "product": ["source=t * depth", f"source_factor={PULSE}"],
        "branches": [f"source=x > 1e4 ? sqrt(x - 1e4) * {PULSE} : depth * (t < 5)"],
        "flux": [f"surface_flux={PULSE}", "copies=2"],
        "river": ["rivers=x < 1e4", f"rivers_factor={PULSE}"],
        "nudged": [f"nudge_to=3 * {PULSE}", "nudge_rate=0.05", f"nudge_rate_factor={PULSE}"],
    }
    settings = [f"tracers.{name}.{key}" for name, keys in tracers.items() for key in keys]
    last = run_box(tmp_path / "out", *settings, *scheme)
    depth = np.arange(50, 400, 100)[:, None, None]
    expected = {
        "factor": 7200,
        "pulse": 40,
        "gauss": 10 * np.sqrt(np.pi),
        "front": np.arange(50, 400, 100) + depth,
        "product": 20 * 30010 * depth,
        "branches": np.array([0, 1, 3**0.5, 5**0.5]) * 20 * 5e3**0.5 + [5, 0, 0, 0] * depth,
        "flux_2_total": 20 * BOX_AREA,
        "river_total": 20 * BOX_AREA / 4,
        "nudged": 3 * (1 - np.exp(-1)),
    }
    for name, value in expected.items():
        np.testing.assert_allclose(last[name], value + 0 * last[name], rtol=1e-9, err_msg=name)


@pytest.mark.parametrize("scheme", [[], [*SMOLARKIEWICZ, "forcing.correct=false"]])
@pytest.mark.parametrize("seed", range(3))
def test_file_sources_add_their_time_integrals(tmp_path, scheme, seed):
    random = np.random.default_rng(seed)
    spike = random.integers(1000, 80000) + np.array([0, 10, 20])
    times = np.unique([*np.arange(0, 8 * DAY, 30000), *spike, *random.integers(1, DAY, 2)])
    values = random.uniform(0, 1, times.size) * np.where(times == spike[1], 1e4, 1)
    source = write_series(tmp_path / "source.nc", times, values)
    cutoff = random.integers(1000, DAY)
    last = run_box(
        tmp_path / "out",
        *[f"tracers.{name}.source={source}" for name in ("plain", "cut", "signed")],
        f"tracers.cut.source_factor=t < {cutoff}",
        "tracers.signed.source_factor=t < 10800 ? 1 : t < 21600 ? -1 : 0",
        "forcing.longest_gap=1d",
        *scheme,
    )

    def integrate_source(end):
        nodes = np.append(times[times < end], end)
        return np.trapezoid(np.interp(nodes, times, values), nodes)

    np.testing.assert_allclose(last["plain"], integrate_source(DAY), rtol=1e-10)
    np.testing.assert_allclose(last["cut"], integrate_source(cutoff), rtol=1e-10)
    np.testing.assert_allclose(
        last["signed"], 2 * integrate_source(10800) - integrate_source(21600), rtol=1e-9
    )


def test_factor_with_zero_mean_integrates_a_ramp(tmp_path):
    source = write_series(tmp_path / "source.nc", [0, DAY], [0, DAY])
    factor = "tracers.c.source_factor=t < 10800 ? -1 : t < 21600"
    last = run_box(tmp_path / "out", f"tracers.c.source={source}", factor)
    np.testing.assert_allclose(last["c"], 10800**2, rtol=1e-9)


def test_boundary_pulse_enters_with_the_inflow(tmp_path):
    channel = ["grid.nx=40", "domain.x=[0, 4e5]", "mesh.open=i == 0 || i == 39", "forcing.u=0.1"]
    last = run_box(tmp_path / "out", *channel, f"tracers.c.boundary={PULSE}")
    assert last["c_total"] == pytest.approx(20 * 0.1 * 3e4 * 400, rel=1e-9)


def test_undefined_source_is_reported(tmp_path):
    result = try_box(tmp_path / "out", "tracers.c.source=sqrt(40000 + x - t)")
    assert result.returncode != 0
    assert "tracers.c.source: expected a finite mean" in result.stderr


SLOW_TRACERS = {
    "decay": ["initial=1", "decay_time=3e7d"],
    "source": ["initial=2000", "source=1e-9"],
    "flux": ["initial=2000", "surface_flux=1e-7"],
    "nudged": ["initial=2000", "nudge_to=2001", "nudge_rate=1e-9"],
    "age": ["initial=2e7 * (k > 0)", "kind=age"],
    "sinking": ["initial=2000", "sinking=1e-5"],
}


def assert_same_changes(tmp_path, settings, names, tolerance):
    """Each tracer changes in single precision as it does in double precision."""
    settings = [*settings, "time.end=200d"]
    double = run_box(tmp_path / "double", *settings)
    single = run_box(tmp_path / "single", *settings, "precision=single")
    for name in names:
        initial = read_variables(tmp_path / "double/fields.nc")[name][0]
        change = np.abs(double[name] - initial).max()
        ulp = np.spacing(np.float32(np.abs(initial).max()))
        assert change > 20 * ulp, name
        assert np.abs(single[name] - double[name]).max() < ulp + tolerance * change, name
    return single


def test_single_precision_keeps_slow_sources(tmp_path):
    settings = [f"tracers.{name}.{key}" for name, keys in SLOW_TRACERS.items() for key in keys]
    single = assert_same_changes(tmp_path, settings, SLOW_TRACERS, 1e-4)
    assert single["source_source"] == pytest.approx(200 * DAY * 1e-9 * BOX_VOLUME, rel=1e-5)
    assert 1 - single["decay_total"] / BOX_VOLUME == pytest.approx(200 / 3e7, rel=1e-4)


@pytest.mark.parametrize(
    "process",
    [
        ["forcing.diffusivity=1e-5"],
        ["forcing.diffusivity=1e-5", "forcing.u=1e-5 * (depth - 200) / 200"],
        ["mixing.lateral=laplacian", "mixing.coefficient=0.1"],
        ["mixing.lateral=bilaplacian", "mixing.coefficient=1e7"],
        ["forcing.u=1e-5 * (depth - 200) / 200", *SMOLARKIEWICZ],
    ],
)
def test_single_precision_keeps_slow_transport(tmp_path, process):
    settings = [*process, "tracers.c.initial=2000 + (i - k) / 2"]
    assert_same_changes(tmp_path, settings, ["c"], 0.01)


@pytest.mark.parametrize("diffusivity", [1e-4, 1, 1e4])
def test_single_precision_conserves_a_small_flux_under_any_mixing(tmp_path, diffusivity):
    tracer = ["tracers.c.initial=2000", "tracers.c.surface_flux=1e-8", "domain.stretch=20"]
    mixing = f"forcing.diffusivity={diffusivity}"
    run_box(tmp_path / "out", *tracer, mixing, "precision=single", "time.end=100d")
    total = read_variables(tmp_path / "out/stats.nc")["c_total"]
    assert total[-1] - total[0] == pytest.approx(1e-8 * 100 * DAY * BOX_AREA, rel=1e-3)


def test_single_precision_keeps_slow_biology(tmp_path):
    initial = {"nutrient": 30, "phytoplankton": 0, "zooplankton": 0, "detritus": 1}
    settings = [f"tracers.{name}.initial={value}" for name, value in initial.items()]
    settings += ["biology.model=npzd", "forcing.light=0", "forcing.temperature=5", "grid.nx=1"]
    settings += ["biology.npzd.remineralisation=5e-7"]
    assert_same_changes(tmp_path, settings, ["nutrient", "detritus"], 1e-4)


def test_residuals_are_identical_across_ranks_and_restarts(tmp_path):
    settings = [f"tracers.{name}.{key}" for name, keys in SLOW_TRACERS.items() for key in keys]
    settings += ["precision=single", "forcing.u=0.01 * cos(depth / 100)", "forcing.diffusivity=0.1"]
    settings += ["tracers.front.source=t < 5 * x"]
    run_box(tmp_path / "uninterrupted", *settings, "time.end=3d")
    run_box(tmp_path / "restarted", *settings, ranks=2)
    run_box(tmp_path / "restarted", *settings, "time.end=3d", restart=True)
    assert_same_files(tmp_path / "restarted", tmp_path / "uninterrupted", ["checkpoint.nc"])
    assert read_variables(tmp_path / "uninterrupted/checkpoint.nc")["root.residual.source"].any()


def test_inflow_does_not_reset_the_age(tmp_path):
    channel = ["mesh.open=i == 0 || i == 3", "forcing.u=0.1", "time.end=30d"]
    ages = ["tracers.age.kind=age", "tracers.given.kind=age", "tracers.given.boundary=0"]
    last = run_box(tmp_path / "out", *channel, *ages)
    np.testing.assert_allclose(last["age"][1:], 30, rtol=1e-12)
    assert abs(last["age_residual"]) < 1e-12 * last["age_total"]
    assert last["given_max"] < 6


def test_mean_sections_are_identical_on_any_ranks(tmp_path):
    settings = ["grid.nx=23", "tracers.c.initial=sin(x / 777) * exp(y / 1e4 - depth / 3)"]
    settings += ["sections.variables=c_xmean", "sections.interval=1d"]
    run_box(tmp_path / "1", *settings)
    last = run_box(tmp_path / "3", *settings, "parallel.ranks=3,1,1", ranks=3)
    assert_same_files(tmp_path / "3", tmp_path / "1", ["sections.nc"])
    section = read_variables(tmp_path / "3/sections.nc")["c_xmean"][-1]
    np.testing.assert_allclose(section.reshape(BOX_SHAPE[:2]), last["c"].mean(axis=2), rtol=1e-6)
