"""Assignment to the state that respects dimension names and masks, which NumPy ignores."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from barocline.errors import InputError

if TYPE_CHECKING:
    import xarray

    TemplateBuilder: TypeAlias = Callable[[], xarray.DataArray | None]

# ruff: noqa: ANN401 (NumPy's protocols take any object)


def is_labelled(values: object) -> bool:
    """Whether `values` is an xarray or pandas array with at least one dimension."""
    return hasattr(values, "to_numpy") and getattr(values, "ndim", 0) > 0


def align_values(name: str, values: Any, template: "xarray.DataArray | None") -> Any:
    """Labelled `values` as a NumPy array that broadcasts to `template`; others as they are."""
    if not is_labelled(values):
        return values
    from barocline.alignment import align_to_template  # xarray is slow to import

    return align_to_template(name, values, template)


def prepare_assignment(
    name: str, values: Any, template: "xarray.DataArray | None", current: ArrayLike
) -> Any:
    """`values` aligned to `template`, with the `current` values in its masked cells."""
    if not np.ma.is_masked(values):
        return align_values(name, values, template)
    try:
        return np.where(np.ma.getmaskarray(values), np.asarray(current), np.ma.getdata(values))
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


class StateArray(np.ndarray[Any, Any]):
    """An editable state field, or a view of one, that aligns operands by dimension name."""

    _name = "state"
    _build_template: "TemplateBuilder | None" = None
    """None for a view whose dimensions are unknown, such as a reshaped one."""

    def __new__(
        cls, array: NDArray[Any], name: str, build_template: "TemplateBuilder | None"
    ) -> Self:
        view = array.view(cls)
        view._name, view._build_template = name, build_template
        return view

    def __reduce__(self) -> Any:
        return np.asarray(self).__reduce__()

    def __getitem__(self, key: Any) -> Any:
        key = self._align_key(key)
        selected = np.asarray(self)[key]
        if not isinstance(selected, np.ndarray):
            return selected
        parts = key if isinstance(key, tuple) else (key,)
        is_basic = all(isinstance(part, int | np.integer | slice) or part is ... for part in parts)

        def build_template() -> "xarray.DataArray | None":
            template = self._get_template() if is_basic else None
            return None if template is None else template[key]

        return StateArray(selected, self._name, build_template)

    def __setitem__(self, key: Any, values: Any) -> None:
        key = self._align_key(key)
        if is_labelled(values) or np.ma.is_masked(values):
            target = self[key]
            template = target._get_template() if isinstance(target, StateArray) else None
            values = prepare_assignment(self._name, values, template, target)
        np.asarray(self)[key] = values

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        inputs = tuple(map(self._align_operand, inputs))
        if "where" in options:
            options["where"] = self._align_operand(options["where"])
        outputs = options.get("out")
        if outputs is None:
            return getattr(ufunc, method)(*inputs, **options)
        if method == "__call__" and any(map(np.ma.is_masked, inputs)):
            for operand in inputs:
                options["where"] = options.get("where", True) & ~np.ma.getmaskarray(operand)
            inputs = tuple(map(np.ma.getdata, inputs))
        options["out"] = tuple(map(self._align_operand, outputs))
        getattr(ufunc, method)(*inputs, **options)
        return outputs[0] if len(outputs) == 1 else outputs

    def _get_template(self) -> "xarray.DataArray | None":
        return self._build_template() if self._build_template else None

    def _align_operand(self, operand: Any) -> Any:
        if is_labelled(operand):
            return align_values(self._name, operand, self._get_template())
        return np.asarray(operand) if isinstance(operand, StateArray) else operand

    def _align_key(self, key: Any) -> Any:
        if is_labelled(key) and np.asarray(key).dtype == bool:
            return np.broadcast_to(self._align_operand(key), self.shape)
        return key
