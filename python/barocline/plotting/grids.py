"""Builds the physical coordinates of a file's fields, within a region."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import netCDF4
import numpy as np

from barocline.errors import InputError
from barocline.plotting.coordinates import (
    MAX_PIXELS,
    Array,
    Axis,
    Coordinate,
    make_coordinate,
    shift_longitude,
)
from barocline.plotting.curvilinear import CurvilinearMesh, Raster
from barocline.plotting.fields import Field, Variable
from barocline.plotting.labels import format_mean, format_position
from barocline.plotting.options import COORDINATE_NAMES, Interval, PlotOptions, Position
from barocline.plotting.terrain import make_depth_coordinate

SECTION_SUFFIXES = ("xy", "xz", "yz", "xmean", "ymean", "zmean")
AXIS_PREFIXES = (("z", "depth", "r"), ("y", "lat"), ("x", "lon"))
MISSING_COORDINATE = make_coordinate("", "1", np.zeros(1))
MIN_RASTER_PIXELS, PIXELS_PER_CELL = 400, 4


def find_axis(data: netCDF4.Dataset, dimension: str) -> Axis | None:
    """None for a dimension that is not spatial, such as the degree of a spectrum."""
    declared = getattr(data.variables.get(dimension), "axis", "")
    return Axis.__members__.get(declared) or next(
        (
            axis
            for axis in Axis
            if declared == axis.name or dimension.startswith(AXIS_PREFIXES[axis])
        ),
        None,
    )


def find_section_suffix(variable: Variable) -> str:
    """Such as "xz" if `variable` stores sections, on a dimension such as `y_xz`."""
    suffixes = (name.partition("_")[2] for name in variable.dimensions)
    return next((suffix for suffix in suffixes if suffix in SECTION_SUFFIXES), "")


def get_field_name(variable: Variable) -> str:
    return variable.name.removesuffix(f"_{find_section_suffix(variable)}")


def is_shell_statistic(variable: Variable) -> bool:
    """Whether it has dimensions of its own, as the Gauss coefficients and samples of a shell do."""
    suffixes = {name.partition("_")[2] for name in variable.dimensions}
    return variable.group().model == "shell" and not suffixes <= {"", *SECTION_SUFFIXES}


def list_field_variables(data: netCDF4.Dataset) -> list[Variable]:
    """The variables that have a plane. A section of a 2-D grid is a line, and is excluded."""
    return [
        variable
        for variable in data.variables.values()
        if variable.ndim - bool(find_section_suffix(variable)) > 2
        and not variable.name.startswith("cell_depth")
        and not is_shell_statistic(variable)
    ]


class Grid:
    """A Cartesian box, as in `weather` and `les`."""

    def __init__(self, data: netCDF4.Dataset, options: PlotOptions) -> None:
        self.data, self.options = data, options
        self.region: Mapping[str, Interval] = options.region or {}

    def get_names(self) -> tuple[str, ...]:
        """The names of the coordinates along z, y and x, and then any alternative names."""
        return "height", "y", "x"

    def get_positions(self, axis: Axis) -> tuple[Position, ...]:
        return self.options.get_positions(self.get_names()[axis])

    def get_interval(self, axis: Axis) -> Interval | None:
        return self.region.get(self.get_names()[axis])

    def check_coordinate_names(self) -> None:
        for name in (*self.options.list_given(*COORDINATE_NAMES), *self.region):
            if name not in self.get_names():
                raise InputError(
                    f"{name}: expected a coordinate of {self.data.model} "
                    f"({', '.join(self.get_names())}), got {name}"
                )

    def read_coordinate(self, axis: Axis, dimension: str) -> Coordinate:
        points = self.data[dimension][:]
        # The first cell of a stretched grid starts at 0, although extrapolation misses that.
        starts_at_zero = len(points) > 1 and 0 <= points[0] <= points[1] - points[0]
        unit = getattr(self.data[dimension], "units", "m")
        return make_coordinate(self.get_names()[axis], unit, points, 0 if starts_at_zero else None)

    def read_cropped_coordinate(self, axis: Axis, dimension: str) -> Coordinate:
        coordinate, interval = self.read_coordinate(axis, dimension), self.get_interval(axis)
        return coordinate.crop(*interval) if interval else coordinate

    def make_fields(self, variable: Variable) -> list[Field]:
        """One field, or one for each plane of a variable that stores sections."""
        suffix = find_section_suffix(variable)
        coordinates, normal = [MISSING_COORDINATE] * 3, None
        for dimension in variable.dimensions[1:]:
            if (axis := find_axis(self.data, dimension)) is None:
                return []
            if dimension.endswith(f"_{suffix}"):
                points, unit = self.data[dimension][:], self.data[dimension].units
                coordinates[axis] = make_coordinate(self.get_names()[axis], unit, points)
                normal = axis
            else:
                coordinates[axis] = self.read_cropped_coordinate(axis, dimension)
        if normal is None:
            normal = next((axis for axis in Axis if not coordinates[axis].name), None)
        field = Field(variable, get_field_name(variable), tuple(coordinates), normal)
        if normal is None or not suffix:
            return [field]
        if suffix.endswith("mean"):
            field = replace(field, location=format_mean(coordinates[normal]))
        return [field.select_index(normal, index) for index in range(len(coordinates[normal]))]


class ShellGrid(Grid):
    """A spherical shell, whose file may contain one sector of the longitudes."""

    def get_names(self) -> tuple[str, ...]:
        return "radius", "lat", "lon", "depth"

    def get_positions(self, axis: Axis) -> tuple[Position, ...]:
        depths = self.options.depth if axis == Axis.Z else ()
        radii = tuple(depth if depth == "mean" else self._to_radius(depth) for depth in depths)
        return super().get_positions(axis) + radii

    def get_interval(self, axis: Axis) -> Interval | None:
        if axis == Axis.Z and (depths := self.region.get("depth")):
            return self._to_radius(depths[1]), self._to_radius(depths[0])
        return super().get_interval(axis) or ((-180, 180) if axis == Axis.X else None)

    def read_coordinate(self, axis: Axis, dimension: str) -> Coordinate:
        points, name = self.data[dimension][:], self.get_names()[axis]
        if axis == Axis.Z:
            return make_coordinate(name, self.data[dimension].units, points, points[0], points[-1])
        if axis == Axis.Y:
            return make_coordinate(name, "degrees", points, -90, 90)
        sector_count = math.ceil(360 / (len(points) * points[1]) - 1e-6) if len(points) > 1 else 1
        offsets = np.arange(-2 * sector_count, 2 * sector_count + 1) * 360 / sector_count
        tiled = make_coordinate(name, "degrees", np.add.outer(offsets, points).ravel())
        return replace(tiled, indices=tiled.indices % len(points))

    def _to_radius(self, depth: float) -> float:
        if "r" not in self.data.variables:  # the file has only surfaces, which have no position
            return depth
        inner, outer = self.data["r"][:][[0, -1]]
        if not 0 <= depth <= 1.001 * (outer - inner):
            raise InputError(f"depth: expected a value from 0 to {outer - inner:g}, got {depth:g}")
        return float(outer - depth)


class OceanGrid(Grid):
    """A mesh whose x and y are indices, and whose positions are the 2-D variables lon and lat."""

    @cached_property
    def _is_spherical(self) -> bool:
        names = [name for name in self.data.variables if name.partition("_")[0] == "lon"]
        return bool(names) and self.data[names[0]].units != "m"

    def get_names(self) -> tuple[str, ...]:
        return ("depth", "lat", "lon") if self._is_spherical else ("depth", "y", "x")

    def read_cropped_coordinate(self, axis: Axis, dimension: str) -> Coordinate:
        if axis == Axis.Z:
            return super().read_cropped_coordinate(axis, dimension)
        return make_coordinate(("row", "column")[axis - 1], "1", self.data[dimension][:])

    def make_fields(self, variable: Variable) -> list[Field]:
        fields = super().make_fields(variable)
        return [self._add_cell_depths(self._add_positions(field)) for field in fields]

    def _add_cell_depths(self, field: Field) -> Field:
        """Terrain-following levels are drawn at their true depths."""
        suffix = find_section_suffix(field.variable)
        cell_depths = self.data.variables.get(f"cell_depth_{suffix}" if suffix else "cell_depth")
        if cell_depths is None or cell_depths.dimensions != field.variable.dimensions[1:]:
            return field
        z = field.coordinates[Axis.Z]
        if field.normal == Axis.Z:
            location = f"terrain-following level, at most {z.points[0]:.3g} m deep"
            return replace(field, location=field.location or location)
        levels = self.read_coordinate(Axis.Z, cell_depths.dimensions[0])
        z = make_depth_coordinate(levels, self.get_interval(Axis.Z), self.get_positions(Axis.Z))
        return replace(field.replace_coordinate(Axis.Z, z), cell_depths=cell_depths)

    def _add_positions(self, field: Field) -> Field:
        if field.normal in (Axis.Y, Axis.X):
            return self._add_line_positions(field, field.normal)
        if "lon" not in self.data.variables:
            return field
        y, x, raster = self._horizontal_coordinates
        return replace(field, coordinates=(field.coordinates[0], y, x), raster=raster)

    def _add_line_positions(self, field: Field, normal: Axis) -> Field:
        """A stored vertical section follows a line of the mesh, which may be curved."""
        along, index = Axis(3 - normal), field.coordinates[normal].indices[0]
        suffix = find_section_suffix(field.variable)
        lines = {
            axis: self.data[f"{name}_{suffix}"][:].take(index, normal - 1)
            for axis, name in ((Axis.Y, "lat"), (Axis.X, "lon"))
        }
        if coordinate := self._make_line_coordinate(along, lines[along]):
            field = field.replace_coordinate(along, coordinate)
        if field.location or np.ptp(lines[normal]) > 1e-4:
            line = ("row", "column")[normal - 1]
            location = f"mesh {line} {field.coordinates[normal].points[0]:g}"
            return replace(field, location=f"mean of the {line}s" if field.location else location)
        position = make_coordinate(self.get_names()[normal], self._get_unit(), lines[normal][:1])
        return replace(field, location=format_position(position, position.points[0]))

    def _get_unit(self) -> str:
        return "degrees" if self._is_spherical else "m"

    def _make_line_coordinate(self, axis: Axis, points: Array) -> Coordinate | None:
        """None unless the points are monotonic."""
        name, interval = self.get_names()[axis], self.get_interval(axis)
        if name == "lon":
            points = np.unwrap(points, period=360)
            middle = float(points.mean())
            points = points + shift_longitude(middle, sum(interval or (0,)) / 2) - middle
        if not (np.diff(points) > 0).all():
            return None
        coordinate = make_coordinate(name, self._get_unit(), points)
        coordinate = coordinate.crop(-90, 90) if name == "lat" else coordinate
        return coordinate.crop(*interval) if interval else coordinate

    @cached_property
    def _horizontal_coordinates(self) -> tuple[Coordinate, Coordinate, Raster | None]:
        lon, lat = (np.asarray(self.data[name][:], np.float64) for name in ("lon", "lat"))
        is_global = self._is_spherical and np.ptp(np.unwrap(lon[0], period=360)) > 300
        is_regular = max(np.ptp(lon, axis=0).max(), np.ptp(lat, axis=1).max()) < 1e-4
        if (is_regular and not is_global) or min(lon.shape) == 1:
            y = self._make_line_coordinate(Axis.Y, lat[:, 0])
            x = self._make_line_coordinate(Axis.X, lon[0])
            if y and x:
                return y, x, None
        surface = next(
            v for v in list_field_variables(self.data) if v.dimensions[-2:] == ("y", "x")
        )
        is_wet = np.isfinite(surface[(0,) * (surface.ndim - 2)])
        mesh = CurvilinearMesh(lon, lat, is_wet, self._is_spherical)
        y_bounds, x_bounds, spacing = mesh.compute_bounds()
        y = self._make_raster_coordinate(Axis.Y, y_bounds, spacing)
        x = self._make_raster_coordinate(Axis.X, x_bounds, spacing)
        return y, x, mesh.rasterise(y, x)

    def _make_raster_coordinate(self, axis: Axis, bounds: Interval, spacing: float) -> Coordinate:
        name, (lower, upper) = self.get_names()[axis], bounds
        if interval := self.get_interval(axis):
            if name == "lon":
                middle = sum(interval) / 2
                is_global = upper - lower == 360
                centre = middle if is_global else shift_longitude(sum(bounds) / 2, middle)
                lower, upper = centre - (upper - lower) / 2, centre + (upper - lower) / 2
            domain = make_coordinate(name, "", np.array([lower]), lower, upper)
            lower, upper = domain.crop(*interval).edges
        count = PIXELS_PER_CELL * (upper - lower) / spacing
        edges = np.linspace(lower, upper, int(np.clip(count, MIN_RASTER_PIXELS, MAX_PIXELS)) + 1)
        coordinate = make_coordinate(name, self._get_unit(), (edges[:-1] + edges[1:]) / 2)
        # A requested section is sampled at its exact position.
        for position in self.get_positions(axis):
            if position != "mean":
                exact = (
                    shift_longitude(position, (lower + upper) / 2) if name == "lon" else position
                )
                coordinate.points[coordinate.find_index(position)] = exact
        return coordinate


def make_grid(data: netCDF4.Dataset, options: PlotOptions) -> Grid:
    stems = {name.partition("_")[0] for name in data.dimensions}
    if stems & {"r", "lat"} or data.model == "shell":
        return ShellGrid(data, options)
    is_ocean = "depth" in stems or data.model == "ocean"
    return OceanGrid(data, options) if is_ocean else Grid(data, options)
