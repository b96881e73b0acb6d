"""`barocline.Ecosystem`, and through it the compiler and interpreter of custom ecosystems."""

import os
import random
import re
from pathlib import Path

import netCDF4
import numpy as np
import pytest
import xarray as xr

import barocline

DAY = 86400
NPZD_TRACERS = {"nutrient": 2.0, "phytoplankton": 1.0, "zooplankton": 0.5, "detritus": 0.3}
NPZD_ENVIRONMENT = {"temperature": 12.0, "light": 60.0}


def declare_ecosystem(**tables):
    """Return a custom ecosystem of the tracers a, b and c, whose rates are per second."""
    tracers = {"a": {}, "b": {}, "c": {}}
    return barocline.Ecosystem("custom", {"tracers": tracers, "biology": {"time_unit": 1} | tables})


def evaluate_rate(rate, a, **environment):
    ecosystem = declare_ecosystem(fluxes={"source": {"to": "a", "rate": rate}})
    return ecosystem.compute_tendencies({"a": a}, environment)["a"]


def test_declared_npzd_matches_the_built_in_one():
    generator = np.random.default_rng(1)
    tracers = {name: generator.uniform(-0.5, 3, 3000) for name in NPZD_TRACERS}
    environment = {"temperature": generator.uniform(-2, 30, 3000), "light": [[0], [20], [300]]}
    expected = barocline.Ecosystem("npzd", {"biology.npzd.grazing": 1.5})
    actual = barocline.Ecosystem("ocean/bloom-custom", {"biology.parameters.grazing": 1.5})
    assert actual.tracer_units == dict.fromkeys(NPZD_TRACERS, "mmol m-3")
    actual_rates = actual.compute_tendencies(tracers, environment)
    for name, rates in expected.compute_tendencies(tracers, environment).items():
        assert rates.shape == (3, 3000)
        np.testing.assert_allclose(actual_rates[name] * DAY, rates * DAY, rtol=0, atol=1e-14)


def test_arrays_match_scalars_in_every_block():
    npzd = barocline.Ecosystem("npzd")
    nutrient = np.linspace(0, 1, 5000, dtype="f4").reshape(50, 100).T[::-1]
    rates = npzd.compute_tendencies(NPZD_TRACERS | {"nutrient": nutrient}, NPZD_ENVIRONMENT)
    for index in ((0, 0), (50, 25), (99, 49)):
        scalar = npzd.compute_tendencies(
            NPZD_TRACERS | {"nutrient": nutrient[index]}, NPZD_ENVIRONMENT
        )
        assert scalar == {name: values[index] for name, values in rates.items()}
        assert isinstance(scalar["nutrient"], float)
    empty = npzd.compute_tendencies(NPZD_TRACERS | {"nutrient": np.zeros((0, 2))}, NPZD_ENVIRONMENT)
    assert empty["detritus"].shape == (0, 2)


def test_missing_values_give_nan():
    nutrient = np.ma.masked_equal([1, 1e20, np.nan], 1e20)
    rates = barocline.Ecosystem("npzd").compute_tendencies(
        NPZD_TRACERS | {"nutrient": nutrient}, NPZD_ENVIRONMENT
    )
    assert np.isnan(rates["zooplankton"]).tolist() == [False, True, True]


def test_xarray_inputs_are_broadcast_by_name():
    tracers = xr.Dataset({"a": (("y", "x"), [[1.0, 2], [3, 4]])}, {"x": [10, 20]})
    ecosystem = declare_ecosystem(fluxes={"source": {"to": "a", "rate": "a * depth"}})
    rates = ecosystem.compute_tendencies(tracers, {"depth": tracers.a.T})
    xr.testing.assert_equal(rates["a"], tracers.a**2)


