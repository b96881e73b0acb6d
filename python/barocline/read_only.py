"""Dicts and lists that reject changes, for settings that a running simulation cannot follow."""

from typing import Any, NoReturn


def reject_change(*_arguments: object, **_options: object) -> NoReturn:
    raise TypeError(
        "Simulation.settings is read-only; pass the changed keys to a new Simulation as `settings`"
    )


class ReadOnlyDict(dict[str, Any]):
    __setitem__ = __delitem__ = __ior__ = reject_change
    clear = pop = popitem = setdefault = update = reject_change

    def copy(self) -> dict[str, Any]:
        return {key: make_writable(value) for key, value in self.items()}

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (self.copy(),)


class ReadOnlyList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = reject_change
    append = clear = extend = insert = pop = remove = reverse = sort = reject_change

    def __reduce__(self) -> tuple[object, ...]:
        return list, (self.copy(),)


def make_read_only(table: dict[str, Any]) -> dict[str, Any]:
    """The result compares equal to `table`. A copy or a pickle of it is writable again."""

    def convert_value(value: object) -> object:
        if isinstance(value, dict):
            return make_read_only(value)
        return ReadOnlyList(value) if isinstance(value, list) else value

    return ReadOnlyDict({key: convert_value(value) for key, value in table.items()})


def make_writable(value: object) -> object:
    return value.copy() if isinstance(value, dict | list) else value
