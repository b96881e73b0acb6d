"""Rayleigh's binary input files, written here from the description of their formats."""

import math
import os
from pathlib import Path

import numpy as np
import pytest
from program import make_run_arguments, read_variables, run_barocline
from rayleigh_files import read_output_file

DEFAULT_GROUPS = {
    "problemsize": "n_r = 12, n_theta = 6, rmin = 1, rmax = 2",
    "temporal_controls": "max_iterations = 1, max_time_step = 1e-12, min_time_step = 1e-20",
    "reference": "rayleigh_number = 0",
    "initial_conditions": "init_type = -1",
    "output": "point_probe_values = 501, point_probe_frequency = 1, point_probe_r = 1, 4, 8, "
    "point_probe_theta = 2, 5, point_probe_phi = 2, 6",
}
STEADY = {"temporal_controls": "max_time_step = 0.01, max_simulated_time = 3", "output": ""}
Y00, Y11 = math.sqrt(1 / (4 * math.pi)), -math.sqrt(3 / (8 * math.pi))
MODES = [(degree, order) for order in range(3) for degree in range(order, 3)]


@pytest.fixture(autouse=True)
def change_to_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def encode_items(*items, byte_order="<", has_records=False):
    """Integers take 4 bytes and reals 8. A Fortran record is enclosed in its size."""
    encoded = b""
    for item in map(np.asarray, items):
        data = item.astype(byte_order + ("i4" if item.dtype.kind == "i" else "f8")).tobytes()
        marker = encode_items(len(data), byte_order=byte_order) if has_records else b""
        encoded += marker + data + marker
    return encoded


def write_main_input(**groups):
    Path("main_input").write_text(
        "".join(f"&{name}_namelist {text} /\n" for name, text in (DEFAULT_GROUPS | groups).items())
    )


def run_case(case, directory, *settings, ranks=0):
    result = run_barocline(
        *make_run_arguments(directory, case, *settings), "--threads=1", ranks=ranks
    )
    assert result.returncode == 0, result.stderr
    return read_variables(Path(directory) / "stats.nc")


def get_error_report(**groups):
    write_main_input(**groups)
    result = run_barocline("run", "main_input", "--threads=1")
    assert result.returncode == 2, result.stdout
    return result.stderr


def compute_chebyshev_grid(inner, outer, count):
    """Return the descending radii, and the arguments of the polynomials there."""
    arguments = np.cos(np.pi * (np.arange(count) + 0.5) / count)
    return inner + (outer - inner) * (1 + arguments / arguments[0]) / 2, arguments


def compute_series(function, domains):
    series = []
    for domain in domains:
        radii, arguments = compute_chebyshev_grid(*domain)
        series.append(np.polynomial.chebyshev.chebfit(arguments, function(radii), len(radii) - 1))
        series[-1][0] *= 2
    return np.concatenate(series)


def compute_mean_profile(r):
    return (2 - r) ** 2


def compute_wave_profile(r):
    return (r - 1) * (2 - r) * r


def make_temperature(discretize_profile):
    """On (mode, radial index): the mean profile plus the wave profile times sin(theta) sin(phi)."""
    mean = discretize_profile(compute_mean_profile)
    coefficients = np.zeros((len(MODES), len(mean)), complex)
    coefficients[MODES.index((0, 0))] = mean / Y00
    coefficients[MODES.index((1, 1))] = -1j * discretize_profile(compute_wave_profile) / Y11
    return coefficients