@pytest.mark.parametrize(
    ("tracers", "environment", "message"),
    [
        ({"nutrient": 1}, NPZD_ENVIRONMENT, "tracers: expected values of phytoplankton"),
        (NPZD_TRACERS | {"iron": 1}, NPZD_ENVIRONMENT, "got iron"),
        (NPZD_TRACERS, {"light": 1}, "environment: expected values of temperature"),
        (NPZD_TRACERS, NPZD_ENVIRONMENT | {"temp": 1}, "got temp"),
        (NPZD_TRACERS, {"light": [1, 2], "temperature": [1, 2, 3]}, "with (2,), got (3,)"),
        (NPZD_TRACERS, NPZD_ENVIRONMENT | {"light": "high"}, "light: expected real numbers"),
        ([1, 2, 3, 4], NPZD_ENVIRONMENT, "tracers: expected a dict of arrays, got list"),
    ],
)
def test_invalid_arrays_are_rejected(tracers, environment, message):
    with pytest.raises(barocline.InputError, match=re.escape(message)):
        barocline.Ecosystem("npzd").compute_tendencies(tracers, environment)


def test_functions_match_numpy():
    a = np.linspace(0.05, 0.95, 19)
    names = "sin cos tan asin acos atan sinh cosh tanh asinh atanh exp log log2 log10"
    expected = {
        f"{name}(a)": getattr(np, re.sub("^a(?=...)", "arc", name))(a) for name in names.split()
    } | {
        "acosh(1 + a)": np.arccosh(1 + a),
        "erf(a) < 0.5": a < 0.477,
        "sqrt(a) + abs(0.52 - a) * sign(a - 0.52)": np.sqrt(a) + a - 0.52,
        "floor(7 * a) + rint(7.1 * a)": np.floor(7 * a) + np.rint(7.1 * a),
        "bump(2 * a)": np.cos(np.pi * a) ** 2 * (a < 0.5),
        "a^2.5 + 2^a + a^a + a^0.5 + a^4 + a^-1": a**2.5 + 2**a + a**a + a**0.5 + a**4 + 1 / a,
        "atan2(a, 0.5 - a) + mod(a, 0.33)": np.arctan2(a, 0.5 - a) + a % 0.33,
        "a > 0.52 && a != 2 ? log(a - 0.52) : pi": np.where(a > 0.52, np.log(abs(a - 0.52)), np.pi),
    }
    for rate, values in expected.items():
        np.testing.assert_allclose(evaluate_rate(rate, a), values, 1e-13, 1e-15, err_msg=rate)


def test_gas_functions_match_published_check_values():
    # Wanninkhof (2014) lists the Schmidt numbers at 20 degrees Celsius.
    assert evaluate_rate("schmidt_oxygen(a)", 20) == pytest.approx(568, abs=0.5)
    assert evaluate_rate("schmidt_co2(a)", 20) == pytest.approx(668, abs=0.5)
    # Garcia and Gordon (1992) give 6.315 ml/l at 10 degrees Celsius and a salinity of 35.
    assert evaluate_rate("oxygen_saturation(a, 35)", 10) == pytest.approx(6315 / 22.391, rel=1e-3)
    assert evaluate_rate("piston_velocity(a, 660)", 10) * 3.6e5 == pytest.approx(25.1)


def make_random_expression(generator, names, depth):
    """Return text that is valid both in a case and in Python."""
    if depth == 0:
        return generator.choice([*names, "2", "0.5", "1", "(-3)"])
    a, b = (make_random_expression(generator, names, generator.randrange(depth)) for _ in "ab")
    forms = ["({} + {})", "({} - {})", "({} * {})", "min({}, {})", "max({}, {})", "(-{} * {})"]
    return generator.choice([*forms, "({} / (1 + abs({})))"]).format(a, b)


