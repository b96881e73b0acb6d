"""The reactions of an ocean ecosystem, evaluated without a mesh."""

import math
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barocline import _core
from barocline.errors import InputError
from barocline.settings import ArrayStore, CaseName, Settings, encode_case

if TYPE_CHECKING:
    from xarray import DataArray

Arrays: TypeAlias = Mapping[str, ArrayLike]
Evaluator: TypeAlias = Callable[
    [dict[str, Any], dict[str, Any], int], tuple[list[str], NDArray[np.float64]]
]


class Ecosystem:
    """The reactions of an `ocean` ecosystem in independent cells, for box models and calibration.

    The methods take two dicts of scalars or arrays, which are broadcast against each other.
    `tracers` has one entry for each of `tracer_names`; a negative concentration counts as zero.
    `environment` has the forcing that the ecosystem uses, such as `temperature`, and an error lists
    any that is missing. Each result has the broadcast shape, and is NaN where an input is NaN or
    masked. If the inputs include xarray arrays, these are broadcast by dimension name, and the
    results are xarray arrays too. Everything is computed on the CPU, in double precision.

    Args:
        name: A value of `biology.model`: `"npzd"`, `"bfm"` or `"custom"`. It may also be any case
            that `Simulation` accepts, whose ecosystem is then used.
        settings: Keys of a case, in the forms that `Simulation` accepts, such as
            `{"biology.npzd.growth": 0.8}` or `{"biology.bfm.namelists": directory}`.
    """

    def __init__(self, name: CaseName | Settings, settings: Settings | None = None) -> None:
        case, models = name, _core.list_ecosystem_names()
        if isinstance(name, str) and name.lower() in models:
            case = {"model": "ocean", "biology.model": name}
        elif isinstance(name, str) and name.isidentifier() and not Path(name).exists():
            raise InputError(f"name: expected {', '.join(models)} or a case, got {name}")
        self._array_store = ArrayStore()
        self._core = _core.load_ecosystem(*encode_case(case, settings or {}, self._array_store))

    @property
    def tracer_names(self) -> list[str]:
        """The names of the tracers, in the ecosystem's order."""
        return list(self.tracer_units)

    @property
    def tracer_units(self) -> dict[str, str]:
        """The unit of each tracer."""
        return dict(self._core.tracer_units)

    @property
    def diagnostic_units(self) -> dict[str, str]:
        """The unit of each diagnostic."""
        return dict(self._core.diagnostic_units)

    def compute_tendencies(
        self, tracers: Arrays, environment: Arrays | None = None
    ) -> dict[str, Any]:
        """Returns the rate of change of each tracer, in its unit per second.

        The rates include the surface and bottom fluxes, divided by `thickness`, where `surface` or
        `bottom` is not zero. They do not include sinking, and are not limited by a time step.
        """
        return evaluate_cells(self._core.compute_tendencies, tracers, environment or {})

    def compute_diagnostics(
        self, tracers: Arrays, environment: Arrays | None = None
    ) -> dict[str, Any]:
        """Returns each diagnostic, in the unit that `diagnostic_units` gives."""
        return evaluate_cells(self._core.compute_diagnostics, tracers, environment or {})

    def compute_sinking_speeds(
        self, tracers: Arrays, environment: Arrays | None = None
    ) -> dict[str, Any]:
        """Returns the downward speed of each tracer that the ecosystem makes sink, in m/s."""
        return evaluate_cells(self._core.compute_sinking_speeds, tracers, environment or {})


def evaluate_cells(evaluate: Evaluator, tracers: Arrays, environment: Arrays) -> dict[str, Any]:
    inputs = [check_mapping("tracers", tracers), check_mapping("environment", environment)]
    template = broadcast_labelled_arrays(inputs)
    arrays = [(values, name) for values in inputs for name in values if not is_scalar(values[name])]
    for values, name in arrays:
        values[name] = convert_array(name, values[name])
    shape = find_common_shape({name: values[name].shape for values, name in arrays})
    for values, name in arrays:
        values[name] = np.broadcast_to(values[name], shape).ravel()

    names, rows = evaluate(inputs[0], inputs[1], math.prod(shape))
    results = dict(zip(names, rows.reshape(len(names), *shape), strict=True))
    if template is None:
        return results
    return {
        name: type(template)(values, template.coords, template.dims, name)
        for name, values in results.items()
    }


def is_scalar(value: object) -> bool:
    return isinstance(value, float | int)


def check_mapping(argument: str, values: object) -> dict[str, Any]:
    """Returns a copy of `values`, which may be anything with keys, such as a pandas DataFrame."""
    if not hasattr(values, "keys"):
        raise InputError(f"{argument}: expected a dict of arrays, got {type(values).__name__}")
    return {str(name): value for name, value in dict(values).items()}  # type: ignore[call-overload]


def broadcast_labelled_arrays(inputs: list[dict[str, Any]]) -> "DataArray | None":
    """Broadcasts the xarray arrays among `inputs` in place. Returns one of them, or None."""
    xarray = sys.modules.get("xarray")  # an import would be slow
    if xarray is None:
        return None
    labelled = [
        (values, name)
        for values in inputs
        for name, value in values.items()
        if isinstance(value, xarray.DataArray)
    ]
    if not labelled:
        return None
    try:
        aligned = xarray.align(*(values[name] for values, name in labelled), join="exact")
    except ValueError as error:
        raise InputError(f"expected arrays with the same coordinates, got: {error}") from error
    arrays: tuple[DataArray, ...] = xarray.broadcast(*aligned)
    for (values, name), array in zip(labelled, arrays, strict=True):
        values[name] = array.values
    return arrays[0]


def convert_array(name: str, value: object) -> NDArray[np.float64]:
    array = np.asanyarray(value)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name}: expected real numbers, got values of type {array.dtype}")
    return np.asarray(np.ma.filled(array.astype(np.float64, copy=False), np.nan))


def find_common_shape(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    common_shape: tuple[int, ...] = ()
    for name, shape in shapes.items():
        try:
            if shape != common_shape:
                common_shape = np.broadcast_shapes(common_shape, shape)
        except ValueError as error:
            raise InputError(
                f"{name}: expected a shape that broadcasts with {common_shape}, got {shape}"
            ) from error
    return common_shape
