"""Converts Python values to the TOML values of a case."""

import functools
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeAlias

from barocline import _core
from barocline.errors import InputError
from barocline.times import Date, Epoch, decode_times

Settings: TypeAlias = Mapping[str, Any]
CaseName: TypeAlias = str | os.PathLike[str]
EncodedCase: TypeAlias = tuple[CaseName | None, str, list[str]]

MAX_NESTING_DEPTH = 8


class ArrayStore:
    """A temporary directory for array files, which exists from its first use to its deletion."""

    @functools.cached_property
    def _directory(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="barocline-")

    def add_array(self, key: str, value: object) -> dict[str, Any]:
        """Returns the `{file, variable}` table that replaces `value`."""
        from barocline.array_files import write_array_setting  # xarray is slow to import

        return write_array_setting(key, value, Path(self._directory.name))


def encode_case(case: CaseName | Settings, settings: Settings, arrays: ArrayStore) -> EncodedCase:
    """The case's name or TOML, and the settings as `--set` takes them. None restores a default."""
    name, table = (None, case) if isinstance(case, Mapping) else (case, {})
    case_values, overrides = (
        [(key, decode_setting(key, value, arrays)) for key, value in flatten_settings(source)]
        for source in (table, settings)
    )

    def encode(count_seconds: Callable[[str, Date], float]) -> EncodedCase:
        def to_text(key: str, value: object) -> str:
            def encode_date(date: Date) -> object:
                return count_seconds(key, date) if is_model_time(key) else str(date)

            return "" if value is None else to_toml(key, value, encode_date)

        toml = "".join(
            f"{json.dumps(key, ensure_ascii=False)} = {to_text(key, value)}\n"
            for key, value in case_values
            if value is not None
        )
        return name, toml, [f"{key}={to_text(key, value)}" for key, value in overrides]

    dates = [
        item
        for key, value in case_values + overrides
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, Date) and is_model_time(key)
    ]
    if not dates:
        return encode(lambda key, date: 0)
    # The epoch may come from input files, so only the model knows it. To get a valid case to ask
    # it with, each date is replaced by its position in time order.
    dates.sort(key=lambda date: (date.fields, date.fraction))
    epoch = Epoch(*_core.find_epoch(*encode(lambda key, date: dates.index(date) + 1)))
    return encode(lambda key, date: date.count_seconds(key, epoch))


def resolve_array_files(session: _core.Session, out: str | os.PathLike[str] | None) -> str:
    """The text of the session's case, with absolute paths for its array files."""
    text = session.get_case_text()
    for name, source in session.list_array_files().items():
        path = source if out is None else Path(out, name).absolute()
        text = text.replace(json.dumps(name), json.dumps(str(path), ensure_ascii=False))
    return text


def is_model_time(key: str) -> bool:
    """Whether `key` takes instants, in seconds since the epoch. `time.start` is the epoch."""
    return key.lower().endswith((".start", ".end", ".times")) and key.lower() != "time.start"


def is_field_key(key: str) -> bool:
    """Whether `key` takes a field, a profile or a factor in any model."""
    return any(fnmatchcase(key.lower(), pattern) for pattern in _core.list_field_keys())


def is_input_table(table: Settings) -> bool:
    """Whether `table` is one key's value, such as `{file, variable}` or `{z, values}`."""
    return any(not isinstance(table.get(name, {}), Mapping) for name in ("variable", "values"))


def decode_setting(key: str, value: object, arrays: ArrayStore) -> object:
    shape = getattr(value.get("values") if isinstance(value, Mapping) else value, "shape", ())
    if shape and is_field_key(key):
        value = arrays.add_array(key, value)
    elif len(shape) > 1:
        raise InputError(
            f"{key}: expected a scalar or a list, or a key that takes a field, got an array of "
            f"shape {shape}"
        )
    if isinstance(value, Mapping):
        return {name: decode_times(key, item) for name, item in value.items()}
    return decode_times(key, value)


def flatten_settings(table: Settings, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if prefix.count(".") > MAX_NESTING_DEPTH:
        raise InputError(
            f"{prefix[:-1]}: expected at most {MAX_NESTING_DEPTH} nested tables, got more"
        )
    for key, value in table.items():
        if isinstance(value, Mapping) and value and not is_input_table(value):
            yield from flatten_settings(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def to_toml(key: str, value: object, encode_date: Callable[[Date], object]) -> str:
    if isinstance(value, Mapping):
        items = (f"{name} = {to_toml(key, item, encode_date)}" for name, item in value.items())
        return "{" + ", ".join(items) + "}"

    def encode_object(item: object) -> object:
        if isinstance(item, Date):
            return encode_date(item)
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        raise ValueError(item)

    try:
        # JSON's numbers, strings and arrays are TOML's too.
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=encode_object)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"{key}: expected a finite number, text, list or table, got {value!r}"
        ) from error
