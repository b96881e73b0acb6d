"""Arranges panels of fixed aspect ratio in rows.

Margins are fixed, because automatic layout takes seconds and moves panels between movie frames.
"""

import string
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from barocline.errors import InputError
from barocline.plotting.labels import escape_text
from barocline.plotting.options import PlotOptions

Item = TypeVar("Item")

DEFAULT_WIDTH_INCHES, MIN_WIDTH_INCHES = 14.0, 5.0
MAX_PANEL_HEIGHT_INCHES, MIN_PANEL_INCHES = 3.4, 0.6
# Margins, in multiples of the font size.
LABELS_MARGIN, BARE_MARGIN, BOTTOM_MARGIN, COLOUR_BAR_MARGIN = 5.8, 1.0, 3.9, 7.6
LINE_HEIGHT, CHARACTER_WIDTH = 1.25, 0.56


@dataclass(frozen=True)
class PanelShape:
    title: str
    aspect_ratio: float
    """The height divided by the width."""
    has_colour_bar: bool = False
    has_axis_labels: bool = True

    @property
    def left_margin(self) -> float:
        return get_font_inches() * (LABELS_MARGIN if self.has_axis_labels else BARE_MARGIN)

    @property
    def right_margin(self) -> float:
        return get_font_inches() * (COLOUR_BAR_MARGIN if self.has_colour_bar else 1.6)


def get_font_inches() -> float:
    return float(matplotlib.rcParams["font.size"]) / 72


def measure_axes_inches(axes: Axes) -> tuple[float, float]:
    return axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi


def wrap_text(text: str, width_inches: float) -> str:
    count = max(8, int(width_inches / (CHARACTER_WIDTH * get_font_inches())))
    return "\n".join(textwrap.fill(line, count) for line in text.splitlines())


def measure_text_height(text: str) -> float:
    return len(text.splitlines()) * LINE_HEIGHT * get_font_inches()


def compute_row_width(row: Sequence[PanelShape], height: float) -> float:
    return sum(p.left_margin + height / p.aspect_ratio + p.right_margin for p in row)


def fit_panel_height(row: Sequence[PanelShape], width: float) -> float:
    return (width - compute_row_width(row, 0)) / sum(1 / panel.aspect_ratio for panel in row)


def split_rows(panels: Sequence[Item], column_count: int) -> list[Sequence[Item]]:
    """Rows of at most `column_count` panels, and as few columns as that number of rows allows."""
    row_count = -(-len(panels) // column_count)
    column_count = -(-len(panels) // row_count)
    return [panels[n : n + column_count] for n in range(0, len(panels), column_count)]


class PanelLayout:
    def __init__(
        self,
        rows: Sequence[Sequence[PanelShape]],
        options: PlotOptions,
        title: str,
        footnote: str = "",
        max_panel_height: float = MAX_PANEL_HEIGHT_INCHES,
    ) -> None:
        """A row that is too wide for the option `width` is split."""
        width = options.width or DEFAULT_WIDTH_INCHES
        rows = [part for row in rows for part in self._split_to_fit(row, width)]
        height = min(fit_panel_height(row, width) for row in rows)
        if height <= 0:
            minimum = max(compute_row_width(row, MIN_PANEL_INCHES) for row in rows)
            raise InputError(f"width: expected at least {minimum:.1f} inches, got {width:g}")
        # Columns are aligned unless that makes the panels much smaller.
        columns = [[row[n] for row in rows if n < len(row)] for n in range(max(map(len, rows)))]
        widest = [max(column, key=lambda p: compute_row_width([p], height)) for column in columns]
        if is_aligned := fit_panel_height(widest, width) > 0.85 * height:
            height = fit_panel_height(widest, width)
        cells = [widest] * len(rows) if is_aligned else rows
        if not options.width:
            height = min(height, max_panel_height)
            width = max(MIN_WIDTH_INCHES, *(compute_row_width(row, height) for row in cells))
        self._options, self._width, em = options, width, get_font_inches()
        heights = [height] * len(rows)
        if options.width and len(widest) == 1 < len(rows):  # each panel can fill the width
            heights = [max(height, min(fit_panel_height(r, width), max_panel_height)) for r in rows]
            cells = rows
        indent = (width - max(map(compute_row_width, cells, heights))) / 2
        letters = iter(string.ascii_lowercase if 1 < sum(map(len, rows)) <= 26 else "")
        top = measure_text_height(self._format_title(title)) + 0.5 * em
        boxes = []
        for row, row_cells, height in zip(rows, cells, heights, strict=True):
            titles = [
                wrap_text(
                    f"({letter}) {panel.title}" if (letter := next(letters, "")) else panel.title,
                    height / panel.aspect_ratio + panel.right_margin - em,
                )
                for panel in row
            ]
            top += max(map(measure_text_height, titles)) + 0.8 * em + height
            left = indent
            for panel, cell, text in zip(row, row_cells, titles, strict=False):
                boxes.append(
                    (left + panel.left_margin, top, height / panel.aspect_ratio, height, text)
                )
                left += compute_row_width([cell], height)
            top += em * (BOTTOM_MARGIN if any(panel.has_axis_labels for panel in row) else 2.8)
        footnote = wrap_text(footnote, width - 2 * em)
        total = top + measure_text_height(footnote) + (0.5 * em if footnote else 0)
        self.figure = Figure(figsize=(width, total))
        self.figure.set_layout_engine("none")
        if footnote:
            self.figure.text(em / width, 0.5 * em / total, escape_text(footnote), color="0.35")
        self.axes: list[Axes] = []
        for left, bottom, panel_width, height, text in boxes:
            box = (left / width, 1 - bottom / total, panel_width / width, height / total)
            self.axes.append(self.figure.add_axes(box))
            self.axes[-1].set_title(escape_text(text), loc="left", y=1, fontsize="medium")
        self.set_title(title)

    @staticmethod
    def _split_to_fit(row: Sequence[PanelShape], width: float) -> list[Sequence[PanelShape]]:
        for column_count in range(len(row), 1, -1):
            parts = split_rows(row, column_count)
            if min(fit_panel_height(part, width) for part in parts) >= 1.5 * MIN_PANEL_INCHES:
                return parts
        return split_rows(row, 1)

    def _format_title(self, default: str) -> str:
        title = default if self._options.title is None else self._options.title
        return wrap_text(title, self._width - 2 * get_font_inches())

    def set_title(self, default: str) -> None:
        """The option `title` replaces `default`."""
        y = 1 - 0.5 * get_font_inches() / self.figure.get_figheight()
        self.figure.suptitle(escape_text(self._format_title(default)), y=y, fontsize="medium")

    def add_colour_bar_axes(self, axes: Axes) -> Axes:
        box, em = axes.get_position(), get_font_inches() / self._width
        return self.figure.add_axes((box.x1 + 0.7 * em, box.y0, 0.9 * em, box.height))
