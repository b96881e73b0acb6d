"""Checkpoints and record files that store only the wet cells."""

import shutil

import netCDF4
import numpy as np
import pytest
from ocean_case import run_box, try_box
from program import assert_same_files, read_variables, run_barocline

# An irregular floor with islands, and a last row of land.
SETTINGS = [
    "grid.nx=11",
    "grid.ny=7",
    "domain.bathymetry=(230 + 200 * sin(i * 0.9) * sin(j * 1.3)) * (sin(i * j) < 0.9) * (j < 6)",
    "forcing.u=0.02 * cos(j)",
    "tracers.a.initial=2 + sin(i) * cos(j) + depth / 100",
    "tracers.b.source=1e-5 * (1 + i)",
    "time.dt=1h",
    "time.end=9h",
    "output.interval=3h",
    "output.variables=['a', 'b', 'uo']",
    "means.variables=['b', 'a_xy', 'a', 'vo']",
    "means.interval=4h",
    "output.streams.scaled.variables=['a']",
    "output.streams.scaled.statistics=['a_max']",
    "output.streams.scaled.scales=[0.1, 1]",
    "output.streams.scaled.units=['1', '1']",
    "output.streams.scaled.precision=single",
]
WET_CELLS_ONLY = "output.wet_cells_only=true"
RECORD_FILES = ("fields.nc", "means.nc", "scaled.nc")


def read_expanded_variables(path):
    """Expand by section 8.2 of the CF conventions, independently of the package."""
    variables = read_variables(path)
    with netCDF4.Dataset(path) as file:
        for list_name in [name for name in variables if "compress" in file[name].ncattrs()]:
            shape = [len(file.dimensions[name]) for name in file[list_name].compress.split()]
            indices = variables.pop(list_name)
            assert (np.diff(indices) > 0).all()
            for name, values in variables.items():
                if file[name].dimensions[-1] == list_name:
                    assert np.isfinite(values).all()
                    dense = np.full((*values.shape[:-1], *shape), np.nan, values.dtype)
                    dense[(..., *np.unravel_index(indices, shape))] = values
                    variables[name] = dense
    return variables


def assert_expands_to(gathered_directory, dense_directory):
    for name in RECORD_FILES:
        actual = read_expanded_variables(gathered_directory / name)
        expected = read_variables(dense_directory / name)
        assert actual.keys() == expected.keys()
        for variable, values in expected.items():
            np.testing.assert_array_equal(actual[variable], values, variable, strict=True)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("runs")
    run_box(directory / "dense", *SETTINGS)
    run_box(directory / "gathered", *SETTINGS, WET_CELLS_ONLY)
    return directory


def test_gathered_records_expand_to_the_dense_ones(runs):
    dense = read_variables(runs / "dense/fields.nc")["a"]
    assert dense.shape == (4, 4, 7, 11)
    wet_cell_count = np.isfinite(dense[0]).sum()
    assert 0 < wet_cell_count < dense[0].size / 1.5
    assert read_variables(runs / "gathered/means.nc")["a"].shape == (2, wet_cell_count)
    assert_expands_to(runs / "gathered", runs / "dense")


def test_checkpoint_has_the_wet_cells_and_columns_of_the_last_state(runs):
    last = read_variables(runs / "dense/fields.nc")["a"][-1]
    stored = read_variables(runs / "dense/checkpoint.nc")
    assert (
        stored["root.tracer.a"].shape == stored["root.means.a"].shape == (np.isfinite(last).sum(),)
    )
    assert stored["root.budget.b.source"].shape == (np.isfinite(last[0]).sum(),)
    expanded = read_expanded_variables(runs / "dense/checkpoint.nc")
    np.testing.assert_array_equal(expanded["root.tracer.a"], last)


