"""Arrows and streamlines of the components of a vector within a section."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from barocline.errors import InputError
from barocline.plotting.coordinates import (
    Array,
    Axis,
    interpolate_bilinear,
)
from barocline.plotting.fields import Field, Section, Variable
from barocline.plotting.grids import Grid, get_field_name, list_field_variables
from barocline.plotting.labels import escape_text, format_unit
from barocline.plotting.layout import measure_axes_inches
from barocline.plotting.obstacles import Obstacles
from barocline.plotting.projections import Projection
from barocline.plotting.records import Records

# The names or CF standard names of the velocity's components along z, y and x.
VELOCITY_NAMES = (
    ("w", "wwnd", "u_r", "upward_air_velocity", "upward_sea_water_velocity"),
    ("v", "vwnd", "u_theta", "y_wind", "sea_water_y_velocity"),
    ("u", "uwnd", "u_phi", "x_wind", "sea_water_x_velocity"),
)
COMPONENT_SUFFIXES = (("r", "z"), ("theta", "y"), ("phi", "x"))
EARTH_RADIUS_METRES = 6.371e6
ARROW_SPACING_INCHES, STREAMLINE_SPACING_INCHES = 0.17, 0.015


def find_component(variable: Variable) -> tuple[str, Axis] | None:
    """The name of the vector of which `variable` is a component, and the component's axis."""
    name = get_field_name(variable)
    stem, _, suffix = name.rpartition("_")
    for axis in Axis:
        if {name, getattr(variable, "standard_name", "")} & set(VELOCITY_NAMES[axis]):
            return "velocity", axis
    for axis in Axis:
        if stem and suffix in COMPONENT_SUFFIXES[axis] and not stem.endswith("energy"):
            return stem, axis
    return None


def find_components(grid: Grid, vector_name: str, section: Section) -> dict[Axis, Field] | None:
    """The components that lie in `section`. None if the file lacks any of them."""
    axes = set(section.axes) | ({Axis.Y, Axis.X} if section.field.raster else set())
    vector_name = "velocity" if vector_name == "u" else vector_name
    components: dict[Axis, Field] = {}
    for variable in list_field_variables(grid.data):
        name, axis = find_component(variable) or ("", Axis.Z)
        if name == vector_name and axis in axes:
            for field in grid.make_fields(variable):
                if section.is_contained_in(field):
                    components[axis] = field
    return components if components.keys() == axes else None


def make_missing_vector_error(option: str, name: str, variables: list[Variable]) -> InputError:
    names = dict.fromkeys(found[0] for found in map(find_component, variables) if found)
    if names and name not in names:
        return InputError(f"{option}: expected one of {', '.join(names)}, got {name}")
    return InputError(
        f"{option}: expected the components of {name} that lie in a section, in the same file as "
        "the section, got none; add them to the variables of the stream"
    )


@dataclass(frozen=True)
class VectorSample:
    x: Array
    y: Array
    x_rate: Array
    """The rate of change of x along the flow, in the data coordinates of the axes."""
    y_rate: Array
    speed: Array
    """The magnitude of the components within the section."""