@pytest.mark.parametrize("seed", range(40))
def test_random_networks_match_python(seed):
    generator = random.Random(seed)
    tracers = {name: generator.uniform(0.1, 2) for name in "abc"}
    values = tracers | {"temperature": 1.3}
    definitions, fluxes, expected = {}, {}, dict.fromkeys("abc", 0)
    for index in range(8):
        coefficient, rate = (make_random_expression(generator, list(values), 4) for _ in "ab")
        donor, product = "abc"[index % 3], generator.choice("abc")
        definitions[f"d{index}"] = f"abs({coefficient})"
        fluxes[f"f{index}"] = {"from": donor, "to": f"d{index} * {product}", "rate": rate}
        values |= {f"d{index}": abs(eval(coefficient, values)), f"f{index}": eval(rate, values)}
        del values["__builtins__"]
        expected[donor] -= values[f"f{index}"]
        expected[product] += values[f"f{index}"] * values[f"d{index}"]
    diagnostics = {f"{name}_value": {"value": name} for name in values}
    ecosystem = declare_ecosystem(definitions=definitions, fluxes=fluxes, diagnostics=diagnostics)
    environment = {"temperature": 1.3}
    assert ecosystem.compute_tendencies(tracers, environment) == pytest.approx(expected, rel=1e-10)
    assert ecosystem.compute_diagnostics(tracers, environment) == pytest.approx(
        {f"{name}_value": value for name, value in values.items()}, rel=1e-10
    )


def test_boundary_fluxes_and_speeds_use_the_time_unit():
    ecosystem = declare_ecosystem(
        time_unit="1h",
        fluxes={
            "deposition": {"location": "surface", "to": "2 * a", "rate": 3600},
            "release": {"location": "bottom", "from": "a", "to": "b / 2 + a * 3", "rate": "3600"},
        },
        sinking={"b": "depth * 36"},
    )
    environment = {
        "surface": [1, 0, 0],
        "bottom": [False, False, True],
        "thickness": 4,
        "depth": 50,
    }
    rates = ecosystem.compute_tendencies({"a": 1, "b": 1}, environment)
    np.testing.assert_allclose([rates["a"], rates["b"]], [[0.5, 0, 0.5], [0, 0, 0.125]])
    speeds = ecosystem.compute_sinking_speeds({"a": 1, "b": 1}, {"depth": 50})
    assert speeds == {"b": pytest.approx(0.5)}
    with pytest.raises(barocline.InputError, match="expected values of depth"):
        ecosystem.compute_tendencies({"a": 1, "b": 1})


def test_a_ratio_of_vanishing_concentrations_is_zero():
    assert evaluate_rate("a / (a + a * a)", [-1, 0, 1]).tolist() == [0, 0, 0.5]


def test_letter_case_matters_only_between_declared_names():
    ecosystem = declare_ecosystem(
        parameters={"k": 2, "K": 30, "Pi": 100},
        fluxes={"source": {"to": "A", "rate": "K + k * Depth + EXP(0) * Pi"}},
    )
    assert ecosystem.compute_tendencies({"a": 0}, {"depth": 2}) == {"a": 134}


def make_source(rate):
    return {"fluxes": {"source": {"to": "a", "rate": rate}}}


