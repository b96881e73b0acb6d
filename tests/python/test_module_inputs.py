"""NumPy and xarray arrays as the values of keys, compared with exact solutions."""

import gc
import shutil
import sys
import tempfile

import numpy as np
import pandas as pd
import pytest
import xarray
from program import assert_same_files, read_variables, run_barocline

import barocline

# Air at rest with a passive scalar. Its content changes only by its surface flux and its source.
LES_CASE = {
    "model": "les",
    "grid": {"nx": 6, "ny": 4, "nz": 8},
    "domain": {"lx": 600, "ly": 400, "lz": 800},
    "time": {"dt": 2, "end": 20, "start": "2024-06-01 12:00:00"},
    "noise.wind": 0,
    "scalars.c.unit": "kg m-3",
}
NO_DIFFUSION = {"closure": {"kind": "constant", "viscosity": 0}}
HEIGHTS = np.arange(50, 800, 100)
SOUNDING = xarray.DataArray([20, 21, 29], {"z": [0, 330, 1000]}, attrs={"units": "degC"})
# The samples lie between time steps.
TOWER_SECONDS, TOWER_FLUX = np.array([0, 3, 11, 20]), np.array([0, 0.4, 0.1, 0.3])
TOWER_DATES = np.datetime64("2024-06-01T12:00") + TOWER_SECONDS.astype("m8[s]")


def make_simulation(settings, case=LES_CASE, **options):
    options = {"device": "cpu", "threads": 1, "quiet": True} | options
    return barocline.Simulation(case, settings, **options)


def compute_column_content(simulation):
    """The vertical integral of the scalar, in kg/m2."""
    return np.asarray(simulation.field("c")).sum(axis=0) * 100


@pytest.mark.parametrize(
    "sounding",
    [
        SOUNDING,
        SOUNDING[::-1].assign_coords(z=("z", SOUNDING.z.values[::-1] / 1000, {"units": "km"})),
        (SOUNDING + 273.15).to_series(),
        {"z": SOUNDING.z.values, "values": SOUNDING.values, "units": "degC"},
        {"z": SOUNDING.z.values, "values": [293.15, 294.15, 302.15]},
        np.interp(HEIGHTS, SOUNDING.z, SOUNDING) + 273.15,
    ],
    ids=["xarray", "descending km", "pandas", "table of arrays", "inline table", "numpy"],
)
def test_a_sounding_is_converted_and_interpolated_in_height(sounding):
    theta = make_simulation({"initial.theta": sounding}).field("theta")
    expected = np.interp(HEIGHTS, SOUNDING.z, SOUNDING) + 273.15
    np.testing.assert_allclose(theta, np.broadcast_to(expected[:, None, None], theta.shape), 1e-14)


@pytest.mark.parametrize(
    "settings",
    [
        {"surface_flux": xarray.DataArray(TOWER_FLUX, {"time": TOWER_SECONDS})},
        {"surface_flux": pd.Series(TOWER_FLUX, pd.to_timedelta(TOWER_SECONDS, "s"))},
        {
            "surface_flux": xarray.DataArray(
                1000 * TOWER_FLUX, {"date": TOWER_DATES}, attrs={"units": "g m-2 s-1"}
            )
        },
        {
            "surface_flux": pd.Series(
                TOWER_FLUX, pd.to_datetime(TOWER_DATES, utc=True).tz_convert("+02:00")
            )
        },
        {"surface_flux": 1, "surface_flux_factor": {"time": TOWER_DATES, "values": TOWER_FLUX}},
    ],
    ids=["seconds", "timedeltas", "dates and units", "time zone", "factor"],
)
def test_tower_fluxes_add_their_time_integral(device, settings):
    simulation = make_simulation({"scalars.c": settings}, device=device[1])
    simulation.run()
    expected = np.trapezoid(TOWER_FLUX, TOWER_SECONDS)
    np.testing.assert_allclose(compute_column_content(simulation), expected, 1e-12)


def test_a_time_height_source_adds_its_integral_at_each_level():
    times, heights = xarray.DataArray([0, 20], dims="time"), xarray.DataArray([0, 800], dims="z")
    source = (heights * times).assign_coords(time=times, z=heights) * 1e-6
    simulation = make_simulation({"scalars.c.source": source} | NO_DIFFUSION)
    simulation.run()
    np.testing.assert_allclose(simulation.field("c")[:, 1, 2], 1e-6 * HEIGHTS * 20**2 / 2, 1e-9)


def test_maps_and_volumes_are_read_by_dimension_name_or_by_position():
    grid = make_simulation({}).dataset()
    volume = grid.c.copy(data=np.random.default_rng(1).random(grid.c.shape))
    for source in (volume, volume.T.sortby("y", ascending=False), volume.values):
        np.testing.assert_array_equal(
            make_simulation({"scalars.c.initial": source}).field("c"), volume
        )
    flux = volume.isel(z=0).assign_attrs(units="kg m-2 s-1")
    for source in (flux.T, flux.values):
        simulation = make_simulation({"scalars.c.surface_flux": source} | NO_DIFFUSION)
        simulation.run()
        np.testing.assert_allclose(compute_column_content(simulation), 20 * flux, 1e-12)