def write_checkpoint(prefix="00000041/", domains=((1, 2, 9),), byte_order="<"):
    """Without domains, the grid is one of finite differences."""
    if domains:
        radii = np.concatenate([compute_chebyshev_grid(*domain)[0] for domain in domains])
        temperature = make_temperature(lambda function: compute_series(function, domains))
    else:
        radii = 1 + np.linspace(1, 0, 15) ** 1.5
        temperature = make_temperature(lambda function: function(radii))
    is_legacy = prefix.endswith("_")
    header = [len(radii), 2 if domains else 1, 2, 0.1, 0.1, radii, 0.25, 41]
    header_path = Path(f"Checkpoints/{prefix}grid_etc")
    header_path.parent.mkdir(parents=True, exist_ok=True)
    header_path.write_bytes(
        encode_items(
            *([] if is_legacy else [314, 2]), *header, byte_order=byte_order, has_records=is_legacy
        )
    )
    for suffix, field in (("T", temperature.T), ("W", 0 * temperature), ("Z", 0 * temperature)):
        Path(f"Checkpoints/{prefix}{suffix}").write_bytes(
            encode_items(field.real, field.imag, byte_order=byte_order)
        )
    is_quicksave = prefix.startswith("quicksave")
    Path("Checkpoints/last_checkpoint").write_text(
        "-00000041\r\n02\r\n" if is_quicksave else "00000041\n"
    )


def write_generic_input(path, coefficients, is_dense, byte_order="<"):
    if is_dense:
        items = [1, coefficients.shape[1] - 1, 2]
    else:
        modes, indices = np.nonzero(coefficients)
        items = [0, len(modes), indices, *np.array(MODES)[modes].T]
        coefficients = coefficients[modes, indices]
    Path(path).write_bytes(
        encode_items(314, 1, *items, coefficients.real, coefficients.imag, byte_order=byte_order)
    )


def assert_initial_temperature(iteration, time, *settings, mean=1, wave=1, ranks=0):
    run_case("main_input", "out", *settings, ranks=ranks)
    assert run_barocline("export", "out").returncode == 0
    probes = read_output_file(Path(f"out/Point_Probes/{iteration:08}"))
    r, cosine, phi = np.meshgrid(
        *(probes.coordinates[name] for name in ("r", "theta", "phi")), indexing="ij"
    )
    pattern = np.sqrt(1 - cosine**2) * np.sin(phi)
    expected = mean * compute_mean_profile(r) + wave * compute_wave_profile(r) * pattern
    np.testing.assert_allclose(probes.records[iteration][501], expected.ravel(), atol=1e-10)
    assert probes.times == [time]


@pytest.mark.parametrize(
    ("options", "restart_iter"),
    [
        ({}, 41),
        ({"domains": ((1.3, 2, 20), (1, 1.3, 7))}, 0),
        ({"domains": (), "byte_order": ">"}, 0),
        ({"prefix": "00000041_", "byte_order": ">"}, 0),
        ({"prefix": "quicksave_02/"}, 0),
        ({"prefix": "quicksave_02_"}, -2),
    ],
)
def test_checkpoint_continues_at_another_resolution(options, restart_iter):
    write_checkpoint(**options)
    write_main_input(initial_conditions=f"init_type = -1, restart_iter = {restart_iter}")
    assert_initial_temperature(42, 0.25)


def test_checkpoint_is_rescaled_perturbed_and_renumbered_on_two_ranks():
    if "BAROCLINE_MPIRUN" not in os.environ:
        pytest.skip("BAROCLINE_MPIRUN is not set")
    write_checkpoint()
    perturbation = make_temperature(lambda function: compute_series(function, [(1, 2, 12)]))
    perturbation[0] = 0
    write_generic_input("wave", perturbation, is_dense=False)
    write_main_input(
        initial_conditions="init_type = -2, t_init_file = 'wave', rescale_tvar = t, tvar_scale = 3",
        temporal_controls=DEFAULT_GROUPS["temporal_controls"] + ", new_iteration = 7",
    )
    assert_initial_temperature(7, 0.25, wave=4, ranks=2)


