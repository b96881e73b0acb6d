"""Line plots of time series, profiles and spectra."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from barocline.plotting.colour_scales import ValueRange, compute_linear_threshold
from barocline.plotting.coordinates import Array, Axis, Coordinate, make_coordinate
from barocline.plotting.fields import Variable, average_records
from barocline.plotting.grids import Grid, ShellGrid, find_axis
from barocline.plotting.labels import (
    format_number,
    format_symbol,
    format_unit,
    get_display_unit,
    label_coordinate_axis,
    label_value_axis,
)
from barocline.plotting.layout import PanelLayout, PanelShape, split_rows
from barocline.plotting.options import PlotOptions
from barocline.plotting.records import Records, Timeline
from barocline.plotting.selection import select_summary_series

MAX_PANELS, MAX_MARKED_POINTS = 48, 40
FORCE_SUFFIX = "_force_by_degree"
SHELL_TRANSPORTS = {
    f"{kind}_flux": title
    for title, kinds in {
        "outward heat transport": ("conductive", "convective", "heating"),
        "outward mechanical and magnetic energy transport": ("kinetic", "viscous", "poynting"),
    }.items()
    for kind in kinds
}


@dataclass(frozen=True)
class Curve:
    variable: Variable
    group: str
    """The curves of a group share a panel."""
    title: str
    coordinate: Coordinate
    values: Array
    unit: str
    label: str = ""
    is_logarithmic: bool = False
    has_logarithmic_coordinate: bool = False

    def is_constant(self) -> bool:
        return ValueRange().extend(self.values).is_uniform(self.variable)


def is_time_series(variable: Variable) -> bool:
    return variable.name not in ("time", "step") and variable.dimensions == ("time",)


def is_profile(variable: Variable) -> bool:
    """Whether `variable` depends on time and on one vertical or radial coordinate."""
    if variable.ndim != 2 or variable.dimensions[0] != "time":
        return False
    return find_axis(variable.group(), variable.dimensions[1]) == Axis.Z


def is_force_spectrum(variable: Variable) -> bool:
    return variable.dimensions == ("time", "degree") and variable.name.endswith(FORCE_SUFFIX)


def is_spectrum(variable: Variable) -> bool:
    has_modes = variable.dimensions in (("time", "degree"), ("time", "order"))
    return has_modes and not is_force_spectrum(variable)


def read_levels(grid: Grid, profile: Variable) -> Coordinate:
    return grid.read_cropped_coordinate(Axis.Z, profile.dimensions[1])


def read_mean(variable: Variable, records: Records) -> Array:
    return average_records((np.array(variable[n], np.float64) for n in records.indices), records)


def read_series(variable: Variable, grid: Grid, timeline: Timeline) -> Curve:
    """A total is relative to its first value, and a minimum shares a panel with its maximum."""
    times, name = timeline.make_coordinate(), variable.name
    values = np.array(variable[:], np.float64)[times.indices]
    curve = Curve(variable, name, variable.long_name, times, values, variable.units)
    stem, _, suffix = name.rpartition("_")
    if suffix in ("min", "max") and {f"{stem}_min", f"{stem}_max"} <= grid.data.variables.keys():
        title = "range of " + curve.title.partition(" ")[2]
        return replace(curve, group=stem, title=title, label=suffix)
    is_total = "total" in variable.long_name or "total" in (stem, suffix)
    if is_total and not grid.options.log and np.ptp(values) < 0.01 * abs(values[0]):
        start = f"{format_number(values[0])} {format_unit(curve.unit)}".strip()
        return replace(
            curve, title=f"{curve.title}, change from {start}", values=values - values[0]
        )
    return curve


def read_profile(variable: Variable, grid: Grid, timeline: Timeline) -> Curve:
    """The parts of a flux share the panel of their sum. A shell's fluxes are integrated."""
    levels, name = read_levels(grid, variable), variable.name
    values = read_mean(variable, timeline.select_records())[levels.indices]
    curve = Curve(variable, name, variable.long_name, levels, values, variable.units)
    if isinstance(grid, ShellGrid) and name in SHELL_TRANSPORTS:
        return replace(
            curve,
            group="power",
            title=SHELL_TRANSPORTS[name],
            values=4 * math.pi * levels.points**2 * values,
            unit=curve.unit.replace(" cm-2", ""),
            label=name.removesuffix("_flux"),
        )
    stem, _, suffix = name.rpartition("_")
    if suffix in ("resolved", "subgrid"):
        return replace(curve, group=stem, title=curve.title.partition(" ")[2], label=suffix)
    return replace(curve, label="total") if f"{name}_resolved" in grid.data.variables else curve


def read_spectrum(variable: Variable, grid: Grid, timeline: Timeline) -> Curve:
    """Omits the modes that symmetry leaves at the level of rounding errors."""
    values, dimension = read_mean(variable, timeline.select_records()), variable.dimensions[1]
    is_shown = values >= 1e-20 * values.max()
    modes = make_coordinate("degree or order", "1", grid.data[dimension][:][is_shown])
    group, title = variable.name.removesuffix(f"_by_{dimension}"), variable.long_name
    title, label = title.removesuffix(f" by {dimension}"), f"by {dimension}"
    return Curve(variable, group, title, modes, values[is_shown], variable.units, label, True)


def read_force(variable: Variable, grid: Grid, timeline: Timeline) -> Curve:
    """The root mean square by degree, without the hydrostatic balance of degree 0."""
    values = read_mean(variable, timeline.select_records())[1:]
    is_shown = values >= 1e-20 * values.max()
    return Curve(
        variable,
        group="force",
        title="root mean square of each force",
        coordinate=make_coordinate("degree", "1", grid.data["degree"][1:][is_shown]),
        values=np.sqrt(values[is_shown]),
        unit=variable.units.removeprefix("(").removesuffix(")^2"),
        label=variable.name.removesuffix(FORCE_SUFFIX),
        is_logarithmic=True,
        has_logarithmic_coordinate=True,
    )