CHAIN = {f"d{index}": f"d{index + 1} + a" for index in range(300)} | {"d300": "a"}
WIDE = {f"d{row}": "+".join(f"a^{row}.{n}1" for n in range(250)) for row in range(40)}
LIVE = {f"d{index}": f"a^{index}.1" for index in range(450)}


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (make_source("temperatur"), "source.rate: expected a tracer, .* nearest is temperature"),
        (make_source("exp(T)"), "expected temperature or time, got T"),
        (make_source("a +"), "source.rate: in the expression"),
        (make_source("pow(a, 2)"), "got pow; write a power as"),
        (make_source("oxygen_saturation(a)"), r"oxygen_saturation\(temperature, salinity\)"),
        (make_source("1 / 0"), "source.rate: expected a finite value, got inf"),
        (make_source("(" * 300 + "a" + ")" * 300), "at most 256 nested"),
        (make_source("light"), "attenuation: expected a coefficient"),
        (make_source("light") | {"attenuation": "light"}, "does not depend on light"),
        (make_source("a") | {"attenuation": 1}, "no effect unless an expression uses light"),
        (make_source("x") | {"definitions": {"x": "y", "y": "2 * x"}}, "got x -> y -> x"),
        (make_source("d0") | {"definitions": CHAIN}, "at most 200 nested definitions"),
        (make_source("+".join(WIDE)) | {"definitions": WIDE}, "at most 20000 operations"),
        (
            {
                "definitions": LIVE,
                "fluxes": {
                    "sum": {"to": "a", "rate": "+".join(LIVE)},
                    "product": {"to": "a", "rate": "*".join(LIVE)},
                },
            },
            "at most 400 values in use",
        ),
        (make_source("k") | {"parameters": {"k": "a"}}, "parameters.k: expected a constant"),
        (make_source("k1") | {"parameters": {"k1": 1, "k2": 1}}, "k2, which has no effect.* k1"),
        (make_source("a") | {"parameters": {"a": 1}}, "already a tracer"),
        (make_source("a") | {"parameters": {"source": 1}}, "already a parameter"),
        (make_source("a") | {"definitions": {"Depth": 1}}, "already a built-in variable"),
        (make_source("a") | {"sinking": {"a": -1}}, "expected a downward speed"),
        (make_source("a") | {"sinking": {"depth": 1}}, "expected the name of a tracer"),
        ({"fluxes": {"f": {"from": "a"}}}, "f.rate: .* it is required"),
        ({"fluxes": {"f": {"rate": "a"}}}, "expected a tracer in from or in to"),
        ({"fluxes": {"f": {"to": "a * b", "rate": 1}}}, "f.to: expected a tracer, or a sum"),
        ({"fluxes": {"f": {"to": "a + 1", "rate": 1}}}, "f.to: expected a tracer, or a sum"),
        ({"fluxes": {"f": {"to": "-2 * a", "rate": 1}}}, "expected coefficients >= 0"),
        ({}, "expected a table \\[biology.fluxes"),
    ],
)
def test_invalid_declarations_are_rejected(tables, message):
    with pytest.raises(barocline.InputError, match=message):
        declare_ecosystem(**tables)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("npzd", {"biology.parameters.growth": 1}, "no effect unless biology.model is custom"),
        ("ocean/gyre", {}, "biology.model: expected an ecosystem"),
        ("weather/thermal", {}, 'model: expected "ocean"'),
        ("nzpd", {}, "name: expected .*npzd"),
    ],
)
def test_invalid_selections_are_rejected(name, settings, message):
    with pytest.raises(barocline.InputError, match=message):
        barocline.Ecosystem(name, settings)


@pytest.mark.parametrize(("variant", "namelists"), [(0, "ogs"), (1, "ogs_perturbed")])
def test_bfm_matches_the_reference_states(variant, namelists):
    if "BAROCLINE_REFERENCE_DIR" not in os.environ:
        pytest.skip("BAROCLINE_REFERENCE_DIR is not set")
    directory = Path(os.environ["BAROCLINE_REFERENCE_DIR"], "ocean", "bfm")
    bfm = barocline.Ecosystem(
        "bfm",
        {"biology.bfm": {"namelists": directory / "namelists" / namelists, "corrections": False}},
    )
    with netCDF4.Dataset(directory / "bfm_states.nc") as states:
        tracers = dict(zip(states.tracer_names.split(), states["concentration"][:].T, strict=True))
        environment = {
            name: variable[:]
            for name, variable in states.variables.items()
            if variable.dimensions == ("state",) and name != "kind"
        }
        tendencies, ph = states["tendency"][variant].T * DAY, states["pH"][variant]
        sinking = states["sinking"][variant]
    assert bfm.tracer_names == list(tracers)
    rates = bfm.compute_tendencies(tracers, environment)
    for (name, values), expected in zip(tracers.items(), tendencies, strict=True):
        tolerance = 1e-9 * abs(expected) + 1e-12 * values + 1e-18
        assert (abs(rates[name] * DAY - expected) <= tolerance).all(), name
    np.testing.assert_allclose(bfm.compute_diagnostics(tracers, environment)["pH"], ph, 1e-9)
    speeds = bfm.compute_sinking_speeds(tracers, environment)
    # Without corrections, the speeds include the rounding of 1/86400 to single precision.
    is_above_floor = environment["bottom"] == 0
    np.testing.assert_allclose(
        speeds["P1c"][is_above_floor] * DAY, sinking[is_above_floor, 0], 1e-8, 1e-12
    )
