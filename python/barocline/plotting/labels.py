"""Axis labels, tick labels and titles."""

import math
import re

from matplotlib.axis import Axis as MatplotlibAxis
from matplotlib.ticker import FuncFormatter, NullFormatter, ScalarFormatter

from barocline.plotting.coordinates import Coordinate

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MINUS = "\N{MINUS SIGN}"
TIMES = "\N{MULTIPLICATION SIGN}"
SYMBOLS = {"height": "z", "radius": "r"}
VARIABLE_SYMBOLS = {"theta": "θ", "dens": "\N{GREEK SMALL LETTER RHO}", "pres": "p", "p": "p"} | {
    f"{component}wnd": component for component in "uvw"
}
AXIS_NAMES = {"lon": "longitude", "lat": "latitude", "row": "mesh row", "column": "mesh column"}
MEAN_NAMES = {"lon": "zonal", "lat": "meridional", "radius": "radial"}
KILOMETRE_THRESHOLD_METRES = 5000


def escape_text(text: str) -> str:
    """Keeps Matplotlib from parsing the user's text as mathematics."""
    return text.replace("$", r"\$")


def format_unit(unit: str) -> str:
    """Such as "m s⁻¹" for "m s-1"; empty for a dimensionless quantity."""
    if unit == "1":
        return ""
    unit = re.sub(r"\((\w+)\)(?= |$)", r"\1", unit).replace("degC", "°C")
    return re.sub(r"(?<=[a-zK)])-?\d+\b", lambda match: match[0].translate(SUPERSCRIPTS), unit)


def format_label(name: str, unit: str, exponent: int = 0) -> str:
    factor = f"10{str(exponent).translate(SUPERSCRIPTS)}" if exponent else ""
    unit = (
        f"{factor} {format_unit(unit)}".strip() if format_unit(unit) else factor and TIMES + factor
    )
    return f"{name} [{escape_text(unit)}]" if unit else name


def format_symbol(name: str, long_name: str) -> str:
    """The conventional symbol of a variable that has one, and otherwise its name."""
    if match := re.fullmatch(r"([ub])_(r|theta|phi)", name):
        component = match[2] if match[2] == "r" else f"\\{match[2]}"
        return f"${match[1].replace('b', 'B')}_{component}$"
    if name not in VARIABLE_SYMBOLS:
        return escape_text(name)
    return VARIABLE_SYMBOLS[name] + "\N{PRIME}" * long_name.endswith("perturbation")


def format_number(value: float) -> str:
    return f"{value:.6g}".replace("-", MINUS)


def format_power(value: float, _position: int | None = None) -> str:
    """The tick label of a logarithmic axis."""
    mantissa, exponent = f"{value:.2e}".split("e")
    if abs(int(exponent)) < (2 if abs(float(mantissa)) in (0, 1) else 4):
        return format_number(value)
    factor = {"1.00": "", "-1.00": MINUS}.get(mantissa, f"{float(mantissa):g}{TIMES}")
    return f"{factor}10{str(int(exponent)).translate(SUPERSCRIPTS)}"


def format_angle(name: str, degrees: float) -> str:
    """Such as "30°W" for the coordinate `name` "lon"."""
    if name == "lon":
        degrees = (degrees + 180) % 360 - 180
    degrees = round(float(degrees), 4)
    hemisphere = ("EW" if name == "lon" else "NS")[degrees < 0] if degrees % 180 else ""
    return f"{abs(degrees):g}°{hemisphere}"


def get_display_unit(*coordinates: Coordinate) -> tuple[str, float]:
    """The common unit of the axes of `coordinates`, and its size in their own unit."""
    size = max(abs(coordinate.edges).max() for coordinate in coordinates)
    first = coordinates[0]
    if first.unit == "m" and first.name != "depth" and size > KILOMETRE_THRESHOLD_METRES:
        return "km", 1000
    return ("km", 1e5) if first.unit == "cm" and size > 1e5 else (first.unit, 1)


def format_position(coordinate: Coordinate, position: float) -> str:
    if coordinate.unit.startswith("degrees"):
        return format_angle(coordinate.name, round(position, 2))
    unit, size = get_display_unit(coordinate)
    value = format_number(float(f"{position / size:.4g}"))
    name = (
        "depth"
        if coordinate.name == "depth"
        else f"{SYMBOLS.get(coordinate.name, coordinate.name)} ="
    )
    return f"{name} {value} {format_unit(unit)}".strip()


def format_mean(coordinate: Coordinate) -> str:
    if coordinate.name in ("height", "depth"):
        return "vertical mean"
    adjective = MEAN_NAMES.get(coordinate.name)
    return f"{adjective} mean" if adjective else f"mean along {coordinate.name}"


def label_coordinate_axis(axis: MatplotlibAxis, name: str, unit: str, note: str = "") -> None:
    if unit == "degrees":
        axis.set_major_formatter(FuncFormatter(lambda value, _: format_angle(name, value)))
        unit = "1"
    axis.set_label_text(format_label(SYMBOLS.get(name, AXIS_NAMES.get(name, name)), unit) + note)


def label_value_axis(axis: MatplotlibAxis, name: str, unit: str) -> None:
    """Moves a common factor and offset of the tick labels into the label of the axis.

    `name` is Matplotlib text, in which the user's text must be escaped.
    """
    lower, upper = sorted(axis.get_view_interval())
    if axis.get_scale() in ("log", "symlog"):
        axis.set_major_formatter(FuncFormatter(format_power))
        has_few_decades = lower > 0 and upper < 10 * lower
        axis.set_minor_formatter(
            FuncFormatter(format_power) if has_few_decades else NullFormatter()
        )
        axis.set_label_text(format_label(name, unit))
        return
    offset = 0.0
    if upper - lower < 1e-4 * abs(upper):
        offset = round((lower + upper) / 2, -math.ceil(math.log10(upper - lower)))
        name = f"{name} {MINUS if offset > 0 else '+'} {abs(offset):.15g}".strip()
    exponent = math.floor(math.log10(max(abs(lower - offset), abs(upper - offset))))
    exponent = 0 if -3 < exponent < 4 else exponent
    if offset or exponent:
        axis.set_major_formatter(
            FuncFormatter(lambda x, _: format_number(round((x - offset) / 10.0**exponent, 5) + 0))
        )
    else:
        axis.set_major_formatter(ScalarFormatter(useOffset=False))
    axis.set_label_text(format_label(name, unit, exponent).strip())
