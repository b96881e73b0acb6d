"""The conversion of Rayleigh's settings. Expected values follow from the source of its releases."""

import os
import tomllib
from pathlib import Path

import numpy as np
import pytest
from program import read_variables, run_barocline

# A Boussinesq shell from r = 1 to 2, far below the onset of convection.
DEFAULT_GROUPS = {
    "problemsize": "n_r = 12, n_theta = 6, rmin = 1.0, rmax = 2.0",
    "temporal_controls": "max_time_step = 0.01, max_simulated_time = 3.0",
    "initial_conditions": "init_type = 0",
    "reference": "rayleigh_number = 1.0",
}
SOLAR_GROUPS = {
    "problemsize": "n_r = 16, n_theta = 12, rmin = 5.0d10, rmax = 6.8d10",
    "physical_controls": "rotation = t, magnetism = t",
    "temporal_controls": "max_time_step = 1000.0, max_iterations = 20",
    "boundary_conditions": "fix_dtdr_bottom = t",
    "reference": "reference_type = 2, heating_type = 1, luminosity = 3.846d33, poly_n = 1.5, "
    "poly_nrho = 3.0, poly_mass = 1.989d33, poly_rho_i = 0.18, pressure_specific_heat = 3.5d8, "
    "angular_velocity = 2.6d-6",
    "transport": "nu_top = 4d12, kappa_top = 4d12, eta_top = 4d12",
}
RELEASE_0_9 = {"temporal_controls": "chk_type = 1"}


@pytest.fixture(autouse=True)
def change_to_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_main_input(**groups):
    Path("main_input").write_text(
        "".join(f"&{name}_namelist {text} /\n" for name, text in (DEFAULT_GROUPS | groups).items())
    )


def convert_main_input(**groups):
    write_main_input(**groups)
    result = run_barocline("init", "main_input")
    assert result.returncode == 0, result.stderr
    return tomllib.loads(result.stdout)