@dataclass(frozen=True)
class CurveKind:
    is_member: Callable[[Variable], bool]
    read_curve: Callable[[Variable, Grid, Timeline], Curve]


CURVE_KINDS = {
    "stats": CurveKind(is_time_series, read_series),
    "profiles": CurveKind(is_profile, read_profile),
    "spectra": CurveKind(is_spectrum, read_spectrum),
    "forces": CurveKind(is_force_spectrum, read_force),
}


def draw_statistics(kind_name: str, grid: Grid, timeline: Timeline, title: str) -> Figure | None:
    """None if the file has no such statistics, or a series would have one point."""
    kind, options = CURVE_KINDS[kind_name], grid.options
    variables = list(filter(kind.is_member, grid.data.variables.values()))
    if options.region:
        grid.check_coordinate_names()
    if options.statistics:
        variables = [v for name in options.statistics for v in variables if v.name == name]
    elif options.list_given("log", "limits"):  # these then apply to the fields
        options = replace(options, log=False, limits=None)
        grid = type(grid)(grid.data, options)
    if not variables or (kind_name == "stats" and len(timeline.indices) < 2):
        return None
    groups: dict[tuple[str, str], list[Curve]] = {}
    for variable in variables:
        curve = kind.read_curve(variable, grid, timeline)
        groups.setdefault((curve.group, curve.title), []).append(curve)
    panels, footnote = list(groups.values()), ""
    if not options.statistics:
        panels, footnote = select_default_panels(panels)
    if kind_name != "stats":
        title += f"\n{timeline.format_records(timeline.select_records())}"
    return draw_panels(panels, options, title, footnote)


def select_default_panels(panels: list[list[Curve]]) -> tuple[list[list[Curve]], str]:
    """Also returns the footnote on the curves that are not drawn."""
    names = [curve.variable.name for curves in panels for curve in curves]
    varying = [curves for curves in panels if not all(map(Curve.is_constant, curves))]
    selected = varying or panels[:1]
    if len(varying) > MAX_PANELS:
        summary = select_summary_series(names)
        selected = [curves for curves in varying if curves[0].variable.name in summary] or varying
    drawn = {curve.variable.name for curves in selected[:MAX_PANELS] for curve in curves}
    omitted = [name for name in names if name not in drawn]
    if len(varying) > MAX_PANELS:
        return selected[:MAX_PANELS], f"{len(omitted)} more are not drawn; see --statistic"
    return selected, f"Constant, and not drawn: {', '.join(omitted)}" if omitted else ""


def draw_panels(
    panels: Sequence[Sequence[Curve]], options: PlotOptions, title: str, footnote: str = ""
) -> Figure:
    is_vertical = panels[0][0].coordinate.name in ("height", "depth")
    shapes = [
        PanelShape(format_panel_title(curves), 1.25 if is_vertical else 0.55) for curves in panels
    ]
    rows = split_rows(shapes, 5 if is_vertical else 2 if len(shapes) < 5 else 3)
    layout = PanelLayout(rows, options, title, footnote, 2.8 if is_vertical else 2.2)
    for axes, curves in zip(layout.axes, panels, strict=True):
        draw_curves(axes, curves, is_vertical, options)
    return layout.figure


def format_panel_title(curves: Sequence[Curve]) -> str:
    """A single curve has no legend, so its label is part of the title."""
    label = curves[0].label if len(curves) == 1 else ""
    return ", ".join(filter(None, (curves[0].title, label)))


def draw_curves(
    axes: Axes, curves: Sequence[Curve], is_vertical: bool, options: PlotOptions
) -> None:
    first = curves[0]
    unit, size = get_display_unit(first.coordinate)
    for curve in curves:
        data = (curve.coordinate.points / size, curve.values)[:: -1 if is_vertical else 1]
        has_markers = curve.is_logarithmic or len(curve.values) <= MAX_MARKED_POINTS
        axes.plot(*data, marker="." if has_markers else "", markersize=4, label=curve.label)
    value_name, coordinate_name = "xy" if is_vertical else "yx"
    values = ValueRange().extend(np.concatenate([curve.values for curve in curves]))
    if (options.log or first.is_logarithmic) and values.magnitude > 0:
        set_scale = axes.set_xscale if is_vertical else axes.set_yscale
        if (options.limits or (values.minimum,))[0] < 0:
            set_scale("symlog", linthresh=compute_linear_threshold(values.magnitude))
        else:
            set_scale("log", nonpositive="mask")
    elif is_vertical:
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if first.has_logarithmic_coordinate:
        axes.set_xscale("log")
    elif first.is_logarithmic:
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    if options.limits:
        axes.set(**{f"{value_name}lim": options.limits})
    if not first.is_logarithmic:
        limits = first.coordinate.edges[[0, -1]] / size
        axes.set(
            **{f"{coordinate_name}lim": limits[:: -1 if first.coordinate.name == "depth" else 1]}
        )
    value_axis, coordinate_axis = (axes.xaxis, axes.yaxis)[:: 1 if is_vertical else -1]
    label_coordinate_axis(coordinate_axis, first.coordinate.name, unit)
    name = first.group if len(curves) > 1 else first.variable.name
    label_value_axis(value_axis, format_symbol(name, first.variable.long_name), first.unit)
    axes.grid(linewidth=0.4, alpha=0.5)
    if len(curves) > 1:
        axes.legend(fontsize="small", ncols=2 if first.has_logarithmic_coordinate else 1)
