"""The options of `plot`. The command line and the Python keywords are derived from this table."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

import matplotlib

from barocline.errors import InputError

Position: TypeAlias = float | Literal["mean"]
Interval: TypeAlias = tuple[float, float]
Converter: TypeAlias = Callable[[str, Any], object]

COORDINATE_NAMES = ("x", "y", "height", "lon", "lat", "depth", "radius")
REGION_ALIASES = {"z": "height", "r": "radius"}
PLANE_NAMES = ("xy", "xz", "yz")
"""In the order of their normal axes in `Axis`."""


def parse_number(name: str, value: Any) -> float:  # noqa: ANN401
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name}: expected a finite number, got {value}")


def parse_bounded_number(minimum: float, maximum: float, name: str, value: object) -> float:
    if not minimum <= (number := parse_number(name, value)) <= maximum:
        raise InputError(f"{name}: expected a number from {minimum} to {maximum}, got {value}")
    return number


def parse_choice(choices: Iterable[str], name: str, value: object) -> str:
    if value not in (choices := list(choices)):
        raise InputError(f"{name}: expected one of {', '.join(choices) or '(none)'}, got {value}")
    return str(value)


def parse_text(_name: str, value: object) -> str:
    return str(value)


def parse_flag(name: str, value: object) -> bool:
    if value not in (True, False):
        raise InputError(f"{name}: expected True or False, got {value}")
    return bool(value)


def parse_list(parse_item: Converter, name: str, value: Any) -> tuple[object, ...]:  # noqa: ANN401
    is_single = isinstance(value, str) or not isinstance(value, Iterable)
    items = [value] if is_single or getattr(value, "ndim", 1) == 0 else value
    return tuple(parse_item(name, item) for item in items)


def parse_pair(parse_item: Converter, name: str, value: object) -> tuple[Any, Any]:
    if len(items := parse_list(parse_item, name, value)) != 2:
        raise InputError(f"{name}: expected two values, got {value}")
    return items[0], items[1]


def parse_interval(name: str, value: object) -> Interval:
    lower, upper = parse_pair(parse_number, name, value)
    if lower >= upper:
        raise InputError(f"{name}: expected a minimum below the maximum, got {lower:g}, {upper:g}")
    return lower, upper


def parse_position(name: str, value: object) -> Position:
    return "mean" if isinstance(value, str) and value == "mean" else parse_number(name, value)


def parse_region(name: str, value: object) -> dict[str, Interval]:
    if not isinstance(value, Mapping):
        items = ",".join(map(str, parse_list(parse_text, name, value))).split(",")
        if not all(item.count("=") == item.count(":") == 1 for item in items):
            raise InputError(f"{name}: expected NAME=MIN:MAX,..., got {','.join(items)}")
        value = {key.strip(): text.split(":") for key, text in (item.split("=") for item in items)}
    return {
        parse_choice(COORDINATE_NAMES, name, REGION_ALIASES.get(key, key)): parse_interval(
            f"{name}: {key}", interval
        )
        for key, interval in value.items()
    }


def parse_vector_name(name: str, value: object) -> str | None:
    return value if isinstance(value, str) else "velocity" if parse_flag(name, value) else None


def parse_colormap(name: str, value: object) -> str:
    if isinstance(value, str) and value in matplotlib.colormaps:
        return value
    return parse_choice((key for key in matplotlib.colormaps if key[-2:] != "_r"), name, value)


def declare_option(
    parse: Converter,
    description: str,
    default: object = None,
    flags: tuple[str, ...] = (),
    **argument: object,
) -> Any:  # noqa: ANN401
    """`flags` and `argument` are for argparse; by default the flag is the option's name."""
    metadata = {"parse": parse, "flags": flags, "argument": argument | {"help": description}}
    return field(default=default, metadata=metadata)


def declare_list(parse_item: Converter, description: str, metavar: str, *flags: str) -> Any:  # noqa: ANN401
    parse, description = partial(parse_list, parse_item), f"{description}; may be repeated"
    return declare_option(parse, description, (), flags, action="append", metavar=metavar)


def declare_positions(description: str, *flags: str) -> Any:  # noqa: ANN401
    return declare_list(
        parse_position, f"{description}, or 'mean' for the mean along that axis", "VALUE", *flags
    )


declare_flag = partial(declare_option, parse_flag, default=False, action="store_true")
declare_vector = partial(declare_option, parse_vector_name, nargs="?", const=True, metavar="NAME")


