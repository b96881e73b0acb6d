"""Reads variables that store only some cells of their grid: CF's compression by gathering."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import netCDF4
import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import xarray

Index: TypeAlias = int | slice | NDArray[np.intp]
"""An array selects along its own axis only, as in netCDF4."""


@dataclass(frozen=True)
class CellList:
    """The cells of a grid on (z, y, x) that a file stores."""

    dimensions: tuple[str, ...]
    shape: tuple[int, ...]
    indices: NDArray[np.integer[Any]]
    """The ascending linear index of each cell."""

    def read_values(
        self, variable: "netCDF4.Variable[np.float64] | xarray.Variable", key: Sequence[Index]
    ) -> NDArray[np.floating[Any]]:
        """`variable[key]` as if `variable`, on (time, cell), were on (time, z, y, x).

        Reads only the selected rows of the selected levels. Cells outside the list are NaN.
        """
        shape = (variable.shape[0], *self.shape)
        key = (*key, *[slice(None)] * (len(shape) - len(key)))
        selected = [np.arange(length)[index] for index, length in zip(key, shape, strict=True)]
        records, levels, rows, columns = map(np.atleast_1d, selected)
        values = np.empty([indices.size for indices in selected], variable.dtype)
        row_count, row_length = self.shape[1:]
        for record, level in np.ndindex(values.shape[:2] if values.size else (0, 0)):
            first = (levels[level] * row_count + rows.min()) * row_length
            band = np.full((np.ptp(rows) + 1, row_length), np.nan, variable.dtype)
            # Another integer type would make searchsorted convert all the indices.
            bounds = np.array([first, first + band.size], self.indices.dtype)
            cells = slice(*np.searchsorted(self.indices, bounds))
            if cells.start < cells.stop:
                band.flat[self.indices[cells] - first] = variable[records[record], cells]
            values[record, level] = band[np.ix_(rows - rows.min(), columns)]
        return values.reshape([indices.size for indices in selected if indices.ndim])


class ExpandedVariable:
    """Presents a gathered variable of netCDF4 on its grid, for reading."""

    def __init__(self, variable: "netCDF4.Variable[np.float64]", cells: CellList) -> None:
        self._variable, self._cells = variable, cells
        self.dimensions = (variable.dimensions[0], *cells.dimensions)
        self.shape = (variable.shape[0], *cells.shape)
        self.ndim = len(self.shape)

    def __getattr__(self, name: str) -> object:
        return getattr(self._variable, name)

    def __getitem__(self, key: tuple[Index, ...]) -> NDArray[np.floating[Any]]:
        return self._cells.read_values(self._variable, key)


def expand_variables(data: netCDF4.Dataset) -> None:
    """Replaces the gathered variables of `data` by expanded ones, and removes their cell list."""
    variables: dict[str, Any] = data.variables
    for list_name in [name for name in variables if "compress" in variables[name].ncattrs()]:
        indices = variables.pop(list_name)
        dimensions = tuple(indices.getncattr("compress").split())
        shape = tuple(len(data.dimensions[name]) for name in dimensions)
        cells = CellList(dimensions, shape, indices[:])
        for name, variable in variables.items():
            if list_name in variable.dimensions:
                variables[name] = ExpandedVariable(variable, cells)
