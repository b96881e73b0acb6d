"""The fields of an ocean that has a single wet column."""

import netCDF4
import numpy as np
from matplotlib.figure import Figure

from barocline.plotting.coordinates import Axis
from barocline.plotting.field_figure import MAX_DEFAULT_FIELDS, select_variables
from barocline.plotting.grids import Grid, list_field_variables
from barocline.plotting.records import Timeline
from barocline.plotting.statistics import Curve, draw_panels

MAX_MESH_COLUMNS = 100
"""A larger mesh is not searched. OGSTM's column has a ring of land around it."""


def is_single_column(data: netCDF4.Dataset) -> bool:
    volumes = [v for v in list_field_variables(data) if v.dimensions[1:] == ("depth", "y", "x")]
    if (
        not volumes
        or not volumes[0].shape[0] > 0
        or np.prod(volumes[0].shape[2:]) > MAX_MESH_COLUMNS
    ):
        return False
    return int(np.isfinite(volumes[0][0, :]).any(axis=0).sum()) == 1


def draw_column_profiles(grid: Grid, timeline: Timeline, title: str) -> Figure | None:
    records, panels = timeline.select_records(), []
    for variable in select_variables(grid):
        for field in grid.make_fields(variable):
            if field.normal is None:
                levels, values = field.coordinates[Axis.Z], field.make_profile_reader()(records)
                name, unit = variable.long_name, variable.units
                panels.append([Curve(variable, variable.name, name, levels, values, unit)])
    if not panels:
        return None
    max_count = None if grid.options.variables else MAX_DEFAULT_FIELDS
    title += f"\n{timeline.format_records(records)}"
    return draw_panels(panels[:max_count], grid.options, title)
