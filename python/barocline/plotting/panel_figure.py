"""A figure of coloured panels, which can display any record with fixed scales."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm

from barocline.plotting.colour_scales import ColourScale, ValueRange, make_colour_scale
from barocline.plotting.coordinates import Array, Axis
from barocline.plotting.fields import Variable
from barocline.plotting.labels import (
    escape_text,
    format_number,
    format_symbol,
    format_unit,
    label_value_axis,
)
from barocline.plotting.layout import PanelLayout, PanelShape, split_rows
from barocline.plotting.obstacles import Obstacles
from barocline.plotting.options import PlotOptions
from barocline.plotting.projections import Projection
from barocline.plotting.records import Records
from barocline.plotting.vectors import VectorOverlay

# A plane whose span is below this fraction of another plane's shows only rounding errors.
MIN_RELATIVE_SPAN = 1e-6


@dataclass
class Panel:
    variable: Variable
    name: str
    location: str
    projection: Projection
    read_values: Callable[[Records], Array]
    is_requested: bool
    """Whether the options name this plane. Other panels are omitted if they are uniform."""
    normal: Axis | None = None
    """None for a time-height diagram."""
    overlay: VectorOverlay | None = None
    obstacles: Obstacles | None = None
    marked_rows: list[float] = field(default_factory=list)
    """The positions of the vertical sections of the same field, which a map shows as lines."""
    marked_columns: list[float] = field(default_factory=list)
    value_range: ValueRange = field(default_factory=ValueRange)

    def measure_range(self, frames: Sequence[Records]) -> None:
        for records in frames:
            self.value_range = self.value_range.extend(self.read_values(records))

    def is_uniform(self) -> bool:
        return self.value_range.is_uniform(self.variable)

    def format_uniform_value(self) -> str:
        if self.value_range.minimum > self.value_range.maximum:
            return f"{self.name} has no values"
        value = format_number(self.value_range.maximum)
        return f"{self.name} = {value} {format_unit(self.variable.units)}".strip()

    def make_shape(self) -> PanelShape:
        title = ", ".join(filter(None, (self.variable.long_name, self.location)))
        return PanelShape(
            title, self.projection.aspect_ratio, True, self.projection.has_axis_labels
        )


def select_informative_panels(panels: Sequence[Panel]) -> list[Panel]:
    """Those panels of one field that vary or were requested."""
    min_span = MIN_RELATIVE_SPAN * max(panel.value_range.span for panel in panels)
    return [
        panel
        for panel in panels
        if panel.is_requested or (not panel.is_uniform() and panel.value_range.span > min_span)
    ]


def arrange_rows(groups: Sequence[Sequence[Panel]]) -> list[list[Panel]]:
    """A field with several panels fills a row, and the single panels follow."""
    rows = [list(group) for group in groups if len(group) > 1]
    singles = [group[0] for group in groups if len(group) == 1]
    if singles:
        width = np.mean([1 / panel.projection.aspect_ratio for panel in singles])
        column_count = 1 if width > 3.3 else 2 if width > 1.25 else 3
        rows += map(list, split_rows(singles, min(column_count, max(map(len, rows), default=3))))
    return rows


class PanelFigure:
    def __init__(
        self,
        groups: Sequence[Sequence[Panel]],
        frames: Sequence[Records],
        format_title: Callable[[Records], str],
        options: PlotOptions,
    ) -> None:
        """`groups` has the panels of each field, with their ranges measured over `frames`."""
        self.frames, self._format_title = frames, format_title
        selections = [select_informative_panels(group) for group in groups]
        # A uniform field is drawn if it was named, or if there is nothing else to draw.
        for n, group in enumerate(groups):
            if not selections[n] and (options.variables or not any(selections)):
                selections[n] = [group[0]]
        drawn = {panel.name for selection in selections for panel in selection}
        omitted = {g[0].format_uniform_value(): None for g in groups if g[0].name not in drawn}
        footnote = f"Uniform, and not drawn: {'; '.join(omitted)}" if omitted else ""
        rows = arrange_rows([selection for selection in selections if selection])
        shapes = [[panel.make_shape() for panel in row] for row in rows]
        self._layout = PanelLayout(shapes, options, format_title(frames[-1]), footnote)
        self.figure = self._layout.figure
        panels = [panel for row in rows for panel in row]
        self._views = [
            PanelView(panel, axes, self._layout.add_colour_bar_axes(axes), frames, options)
            for panel, axes in zip(panels, self._layout.axes, strict=True)
        ]
        min_speed = MIN_RELATIVE_SPAN * max(view.max_speed for view in self._views)
        for view in self._views:  # no vectors on a no-slip wall
            view.max_speed *= view.max_speed > min_speed
        self.show_records(frames[-1])

    def show_records(self, records: Records) -> None:
        for view in self._views:
            view.show_records(records)
        self._layout.set_title(self._format_title(records))


class PanelView:
    """The axes of a panel, and its scales."""

    def __init__(
        self,
        panel: Panel,
        axes: Axes,
        colour_bar_axes: Axes,
        frames: Sequence[Records],
        options: PlotOptions,
    ) -> None:
        self._panel, self._axes = panel, axes
        self._scale = make_colour_scale(panel.variable, panel.value_range, options)
        if panel.obstacles:
            panel.obstacles.draw_cells(axes, panel.projection)
        panel.projection.configure_axes(axes)
        self._mark_sections()
        add_colour_bar(colour_bar_axes, self._scale, panel)
        self.max_speed = 0.0
        if panel.overlay:
            speeds = (panel.overlay.compute_sample(axes, records).speed for records in frames)
            self.max_speed = max(float(np.nan_to_num(speed).max()) for speed in speeds)
        if panel.is_uniform() and not self.max_speed:
            text, box = escape_text(panel.format_uniform_value()), {"facecolor": "white"}
            axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", bbox=box)
        self._static_artists = set(axes.get_children())

    def _mark_sections(self) -> None:
        panel = self._panel
        x, y = panel.projection.project(np.array(panel.marked_rows), np.array(panel.marked_columns))
        for positions, draw_line in ((x, self._axes.axvline), (y, self._axes.axhline)):
            for position in positions:
                draw_line(position, color="white", gapcolor="0.2", dashes=(5, 5), linewidth=0.5)

    def show_records(self, records: Records) -> None:
        panel, axes = self._panel, self._axes
        for artist in set(axes.get_children()) - self._static_artists:
            artist.remove()
        values = panel.read_values(records)
        if isinstance(self._scale.norm, LogNorm):  # zero would look like a missing value
            values = np.maximum(values, 0.5 * self._scale.lower)
        panel.projection.draw_values(axes, values, self._scale)
        if panel.overlay:
            sample = panel.overlay.compute_sample(axes, records)
            colour = select_contrasting_colour(self._scale, values)
            panel.overlay.draw_sample(axes, sample, self.max_speed, colour)


def add_colour_bar(axes: Axes, scale: ColourScale, panel: Panel) -> None:
    """An end of the bar is pointed if values exceed it."""
    values = panel.value_range
    is_below, is_above = values.minimum < scale.lower, values.maximum > scale.upper
    extend = (("neither", "max"), ("min", "both"))[is_below][is_above]
    axes.figure.colorbar(ScalarMappable(scale.norm, scale.cmap), cax=axes, extend=extend)
    if axes.get_yscale() == "linear":
        axes.locator_params(axis="y", nbins=8, steps=[1, 2, 5, 10])
    symbol = format_symbol(panel.name, panel.variable.long_name)
    label_value_axis(axes.yaxis, symbol, panel.variable.units)


def select_contrasting_colour(scale: ColourScale, values: Array) -> str:
    finite = values[np.isfinite(values)]
    red, green, blue, _ = scale.cmap(
        scale.norm(np.array([np.median(finite) if finite.size else 0]))
    )[0]
    return "black" if 0.3 * red + 0.6 * green + 0.1 * blue > 0.45 else "white"
