"""The figure of the fields and stored sections of one file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from barocline.plotting.colour_scales import ValueRange
from barocline.plotting.coordinates import Axis, find_nearest_index
from barocline.plotting.features import SectionSelector
from barocline.plotting.fields import Field, Section, Variable, get_relative_precision
from barocline.plotting.grids import (
    Grid,
    OceanGrid,
    ShellGrid,
    get_field_name,
    list_field_variables,
    make_grid,
)
from barocline.plotting.labels import format_mean, format_position
from barocline.plotting.obstacles import find_obstacles, is_staggered
from barocline.plotting.options import PLANE_NAMES
from barocline.plotting.panel_figure import Panel, select_informative_panels
from barocline.plotting.projections import make_projection
from barocline.plotting.records import Records
from barocline.plotting.selection import sort_featured_first
from barocline.plotting.vectors import VectorOverlay, find_component, find_components

MAX_DEFAULT_FIELDS = 12
"""Also the maximum number of stored sections in one figure."""


def select_variables(grid: Grid) -> list[Variable]:
    """The fields that the option `variables` names; by default all, featured ones first."""
    variables, names = list_field_variables(grid.data), grid.options.variables
    if not names:
        return sort_featured_first(variables)
    return [v for name in names for v in variables if name in (v.name, get_field_name(v))]


def make_field_panels(grid: Grid, records: Records, frames: Sequence[Records]) -> list[list[Panel]]:
    """The panels of each field. Sections pass through the features of `records`."""
    options, groups = grid.options, []
    max_count = 1 if options.movie else MAX_DEFAULT_FIELDS
    counts = {"volume": 0, "stored": 0}
    for variable in select_variables(grid):
        kind = "volume" if variable.name == get_field_name(variable) else "stored"
        limit = max_count if kind == "volume" else MAX_DEFAULT_FIELDS
        for field in select_fields(grid, variable):
            if not options.variables and counts[kind] >= limit:
                break
            panels = list(make_panels(grid, field, records))
            for panel in panels:
                panel.measure_range(frames)
            if panels:
                groups.append(panels)
                counts[kind] += bool(select_informative_panels(panels))
    zero_negligible_components([panel for group in groups for panel in group])
    return groups


def zero_negligible_components(panels: Sequence[Panel]) -> None:
    """Treats as zero a component of a vector that has only rounding errors, as w in a 2-D flow."""
    vectors: dict[str, list[Panel]] = {}
    for panel in panels:
        if component := find_component(panel.variable):
            vectors.setdefault(component[0], []).append(panel)
    for components in vectors.values():
        magnitude = max(panel.value_range.magnitude for panel in components)
        for panel in components:
            if 0 < panel.value_range.magnitude < get_relative_precision(panel.variable) * magnitude:
                panel.value_range = ValueRange(0, 0)


def select_fields(grid: Grid, variable: Variable) -> list[Field]:
    """Of several stored planes, those nearest to the requested positions."""
    fields = grid.make_fields(variable)
    if len(fields) < 2 or (normal := fields[0].normal) is None or fields[0].location:
        return fields
    points = np.array([field.coordinates[normal].points[0] for field in fields])
    positions = [position for position in grid.get_positions(normal) if position != "mean"]
    return [fields[find_nearest_index(points, position)] for position in positions] or fields


def select_sections(grid: Grid, field: Field, records: Records) -> tuple[Grid, list[Section]]:
    """Also returns the grid of the sections, which is cropped around a small plume."""
    options, selector = grid.options, SectionSelector(grid, field, records)
    can_zoom = options.zoom and not options.region and not options.movie and field.normal is None
    if can_zoom and isinstance(grid, OceanGrid) and (region := selector.find_plume_region()):
        grid = make_grid(grid.data, replace(options, region=region))
        selector = SectionSelector(grid, grid.make_fields(field.variable)[0], records)
    return grid, selector.select_sections()


def make_panels(grid: Grid, field: Field, records: Records) -> Iterator[Panel]:
    grid, sections = select_sections(grid, field, records)
    options, is_shell = grid.options, isinstance(grid, ShellGrid)
    vector_name = options.vectors or options.streamlines
    for section in sections:
        projection = make_projection(section, is_shell)
        is_requested = field.normal is None and (
            bool(grid.get_positions(section.normal)) or PLANE_NAMES[section.normal] in options.plane
        )
        panel = Panel(
            field.variable,
            field.name,
            format_location(section, is_shell),
            projection,
            lru_cache(1)(section.read_values),  # a static figure reads its record twice
            is_requested and bool(options.variables),
            section.normal,
        )
        obstacles = find_obstacles(grid, section, records)
        panel.obstacles = obstacles if is_staggered(field.variable) else None
        if vector_name and (components := find_components(grid, vector_name, section)):
            has_streamlines = bool(options.streamlines)
            panel.overlay = VectorOverlay(
                section, projection, components, obstacles, has_streamlines
            )
        if section.normal == Axis.Z and not is_shell:
            panel.marked_rows, panel.marked_columns = (
                [s.position for s in sections if s.normal == normal and s.position is not None]
                for normal in (Axis.Y, Axis.X)
            )
        yield panel


def format_location(section: Section, is_shell: bool) -> str:
    coordinate, position = section.field.coordinates[section.normal], section.position
    if section.field.location or not coordinate.name:
        return section.field.location or ""
    if position is None:
        return format_mean(coordinate)
    text = format_position(coordinate, position)
    if is_shell and section.normal == Axis.Y:
        return "equatorial plane" if abs(position) < 1e-6 else f"cone at {text}"
    return f"meridian {text}" if is_shell and section.normal == Axis.X else text
