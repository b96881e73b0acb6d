"""Spherical harmonic transforms."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barocline import _core
from barocline.arrays import is_on_gpu
from barocline.errors import InputError
from barocline.state_array import is_labelled

Grid = NDArray[np.float64]
Coefficients = NDArray[np.complex128]


class SphericalTransform:
    """Transforms between spherical harmonic coefficients and values on a Gauss grid.

    Coefficients are complex, with the axes (..., mode), and values are real, with the axes
    (..., latitude, longitude). Harmonics are orthonormal, with the Condon-Shortley phase, and a
    coefficient a represents Re(a Y). Modes are ordered by degree and then by order. Latitudes run
    from south to north.

    An xarray input may have its dimensions in any order. They must be named `mode`, or `lat`
    (`latitude`, `y`, `colatitude`, `theta`) and `lon` (`longitude`, `phi`, `x`); any others are
    batch dimensions. Its coordinates may be in degrees or radians, and must contain the grid.
    Masked cells are rejected.

    Results are new NumPy arrays, unless `out` gives C-contiguous arrays to fill. Inputs and `out`
    may be GPU arrays that support DLPack.

    Args:
        lmax: The maximum degree, at most 8191.
        symmetry: With the value m, all orders are multiples of m, and the longitudes span 1/m of
            the circle.
        latitudes: The number of latitudes; by default, enough to dealias quadratic products.
        longitudes: The number of longitudes; by default, enough to dealias quadratic products.
        device: `"cpu"`, `"gpu"`, or `"auto"` for a GPU if one is usable.
        threads: The number of CPU threads; by default, one for each core.

    Attributes:
        colatitudes: The colatitudes of the Gauss nodes, in radians.
        weights: The quadrature weights of those nodes.
        longitudes: The longitudes of the grid, in radians.
        shape: The numbers of latitudes and longitudes.
        degrees: The degree of each mode.
        orders: The order of each mode.
    """

    def __init__(
        self,
        lmax: int,
        *,
        symmetry: int = 1,
        latitudes: int | None = None,
        longitudes: int | None = None,
        device: Literal["auto", "cpu", "gpu"] = "auto",
        threads: int | None = None,
    ) -> None:
        self._engine = _core.Transform(
            lmax, symmetry, latitudes or 0, longitudes or 0, device, threads or 0
        )
        self.colatitudes, self.weights = np.array(self._engine.nodes).T
        self.longitudes = np.linspace(0, 2 * math.pi / symmetry, self._engine.longitudes, False)
        self.shape = (len(self.colatitudes), len(self.longitudes))
        counts = np.arange(lmax + 1) // symmetry + 1
        self.degrees = np.repeat(np.arange(lmax + 1), counts)
        self.orders = symmetry * np.concatenate([np.arange(count) for count in counts])

    def mode(self, degree: int, order: int) -> int:
        """Returns the index of the mode with this `degree` and `order`."""
        (indices,) = np.nonzero((self.degrees == degree) & (self.orders == order))
        if not indices.size:
            raise InputError(
                f"expected a mode of the transform, got degree {degree}, order {order}"
            )
        return int(indices[0])

    def synthesise(self, coefficients: ArrayLike, out: object = None) -> Grid:
        """Returns the values on the grid of a scalar field with these `coefficients`."""
        return self._transform_fields([coefficients], [out], to_grid=True)[0]

    def analyse(self, values: ArrayLike, out: object = None) -> Coefficients:
        """Returns the coefficients of a scalar field with these `values` on the grid."""
        return self._transform_fields([values], [out], to_grid=False)[0]

    def synthesise_vector(
        self, spheroidal: ArrayLike, toroidal: ArrayLike, out: tuple[object, object] = (None, None)
    ) -> tuple[Grid, Grid]:
        """Returns the southward and eastward components of a tangent vector field.

        The field is grad S - r x grad T on the unit sphere, where S has the coefficients
        `spheroidal` and T has the coefficients `toroidal`.
        """
        southward, eastward = self._transform_fields([spheroidal, toroidal], out, to_grid=True)
        return southward, eastward

    def analyse_vector(
        self, southward: ArrayLike, eastward: ArrayLike, out: tuple[object, object] = (None, None)
    ) -> tuple[Coefficients, Coefficients]:
        """Returns the spheroidal and toroidal coefficients of a tangent vector field."""
        spheroidal, toroidal = self._transform_fields([southward, eastward], out, to_grid=False)
        return spheroidal, toroidal

    def _transform_fields(
        self, fields: Sequence[Any], outputs: Sequence[Any], *, to_grid: bool
    ) -> list[NDArray[Any]]:
        spectral, grid = (self.degrees.shape, np.complex128), (self.shape, np.float64)
        (input_shape, input_type), (output_shape, output_type) = (
            (spectral, grid) if to_grid else (grid, spectral)
        )
        if not any(map(is_on_gpu, fields)):
            if any(map(np.ma.is_masked, fields)):
                raise InputError("expected a value at every point, got an array with masked cells")
            if any(map(is_labelled, fields)):
                from barocline.sphere_alignment import align_to_sphere  # xarray is slow to import

                fields = align_to_sphere(self, fields, is_spectral=to_grid)
            if not to_grid and any(map(np.iscomplexobj, fields)):
                raise InputError("expected real values, got complex values")
            fields = [
                np.ascontiguousarray(field, input_type) for field in np.broadcast_arrays(*fields)
            ]
        batch = tuple(np.shape(fields[0]))[: -len(input_shape)]
        results = [
            np.empty(batch + output_shape, output_type) if out is None else out for out in outputs
        ]
        for arrays, shape in ((fields, input_shape), (results, output_shape)):
            for actual in (tuple(np.shape(array)) for array in arrays):
                if actual != batch + shape:
                    raise InputError(f"expected an array of shape {batch + shape}, got {actual}")
        if math.prod(batch):
            (self._engine.synthesise if to_grid else self._engine.analyse)(list(fields), results)
        return results
