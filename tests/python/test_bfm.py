"""Runs with BFM: OGSTM's directories against OGSTM's results, and the default coupling."""

import os
import shutil
import tomllib
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from ocean_case import read_last_records, try_box, try_run
from program import read_summary, read_variables, run_barocline

UNCORRECTED = "biology.bfm.corrections=false"
FORCING = (
    "biology.model=bfm",
    "forcing.temperature=20",
    "forcing.salinity=38",
    "forcing.light=200",
)
ELEMENTS = ("carbon", "nitrogen", "phosphorus", "silicon")


@pytest.fixture
def reference():
    if "BAROCLINE_REFERENCE_DIR" not in os.environ:
        pytest.skip("BAROCLINE_REFERENCE_DIR is not set")
    return Path(os.environ["BAROCLINE_REFERENCE_DIR"]) / "ocean/bfm"


@pytest.fixture
def basin(reference, tmp_path):
    """A writable copy of the 3-D run directory, which ends after six steps."""
    directory = tmp_path / "basin"
    shutil.copytree(reference / "basin", directory, copy_function=shutil.copyfile)
    (directory / "Start_End_Times").write_text("20010401-00:00:00\n20010401-01:30:00\n")
    return directory


def run_case(case, output_directory, *settings, **options):
    result = try_run(case, output_directory, *settings, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def run_to_last_records(case, output_directory, *settings, **options):
    run_case(case, output_directory, *settings, **options)
    return read_last_records(output_directory)


def run_bfm_box(output_directory, *settings):
    result = try_box(output_directory, *FORCING, *settings)
    assert (result.returncode, result.stderr) == (0, "")
    return read_variables(output_directory / "stats.nc")


def replace_text(path, old_text, new_text):
    text = path.read_text()
    assert old_text in text
    path.write_text(text.replace(old_text, new_text))


def list_tracers(reference):
    with netCDF4.Dataset(reference / "bfm_states.nc") as file:
        return file.tracer_names.split()


def compute_relative_error(actual, expected):
    return np.abs(actual - expected).max() / np.abs(expected).max()


def test_year_of_the_column_matches_ogstm(reference, tmp_path):
    printed = run_case(reference / "column", tmp_path / "out", UNCORRECTED)
    assert "BFM reproduces OGSTM" in printed
    fields = read_variables(tmp_path / "out/fields.nc")
    expected = read_variables(reference / "column_output.nc")
    errors = {
        name: compute_relative_error(fields[name][:, :33, 1, 1], expected[name][:, :33])
        for name in list_tracers(reference)
    }
    print(f"largest relative error: {max(errors.values()):.1e}")
    assert max(errors.values()) < 1e-6, errors


def test_two_days_of_the_basin_match_ogstm(reference, tmp_path):
    fields = run_to_last_records(reference / "basin", tmp_path / "out", UNCORRECTED)
    errors = {}
    for name in list_tracers(reference):
        restart = reference / f"basin_output/RESTARTS/RST.20010403-00:00:00.{name}.nc"
        expected = read_variables(restart)["TRN" + name][0]
        is_wet = np.isfinite(fields[name])
        errors[name] = compute_relative_error(fields[name][is_wet], expected[is_wet])
    print(f"largest relative error: {max(errors.values()):.1e}")
    assert max(errors.values()) < 1e-6, errors


@pytest.mark.parametrize("settings", [(), (UNCORRECTED,)])
def test_ranks_and_restart_are_bitwise_identical(basin, tmp_path, settings):
    expected = run_to_last_records(basin, tmp_path / "serial", *settings)
    run_case(basin, tmp_path / "split", "time.end=1800", *settings)
    actual = run_to_last_records(basin, tmp_path / "split", *settings, ranks=2, restart=True)
    for name in ("P1c", "O3c", "O2o", "R6n", "pH"):
        np.testing.assert_array_equal(actual[name], expected[name])


def test_restart_rejects_changed_namelists(basin, tmp_path):
    printed = run_case(basin, tmp_path / "out", "time.end=900")
    assert "calcite dissolution raises the alkalinity" in printed
    replace_text(basin / "Carbonate_Dynamics.nml", "10.9", "5.0")
    result = try_run(basin, tmp_path / "out", restart=True)
    assert result.returncode == 2
    assert "Carbonate_Dynamics.nml" in result.stderr


def test_wind_from_stress_equals_the_wind_speed(basin, tmp_path):
    expected = run_to_last_records(basin, tmp_path / "speed")
    for path in (basin / "FORCINGS").glob("T*.nc"):
        stress = 1.3 * 1.5e-3 * read_variables(path)["sowindsp"].astype(float) ** 2
        for grid, name, weight in (("U", "sozotaux", -0.6), ("V", "sometauy", 0.8)):
            with netCDF4.Dataset(path.with_name(grid + path.name[1:]), "a") as file:
                file.createVariable(name, "f8", ("time_counter", "y", "x"))[:] = weight * stress
    replace_text(basin / "namelist.init", "ingv_files_direct_reading", "! direct reading")
    actual = run_to_last_records(basin, tmp_path / "stress")
    np.testing.assert_allclose(actual["O2o"], expected["O2o"], rtol=1e-13)


def test_masked_columns_have_no_reactions(basin, tmp_path):
    with netCDF4.Dataset(basin / "bfmmask.nc", "a") as file:
        file["bfmmask"][0] = 0
    statistics = run_to_last_records(basin, tmp_path / "out")
    for name in ("O2o", "O3c", "O3h", "N4n", "N6r", "R3c", "R6s", "P1l", "B1c", "Z4p", "O5c"):
        assert statistics[f"{name}_biology"] == 0
    assert statistics["O2o_surface"] == statistics["P1c_sinking"] == 0
    assert statistics["R6c_sinking"] < 0


@pytest.mark.parametrize(
    ("file", "old_text", "new_text", "message"),
    [
        ("namelist.passivetrc", '"O5c"', '"O5c", ctrcnm(52)="R1l"', "52 tracers, including R1l"),
        ("Pelagic_Environment.nml", "p_q10R6N5", "p_aeR6N5", "BFM 5.3"),
        ("namelist.init", "neos   =      0", "neos = 1", "neos: expected 0, got 1"),
    ],
)
def test_other_versions_are_rejected_by_name(basin, file, old_text, new_text, message):
    replace_text(basin / file, old_text, new_text)
    result = run_barocline("init", basin)
    assert result.returncode == 2
    assert message in result.stderr
    assert "--set ogstm.drop=bfm" in result.stderr


def test_dropping_bfm_leaves_the_transport(reference):
    result = run_barocline("init", reference / "basin", "--set", "ogstm.drop=bfm")
    assert tomllib.loads(result.stdout)["biology"]["model"] == "none"


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-14), ("single", 1e-5)])
def test_anoxia_conserves_elements_and_stops_no_other_reaction(tmp_path, precision, tolerance):
    statistics = run_bfm_box(
        tmp_path / "out",
        f"precision={precision}",
        "forcing.wind=0",
        "tracers.O2o.initial=0.01",
        "tracers.B1c.initial=100",
        "tracers.Z4c.initial=50",
        "tracers.P1c.initial=i < 2 ? 0 : 300",
        "tracers.N4n.initial=0",
    )
    for name, values in statistics.items():
        if name.endswith("_min"):
            assert values.min() >= 0, name
    for element in ELEMENTS:
        total = statistics[f"total_{element}"]
        assert total[-1] == pytest.approx(total[0], rel=tolerance)
    assert statistics["O2o_min"][-1] < 1e-4
    assert statistics["O4n_biology"][-1] > 0
    assert statistics["N5s_biology"][-1] != 0


