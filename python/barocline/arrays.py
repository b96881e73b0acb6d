"""Views of the engine's memory: NumPy arrays on the CPU, and DLPack tensors on the GPU."""

import functools
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from barocline import _core
from barocline.errors import InputError
from barocline.state_array import StateArray, is_labelled, prepare_assignment

if TYPE_CHECKING:
    import xarray

HostArray: TypeAlias = NDArray[np.number[Any]]
DLPACK_CUDA = 2


class DeviceArray:
    """A field in GPU memory, with the attributes `shape` and `dtype`.

    `cupy.from_dlpack` and `torch.from_dlpack` share its memory, and `numpy.asarray` copies it to
    the host. `jax.dlpack.from_dlpack` needs a contiguous array: a result of `Simulation.field`, or
    a `copy()` of a state field.
    """

    def __init__(self, array: _core.Array) -> None:
        self._array = array
        self.shape = tuple(array.shape)
        self.dtype = np.dtype(array.dtype)

    def copy(self) -> "DeviceArray":
        """Returns a C-contiguous copy on the same GPU."""
        return DeviceArray(self._array.copy())

    # The engine synchronises the device before it exports memory, so `stream` needs no wait.
    def __dlpack__(self, *, stream: object = None, **options: object) -> object:
        return self._array.as_dlpack().__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        device_type, device_index = self._array.as_dlpack().__dlpack_device__()
        return device_type, device_index

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("copy: expected True or None for an array on the GPU, got False")
        values = to_host_array(self._array).astype(dtype or self.dtype, copy=False)
        # Read-only, because writing to this copy would not change the simulation.
        values.flags.writeable = bool(copy)
        return values

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"


Field: TypeAlias = HostArray | DeviceArray


def is_on_gpu(values: object) -> bool:
    return bool(getattr(values, "__dlpack_device__", lambda: (0,))()[0] == DLPACK_CUDA)


def to_host_array(array: _core.Array) -> HostArray:
    if not array.is_on_gpu:
        return array.as_numpy()
    values = np.empty(array.shape, np.dtype(array.dtype))
    array.read_into(values)
    return values


def export_array(array: _core.Array) -> Field:
    return DeviceArray(array) if array.is_on_gpu else array.as_numpy()


def build_template(session: _core.Session, array: _core.Array) -> "xarray.DataArray | None":
    """None if `array` has no coordinates, as for a list."""
    from barocline import datasets  # xarray is slow to import

    return datasets.build_template(session, array) if array.dimensions else None


class Fields(Mapping[str, Field]):
    """A mapping from field names to this rank's part of the state, valid until the next step.

    `Simulation.state` and `Simulation.edit` provide it. Its values are NumPy arrays on the CPU and
    `DeviceArray`s on the GPU. Iteration lists the prognostic fields; the other checkpointed fields
    are accessible by name. Within `edit()`, `fields[name] = values` assigns a field.
    """

    def __init__(self, session: _core.Session, *, writable: bool) -> None:
        self._session = session
        self._step = session.step
        self._writable = writable
        self._views = dict(session.list_editable_fields())
        self._persistent_views = session.list_persistent_fields()
        self._arrays: dict[str, _core.Array] = {}
        self._exported: dict[str, Field] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._views)

    def __len__(self) -> int:
        return len(self._views)

    def __contains__(self, name: object) -> bool:
        return name in self._views or name in self._persistent_views

    def __repr__(self) -> str:
        return f"Fields({', '.join(self)})"

    def __getitem__(self, name: str) -> Field:
        if name not in self:
            names = [*self._views, *self._persistent_views]
            raise KeyError(f"field name: expected one of {', '.join(names)}, got {name}")
        if self._session.step != self._step:
            raise InputError(
                f"state view is stale: created at step {self._step}, current step is "
                f"{self._session.step}; read `Simulation.state` again"
            )
        if name not in self._exported:
            view = self._views.get(name) or self._persistent_views.get(name)
            self._arrays[name] = view or self._session.copy_field(name)
            exported = export_array(self._arrays[name])
            if isinstance(exported, np.ndarray) and self._writable:
                exported = StateArray(
                    exported,
                    name,
                    functools.partial(build_template, self._session, self._arrays[name]),
                )
            elif isinstance(exported, np.ndarray):
                exported.flags.writeable = False
            self._exported[name] = exported
        return self._exported[name]

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        """Assigns `values` that broadcast to the field, or a matching array on the same GPU.

        An xarray array broadcasts by dimension name. Masked cells keep their values.
        """
        if not self._writable:
            raise InputError(f"{name}: the state is read-only outside `with simulation.edit()`")
        field = self[name]
        if values is field:
            return
        source: object = values
        if isinstance(values, DeviceArray):
            source = values.copy()
        elif not is_on_gpu(values):
            source = np.empty(field.shape, field.dtype)
            template = (
                build_template(self._session, self._arrays[name]) if is_labelled(values) else None
            )
            values = prepare_assignment(name, values, template, field)
            try:
                np.copyto(source, values)
            except (TypeError, ValueError) as error:
                raise InputError(f"{name}: {error}") from None
        self._arrays[name].write(source)

    def _finish_edit(self) -> dict[str, _core.Array]:
        """Makes all views read-only, and returns the prognostic fields that were accessed."""
        self._writable = False
        for exported in self._exported.values():
            if isinstance(exported, np.ndarray):
                exported.flags.writeable = False
        return {name: array for name, array in self._arrays.items() if name in self._views}
