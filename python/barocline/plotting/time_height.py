"""Time-height diagrams of profiles and of fields."""

import itertools
from collections.abc import Iterator

import numpy as np

from barocline.plotting.coordinates import Array, Axis, Coordinate
from barocline.plotting.field_figure import MAX_DEFAULT_FIELDS, select_variables
from barocline.plotting.fields import Field, Variable
from barocline.plotting.grids import Grid
from barocline.plotting.labels import format_mean, format_position
from barocline.plotting.panel_figure import Panel
from barocline.plotting.projections import PlaneProjection
from barocline.plotting.records import Records, Timeline
from barocline.plotting.statistics import is_profile, read_levels


def make_diagram(
    variable: Variable, name: str, location: str, axes: tuple[Coordinate, Coordinate], values: Array
) -> Panel:
    panel = Panel(variable, name, location, PlaneProjection(*axes), lambda _: values.T, False)
    panel.value_range = panel.value_range.extend(values)
    return panel


def get_profile_name(variable: Variable) -> str:
    """The name of the field whose mean is the profile `variable`."""
    return variable.name.removesuffix("_profile")


def make_profile_diagrams(grid: Grid, timeline: Timeline) -> Iterator[Panel]:
    times, names = timeline.make_coordinate().subsample(), grid.options.statistics
    profiles = [variable for variable in grid.data.variables.values() if is_profile(variable)]
    if names:
        profiles = [v for name in names for v in profiles if name in (v.name, get_profile_name(v))]
    else:
        profiles = [v for v in profiles if not v.name.endswith(("_resolved", "_subgrid"))]
    for variable in profiles:
        levels = read_levels(grid, variable)
        values = np.array(variable[times.indices], np.float64)[:, levels.indices]
        yield make_diagram(variable, variable.name, "", (levels, times), values)


def make_field_diagrams(grid: Grid, timeline: Timeline) -> Iterator[Panel]:
    times = timeline.make_coordinate().subsample()
    for variable in select_variables(grid)[
        : None if grid.options.variables else MAX_DEFAULT_FIELDS
    ]:
        for field in grid.make_fields(variable):
            if field.normal == Axis.Z:
                continue
            for column, location in select_columns(grid, field.subsample(Axis.Z)):
                read_profile = column.make_profile_reader()
                values = [read_profile(Records((record,))) for record in times.indices]
                axes = column.coordinates[Axis.Z], times
                yield make_diagram(variable, field.name, location, axes, np.array(values))


def select_columns(grid: Grid, field: Field) -> Iterator[tuple[Field, str]]:
    """The columns at the requested positions. An axis without a position is averaged."""
    axes = [axis for axis in (Axis.X, Axis.Y) if axis != field.normal]
    for positions in itertools.product(*(grid.get_positions(axis) or ("mean",) for axis in axes)):
        column, locations = field, []
        for axis, position in zip(axes, positions, strict=True):
            coordinate = field.coordinates[axis]
            if position == "mean":
                locations.append(format_mean(coordinate))
            else:
                index = coordinate.find_index(position)
                column = column.select_index(axis, index)
                locations.append(format_position(coordinate, coordinate.points[index]))
        if positions == ("mean", "mean"):
            locations = ["mean over the region" if grid.region else "horizontal mean"]
        elif field.normal is not None and (plane := field.coordinates[field.normal]).name:
            locations.append(field.location or format_position(plane, plane.points[0]))
        yield column, ", ".join(locations)
