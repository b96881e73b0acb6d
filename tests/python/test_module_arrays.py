"""xarray's dimension names and NumPy's masks, in state assignment and the spherical transform."""

import numpy as np
import pytest
import xarray

import barocline

# A cube, so that a wrong axis order has the right shape.
CUBE = {"grid": {"nx": 8, "ny": 8, "nz": 8}, "scalars.c.initial": 1, "time.steps": 2}


@pytest.fixture
def cube(device):
    return barocline.Simulation("les/cbl", CUBE, device=device[1], threads=1, quiet=True)


def assign_field(simulation, name, values):
    with simulation.edit() as state:
        state[name] = values
    return np.asarray(simulation.state[name])


def test_assignment_aligns_dimensions_and_coordinates(cube):
    generator = np.random.default_rng(1)
    field = cube.dataset().c
    for _ in range(25):
        dimensions = list(generator.permutation(field.dims)[: generator.integers(1, 4)])
        values = xarray.DataArray(
            generator.random([8] * len(dimensions)), {name: field[name] for name in dimensions}
        )
        expected = values.broadcast_like(field).transpose(*field.dims)
        shuffled = values.isel({name: generator.permutation(8) for name in dimensions})
        shuffled = shuffled.assign_coords({n: shuffled[n].astype("f4") for n in dimensions})
        for source in (shuffled, values.variable, values.expand_dims(time=[3])):
            assign_field(cube, "c", 0)
            np.testing.assert_array_equal(assign_field(cube, "c", source), expected)
    profile = assign_field(cube, "theta_excess", field.z.to_series())
    np.testing.assert_array_equal(profile[:, 2, 3], field.z)


def test_mismatched_dimensions_and_coordinates_are_rejected(cube):
    grid = cube.dataset()
    for name, values, message in [
        ("c", grid.z.rename(z="height"), r"dimensions among \(z, y, x\), got \(height\)"),
        ("c", grid.c.expand_dims(member=2), "dimensions among"),
        ("c", grid.c.assign_coords(x=grid.x + 20), "coordinates along x"),
        ("c", grid.c.isel(z=[0]), "coordinates along z"),
        ("c", xarray.Variable("z", np.zeros(5)), "8 values along z, got 5"),
        ("w", grid.z, r"among \(zw, y, x\)"),
    ]:
        with pytest.raises(barocline.InputError, match=message):
            assign_field(cube, name, values)
    assert (cube.dataset().c == 1).all()


def test_masked_cells_keep_their_values(cube):
    values = np.ma.masked_equal([2, 2, 1e20, 2, 2, 2, 2, 2], 1e20)
    np.testing.assert_array_equal(assign_field(cube, "c", values)[3, 4], values.filled(1))


def test_in_place_operations_respect_dimension_names_and_masks():
    simulation = barocline.Simulation("les/cbl", CUBE, device="cpu", threads=1, quiet=True)
    grid = simulation.dataset()
    mask = np.ma.masked_equal([1e20, *[5] * 7], 1e20)
    with simulation.edit() as state:
        state["c"][...] = grid.z
        state["c"] += grid.y[::-1]
        state["c"][:2] *= grid.z
        state["c"][grid.x > grid.x[6]] = 0
        state["c"][7] = mask
        state["c"][6] += mask
        with pytest.raises(barocline.InputError, match="reshaped"):
            state["c"].T[...] = grid.z
    z, y = grid.z.values[:, None, None], grid.y.values[:, None]
    expected = z + y + np.zeros(8)
    expected[:2] *= z[:2]
    expected[..., 7] = 0
    expected[7, :, 1:] = 5
    expected[6, :, 1:] += 5
    np.testing.assert_array_equal(simulation.state["c"], expected)


def test_ocean_assignment_aligns_longitude_and_latitude():
    settings = {"grid": {"nx": 6, "ny": 6, "nz": 6}}
    ocean = barocline.Simulation("ocean/bloom", settings, device="cpu", threads=1, quiet=True)
    field = ocean.dataset().nutrient
    latitudes = field.lat.values[::-1, 0]
    expected = (0 * field + field.lat).values
    for values in (field.lat.T, xarray.DataArray(latitudes, {"lat": latitudes})):
        assign_field(ocean, "nutrient", 0)
        np.testing.assert_array_equal(assign_field(ocean, "nutrient", values), expected)
    with pytest.raises(barocline.InputError, match="the grid's lon"):
        assign_field(ocean, "nutrient", field.assign_coords(lon=field.lon + 3))


def test_transform_aligns_dimensions_and_coordinates():
    sphere = barocline.SphericalTransform(5, latitudes=12, longitudes=12, threads=1)
    values = np.random.default_rng(2).normal(size=(12, *sphere.shape))
    coordinates = {"lat": 90 - np.degrees(sphere.colatitudes), "lon": np.degrees(sphere.longitudes)}
    array = xarray.DataArray(values, coordinates, ("r", "lat", "lon"))
    coefficients = sphere.analyse(values)
    for source in (
        array.transpose("lon", "r", "lat"),
        array.sortby("lat", ascending=False).rename(lat="latitude"),
        array.assign_coords(lon=(array.lon + 180) % 360 - 180).sortby("lon"),
        array.rename(lat="theta").assign_coords(theta=sphere.colatitudes).sortby("theta"),
        xarray.DataArray(values),
    ):
        np.testing.assert_array_equal(sphere.analyse(source), coefficients)
    np.testing.assert_array_equal(
        sphere.analyse_vector(array.T, array.lat),
        sphere.analyse_vector(values, array.lat.values[:, None]),
    )
    labels = {"degree": ("mode", sphere.degrees), "order": ("mode", sphere.orders)}
    modes = xarray.DataArray(coefficients, labels, ("r", "mode"))
    for source in (modes.T, modes.sortby("order"), modes.T.drop_vars(labels)):
        np.testing.assert_array_equal(sphere.synthesise(source), sphere.synthesise(coefficients))
    for source, message in [
        (array.rename(lon="azimuth"), "expected the dimensions"),
        (array.assign_coords(lat=np.linspace(-82.5, 82.5, 12)), "the transform's grid"),
        (np.ma.masked_less(values, -2), "masked"),
    ]:
        with pytest.raises(barocline.InputError, match=message):
            sphere.analyse(source)