@pytest.mark.parametrize(
    ("name", "change_bytes", "message"),
    [
        ("T", lambda data: data[:-8], "T: expected 864 bytes, got 856"),
        ("W", lambda data: data * 2, "W: expected 864 bytes, got 1728"),
        ("T", lambda data: encode_items(math.nan) + data[8:], "T: expected a finite number"),
        ("grid_etc", lambda data: data[:50], "grid_etc: expected at least 108 bytes, got 50"),
        ("grid_etc", lambda data: data[4:], "expected the integer 314"),
        ("grid_etc", lambda data: data[:8] + encode_items(2**30) + data[12:], "expected n_r from"),
        ("grid_etc", lambda data: data[:44] + encode_items(1.99) + data[52:], "a Chebyshev grid"),
    ],
)
def test_corrupt_checkpoint_is_rejected(name, change_bytes, message):
    write_checkpoint()
    path = Path("Checkpoints/00000041") / name
    path.write_bytes(change_bytes(path.read_bytes()))
    assert message in get_error_report()


def test_continued_run_restarts_bitwise():
    write_checkpoint()
    write_main_input(
        temporal_controls="max_iterations = 4, max_time_step = 0.001",
        reference="rayleigh_number = 100",
        output="",
    )
    expected = run_case("main_input", "whole")
    run_case("main_input", "parts", "time.steps=2")
    result = run_barocline("run", "main_input", "--out", "parts", "--restart", "--threads=1")
    assert result.returncode == 0, result.stderr
    actual = read_variables("parts/stats.nc")
    assert actual["time"][-1] == expected["time"][-1] > 0.25
    assert actual["kinetic_energy"][-1] == expected["kinetic_energy"][-1] > 0


def test_checkpoint_must_exist_and_match_the_case():
    assert "last_checkpoint for a restart, got none" in get_error_report()
    write_checkpoint()
    assert "Xp01: expected a readable file" in get_error_report(
        physical_controls="n_passive_scalars = 1"
    )
    assert "expected a shell from r = 1 to 3, got one from 1 to 2" in get_error_report(
        problemsize="n_r = 12, n_theta = 6, rmin = 1, rmax = 3"
    )


@pytest.mark.parametrize(("is_dense", "byte_order"), [(True, ">"), (False, "<")])
def test_generic_input_keeps_its_meaning_on_another_grid(is_dense, byte_order):
    temperature = make_temperature(lambda function: compute_series(function, [(1, 2, 12)]))
    write_generic_input("initial", temperature, is_dense, byte_order)
    write_main_input(
        initial_conditions="init_type = 8, t_init_file = 'initial'",
        boundary_conditions="fix_tvar_bottom = t, t_bottom_file = 'initial'",
    )
    assert_initial_temperature(1, 0, "grid.nr=7")
    Path("initial").write_bytes(Path("initial").read_bytes()[:-1])
    assert "initial: expected" in run_barocline("check", "main_input").stderr


def test_coupled_walls_reach_the_exact_steady_state():
    # With chi = 2 / r - 1, T = a / r + b has T(1) = 1 + 2 chi + chi' / 4 and T'(2) = -T(2).
    write_main_input(
        physical_controls="n_active_scalars = 1",
        reference="rayleigh_number = 0, chi_a_rayleigh_number = 0",
        initial_conditions="init_type = 0",
        boundary_conditions="chi_a_bottom = 1, couple_tvar_bottom = t, t_bottom = 1, "
        "t_chi_a_coeff_bottom(1) = 2, t_dchidr_a_coeff_bottom(1) = 0.25, couple_dtdr_top = t, "
        "dtdr_t_coeff_top = -1",
        **STEADY,
    )
    statistics = run_case("main_input", "out")
    expected = 10 / 3 * (1 / statistics["r"] - 1 / 4)
    np.testing.assert_allclose(statistics["temperature_profile"][-1], expected, atol=1e-3)


def write_custom_reference(path, header, constants, functions, radii, shape):
    """`constants` and `functions` are by number, and `shape` has their counts."""
    constant_numbers, function_numbers = (range(1, count + 1) for count in shape)
    Path(path).write_bytes(
        encode_items(
            314,
            *header,
            [int(number in constants) for number in constant_numbers],
            [int(number in functions) for number in function_numbers],
            [float(constants.get(number, 0)) for number in constant_numbers],
            len(radii),
            radii,
            [functions.get(number, 0) + 0 * radii for number in function_numbers],
        )
    )