@pytest.mark.parametrize(
    ("case", "grid", "key", "name", "coordinate"),
    [
        ("weather/thermal", {"nx": 6, "nz": 5}, "tracers.c.initial", "c", "z"),
        (
            "ocean/bloom",
            {"nx": 6, "ny": 6, "nz": 5},
            "tracers.nutrient.initial",
            "nutrient",
            "depth",
        ),
        ("shell/christensen-0", {"nr": 9, "lmax": 4}, "initial.thermal", "temperature", "r"),
    ],
)
def test_a_linear_profile_equals_its_expression_in_each_model(case, grid, key, name, coordinate):
    profile = xarray.DataArray([0, 2], {coordinate: [0, 20000]})
    actual, expected = (
        make_simulation({"grid": grid, key: value}, case).field(name)
        for value in (profile, f"{coordinate} / 10000")
    )
    np.testing.assert_allclose(actual, expected, 1e-12, 1e-14)


MEASUREMENTS = {
    "initial.theta": SOUNDING,
    "scalars.c.surface_flux": xarray.DataArray(TOWER_FLUX, {"time": TOWER_DATES}),
}


def test_a_run_restarts_from_its_directory_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    make_simulation(MEASUREMENTS, out=tmp_path / "uninterrupted").run()
    with make_simulation(MEASUREMENTS, out=tmp_path / "first") as simulation:
        simulation.step(3)
    assert make_simulation({}, simulation.settings).field("theta").max() > 299
    del simulation
    gc.collect()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "uninterrupted"]

    for name in ("command", "module", "arrays"):
        shutil.copytree(tmp_path / "first", tmp_path / name)
    shutil.rmtree(tmp_path / "first")
    result = run_barocline("run", tmp_path / "command", "--restart", "--device=cpu", "--threads=1")
    assert result.returncode == 0, result.stderr
    make_simulation({}, tmp_path / "module/case.toml", out=tmp_path / "module", restart=True).run()
    changed = MEASUREMENTS | {"initial.theta": SOUNDING.copy(data=[20, 21, 30])}
    with pytest.raises(barocline.InputError, match=r"initial\.theta has changed"):
        make_simulation(changed, out=tmp_path / "arrays", restart=True)
    make_simulation(MEASUREMENTS, out=tmp_path / "arrays", restart=True).run()
    for name in ("command", "module", "arrays"):
        assert_same_files(tmp_path / name, tmp_path / "uninterrupted", ["checkpoint.nc"])

    make_simulation({"initial.theta": SOUNDING}, out=tmp_path / "arrays", overwrite=True).close()
    assert len(list((tmp_path / "arrays/inputs").iterdir())) == 1


MPI_SCRIPT = """
import sys, barocline, numpy
from mpi4py import MPI

comm = MPI.COMM_WORLD
def run_case(volume):
    settings = {"grid": {"nx": 8, "ny": 8, "nz": 4}, "time.steps": 0, "scalars.c.initial": volume}
    barocline.Simulation("les/cbl", settings, comm=comm, out=sys.argv[1], threads=1).run()

volume = numpy.arange(256.0).reshape(4, 8, 8)
try:
    run_case(volume + comm.rank)
except barocline.InputError as error:
    print(error)
run_case(volume)
"""


def test_ranks_read_their_parts_of_the_same_array(tmp_path):
    arguments = ["-m", "mpi4py", "-c", MPI_SCRIPT, tmp_path]
    result = run_barocline(*arguments, ranks=2, program=sys.executable)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("scalars.c.initial: expected the same value on all ranks") == 2
    assert (read_variables(tmp_path / "fields.nc")["c"][0].ravel() == np.arange(256)).all()
    result = run_barocline("run", tmp_path, "--restart", "--set", "time.steps=1", "--threads=1")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("initial.theta", SOUNDING[:2], "330"),
        ("initial.theta", SOUNDING.assign_attrs(units="m s-1"), "m s-1"),
        ("initial.theta", SOUNDING.where(SOUNDING.z < 900), "missing"),
        ("initial.theta", SOUNDING.rename(z="pressure"), "got pressure"),
        ("initial.theta", {"time": ["0s", "1h"], "values": np.ones(2)}, "timedeltas"),
        ("initial.theta", np.full(7, 300.0), "7"),
        ("initial.theta", np.array(["300"]), "real numbers"),
        ("initial.theta", {"z": np.arange(3), "values": np.ones(2)}, "conflicting sizes"),
        ("initial.theta", {"height": np.arange(2), "values": np.ones(2)}, "height"),
        ("scalars.c.surface_flux", xarray.DataArray([1, 2], {"time": [0, 10]}), "10"),
        ("scalars.c.surface_flux", xarray.DataArray([1, 2], dims="time"), "a coordinate"),
        ("scalars.c.surface_flux_factor", np.ones(3), "named coordinate"),
        ("grid.nx", np.ones((2, 2)), "a key that takes a field"),
    ],
)
def test_an_invalid_array_is_rejected_before_any_output(tmp_path, key, value, message):
    with pytest.raises(barocline.InputError, match=f"{key}.*{message}"):
        make_simulation({key: value}, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