@dataclass(frozen=True)
class PlotOptions:
    figure: tuple[str, ...] = declare_list(
        parse_text, "figure to draw, such as fields or stats (default: all)", "NAME"
    )
    variables: tuple[str, ...] = declare_list(parse_text, "field to draw", "NAME", "--variable")
    statistics: tuple[str, ...] = declare_list(
        parse_text, "time series, profile or spectrum to draw", "NAME", "--statistic"
    )

    time: str | None = declare_option(
        parse_text, "time of the record to draw: 600, 10min, 30d or a date (default: the last)"
    )
    period: tuple[str, str] | None = declare_option(
        partial(parse_pair, parse_text),
        "use only the records of this period",
        nargs=2,
        metavar=("START", "END"),
    )
    mean: bool = declare_flag("draw the time mean of the records")
    time_height: bool = declare_flag(
        "draw time-height diagrams", flags=("--time-height", "--time-depth", "--time-radius")
    )

    plane: tuple[str, ...] = declare_list(
        partial(parse_choice, PLANE_NAMES), "orientation of the sections", "xy|xz|yz"
    )
    x: tuple[Position, ...] = declare_positions("x of a yz section, in metres")
    y: tuple[Position, ...] = declare_positions("y of an xz section, in metres")
    height: tuple[Position, ...] = declare_positions(
        "height of an xy section, in metres", "--height", "--z"
    )
    lon: tuple[Position, ...] = declare_positions("longitude of a section, in degrees east")
    lat: tuple[Position, ...] = declare_positions("latitude of a section, in degrees north")
    depth: tuple[Position, ...] = declare_positions(
        "depth of a map below the sea surface or a shell's outer wall"
    )
    radius: tuple[Position, ...] = declare_positions("radius of a map of a shell")
    region: Mapping[str, Interval] | None = declare_option(
        parse_region,
        "draw only this region, such as lon=-30:10,lat=45:60",
        action="append",
        metavar="NAME=MIN:MAX,...",
    )
    zoom: bool = declare_flag(
        "draw the entire ocean mesh, even for a small plume",
        default=True,
        flags=("--no-zoom",),
        action="store_false",
    )

    vectors: str | None = declare_vector("add arrows of the velocity, or of the vector NAME")
    streamlines: str | None = declare_vector(
        "add streamlines of the velocity, or of the vector NAME"
    )
    log: bool = declare_flag(
        "logarithmic colour scale, or axis of --statistic; symmetric if signed"
    )
    limits: Interval | None = declare_option(  # noqa: RUF009
        parse_interval,
        "limits of the colour scale, or of the axis of --statistic",
        nargs=2,
        metavar=("MIN", "MAX"),
    )
    colormap: str | None = declare_option(
        parse_colormap, "Matplotlib colour map (default: viridis; RdBu_r if signed)", metavar="NAME"
    )

    title: str | None = declare_option(parse_text, "title of the figure; '' for none")
    width: float | None = declare_option(
        partial(parse_bounded_number, 2, 50), "width of the figure", metavar="INCHES"
    )
    format: str | None = declare_option(
        partial(parse_choice, ("png", "pdf", "svg")),
        "file format (default: png)",
        metavar="png|pdf|svg",
    )
    dpi: float | None = declare_option(
        partial(parse_bounded_number, 20, 1200), "dots per inch (default: 130; 300 in PDF and SVG)"
    )
    out: Path | None = declare_option(  # noqa: RUF009
        lambda _name, value: Path(value), "directory of the images (default: DIR)", metavar="PATH"
    )
    movie: str | None = declare_option(
        partial(parse_choice, ("gif", "mp4")),
        "animate the records as a GIF",
        action="store_const",
        const="gif",
    )

    def get_positions(self, coordinate_name: str) -> tuple[Position, ...]:
        return tuple(getattr(self, coordinate_name, ()))

    def list_given(self, *names: str) -> list[str]:
        """Those of the options `names` that differ from their defaults."""
        return [name for name in names if getattr(self, name) != getattr(PlotOptions, name)]


EXCLUSIVE_OPTIONS = {
    "mean": ("time", "movie", "time_height"),
    "time_height": ("time", "movie", "plane", "vectors", "streamlines"),
    "movie": ("format", "statistics"),
    "vectors": ("streamlines",),
}


def parse_options(values: Mapping[str, object]) -> PlotOptions:
    """Converts and validates the options. A value of None selects the default."""
    parsers = {option.name: option.metadata["parse"] for option in fields(PlotOptions)}
    options = PlotOptions(
        **{
            name: parsers[parse_choice(parsers, "option", name)](name, value)
            for name, value in values.items()
            if value is not None
        }
    )
    for name in options.list_given(*EXCLUSIVE_OPTIONS):
        for other in options.list_given(*EXCLUSIVE_OPTIONS[name]):
            raise InputError(f"{name}: expected either {name} or {other}, got both")
    if options.log and options.limits and 0 in options.limits:
        raise InputError("limits: expected nonzero limits for a logarithmic scale, got 0")
    return options
