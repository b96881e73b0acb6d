"""The solid cells in a section of a staggered grid.

A velocity on a wall or a roof is not missing, so solid cells are taken from a cell-centred field.
"""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from numpy.typing import NDArray

from barocline.plotting.coordinates import Array, Coordinate
from barocline.plotting.fields import Section, Variable
from barocline.plotting.grids import Grid, list_field_variables
from barocline.plotting.projections import MISSING_COLOUR, Projection
from barocline.plotting.records import Records

STAGGERED_DIMENSIONS = ("xu", "yv", "zw")


@dataclass(frozen=True)
class Obstacles:
    coordinates: tuple[Coordinate, Coordinate]
    is_solid: NDArray[np.bool_]

    def contains_positions(self, rows: Array, columns: Array) -> NDArray[np.bool_]:
        j, i = (
            np.searchsorted(coordinate.edges[1:-1], positions)
            for coordinate, positions in zip(self.coordinates, (rows, columns), strict=True)
        )
        return self.is_solid[j, i]

    def draw_cells(self, axes: Axes, projection: Projection) -> None:
        x, y = projection.project(*(coordinate.edges for coordinate in self.coordinates))
        colours = np.where(self.is_solid[..., None], to_rgba(MISSING_COLOUR), 0)
        axes.pcolorfast(x, y, colours, zorder=1)


def is_staggered(variable: Variable) -> bool:
    return any(name.partition("_")[0] in STAGGERED_DIMENSIONS for name in variable.dimensions)


def find_obstacles(grid: Grid, section: Section, records: Records) -> Obstacles | None:
    """None if there are none, the grid is not staggered, or no centred field has this plane."""
    variables = list_field_variables(grid.data)
    if not any(map(is_staggered, variables)):
        return None
    fields = (field for v in variables if not is_staggered(v) for field in grid.make_fields(v))
    if centred := next(filter(section.is_contained_in, fields), None):
        centred_section, values = section.interpolate_field(centred, records.subsample(1))
        if np.isnan(values).any():
            return Obstacles(centred_section.coordinates, np.isnan(values))
    return None
