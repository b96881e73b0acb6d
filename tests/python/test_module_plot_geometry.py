"""Maps and vectors against analytic fields on staggered, curvilinear and spherical grids."""

import netCDF4
import numpy as np
import pytest
from ocean_case import get_reference_path
from synthetic_output import (
    get_arrows,
    get_pixel_positions,
    get_values,
    list_panels,
    list_titles,
    write_stream,
)

import barocline


def draw_panels(directory, *variables, **options):
    return list_panels(barocline.draw_figures(directory, variables, **options)["fields"])


def write_mesh(directory, lon, lat, **functions):
    """Each function takes the level, and the row and column as integer arrays."""

    def wrap(function):
        return "depth y x", lambda t, depth, y, x: function(depth, y.astype(int), x.astype(int))

    coordinates = {"depth": [5, 15, 25], "y": range(lon.shape[0]), "x": range(lon.shape[1])}
    fields = {name: wrap(function) for name, function in functions.items()}
    write_stream(directory / "fields.nc", "ocean", coordinates, fields, positions=(lon, lat))


def test_terrain_following_levels_are_drawn_at_their_depths(tmp_path):
    def compute_depths(depth, y, x):
        return depth * (x + 1) / 10 + 0 * y

    write_mesh(tmp_path, *np.meshgrid(np.arange(10.0), np.arange(4.0)), dye=compute_depths)
    with netCDF4.Dataset(tmp_path / "fields.nc", "a") as data:
        data.createVariable("cell_depth", "f8", ("depth", "y", "x"))[:] = data["dye"][-1]
        data["dye"][-1] += np.arange(4)[:, None]
    (axes,) = draw_panels(tmp_path, "dye", depth=10, plane="xy")
    # The floor of column 2 is 9 m deep, and column 3 has its last centre at 10 m.
    expected = np.tile([np.nan] * 3 + [10] * 7, (4, 1)) + np.arange(4)[:, None]
    np.testing.assert_allclose(get_values(axes), expected, rtol=1e-6)


def to_cartesian(lon, lat):
    lon, lat = np.radians(lon), np.radians(lat)
    return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def test_vectors_interpolate_each_component_from_its_own_faces(tmp_path):
    faces = np.arange(12.0)
    coordinates = dict.fromkeys(("z", "y", "x"), faces + 0.5)
    fields = {
        "u": ("z y xu", lambda t, z, y, x: x + 2 * z),
        "v": ("z yv x", lambda t, z, y, x: 3 - y),
        "w": ("zw y x", lambda t, z, y, x: z - x),
    }
    coordinates |= dict.fromkeys(("zw", "yv", "xu"), faces)
    write_stream(tmp_path / "fields.nc", "les", coordinates, fields)
    options = {"vectors": True, "height": 4, "region": "x=1:10,y=1:10,z=1:10"}
    vertical, horizontal = draw_panels(tmp_path, "w", **options)
    for axes in (vertical, horizontal):
        x, y, u, v = get_arrows(axes)
        expected = (x + 2 * y, y - x) if axes is vertical else (x + 8, 3 - y)
        is_interior = (np.abs(x - 5.5) < 4) & (np.abs(y - 5.5) < 4)
        np.testing.assert_allclose(np.subtract((u, v), expected)[:, is_interior], 0, atol=1e-6)


def test_streamlines_of_a_vortex_are_circles(tmp_path):
    points = np.arange(20) + 0.5
    fields = {"u": ("z x", lambda t, z, x: 5 - z), "w": ("z x", lambda t, z, x: x - 10)}
    write_stream(tmp_path / "fields.nc", "weather", {"z": points[:10], "x": points}, fields)
    (axes,) = draw_panels(tmp_path, "u", streamlines=True, width=4)
    segments = np.array(axes.collections[0].get_segments()) - (10, 5)
    middle, step = segments.mean(axis=1), segments[:, 1] - segments[:, 0]
    radius = np.hypot(*middle.T)
    is_checked = (radius > 1) & (radius < 4.4) & step.any(axis=1)
    tangential = (middle[:, 0] * step[:, 1] - middle[:, 1] * step[:, 0])[is_checked]
    assert is_checked.sum() > 20
    np.testing.assert_allclose(tangential / (radius * np.hypot(*step.T))[is_checked], 1, atol=1e-3)


def test_vectors_on_a_rotated_mesh_across_the_date_line(tmp_path):
    j, i = np.mgrid[-15:15, -20:20]
    offsets = 0.1 * (i + 1j * j) * np.exp(1j * np.radians(30))
    lon, lat = (offsets.real / np.cos(np.radians(60)) + 360) % 360 - 180, 60 + offsets.imag
    write_mesh(tmp_path, lon, lat, u=lambda k, j, i: 2, v=lambda k, j, i: 0)
    (axes,) = draw_panels(tmp_path, "u", vectors=True, plane="xy")
    x, _, u, v = get_arrows(axes)
    assert x.min() < 178 < 182 < x.max() < 190
    np.testing.assert_allclose(np.hypot(u, v), 2, rtol=0.3)  # it falls off towards the coast
    np.testing.assert_allclose(np.degrees(np.arctan2(v, u)), 30, atol=0.5)