@dataclass(frozen=True)
class VectorOverlay:
    section: Section
    projection: Projection
    components: dict[Axis, Field]
    obstacles: Obstacles | None
    has_streamlines: bool

    def _read_component(self, axis: Axis, records: Records) -> tuple[Section, Array]:
        field = self.components[axis]
        section, values = self.section.interpolate_field(field, records)
        return section, -values if field.name.endswith("_theta") else values  # theta is southward

    def _interpolate_components(self, records: Records, rows: Array, columns: Array) -> list[Array]:
        """The upward, northward or eastward components along the rows and the columns."""
        planes = {axis: self._read_component(axis, records) for axis in self.components}
        if raster := self.section.field.raster:
            (section, along_y), (_, along_x) = planes[Axis.Y], planes[Axis.X]
            _, y, x = section.select_field().coordinates
            rotation = np.exp(1j * raster.angles[np.ix_(y.indices, x.indices)])
            if section.normal != Axis.Z:
                rotation = rotation.mean(axis=section.normal - 1)
            rotated = (along_x + 1j * along_y) * rotation
            planes |= {Axis.Y: (section, rotated.imag), Axis.X: (section, rotated.real)}
        components = []
        for section, values in (planes[axis] for axis in self.section.axes):
            component, missing_fraction = (
                interpolate_bilinear(plane, section.coordinates, rows, columns)
                for plane in (np.nan_to_num(values), 1.0 * np.isnan(values))
            )
            is_solid = missing_fraction > 0.5
            if self.obstacles:
                is_solid = self.obstacles.contains_positions(rows, columns)
            components.append(np.where(is_solid, np.nan, component))
        return components

    def _compute_scale_factors(self, rows: Array, columns: Array) -> list[Array]:
        """The distances upward, northward or eastward per unit of the rows and the columns."""
        normal = self.section.field.coordinates[self.section.normal]
        position = self.section.position
        positions = {
            normal.name: np.array(normal.points.mean() if position is None else position),
            self.projection.rows.name: rows,
            self.projection.columns.name: columns,
        }
        degree = np.radians(positions.get("radius", EARTH_RADIUS_METRES))
        factors = {
            "depth": -1,
            "lat": degree,
            "lon": degree * np.cos(np.radians(positions.get("lat", 0))),
        }
        return [np.asarray(factors.get(c.name, 1), float) for c in self.section.coordinates]

    def compute_sample(self, axes: Axes, records: Records) -> VectorSample:
        """The vectors on a regular grid of the panel; NaN in solids and outside the section."""
        projection = self.projection
        spacing = STREAMLINE_SPACING_INCHES if self.has_streamlines else ARROW_SPACING_INCHES
        counts = np.maximum(2, np.divide(measure_axes_inches(axes), spacing)).astype(int)
        x, y = np.meshgrid(*((np.arange(count) + 0.5) / count for count in counts))
        if self.has_streamlines:  # streamplot needs even spacing in data coordinates
            left, right, bottom, top = projection.bounds
            x, y = left + x * (right - left), bottom + y * (top - bottom)
        else:
            to_data = axes.transAxes - axes.transData
            x, y = to_data.transform(np.column_stack([x.ravel(), y.ravel()])).T
        rows, columns = projection.unproject(x, y)
        components = self._interpolate_components(records, rows, columns)
        factors = self._compute_scale_factors(rows, columns)
        speed, x_rate, y_rate = np.hypot(*components), np.zeros(x.shape), np.zeros(x.shape)
        for n, coordinate in enumerate((projection.rows, projection.columns)):
            position, step = (rows, columns)[n], 1e-5 * coordinate.extent
            speed[(position < coordinate.edges[0]) | (position > coordinate.edges[-1])] = np.nan
            before, after = (
                projection.project(rows + offset * (n == 0), columns + offset * (n == 1))
                for offset in (-step, step)
            )
            rate = components[n] / np.where(factors[n] == 0, np.nan, factors[n]) / (2 * step)
            x_rate += rate * (after[0] - before[0])
            y_rate += rate * (after[1] - before[1])
        x_rate[np.isnan(speed)] = y_rate[np.isnan(speed)] = np.nan
        return VectorSample(x, y, x_rate, y_rate, speed)

    def draw_sample(self, axes: Axes, sample: VectorSample, max_speed: float, colour: str) -> None:
        if not max_speed or not (sample.speed > 0.02 * max_speed).any():
            return
        if self.has_streamlines:
            draw_streamlines(axes, sample, max_speed, colour)
        else:
            unit = next(iter(self.components.values())).variable.units
            draw_arrows(axes, sample, max_speed, colour, format_unit(unit))


def draw_streamlines(axes: Axes, sample: VectorSample, max_speed: float, colour: str) -> None:
    """The width of a line increases with the speed."""
    width, height = measure_axes_inches(axes)
    axes.streamplot(
        sample.x[0],
        sample.y[:, 0],
        sample.x_rate,
        sample.y_rate,
        density=(max(0.3, width / 4), max(0.3, height / 4)),
        color=colour,
        linewidth=0.25 + 0.9 * np.nan_to_num(sample.speed) / max_speed,
        arrowsize=0.6,
        maxlength=1.5,  # a line that ends in a sink takes tiny steps up to this length
    )


def draw_arrows(axes: Axes, sample: VectorSample, max_speed: float, colour: str, unit: str) -> None:
    """An arrow has the direction of the flow in the panel, and a length proportional to speed."""
    is_shown = sample.speed > 0.02 * max_speed
    positions = np.column_stack([sample.x[is_shown], sample.y[is_shown]])
    rates = np.column_stack([sample.x_rate[is_shown], sample.y_rate[is_shown]])
    extents = np.abs([np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())])
    steps = 1e-6 * rates / np.abs(rates / extents).max(axis=1, keepdims=True)
    directions = axes.transData.transform(positions + steps) - axes.transData.transform(positions)
    arrows = directions * (sample.speed[is_shown] / np.hypot(*directions.T))[:, None]
    quiver = axes.quiver(
        *positions.T,
        *arrows.T,
        color=colour,
        pivot="middle",
        units="inches",
        width=0.009,
        headwidth=4,
        scale_units="inches",
        scale=max_speed / (1.2 * ARROW_SPACING_INCHES),
        zorder=3,
    )
    # The key is below the right end of the panel, level with the label of the x axis.
    reference = float(f"{max_speed:.1g}")
    width, height = measure_axes_inches(axes)
    label = escape_text(f"{reference:g} {unit}".strip())
    y = -(0.42 if axes.get_frame_on() else 0.28) / height
    axes.quiverkey(quiver, 1 + 0.1 / width, y, reference, label, labelpos="E", color="black")
