"""`barocline export`: OGSTM's files, repeated exports, and the user's files in the destination."""

import os
import shutil
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from ocean_case import run_box, try_run
from program import read_variables, run_barocline

LAND_VALUE = float(np.float32(1e20))
SETTINGS = [
    "domain.bathymetry=(130 + 70 * i) * (i + j > 0)",
    "forcing.u=0.02 * cos(j)",
    "forcing.diffusivity=0.1",
    "tracers.dye.initial=2 + sin(i) * cos(j) + depth / 100",
    "time.start=2000-01-30",
    "time.dt=6h",
    "time.end=2d",
    "means.variables=['dye', 'dye_xy', 'cell_thickness']",
    "means.interval=1d",
]
LAST_MEAN = "AVE_FREQ_2/ave.20000131-12:00:00.dye.nc"
LAST_RESTART = "RESTARTS/RST.20000201-00:00:00.dye.nc"


def export_run(*arguments):
    result = run_barocline("export", *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def list_exported_files(directory):
    return sorted(str(path.relative_to(directory)) for path in directory.glob("*/*.nc*"))


def assert_field_equals(path, name, expected, dtype):
    expected = np.where(np.isnan(expected), LAND_VALUE, expected).astype(dtype)
    np.testing.assert_array_equal(read_variables(path)[name], expected[None], strict=True)


@pytest.fixture(scope="module")
def stored_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stored") / "run"
    run_box(directory, *SETTINGS)
    return directory


@pytest.fixture
def run(stored_run, tmp_path):
    return shutil.copytree(stored_run, tmp_path / "run")


def test_means_and_restarts_have_the_values_of_the_run(run):
    assert "dye_xy" in export_run(run)
    assert list_exported_files(run) == [
        *(
            f"AVE_FREQ_2/ave.200001{day}-12:00:00.{name}.nc"
            for day in (30, 31)
            for name in ("dye", "e3t")
        ),
        LAST_RESTART,
    ]
    assert_field_equals(run / LAST_MEAN, "dye", read_variables(run / "means.nc")["dye"][1], "f4")
    last = read_variables(run / "fields.nc")["dye"][-1]
    assert_field_equals(run / LAST_RESTART, "TRNdye", last, "f8")
    mesh = read_variables(run / "meshmask.nc")
    np.testing.assert_array_equal(mesh["tmask"][0], np.isfinite(last))
    thickness = read_variables(run / LAST_MEAN.replace("dye", "e3t"))["e3t"]
    np.testing.assert_allclose(thickness[mesh["tmask"] > 0], mesh["e3t_0"][mesh["tmask"] > 0], 1e-7)


@pytest.mark.parametrize("setting", ["output.wet_cells_only=true", "output.precision=single"])
def test_exported_values_do_not_depend_on_the_storage_of_the_run(run, tmp_path, setting):
    other = tmp_path / "other"
    run_box(other, *SETTINGS, setting)
    assert run_barocline("compress", other).returncode == 0
    export_run(run)
    export_run(other)
    assert list_exported_files(other) == list_exported_files(run)
    for name in list_exported_files(run):
        np.testing.assert_equal(read_variables(other / name), read_variables(run / name))


def test_exported_mesh_and_restart_continue_the_run(run, tmp_path):
    export_run(run)
    case = tmp_path / "continued.toml"
    case.write_text(
        f"""model = "ocean"
        mesh = {{ files = "run/meshmask.nc", topology = "closed", open = 0, floor = "closed" }}
        time = {{ start = "2000-02-01", end = "1d", dt = "6h" }}
        forcing = {{ u = "0.02 * cos(j)", diffusivity = 0.1 }}
        mixing.lateral = "none"
        tracers.dye.initial = {{ file = "run/{LAST_RESTART}", variable = "TRNdye" }}"""
    )
    result = try_run(case, tmp_path / "continued")
    assert result.returncode == 0, result.stderr
    expected = run_box(run, *SETTINGS, "time.end=3d", restart=True)["dye"]
    actual = read_variables(tmp_path / "continued/fields.nc")["dye"][-1]
    np.testing.assert_allclose(actual, expected, rtol=1e-12)


def test_repeated_export_writes_only_new_files(run):
    export_run(run)
    modification_time = (run / LAST_MEAN).stat().st_mtime_ns
    run_box(run, *SETTINGS, "time.end=3d", restart=True)
    assert "3 written, 6 already up to date" in export_run(run)
    assert (run / LAST_MEAN).stat().st_mtime_ns == modification_time


def test_incomplete_record_of_a_running_run_is_skipped(run):
    with netCDF4.Dataset(run / "means.nc", "a") as file:
        file["time"][1] = np.nan
    (run / "summary.json").unlink()
    (run / "checkpoint.nc").unlink()
    export_run(run)
    assert len(list(run.glob("AVE_FREQ_2/*"))) == 2
    assert not (run / LAST_MEAN).exists()


def test_files_of_the_user_or_of_another_run_are_kept(run, tmp_path):
    out = tmp_path / "destination"
    export_run(run, "--out", out)
    exported = (out / LAST_MEAN).read_bytes()
    (out / LAST_MEAN).write_text("edited")
    (out / LAST_RESTART).unlink()
    result = run_barocline("export", run, "--out", out)
    assert result.returncode == 2
    assert LAST_MEAN in result.stderr
    assert (out / LAST_MEAN).read_text() == "edited"
    assert (out / LAST_RESTART).exists()
    export_run(run, "--out", out, "--overwrite")
    assert (out / LAST_MEAN).read_bytes() == exported

    run_box(tmp_path / "other", *SETTINGS, "tracers.dye.initial=1")
    assert run_barocline("export", tmp_path / "other", "--out", out).returncode == 2
    assert (out / LAST_MEAN).read_bytes() == exported


def test_invalid_directories_are_rejected(run, tmp_path):
    settings = ["grid.nx=8", "grid.nz=8", "time.steps=1"]
    assert try_run("weather/thermal", tmp_path / "weather", *settings).returncode == 0
    for arguments, message in (
        ([tmp_path / "weather"], "expected a run of a model that has an exporter (ocean"),
        ([tmp_path / "missing"], "expected the output directory of a run"),
        ([run, "--out", run / "case.toml"], "--out: expected a directory"),
    ):
        result = run_barocline("export", *arguments)
        assert result.returncode == 2
        assert message in result.stderr


def test_python_function_returns_the_destination_and_warns(run, tmp_path):
    barocline = pytest.importorskip("barocline")
    with pytest.warns(UserWarning, match="dye_xy"):
        assert barocline.export(run, out=tmp_path / "out") == tmp_path / "out"
    assert (tmp_path / "out" / LAST_MEAN).exists()


@pytest.fixture
def basin(tmp_path):
    reference = Path(os.environ.get("BAROCLINE_REFERENCE_DIR", "missing")) / "ocean/bfm"
    if not reference.is_dir():
        pytest.skip("BAROCLINE_REFERENCE_DIR has no ocean/bfm")
    directory = shutil.copytree(
        reference / "basin", tmp_path / "basin", copy_function=shutil.copyfile
    )
    for path in (directory, directory / "RESTARTS"):
        path.chmod(0o755)
    return directory, reference / "basin_output"


def describe_structure(path):
    with netCDF4.Dataset(path) as file:
        variables = [
            (name, v.dtype, v.dimensions, v.filters(), v.__dict__ | {"actual_range": None})
            for name, v in file.variables.items()
        ]
        dimensions = [(name, len(d), d.isunlimited()) for name, d in file.dimensions.items()]
        return file.data_model, file.__dict__, dimensions, variables


def test_extended_basin_run_gives_the_files_of_ogstm(basin, tmp_path):
    directory, expected = basin
    initial_files = list_exported_files(directory)
    # The first part ends within a mean of each set.
    for settings in (["time.end=30h"], []):
        result = try_run(
            directory, tmp_path / "out", "biology.bfm.corrections=false", *settings, restart=True
        )
        assert result.returncode == 0, result.stderr
    export_run(tmp_path / "out", "--out", directory)
    exported = set(list_exported_files(directory)) - set(initial_files)
    names = list_exported_files(expected)
    assert sorted(name for name in exported if "RST.20010402-06" not in name) == names
    for name in names:
        assert describe_structure(directory / name) == describe_structure(expected / name), name
        actual_variables = read_variables(directory / name)
        for variable, values in read_variables(expected / name).items():
            actual, is_wet = actual_variables[variable], values != LAND_VALUE
            np.testing.assert_array_equal(actual != LAND_VALUE, is_wet, name)
            if variable == "votkeavt":
                is_wet[:, 0] = False
            error = np.abs(actual - values)[is_wet].max()
            assert error <= 1e-6 * np.abs(values[is_wet]).max(), f"{variable} in {name}"