def test_gas_exchange_in_a_thin_cell_does_not_overshoot(tmp_path):
    """With 0.5 m and 25 m/s, k dt is three times the thickness."""
    settings = ("domain.depth=2", "forcing.wind=25", "forcing.light=0", "tracers.O2o.initial=100")
    run_bfm_box(tmp_path / "out", *settings, "time.dt=1h", "output.variables=[eO2mO2]")
    saturation = read_last_records(tmp_path / "out")["eO2mO2"][0]
    np.testing.assert_allclose(saturation, 1, atol=1e-3)


def test_bottom_flux_applies_in_the_deepest_columns(tmp_path):
    settings = ("forcing.wind=0", "biology.bfm.sinking.bottom_flux=0.5", "time.end=60")
    settings += ("biology.bfm.mask=0", "biology.bfm.ogstm_level_count=5")
    # Half of 3 m/d times 1 mg/m3, through 1200 km2.
    statistics = run_bfm_box(tmp_path / "corrected", *settings)
    assert statistics["R6c_sinking"][-1] == pytest.approx(-0.5 * 3 * 60 / 86400 * 12e8)
    assert run_bfm_box(tmp_path / "original", *settings, UNCORRECTED)["R6c_sinking"][-1] == 0


@pytest.mark.parametrize(("settings", "step_count"), [((), 4), (("time.max_dt=1h",), 2)])
def test_the_adaptive_step_is_30_minutes_by_default(tmp_path, settings, step_count):
    run_bfm_box(tmp_path / "out", "forcing.wind=5", "time.dt=", "time.end=2h", *settings)
    assert read_summary(tmp_path / "out")["steps"] == step_count
