"""The output of a main_input, exported to Rayleigh's directories."""

import csv
import math
import os
from pathlib import Path

import numpy as np
import pytest
from program import make_run_arguments, read_variables, run_barocline
from rayleigh_files import HEADERS, read_output_file, read_volume

MAIN_INPUT = """
&problemsize_namelist
 n_r = 12, n_theta = 10, rmin = 1, rmax = 2
/
&temporal_controls_namelist
 max_iterations = 5, max_time_step = 1e-12, min_time_step = 1e-20
/
&reference_namelist
 ekman_number = 1, rayleigh_number = 0, prandtl_number = 1
/
&boundary_conditions_namelist
 no_slip_boundaries = .true., t_bottom = 0, t_top = 0
/
&output_namelist
"""
OUTPUT = """
 globalavg_values = 707, 501, 1101, 2999, globalavg_frequency = 1, globalavg_nrec = 4
 shellavg_values = 501, 513, shellavg_frequency = 2
 azavg_values = 501, 513, azavg_frequency = 2
 shellslice_values = 513, 501, shellslice_frequency = 2, shellslice_levels_nrm = 0.3, -0.6
 equatorial_values = 501, 513, equatorial_frequency = 2
 meridional_values = 501, 513, meridional_frequency = 2, meridional_indices = 2, -3, 19
 point_probe_values = 501, 513, point_probe_frequency = 2
 point_probe_r = 3, 8, point_probe_theta_nrm = 0.1, point_probe_phi = 4, 5, 7
 shellspectra_values = 501, 507, shellspectra_frequency = 2, shellspectra_levels = 4, 6
 sph_mode_values = 501, 507, sph_mode_frequency = 2, sph_mode_levels = 4, 6, sph_mode_ell = 1, 2
 full3d_values = 501, 513, full3d_frequency = 2
"""
INITIAL = [
    "initial.thermal=(r - 1) * (2 - r) * (1 + cos(theta) + sin(theta) * sin(phi))",
    "initial.thermal_noise=0",
    "inner.value=0",
]
RADII = 1.5 + 0.5 * np.cos(np.pi * (np.arange(12) + 0.5) / 12) / np.cos(np.pi / 24)
COSINES, LONGITUDES = np.polynomial.legendre.leggauss(10)[0], np.arange(20) * np.pi / 10


def compute_exact_fields():
    """Codes 501 and 513 on Rayleigh's grid of (radius, colatitude, longitude)."""
    r, theta, phi = np.meshgrid(RADII, np.arccos(COSINES), LONGITUDES, indexing="ij")
    profile = (r - 1) * (2 - r)
    return {
        501: profile * (1 + np.cos(theta) + np.sin(theta) * np.sin(phi)),
        513: profile * (np.cos(theta) * np.sin(phi) - np.sin(theta)),
    }


def run_and_export(directory, case, *settings, options=()):
    result = run_barocline(*make_run_arguments(directory, case, *settings), "--threads=1", *options)
    assert result.returncode == 0, result.stderr
    export = run_barocline("export", directory)
    assert export.returncode == 0, export.stderr
    return result.stdout + export.stdout


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    directory = tmp_path_factory.mktemp("export")
    (directory / "main_input").write_text(MAIN_INPUT + OUTPUT + "/\n")
    log = run_and_export(directory / "run", directory / "main_input", *INITIAL)
    assert "not written: globalavg_1101, globalavg_2999\n" in log
    return directory / "run"


def test_files_are_named_after_the_last_iteration_that_they_can_hold(exported):
    files = {path.name: read_output_file(path) for path in (exported / "G_Avgs").iterdir()}
    iterations = {name: list(file.records) for name, file in files.items()}
    assert iterations == {"00000004": [1, 2, 3, 4], "00000008": [5, 6]}
    assert files["00000004"].times[0] == 0
    names = sorted(path.name for path in (exported / "AZ_Avgs").iterdir())
    assert names == ["00000002", "00000004", "00000006"]
    assert files["00000004"].records[1][501] == pytest.approx((23 / 60) / (7 / 3))


@pytest.mark.parametrize(
    ("kind", "select_values"),
    [
        ("AZ_Avgs", lambda values: values.mean(axis=2)),
        ("Shell_Slices", lambda values: values[5:8]),
        ("Equatorial_Slices", lambda values: values[:, 4:6].mean(axis=1)),
        ("Meridional_Slices", lambda values: values[:, :, [1, 2, 18]]),
        ("Point_Probes", lambda values: values[[2, 7], 8][:, [3, 4, 6]]),
    ],
)
def test_slices_are_on_the_grid_of_rayleigh(exported, kind, select_values):
    record = read_output_file(exported / kind / "00000002").records[2]
    for code, values in compute_exact_fields().items():
        np.testing.assert_allclose(record[code], select_values(values).ravel(), atol=1e-9)


def test_volumes_are_on_the_grid_of_rayleigh(exported):
    for code, expected in compute_exact_fields().items():
        radii, colatitudes, values = read_volume(exported / f"Spherical_3D/00000002_{code:05}")
        np.testing.assert_allclose(radii, RADII)
        np.testing.assert_allclose(np.cos(colatitudes), COSINES)
        np.testing.assert_allclose(values, expected, atol=1e-9)