def test_a_uniform_flow_through_a_shell_is_uniform_in_its_sections(tmp_path):
    def make_component(select):
        def compute(t, r, lat, lon):
            return np.einsum("i,i...->...", [3, 0, 4], to_cartesian(*select(lon, lat)))

        return "r lat lon", compute

    coordinates = {"r": [1, 1.5, 2], "lat": np.arange(-88, 89, 2), "lon": np.arange(0, 360, 3)}
    fields = {
        "u_r": make_component(lambda lon, lat: (lon, lat)),
        "u_theta": make_component(lambda lon, lat: (lon, lat - 90)),
        "u_phi": make_component(lambda lon, lat: (lon + 90, 0 * lat)),
    }
    write_stream(tmp_path / "fields.nc", "shell", coordinates, fields)
    sphere, equator, meridian = draw_panels(tmp_path, "u_r", vectors=True, lat=0, lon=0)
    for axes, expected in ((equator, (3, 0)), (meridian, (3, 4))):
        x, y, u, v = get_arrows(axes)
        assert 1 <= np.hypot(x, y).min() < np.hypot(x, y).max() <= 2
        assert np.abs(np.column_stack([u, v]) - expected).max() < 0.15
    # The flow along the sphere converges on the point where it is radial: 0°E, 53°N.
    x, y, u, v = get_arrows(sphere)
    is_central = (np.abs(x) < 0.8) & (np.abs(y) < 0.3)
    assert (v[is_central] > 0).all()
    assert (u * x <= 0)[is_central].all()
    x, y = get_pixel_positions(sphere)
    peak = np.where(x**2 / 4 + y**2 < 1, get_values(sphere), 0).argmax()
    angle = np.arcsin(y.flat[peak])  # Mollweide's auxiliary angle
    assert (x.flat[peak], (2 * angle + np.sin(2 * angle)) / np.pi) == pytest.approx(
        (0, 0.8), abs=0.02
    )


@pytest.fixture(scope="module")
def orca(tmp_path_factory):
    """A field that is linear in the Cartesian position, and plumes at 52°N and on the date line."""
    with netCDF4.Dataset(get_reference_path("orca2_mesh/mesh_mask_ORCA2.nc4")) as mesh:
        lon, lat, mask = (mesh[name][0].data for name in ("glamt", "gphit", "tmask"))
    positions, land = to_cartesian(lon, lat), np.where(mask[0], 0, np.nan)

    def make_plume(centre):
        squares = np.square(positions - to_cartesian(*centre)[:, None, None]).sum(axis=0)
        return lambda depth, j, i: (depth == 15) * np.exp(-squares / 0.03**2)[j, i] + land[j, i]

    directory = tmp_path_factory.mktemp("orca")
    write_mesh(
        directory,
        lon,
        lat,
        linear=lambda depth, j, i: (positions.sum(axis=0) + land)[j, i],
        row=lambda depth, j, i: j + land[j, i],
        atlantic=make_plume((-30, 52)),
        pacific=make_plume((180, -20)),
    )
    return directory


def test_a_global_mesh_is_drawn_in_longitude_and_latitude(orca):
    (axes,) = draw_panels(orca, "linear", plane="xy")
    (lon, lat), values = get_pixel_positions(axes), get_values(axes)
    assert (*axes.get_xlim(), axes.get_ylim()[1]) == pytest.approx((-180, 180, 90))
    assert np.nanmax(np.abs(values - to_cartesian(lon, lat).sum(axis=0))) < 0.05  # a cell is 0.035
    is_arctic, is_date_line = lat > 86, (np.abs(lon) > 179.5) & (np.abs(lat) < 30)
    is_mesh_seam = (np.abs(lon - 80) < 4) & (np.abs(lat + 20) < 20)
    assert np.isfinite(values[is_arctic | is_date_line | is_mesh_seam]).all()
    assert np.isnan(values[(np.abs(lon - 10) < 10) & (np.abs(lat - 20) < 5)]).all()  # the Sahara


def test_the_repeated_row_of_a_fold_is_not_drawn(orca):
    (axes,) = draw_panels(orca, "row", plane="xy", region="lat=70:90")
    assert np.nanmax(get_values(axes)) == 147  # row 148 repeats row 146


@pytest.mark.parametrize(("name", "centre"), [("atlantic", (-30, 52)), ("pacific", (180, -20))])
def test_the_default_figure_shows_a_plume_on_a_global_mesh(orca, name, centre):
    figure = barocline.draw_figures(orca, name)["fields"]
    plan, section = list_panels(figure)
    assert list_titles(figure)[0] == f"{name}, depth 15 m"
    assert plan.lines[0].get_ydata()[0] == pytest.approx(centre[1], abs=1)
    assert np.mean(plan.get_xlim()) == pytest.approx(centre[0], abs=2)
    assert np.ptp(plan.get_xlim()) < 60
    assert np.nanmax(get_values(section)) == np.nanmax(get_values(plan)) > 0.7
