"""Maps the coordinates of a section to the axes of its panel, and draws its values there."""

import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from barocline.plotting.colour_scales import ColourScale
from barocline.plotting.coordinates import Array, Axis, Coordinate, interpolate_bilinear
from barocline.plotting.fields import Section
from barocline.plotting.labels import format_position, get_display_unit, label_coordinate_axis
from barocline.plotting.layout import measure_axes_inches

# A panel with a more extreme aspect ratio is rescaled, and its axis label gives the factor.
MAX_ASPECT_RATIO, RESCALED_ASPECT_RATIO = 8.0, 5.0
DEFAULT_ASPECT_RATIO = 0.55
MISSING_COLOUR = "0.6"
CURVED_PANEL_PIXELS = 560


class Projection(ABC):
    aspect_ratio: float
    """The panel's height divided by its width."""
    bounds: tuple[float, float, float, float]
    """The minimum and maximum of x, and then of y."""
    has_axis_labels = True

    def __init__(self, rows: Coordinate, columns: Coordinate) -> None:
        self.rows, self.columns = rows, columns

    @abstractmethod
    def project(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """The x and y of positions in the section."""

    @abstractmethod
    def unproject(self, x: Array, y: Array) -> tuple[Array, Array]: ...

    @abstractmethod
    def configure_axes(self, axes: Axes) -> None: ...

    @abstractmethod
    def draw_values(self, axes: Axes, values: Array, scale: ColourScale) -> Artist: ...


class PlaneProjection(Projection):
    """Rectangular axes: a section of a box or an ocean, a regional map, or a time-height plane."""

    def __init__(self, rows: Coordinate, columns: Coordinate) -> None:
        super().__init__(rows, columns)
        self._y_unit, self._x_unit = get_display_unit(rows), get_display_unit(columns)
        self.aspect_ratio, self._note = DEFAULT_ASPECT_RATIO, ""
        # A square-root axis enlarges the upper ocean, where the levels are thin.
        spacings = np.diff(rows.points)
        self._is_stretched = (
            rows.name == "depth"
            and len(rows) > 2
            and spacings[-1] > 5 * spacings[0]
            and rows.edges[0] >= 0
        )
        if self._is_stretched:
            self._note = ", √ scale"
        elif rows.unit == columns.unit and rows.name != "depth" and "time" not in columns.name:
            self._y_unit = self._x_unit = get_display_unit(rows, columns)
            ratio = rows.extent / columns.extent
            if rows.name == "lat" and columns.extent < 180:
                ratio /= max(0.2, math.cos(math.radians(rows.edges[0] + rows.extent / 2)))
            self.aspect_ratio = ratio
            if max(ratio, 1 / ratio) > MAX_ASPECT_RATIO:
                self.aspect_ratio = RESCALED_ASPECT_RATIO ** math.copysign(1, ratio - 1)
                self._note = f", scaled by {round(self.aspect_ratio / ratio, 3):.4g}"
        self._x_edges, self._y_edges = self.project(rows.edges, columns.edges)
        self.bounds = self._x_edges[0], self._x_edges[-1], self._y_edges[0], self._y_edges[-1]

    def project(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        return columns / self._x_unit[1], rows / self._y_unit[1]

    def unproject(self, x: Array, y: Array) -> tuple[Array, Array]:
        return y * self._y_unit[1], x * self._x_unit[1]

    def configure_axes(self, axes: Axes) -> None:
        axes.set_facecolor(MISSING_COLOUR)
        if self._is_stretched:
            axes.set_yscale("function", functions=(lambda depth: np.sqrt(np.abs(depth)), np.square))
            axes.set_yticks(select_depth_ticks(*self.bounds[2:]))
        step = -1 if self.rows.name == "depth" else 1
        axes.set(xlim=self.bounds[:2], ylim=self.bounds[2:][::step])
        width, height = measure_axes_inches(axes)
        for axis, coordinate, count in (
            (axes.xaxis, self.columns, width / 0.7),
            (axes.yaxis, self.rows, height / 0.35),
        ):
            if coordinate.unit == "degrees":
                steps = [1, 1.5, 3, 6, 9, 10] if coordinate.extent > 70 else [1, 2, 5, 10]
                axis.set_major_locator(MaxNLocator(max(2, min(8, int(count))), steps=steps))
        label_coordinate_axis(axes.xaxis, self.columns.name, self._x_unit[0])
        label_coordinate_axis(axes.yaxis, self.rows.name, self._y_unit[0], self._note)

    def draw_values(self, axes: Axes, values: Array, scale: ColourScale) -> Artist:
        x, y = self._x_edges, self._y_edges
        if self._is_stretched:
            return axes.pcolormesh(x, y, values, norm=scale.norm, cmap=scale.cmap, rasterized=True)
        limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
        image = axes.pcolorfast(x, y, values, norm=scale.norm, cmap=scale.cmap)
        axes.set(**limits)
        return image


def select_depth_ticks(top: float, bottom: float) -> list[float]:
    """Round depths that are well separated on a square-root axis."""
    candidates = sorted(factor * 10.0**power for factor in (0, 1, 2, 5) for power in range(-1, 5))
    min_spacing, ticks = (math.sqrt(bottom) - math.sqrt(top)) / 11, [math.inf]
    for depth in reversed(candidates):
        is_separate = math.sqrt(ticks[-1]) - math.sqrt(depth) > min_spacing
        if top <= depth <= bottom and is_separate and not 0 < depth < min_spacing**2:
            ticks.append(depth)
    return ticks[1:]


class CurvedProjection(Projection):
    """A section of a spherical shell. Its spectral fields are smooth, and are interpolated."""

    has_axis_labels = False

    def __init__(self, rows: Coordinate, columns: Coordinate) -> None:
        super().__init__(rows, columns)
        row_path, column_path = (np.linspace(c.edges[0], c.edges[-1], 181) for c in (rows, columns))
        sides = [
            (row_path[:1], column_path),
            (row_path, column_path[-1:]),
            (row_path[-1:], column_path[::-1]),
            (row_path[::-1], column_path[:1]),
        ]
        self._sides = [np.transpose(self.project(*np.broadcast_arrays(*side))) for side in sides]
        outline = np.concatenate(self._sides)
        (left, bottom), (right, top) = outline.min(axis=0), outline.max(axis=0)
        self.bounds, self.aspect_ratio = (left, right, bottom, top), (top - bottom) / (right - left)

    @cached_property
    def _pixel_positions(self) -> tuple[Array, Array]:
        (left, right, bottom, top), size = self.bounds, CURVED_PANEL_PIXELS
        counts = (round(size * self.aspect_ratio**power) for power in (-0.5, 0.5))
        x, y = ((np.arange(count) + 0.5) / count for count in counts)
        return self.unproject(*np.meshgrid(left + x * (right - left), bottom + y * (top - bottom)))

    def configure_axes(self, axes: Axes) -> None:
        axes.set(xlim=self.bounds[:2], ylim=self.bounds[2:], xticks=[], yticks=[], frame_on=False)
        is_annulus = self.rows.name == "radius" and self.columns.extent >= 360
        for side in self._sides[:: 2 if is_annulus else 1]:
            axes.plot(*side.T, "k", linewidth=0.6, clip_on=False)
        if self.rows.name == "radius":
            inner, outer = (format_position(self.rows, edge) for edge in self.rows.edges[[0, -1]])
            axes.set_xlabel(f"{' '.join(inner.split()[:3])} to {outer.removeprefix('r = ')}")

    def draw_values(self, axes: Axes, values: Array, scale: ColourScale) -> Artist:
        pixels = interpolate_bilinear(values, (self.rows, self.columns), *self._pixel_positions)
        image = axes.imshow(
            pixels, scale.cmap, scale.norm, aspect="auto", origin="lower", extent=self.bounds
        )
        image.set_interpolation("nearest")
        image.set_clip_path(Polygon(np.concatenate(self._sides), transform=axes.transData))
        return image


class PolarProjection(CurvedProjection):
    """Radius and longitude, seen from the north; or radius and latitude."""

    def project(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        return rows * np.cos(np.radians(columns)), rows * np.sin(np.radians(columns))

    def unproject(self, x: Array, y: Array) -> tuple[Array, Array]:
        start = self.columns.edges[0] + self.columns.extent / 2 - 180
        return np.hypot(x, y), (np.degrees(np.arctan2(y, x)) - start) % 360 + start


class MollweideProjection(CurvedProjection):
    """An equal-area map of the sphere, centred on the middle of its longitudes."""

    AUXILIARY_ANGLES = np.linspace(-math.pi / 2, math.pi / 2, 2001)
    LATITUDES = np.degrees(
        np.arcsin((2 * AUXILIARY_ANGLES + np.sin(2 * AUXILIARY_ANGLES)) / math.pi)
    )

    def project(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        angles = np.interp(rows, self.LATITUDES, self.AUXILIARY_ANGLES)
        return (columns - self.columns.edges[0] - 180) / 90 * np.cos(angles), np.sin(angles)

    def unproject(self, x: Array, y: Array) -> tuple[Array, Array]:
        angles = np.arcsin(y.clip(-1, 1))
        longitudes = 90 * x / np.cos(angles) + self.columns.edges[0] + 180
        return np.interp(angles, self.AUXILIARY_ANGLES, self.LATITUDES), longitudes

    def configure_axes(self, axes: Axes) -> None:
        super().configure_axes(axes)
        latitudes, longitudes = np.linspace(-90, 90, 181), self.columns.edges[0] + np.arange(361)
        parallels = [(latitude, longitudes) for latitude in latitudes[30:-1:30]]
        for line in parallels + [(latitudes, longitude) for longitude in longitudes[60:-1:60]]:
            axes.plot(*self.project(*np.broadcast_arrays(*line)), "k", linewidth=0.3, alpha=0.3)


def make_projection(section: Section, is_shell: bool) -> Projection:
    rows, columns = section.coordinates
    if is_shell and section.normal != Axis.Z:
        return PolarProjection(rows, columns)
    if is_shell and rows.extent == 180 and columns.extent == 360:
        return MollweideProjection(rows, columns)
    return PlaneProjection(rows, columns)
