"""The data of the figures that `draw_figures` returns: sections, scales, means and diagrams."""

import re

import numpy as np
import pytest
from matplotlib.colors import LogNorm, SymLogNorm
from program import read_variables
from synthetic_output import (
    get_image,
    get_pixel_positions,
    get_values,
    list_panels,
    list_titles,
    write_stream,
)

import barocline

CENTRES = np.arange(20) + 0.5
BOX = {"z": CENTRES[:10], "y": CENTRES[:16], "x": CENTRES}


def write_box(directory, times=(0,), **functions):
    fields = {name: ("z y x", function) for name, function in functions.items()}
    write_stream(directory / "fields.nc", "soil", BOX, fields, times)


def draw_fields(directory, *variables, **options):
    return barocline.draw_figures(directory, variables, figure="fields", **options)["fields"]


def run_case(directory, case, settings):
    barocline.Simulation(case, settings, out=directory, device="cpu", threads=1).run()


@pytest.mark.parametrize("seed", range(4))
def test_default_sections_pass_through_a_plume(tmp_path, seed):
    generator = np.random.default_rng(seed)
    z0, y0, x0 = (generator.choice(points) for points in BOX.values())

    def compute_plume(t, z, y, x):
        return 300 * (seed % 2) + np.exp(-((z - z0) ** 2) - (y - y0) ** 2 - (x - x0) ** 2)

    write_box(tmp_path, plume=compute_plume)
    figure = draw_fields(tmp_path)
    assert list_titles(figure) == [f"plume, y = {y0} m", f"plume, z = {z0} m"]
    for axes, row in zip(list_panels(figure), (z0, y0), strict=True):
        x, y = get_pixel_positions(axes)
        peak = get_values(axes).argmax()
        assert (x.flat[peak], y.flat[peak]) == pytest.approx((x0, row))
        assert axes.bbox.height / axes.bbox.width == pytest.approx(np.ptp(axes.get_ylim()) / 20)


def test_requested_sections_means_and_region(tmp_path):
    write_box(tmp_path, c=lambda t, z, y, x: 100 * z + 10 * y + x)
    options = {"height": [2.4, 7.6], "y": "mean", "region": {"x": (5, 10), "y": (0, 4)}}
    figure = draw_fields(tmp_path, **options)
    assert list_titles(figure) == ["c, mean along y", "c, z = 2.5 m", "c, z = 7.5 m"]
    mean, _, upper = list_panels(figure)
    x, z = get_pixel_positions(mean)
    np.testing.assert_allclose(get_values(mean), 100 * z + 20 + x)
    x, y = get_pixel_positions(upper)
    np.testing.assert_allclose(get_values(upper), 750 + 10 * y + x)
    assert (upper.get_xlim(), upper.get_ylim()) == ((5, 10), (0, 4))


def test_time_mean_weights_uneven_records_and_omits_missing_values(tmp_path):
    def compute_field(t, z, y, x):
        return np.where((x < 1) & (t < 90), np.nan, t * x)

    write_box(tmp_path, (0, 10, 60, 100, 200), c=compute_field)
    figure = draw_fields(tmp_path, mean=True, period=(10, "100s"), plane="xy")
    np.testing.assert_allclose(get_values(figure.axes[0])[0], [50, *(55 * CENTRES[1:])])
    assert figure.get_suptitle().endswith("from t = 10 s to 100 s")
    for time in ("1min", "2000-01-01T00:01:00", 55):
        assert draw_fields(tmp_path, time=time, plane="xy").get_suptitle().endswith("t = 60 s")


def test_colour_scales(tmp_path):
    write_box(tmp_path, c=lambda t, z, y, x: (x > 1) * 10 ** (0.5 - x), s=lambda t, z, y, x: x - 5)

    def get_scale(name, **options):
        figure = draw_fields(tmp_path, name, plane="xy", **options)
        image = get_image(figure.axes[0])
        assert figure.axes[1].get_ylim() == pytest.approx(image.get_clim())
        assert not np.ma.is_masked(image.norm(get_values(figure.axes[0])))  # zero is not grey
        return image.cmap.name, type(image.norm).__name__, *image.get_clim()

    assert get_scale("c") == ("viridis", "Normalize", 0, pytest.approx(0.1))
    assert get_scale("s") == ("RdBu_r", "Normalize", -14.5, 14.5)
    assert get_scale("c", log=True)[1:] == (LogNorm.__name__, *map(pytest.approx, (1e-6, 0.1)))
    assert get_scale("s", log=True) == ("RdBu_r", SymLogNorm.__name__, -14.5, 14.5)
    assert get_scale("s", limits=(1, 2), colormap="magma") == ("magma", "Normalize", 1, 2)
    assert get_scale("s", limits=(-2, 8)) == ("RdBu_r", "TwoSlopeNorm", -2, 8)


def test_time_height_diagram_of_a_mean_and_of_a_column(tmp_path):
    times = np.array([0, 10, 20])
    write_box(tmp_path, times, c=lambda t, z, y, x: t * z + x)
    for options, x in (({}, 10), ({"x": 3.5, "y": 1}, 3.5), ({"region": "x=0:4"}, 2)):
        (figure,) = barocline.draw_figures(tmp_path, time_height=True, **options).values()
        np.testing.assert_allclose(get_values(figure.axes[0]), np.outer(BOX["z"], times) + x)
        assert (figure.axes[0].get_xlim(), figure.axes[0].get_ylim()) == ((0, 20), (0, 10))


