"""Presents the gathered variables of an xarray dataset on their grid, without reading them."""

from functools import partial
from typing import Any

import numpy as np
import xarray
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from barocline.plotting.gathering import CellList


class ExpandedArray(BackendArray):
    def __init__(self, variable: xarray.Variable, cells: CellList) -> None:
        self.shape, self.dtype = (variable.shape[0], *cells.shape), variable.dtype
        self._read_values = partial(cells.read_values, variable)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> NDArray[np.floating[Any]]:
        support = indexing.IndexingSupport.OUTER
        return np.asarray(
            indexing.explicit_indexing_adapter(key, self.shape, support, self._read_values)
        )


def expand_dataset(data: xarray.Dataset) -> xarray.Dataset:
    """`data` as it would be without compression by gathering."""
    for list_name in [name for name in data.coords if "compress" in data[name].attrs]:
        dimensions = tuple(data[list_name].attrs["compress"].split())
        shape = tuple(data.sizes[name] for name in dimensions)
        cells = CellList(dimensions, shape, np.asarray(data[list_name]))
        expanded = {
            name: xarray.Variable(
                (array.dims[0], *dimensions),
                indexing.LazilyIndexedArray(ExpandedArray(array.variable, cells)),
                array.attrs,
                {key: array.encoding[key] for key in ("dtype", "_FillValue")},
            )
            for name, array in data.data_vars.items()
            if list_name in array.dims
        }
        data = data.assign(expanded).drop_vars([list_name])
    return data
