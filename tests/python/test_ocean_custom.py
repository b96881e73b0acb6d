"""Runs of ecosystems that a case declares."""

import numpy as np
import pytest
from ocean_case import BOX_AREA, DAY, read_last_records, run_box, try_box, try_run
from program import assert_same_files, run_barocline

CUSTOM = ["biology.model=custom", "output.precision=double", "time.dt=3600"]
SMALL_BLOOM = ["grid.nx=12", "grid.ny=10", "grid.nz=11", "output.precision=double"]


def declare_flux(name, **entries):
    return [f"biology.fluxes.{name}.{key.rstrip('_')}={value}" for key, value in entries.items()]


def run_bloom(directory, case, *settings, **options):
    result = try_run(case, directory, *SMALL_BLOOM, *settings, **options)
    assert result.returncode == 0, result.stderr
    return read_last_records(directory)


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-13), ("single", 1e-5)])
def test_declared_npzd_matches_the_built_in_one(tmp_path, precision, tolerance):
    settings = [f"precision={precision}", "time.end=10d"]
    expected = run_bloom(tmp_path / "built_in", "ocean/bloom", *settings)
    actual = run_bloom(tmp_path / "custom", "ocean/bloom-custom", *settings)
    for name in ("nutrient", "phytoplankton", "zooplankton", "detritus"):
        np.testing.assert_allclose(actual[name], expected[name], tolerance)
        np.testing.assert_allclose(
            actual[f"{name}_biology"], expected[f"{name}_biology"], 100 * tolerance
        )


def test_ranks_restart_and_stored_case_are_bitwise_identical(tmp_path):
    settings = [
        "biology.sinking.zooplankton=2 + depth / 10",
        *declare_flux("burial", location="bottom", from_="detritus", rate="3 * detritus"),
        *declare_flux("predation", from_="zooplankton", to="detritus", rate="depth < 50"),
    ]
    run_bloom(tmp_path / "serial", "ocean/bloom-custom", *settings, "time.steps=4")
    restarted = tmp_path / "restarted"
    run_bloom(restarted, "ocean/bloom-custom", *settings, "time.steps=2", ranks=3)
    changed = try_run(restarted, restarted, "biology.parameters.growth=0.7", restart=True)
    assert "biology.parameters.growth was 0.6 and is now 0.7" in changed.stderr
    run_bloom(restarted, restarted, "time.steps=4", "biology.parameters.growth=0.60", restart=True)
    assert_same_files(restarted, tmp_path / "serial", ["checkpoint.nc"], allow_missing=True)


def test_init_keeps_the_declarations(tmp_path):
    text = run_barocline("init", "ocean/bloom-custom").stdout
    (tmp_path / "case.toml").write_text(text)
    assert "\ngrowth = 0.6\n" in text
    assert run_barocline("init", tmp_path / "case.toml").stdout == text


def test_boundary_fluxes_match_exact_solutions_and_close_the_budget(tmp_path):
    last = run_box(
        tmp_path / "run",
        *CUSTOM,
        "tracers.gas.initial=10",
        "forcing.wind=5",
        *declare_flux("exchange", location="surface", to="gas", rate="4 * wind * (30 - gas)"),
        *declare_flux("uptake", location="bottom", from_="gas", rate=200),
        "biology.diagnostics.flux.value=exchange",
        "biology.diagnostics.flux.location=surface",
        "output.variables=['gas', 'flux']",
    )
    top = 30 - 20 * np.exp(-0.2)
    np.testing.assert_allclose(last["gas"][:, 0, 0], [top, 10, 10, 8], 1e-5)
    np.testing.assert_allclose(last["flux"], 20 * (30 - last["gas"][0]), 1e-12)
    assert last["gas_surface"] == pytest.approx((top - 10) * 100 * BOX_AREA, rel=1e-4)
    assert last["gas_bottom"] == pytest.approx(-200 * BOX_AREA)
    assert abs(last["gas_residual"]) < 1e-13 * last["gas_total"]


def test_an_exhausted_donor_stops_only_its_own_flux(tmp_path):
    last = run_box(
        tmp_path / "run",
        *CUSTOM,
        "tracers.oxygen.initial=1",
        "tracers.detritus.initial=5",
        "tracers.nutrient={}",
        "tracers.dye.initial=1",
        *declare_flux("respiration", from_="detritus + 2 * oxygen", to="nutrient", rate=50),
        *declare_flux("fading", from_="dye", rate="0.1 * dye"),
    )
    assert 0 <= last["oxygen_min"] <= last["oxygen_max"] < 1e-6
    np.testing.assert_allclose(last["nutrient"], (1 - last["oxygen"]) / 2, 1e-13)
    np.testing.assert_allclose(last["nutrient"] + last["detritus"], 5, 1e-14)
    np.testing.assert_allclose(last["dye"], np.exp(-0.1), 1e-6)


def test_light_time_and_sinking_match_exact_values(tmp_path):
    last = run_box(
        tmp_path / "run",
        *CUSTOM,
        "tracers.dose={}",
        "tracers.clock={}",
        "tracers.sand.initial=1",
        "tracers.sand.floor=removes",
        "forcing.light=100",
        "biology.attenuation=0.01",
        *declare_flux("exposure", to="dose", rate="light"),
        *declare_flux("ramp", to="clock", rate="time"),
        "biology.sinking.sand=is_bottom * depth / 350",
    )
    np.testing.assert_allclose(last["dose"][:, 0, 0], 100 * np.exp(-0.5 - np.arange(4)), 1e-8)
    np.testing.assert_allclose(last["clock"], DAY / 2)
    np.testing.assert_allclose(last["sand"][:, 0, 0], [1, 1, 1, (1 - 0.01 / 24) ** 24])
    assert last["sand_sinking"] == pytest.approx(last["sand_total"] - 400 * BOX_AREA)


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_rate_that_is_not_finite_is_named(tmp_path, ranks):
    result = try_box(
        tmp_path / "run",
        *CUSTOM,
        "tracers.dye.initial=x > 1e4",
        *declare_flux("a", from_="dye", rate="dye"),
        *declare_flux("b", to="dye", rate="1 / dye"),
        ranks=ranks,
    )
    assert result.returncode == 1
    assert "biology.fluxes.b.rate: expected a finite value" in result.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["biology.fluxes.f.rate=salinity"], "forcing.salinity"),
        (["forcing.wind=3"], "forcing.wind"),
        (["biology.diagnostics.dye.value=1"], "biology.diagnostics.dye"),
        (["biology.sinking.dye=1", "tracers.dye.sinking=2"], "tracers.dye.sinking"),
        (["tracers.dye.copies=2"], "tracers.dye.copies"),
    ],
)
def test_inconsistent_cases_are_rejected(tmp_path, settings, message):
    flux = declare_flux("f", to="dye", rate=1)
    result = try_box(tmp_path / "run", *CUSTOM, "tracers.dye={}", *flux, *settings)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