def test_uniform_planes_are_omitted_unless_they_are_named(tmp_path):
    write_box(tmp_path, theta=lambda t, z, y, x: 300 + z, u=lambda t, z, y, x: 0)
    figure = draw_fields(tmp_path)
    assert list_titles(figure) == ["theta, y = 8.5 m"]
    assert "Uniform, and not drawn: u = 0 m s⁻¹" in [text.get_text() for text in figure.texts]
    assert draw_fields(tmp_path, "u").axes[0].texts[0].get_text() == "u = 0 m s⁻¹"


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    directory = tmp_path_factory.mktemp("city")
    settings = {"grid": {"nx": 24, "ny": 16, "nz": 8, "stretch": "z * (z + 128) / 256"}}
    settings |= {"time.end": 12, "output.stats_interval": 4, "means.interval": 6}
    run_case(directory, "les/city", settings | {"output.precision": "single"})
    return directory


def test_no_panel_of_a_run_is_empty(city):
    figures = barocline.draw_figures(city)
    assert list(figures) == ["fields", "stats", "profiles", "sections", "means"]
    for name, figure in figures.items():
        for axes in list_panels(figure):
            is_line_plot = name in ("stats", "profiles")
            values = (
                axes.lines[-1].get_xydata() if is_line_plot else get_values(axes).reshape(-1, 1)
            )
            assert (np.nanmax(values, axis=0) > np.nanmin(values, axis=0)).all()
    assert "time mean ending at t = 12 s" in figures["means"].get_suptitle()


def test_roofs_are_drawn_as_obstacles_on_a_staggered_field(city):
    plume, w = list_panels(draw_fields(city, "plume", "w", plane="xz", y=100))
    is_solid = np.isnan(get_values(plume))
    assert is_solid.any()
    np.testing.assert_array_equal(w.images[0].get_array()[..., 3], is_solid)


def test_statistics_and_the_time_height_diagram_of_a_profile(city):
    stats = read_variables(city / "stats.nc")
    figures = barocline.draw_figures(city, statistics=["w_max", "e"], log=True, mean=True)
    series, profile = (figures[name].axes[0] for name in ("stats", "profiles"))
    assert (len(figures), series.get_yscale(), profile.get_xscale()) == (2, "log", "log")
    np.testing.assert_array_equal(series.lines[0].get_ydata(), stats["w_max"])
    expected = np.trapezoid(stats["e"], stats["time"], axis=0) / 12
    np.testing.assert_allclose(profile.lines[0].get_xdata(), expected)
    figures = barocline.draw_figures(city, "e", time_height=True)
    np.testing.assert_array_equal(get_values(figures["time-height"].axes[0]), stats["e"].T)


def test_shell_sections_avoid_planes_where_the_field_vanishes(tmp_path):
    settings = {"grid": {"nr": 8, "lmax": 8, "symmetry": 4}, "time.steps": 2}
    run_case(tmp_path, "shell/christensen-1", settings)
    sphere, cone, _ = list_titles(draw_fields(tmp_path, "b_r"))
    assert sphere.endswith("r = 1.538")
    assert "cone at" in cone
    assert "r = 1.538" in list_titles(draw_fields(tmp_path, "u_r", depth=0, plane="xy"))[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"figure": "field"}, "figure: expected one of fields, stats, profiles, sections, means"),
        ({"statistics": "rain"}, "statistic: expected one of "),
        ({"variables": "w_max"}, "select it with the option statistic"),
        ({"colour": "red"}, "option: expected one of figure, variables,"),
        ({"colormap": "red"}, "viridis"),
        ({"plane": "zx"}, "plane: expected one of xy, xz, yz, got zx"),
        ({"height": 500}, "height: expected a value from 0 to "),
        ({"height": np.nan}, "height: expected a finite number"),
        ({"lat": 52}, "lat: expected a coordinate of les (height, y, x)"),
        ({"x": 5, "plane": "xy", "variables": "p"}, "x: expected a section at constant x"),
        ({"region": "x=5"}, "region: expected NAME=MIN:MAX"),
        ({"region": "x=500:600"}, "region: expected x to overlap 0 to "),
        ({"limits": (2, 1)}, "limits: expected a minimum below the maximum"),
        ({"limits": (0, 1), "log": True}, "limits: expected nonzero limits"),
        ({"time": "noon"}, "time: expected a number, a duration"),
        ({"period": (100, 200)}, "period: expected a record"),
        ({"mean": True, "time": 0}, "expected either mean or time"),
        ({"vectors": "b", "figure": "means"}, "vectors: expected one of velocity, got b"),
        ({"vectors": True, "figure": "sections"}, "expected the components of velocity"),
        ({"vectors": True, "figure": "stats"}, "vectors: expected a figure of fields"),
        ({"dpi": 100}, "dpi: expected plot, which writes files"),
    ],
)
def test_invalid_options_are_rejected(city, options, message):
    options = {"figure": "fields"} | options if "plane" in options else options
    with pytest.raises(barocline.InputError, match=re.escape(message)):
        barocline.draw_figures(city, **options)