def test_gathered_files_are_independent_of_ranks_restarts_and_compression(runs, tmp_path):
    out, settings = tmp_path / "out", [*SETTINGS, WET_CELLS_ONLY]
    run_box(out, *settings, "time.end=3h", "parallel.ranks=3,2,1", ranks=6)
    assert run_barocline("compress", out).returncode == 0
    with netCDF4.Dataset(out / "fields.nc") as file:
        assert file.data_model == "NETCDF4"
    run_box(out, *settings, "time.end=6h", restart=True)
    run_box(out, *settings, "parallel.ranks=2,1,1", ranks=2, restart=True)
    assert_same_files(out, runs / "gathered", (*RECORD_FILES, "checkpoint.nc"), allow_missing=True)


@pytest.mark.parametrize("name", ["wet_cell", "wet_column", "root.tracer.b", "root.means.a"])
def test_damaged_gathered_checkpoint_is_rejected(runs, tmp_path, name):
    out = shutil.copytree(runs / "dense", tmp_path / "out")
    with netCDF4.Dataset(out / "checkpoint.nc", "a") as file:
        file[name][3] += 1
    result = try_box(out, *SETTINGS, "time.end=12h", restart=True)
    assert result.returncode == 2
    assert f"{name} does not match its checksum" in result.stderr


def test_open_run_expands_any_selection_lazily(runs):
    barocline = pytest.importorskip("barocline")
    actual, expected = (barocline.open_run(runs / name) for name in ("gathered", "dense"))
    assert not actual["fields"]["a"].variable._in_memory
    random = np.random.default_rng(1)
    for _ in range(40):
        selection = {}
        for dimension, length in expected["fields"]["a"].sizes.items():
            start, end = np.sort(random.integers(0, length, 2))
            slices = [slice(start, end), slice(start, None, 2), slice(end, None, -3)]
            choices = [start - length, random.integers(0, length, 3), *slices]
            selection[dimension] = choices[random.integers(len(choices))]
        assert actual["fields"]["a"][selection].identical(expected["fields"]["a"][selection])
    for name, dataset in expected.items():
        assert actual[name].assign_attrs(dataset.attrs).identical(dataset)


def test_plots_of_gathered_and_dense_files_are_identical(runs):
    images = []
    for name in ("dense", "gathered"):
        result = run_barocline("plot", runs / name, "--figure", "means", "--variable", "a")
        assert result.returncode == 0, result.stderr
        images.append((runs / name / "means.png").read_bytes())
    assert images[0] == images[1]


@pytest.mark.parametrize("precision", ["double", "single"])
def test_means_equal_the_average_of_the_snapshots(tmp_path, precision):
    """Inputs are sampled at the start of each step, and tracers at its end."""
    names = ["detritus", "passive", "nutrient", "forcing_light", "forcing_temperature", "u_face"]
    settings = [
        *SETTINGS[:4],
        f"precision={precision}",
        "biology.model=npzd",
        "biology.max_dt=20min",
        "tracers.nutrient.initial=3 + sin(i)",
        "tracers.phytoplankton.initial=1",
        "tracers.passive.source=1e-5",
        "forcing.interval=2h",
        "forcing.light=100 + t / 100",
        "forcing.temperature=10 + t / 1e4 - depth / 100",
        "time.dt=1h",
        "time.end=4h",
        "output.precision=double",
        "output.steps=1",
        *(f"{table}.variables={names}" for table in ("output", "means", "output.streams.second")),
        *(f"{key}=4h" for key in ("means.interval", "output.streams.second.interval")),
        "output.streams.second.window=4h",
    ]
    run_box(tmp_path / "out", *settings)
    snapshots, first, second = (
        read_variables(tmp_path / f"out/{name}.nc") for name in ("fields", "means", "second")
    )
    for name in names:
        assert first[name].tobytes() == second[name].tobytes(), name
        samples = snapshots[name][:-1] if "_" in name else snapshots[name][1:]
        np.testing.assert_allclose(first[name][0], samples.mean(axis=0), rtol=1e-14, err_msg=name)
    is_wet = np.isfinite(first["passive"][0, 0])
    np.testing.assert_allclose(first["forcing_light"][0][is_wet], 100 + 54, rtol=1e-6)