@pytest.mark.parametrize(
    ("header", "radii"),
    [((2, 11, 14), np.linspace(0.9, 2.1, 150)), ((1,), compute_chebyshev_grid(1, 2, 12)[0])],
)
def test_custom_reference_reproduces_the_polytrope_that_it_tabulates(header, radii):
    temperature = 1 + 2 * math.expm1(0.5) * (1 / radii - 0.5)
    density = temperature**2
    write_custom_reference(
        "reference",
        header,
        {1: 2, 2: 99, 3: 1, 5: 0.1, 6: 0.05, 8: math.expm1(0.5) / 2 / 3},
        {1: density, 2: density * 4 / radii**2, 3: density**-0.5, 4: temperature},
        radii,
        (9 + header[0], 14),
    )
    groups = {
        "physical_controls": "rotation = t",
        "temporal_controls": "max_iterations = 20, max_time_step = 0.005",
        "initial_conditions": "init_type = 6",
        "output": "",
    }
    write_main_input(
        reference="reference_type = 3, poly_n = 2, poly_nrho = 1, ekman_number = 0.1, "
        "prandtl_number = 2, modified_rayleigh_number = 3",
        transport="nu_type = 2, nu_power = -0.5",
        **groups,
    )
    expected = run_case("main_input", "polytrope")
    write_main_input(
        reference="reference_type = 4, custom_reference_file = 'reference', "
        "override_constant(2) = t, ra_constants(2) = 3",
        transport="nu_type = 3",
        **groups,
    )
    actual = run_case("main_input", "custom")
    for name in ("kinetic_energy", "entropy_mean"):
        assert actual[name][-1] == pytest.approx(expected[name][-1], rel=1e-5)
    Path("reference").write_bytes(Path("reference").read_bytes()[:-8])
    assert "reference: expected" in run_barocline("check", "main_input").stderr


def test_custom_sources_reach_the_exact_steady_state():
    radii = np.linspace(1, 2, 50)
    write_custom_reference("thermal", (2, 11, 14), {10: 2}, {6: 1 / radii}, radii, (11, 14))
    write_custom_reference("scalar", (1, 4, 5, 1), {3: 4}, {3: 1 / radii}, radii, (4, 5))
    write_main_input(
        physical_controls="n_passive_scalars = 1",
        initial_conditions="init_type = 0",
        boundary_conditions="fix_tvar_bottom = t, t_bottom = 1, chi_p_bottom = 2",
        reference="rayleigh_number = 0, heating_type = 1, with_custom_reference = t, "
        "custom_reference_file = 'thermal', with_custom_constants = 10, with_custom_functions = 6, "
        "chi_p_custom_reference_file = 'scalar', with_custom_chi_p_constants(1, 2) = 3, "
        "with_custom_chi_p_functions(1, 2) = 3",
        **STEADY,
    )
    statistics = run_case("main_input", "out")
    for name, slope in (("temperature", 1), ("chi_p1", 2)):
        expected = slope * (2 - statistics["r"])
        np.testing.assert_allclose(statistics[f"{name}_profile"][-1], expected, atol=1e-5)


@pytest.mark.parametrize("name", ["scalars", "imposed_dipole", "stacked_domains"])
def test_run_from_generic_input_reaches_the_stored_checkpoint(name):
    if "BAROCLINE_REFERENCE_DIR" not in os.environ:
        pytest.skip("BAROCLINE_REFERENCE_DIR is not set")
    reference = Path(os.environ["BAROCLINE_REFERENCE_DIR"]) / "shell/runs" / name
    actual = run_case(reference / "main_input_start", "start")
    expected = run_case(reference / "main_input", "restart", "time.steps=1")
    assert actual["time"][-1] == pytest.approx(expected["time"][0])
    for key in [key for key in expected if key.endswith(("_energy", "_profile"))]:
        tolerance = 1e-4 * np.abs(expected[key][0]).max()
        np.testing.assert_allclose(actual[key][-1], expected[key][0], atol=tolerance, err_msg=key)