def test_moments_and_harmonics_match_exact_values(exported):
    profile = (RADII - 1) * (2 - RADII)
    moments = read_output_file(exported / "Shell_Avgs/00000002").records[2][501]
    expected = [profile, 2 / 3 * profile**2, 0 * profile, 4 / 5 * profile**4]
    np.testing.assert_allclose(moments, expected, atol=1e-9)

    harmonics = np.zeros((6, 6), complex)  # on (order, degree)
    harmonics[0, :2] = math.sqrt(4 * math.pi), math.sqrt(4 * math.pi / 3)
    harmonics[1, 1] = 1j * math.sqrt(8 * math.pi / 3)
    modes = np.concatenate([harmonics[:2, 1], harmonics[:3, 2]])
    for kind, pattern in (("Shell_Spectra", harmonics.ravel()), ("SPH_Modes", modes)):
        record = read_output_file(exported / kind / "00000002").records[2]
        for code, radial in ((501, profile), (507, 3 - 2 * RADII)):
            expected = np.outer(radial[[3, 5]], pattern).ravel()
            np.testing.assert_allclose(record[code], expected, atol=1e-8)


def test_restart_adds_the_streams_that_a_stored_run_lacks(tmp_path):
    case = tmp_path / "main_input"
    case.write_text(MAIN_INPUT + "/\n")
    run_and_export(tmp_path / "run", case, *INITIAL, "time.steps=2")
    case.write_text(MAIN_INPUT + " azavg_values = 513, azavg_frequency = 2\n/\n")
    run_and_export(tmp_path / "run", case, *INITIAL, options=["--restart"])
    names = sorted(path.name for path in (tmp_path / "run/AZ_Avgs").iterdir())
    assert names == ["00000004", "00000006"]


def test_any_case_exports_its_default_output(tmp_path):
    settings = ["grid.nr=8", "grid.lmax=4", "time.steps=3", "output.stats_interval="]
    log = run_and_export(tmp_path, "shell/christensen-1", *settings)
    assert "no output for AZ_Avgs" in log
    statistics = read_variables(tmp_path / "stats.nc")
    means = read_output_file(tmp_path / "G_Avgs/00000004").records
    assert [means[1][1101], means[4][1101]] == list(statistics["magnetic_energy"])
    profile = read_output_file(tmp_path / "Shell_Avgs/00000004").records[4][501][0]
    np.testing.assert_array_equal(profile[::-1], statistics["temperature_profile"][-1])
    _, _, temperature = read_volume(tmp_path / "Spherical_3D/00000004_00501")
    np.testing.assert_allclose(temperature[[0, -1]].mean(axis=(1, 2)), [0, 1], atol=1e-12)


# Rayleigh writes a wrong component or variable for these codes.
DEFECTIVE_CODES = {311, 323, 1913, 1922, 1945, 1948, 1951, 2804, 2805, 2806}


def is_comparable(kind, code, category):
    """The tolerance of Rayleigh's inexact second derivatives holds for means, not at points."""
    skipped = "second_derivative" if kind == "Point_Probes" else "singular_at_poles"
    return code not in DEFECTIVE_CODES and category != skipped


def compute_rms(moments):
    return np.sqrt(moments[0] ** 2 + moments[1])


def list_reference_errors(actual_directory, reference):
    """Yield the kind, the code and the error as a fraction of its tolerance."""
    with (reference / "tolerances.csv").open() as file:
        rows = {int(row["code"]): row for row in csv.DictReader(file)}
    for path in (path for kind in HEADERS for path in reference.glob(f"{kind}/*")):
        kind = path.parent.name
        expected, actual = (
            read_output_file(path),
            read_output_file(actual_directory / kind / path.name),
        )
        assert actual.records.keys() == expected.records.keys()
        np.testing.assert_allclose(actual.times, expected.times, rtol=1e-9)
        for name, values in expected.coordinates.items():
            np.testing.assert_allclose(actual.coordinates[name], values, atol=1e-12)
        for iteration, record in expected.records.items():
            for code, values in record.items():
                row, result = rows[code], actual.records[iteration][code]
                if not is_comparable(kind, code, row["category"]):
                    continue
                if row["category"] == "zero":
                    yield (
                        kind,
                        code,
                        np.abs(result[:1] if kind == "Shell_Avgs" else result).max() / 1e-6,
                    )
                    continue
                error = np.abs(result - values).max()
                if kind == "Shell_Avgs":
                    rms_error = np.abs(compute_rms(result) - compute_rms(values)).max()
                    error = max(np.abs(result[0] - values[0]).max(), rms_error)
                # The radial weights of Rayleigh sum to 0.999, with the deficit at the walls.
                tolerance = float(row["relative_tolerance"]) + (1.5e-3 if kind == "G_Avgs" else 0)
                yield kind, code, error / (tolerance * float(row["largest_rms"]))


STORED_RUNS = [
    "anelastic_custom",
    "augmented_reference",
    "boussinesq_outputs",
    "imposed_dipole",
    "legacy_checkpoint",
    "reference_type5",
    "scalars",
    "stacked_domains",
]


@pytest.mark.parametrize("name", STORED_RUNS)
def test_output_matches_a_stored_run_of_rayleigh(tmp_path, name):
    if "BAROCLINE_REFERENCE_DIR" not in os.environ:
        pytest.skip("BAROCLINE_REFERENCE_DIR is not set")
    reference = Path(os.environ["BAROCLINE_REFERENCE_DIR"]) / "shell/runs" / name
    assert "not written" not in run_and_export(tmp_path, reference / "main_input", "time.steps=100")
    errors = list(list_reference_errors(tmp_path, reference))
    assert errors
    # In this run, Rayleigh writes the heating of the custom reference file without applying it.
    expected_codes = {1433, 1434} if name == "anelastic_custom" else set()
    assert {code for _, code, error in errors if not error <= 1} == expected_codes
    for path in reference.glob("Spherical_3D/*_0*"):
        actual = read_volume(tmp_path / "Spherical_3D" / path.name)
        for values, expected in zip(actual, read_volume(path), strict=True):
            np.testing.assert_allclose(values, expected, atol=1e-6)