def run_main_input(*arguments, **groups):
    write_main_input(**groups)
    result = run_barocline("run", "main_input", "--out", "out", "--threads", 1, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def get_error_report(**groups):
    write_main_input(**groups)
    result = run_barocline("check", "main_input")
    assert result.returncode == 2, result.stdout
    return result.stderr


def join_differences(case):
    return "\n".join(case["rayleigh"]["differences"])


def test_finite_difference_grid_conducts_the_exact_heat_flow():
    output = run_main_input(
        problemsize="nr_count = 8, 8, 8, dr_weights = 0.5, 1, 0.5, n_theta = 6, rmin = 1, rmax = 2",
        numerical_controls="chebyshev = f",
    )
    assert "differs: chebyshev" in output
    assert read_variables("out/stats.nc")["heat_flow_outer"][-1] == pytest.approx(
        8 * np.pi, rel=1e-6
    )


@pytest.mark.parametrize(
    ("size", "chebyshev", "indices", "expected_radii"),
    [
        ("ncheby = 8, 6, domain_bounds = 1, 1.8, 2", "t", "1, 6, 14", [2, 1.8, 1]),
        ("ncheby = 6, 8, uniform_bounds = t", "t", "8", [1.5]),
        ("n_r = 24, n_uniform_domains = 4", "t", "7, 18", [1.75, 1.25]),
        ("n_r = 11", "f", "2, -4", [1.9, 1.8, 1.7]),
        ("nr_count = 5, 3, dr_weights = 1, 2", "f", "2, 7", [1.8, 1.1]),
    ],
)
def test_slice_indices_refer_to_rayleighs_grid(size, chebyshev, indices, expected_radii):
    case = convert_main_input(
        problemsize=f"{size}, n_theta = 6, rmin = 1, rmax = 2",
        numerical_controls=f"chebyshev = {chebyshev}",
        output=f"shellslice_values = 1, shellslice_levels = {indices}",
    )
    assert case["sections"]["z"] == pytest.approx(expected_radii)
    assert ("interfaces" in case["grid"]) == (chebyshev == "t")


def test_one_report_names_every_problem():
    report = get_error_report(
        problemsize="n_r = 2000, n_thetta = 6, rmin = 2, rmax = 1",
        physical_controls="rotation = t, magnetism = 3, compressible = t",
        boundary_conditions="fix_tvar_top = t, fix_dtdr_top = t, chi_a_tops(1) = 0",
        reference="rayleigh_number = 1, prandtl_number = -1, cooling_typ = 1",
        transport="nu_type = 4",
        output="globalavg_values = 401, globalavg_frequency = 0",
    )
    names = (
        "grid.nr n_thetta rmin magnetism ekman_number compressible fix_dtdr_top chi_a_tops "
        "numbers.prandtl cooling_typ nu_type_4 globalavg_frequency"
    )
    assert [name for name in names.split() if name not in report] == []


@pytest.mark.parametrize(
    ("groups", "name"),
    [
        ({"reference": "reference_type = 6, rayleigh_number = 1"}, "reference_type_6"),
        ({"physical_controls": "pseudo_incompressible = t"}, "pseudo_incompressible"),
        ({"reference": "rayleigh_number = 1, cooling_type = 2"}, "cooling_type"),
        ({"boundary_conditions": "fix_tdt_bottom = t"}, "fix_tdt_bottom"),
        ({"boundary_conditions": "no_slip_bottom = t, strict_L_conservation = t"}, "strict_l_"),
        ({"physical_controls": "stable_flag = t"}, "stable_flag"),
    ],
)
def test_unsupported_physics_is_rejected_by_name(groups, name):
    report = get_error_report(**groups)
    assert name in report
    assert "rayleigh_number" not in report


def test_group_that_was_disabled_by_renaming_is_skipped():
    case = convert_main_input(xxreference="rayleigh_number = 7")
    assert case["numbers"]["rayleigh"] == 1


@pytest.mark.parametrize(
    ("settings", "release", "expected_value"),
    [
        ("T_bottom = 5", {}, 1),
        ("T_bottom = 5", RELEASE_0_9, 5),
        ("fix_tvar_bottom = t", {}, 0),
        ("fix_tvar_bottom = t", RELEASE_0_9, 1),
    ],
)
def test_wall_value_follows_the_release_and_is_printed(settings, release, expected_value):
    case = convert_main_input(boundary_conditions=settings, **release)
    assert float(case["inner"]["value"]) == expected_value
    assert "T_bottom" in join_differences(case)


def test_outer_gradient_is_adjusted_only_since_release_1_1():
    groups = {
        "boundary_conditions": "fix_dtdr_top = t, dtdr_top = -1, fix_dtdr_bottom = t, "
        "dtdr_bottom = -2",
        "reference": "rayleigh_number = 1, heating_type = 4",
    }
    case = convert_main_input(**groups)
    assert float(case["outer"]["value"]) == pytest.approx(-0.5)
    assert "dTdr_top: changed from -1 to -0.5" in join_differences(case)
    case = convert_main_input(**groups, **RELEASE_0_9)
    assert float(case["outer"]["value"]) == -1
    assert case["heating"]["luminosity"] == pytest.approx(4 * np.pi * (4 - 2))


def test_renumbered_quantity_codes_are_printed():
    differences = join_differences(convert_main_input(output="shellavg_values = 1438, 1470"))
    assert "1438: in Rayleigh 0.9.0 it was convective_flux" in differences
    assert "1470: it is read as conductive_flux" in differences


def test_dropped_restart_in_cgs_units_starts_near_conduction():
    run_main_input(
        "--set",
        "rayleigh.drop=init_type_restart,magnetic_init_type_restart",
        initial_conditions="init_type = -1, magnetic_init_type = -1",
        **SOLAR_GROUPS,
    )
    statistics = read_variables("out/stats.nc")
    assert statistics["heat_flow_outer"][-1] == pytest.approx(3.846e33, rel=1e-3)
    # Both stay below the energy density of a flow at the viscous speed, at the inner density.
    viscous_energy = 0.18 / 2 * (4e12 / 1.8e10) ** 2
    assert 0 < statistics["magnetic_energy"][-1] < viscous_energy
    assert 0 < statistics["kinetic_energy"][-1] < viscous_energy


def test_every_reference_input_converts():
    if "BAROCLINE_REFERENCE_DIR" not in os.environ:
        pytest.skip("BAROCLINE_REFERENCE_DIR is not set")
    paths = sorted(Path(os.environ["BAROCLINE_REFERENCE_DIR"]).glob("shell/runs/*/main_input*"))
    assert paths
    for path in paths:
        result = run_barocline("init", path)
        assert result.returncode == 0, result.stderr
        assert "missing" not in tomllib.loads(result.stdout)["rayleigh"], path
