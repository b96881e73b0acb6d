"""Selects and draws the figures of a run directory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import netCDF4
from matplotlib.figure import Figure

from barocline.errors import InputError
from barocline.plotting.animation import select_frames
from barocline.plotting.column import draw_column_profiles, is_single_column
from barocline.plotting.coordinates import Axis
from barocline.plotting.field_figure import make_field_panels
from barocline.plotting.fields import Variable
from barocline.plotting.grids import Grid, get_field_name, list_field_variables, make_grid
from barocline.plotting.options import COORDINATE_NAMES, PLANE_NAMES, PlotOptions, parse_choice
from barocline.plotting.panel_figure import Panel, PanelFigure
from barocline.plotting.records import Timeline
from barocline.plotting.statistics import CURVE_KINDS, draw_statistics, is_profile
from barocline.plotting.stream_files import find_stream_files, open_stream_file, report_file_errors
from barocline.plotting.time_height import (
    get_profile_name,
    make_field_diagrams,
    make_profile_diagrams,
)
from barocline.plotting.vectors import make_missing_vector_error

Drawing: TypeAlias = Figure | PanelFigure

MIN_FRAME_COUNT = 3
FIELD_OPTIONS = ("plane", "vectors", "streamlines", *COORDINATE_NAMES)


@dataclass(frozen=True)
class Stream:
    path: Path
    data: netCDF4.Dataset

    def get_title(self) -> str:
        return str(getattr(self.data, "title", self.data.model))

    def name_figure(self, kind: str) -> str:
        return kind if self.path.stem == "stats" else f"{self.path.stem}-{kind}"

    def list_variables(self, is_member: Callable[[Variable], bool]) -> list[Variable]:
        return list(filter(is_member, self.data.variables.values()))


@dataclass(frozen=True)
class FigureTask:
    name: str
    stream: Stream
    has_fields: bool
    draw: Callable[[], Drawing | None]


def get_figure(drawing: Drawing) -> Figure:
    return drawing.figure if isinstance(drawing, PanelFigure) else drawing


def iterate_figures(directory: Path, options: PlotOptions) -> Iterator[tuple[str, Drawing]]:
    """The figures by name. The files stay open during the iteration, for the frames of a movie."""
    with ExitStack() as stack:
        paths = find_stream_files(directory)
        streams = [Stream(path, stack.enter_context(open_stream_file(path))) for path in paths]
        planner = FigurePlanner(streams, options)
        drawings = {}
        for task in planner.select_tasks():
            with report_file_errors(task.stream.path):
                drawing = task.draw()
            if drawing is not None:
                drawings[task.name] = drawing
        planner.check_outcome(len(drawings))
        yield from drawings.items()


class FigurePlanner:
    def __init__(self, streams: Sequence[Stream], options: PlotOptions) -> None:
        self._streams, self._options = streams, options
        self._fields = [v for stream in streams for v in list_field_variables(stream.data)]
        self._profiles = [v for stream in streams for v in stream.list_variables(is_profile)]
        self._has_overlay = False
        self._planes: set[str] = set()
        self._section_coordinates: set[str] = set()
        self._check_variable_names()

    def _check_variable_names(self) -> None:
        fields = [name for v in self._fields for name in (get_field_name(v), v.name)]
        statistics = [
            variable.name
            for stream in self._streams
            for kind in CURVE_KINDS.values()
            for variable in stream.list_variables(kind.is_member)
        ]
        if self._options.time_height:
            fields += map(get_profile_name, self._profiles)
            statistics = [variable.name for variable in self._profiles]
        for name in self._options.variables:
            if name in statistics and name not in fields:
                raise InputError(
                    f"variable: expected a field, got {name}; select it with the option statistic"
                )
            parse_choice(dict.fromkeys(fields), "variable", name)
        for name in self._options.statistics:
            parse_choice(dict.fromkeys(statistics), "statistic", name)

    def select_tasks(self) -> list[FigureTask]:
        options = self._options
        list_tasks = self._list_diagram_tasks if options.time_height else self._list_tasks
        tasks = [task for stream in self._streams for task in list_tasks(stream)]
        for name in options.figure:
            parse_choice(dict.fromkeys(task.name for task in tasks), "figure", name)
        tasks = [task for task in tasks if task.name in (options.figure or [task.name])]
        if not any(task.has_fields for task in tasks):
            unused = options.list_given(*FIELD_OPTIONS)
            if not options.time_height:
                unused += options.list_given("colormap")
                unused += [] if options.statistics else options.list_given("log", "limits")
            for name in unused:
                raise InputError(
                    f"{name}: expected a figure of fields to apply it to, got only statistics"
                    + ("; name them with the option statistic" if name in ("log", "limits") else "")
                )
        return tasks

    def _list_tasks(self, stream: Stream) -> Iterator[FigureTask]:
        options = self._options
        if list_field_variables(stream.data) and (options.variables or not options.statistics):
            yield from self._list_field_tasks(stream)
        for name, kind in CURVE_KINDS.items():
            if stream.list_variables(kind.is_member) and not options.movie:
                draw = partial(self._draw_statistics, stream, name)
                yield FigureTask(stream.name_figure(name), stream, False, draw)

    def _list_field_tasks(self, stream: Stream) -> Iterator[FigureTask]:
        """A single water column has no sections, so it is drawn against depth and time."""
        options, name = self._options, stream.path.stem
        if options.list_given("movie", *FIELD_OPTIONS) or not is_single_column(stream.data):
            yield FigureTask(name, stream, True, partial(self._draw_fields, stream))
            return
        yield FigureTask(name, stream, True, partial(self._draw_column, stream))
        draw = partial(self._draw_diagrams, stream, options, [make_field_diagrams])
        yield FigureTask(stream.name_figure("time-height"), stream, True, draw)

    def _list_diagram_tasks(self, stream: Stream) -> Iterator[FigureTask]:
        """A stored profile is preferred to the mean of its field, as it has more records."""
        options = self._options
        for name in options.list_given("height", "depth", "radius"):
            raise InputError(f"{name}: expected either {name} or time_height, got both; use region")
        horizontal_names = {"x", "y", "lon", "lat"}
        is_local = options.list_given(*horizontal_names) or horizontal_names & {
            *(options.region or ())
        }
        profiles = set() if is_local else set(map(get_profile_name, self._profiles))
        statistics = options.statistics + tuple(n for n in options.variables if n in profiles)
        variables = tuple(name for name in options.variables if name not in profiles)
        has_names = options.variables or options.statistics
        uses_profiles = bool(statistics if has_names else profiles) and bool(
            stream.list_variables(is_profile)
        )
        uses_fields = bool(variables if has_names else not profiles) and bool(
            list_field_variables(stream.data)
        )
        if uses_profiles or uses_fields:
            makers = [make_profile_diagrams] * uses_profiles + [make_field_diagrams] * uses_fields
            selection = replace(options, variables=variables, statistics=statistics)
            draw = partial(self._draw_diagrams, stream, selection, makers)
            yield FigureTask(stream.name_figure("time-height"), stream, uses_fields, draw)

    def _draw_fields(self, stream: Stream) -> PanelFigure | None:
        options, timeline = self._options, Timeline(stream.data, self._options)
        if len(timeline.indices) < (MIN_FRAME_COUNT if options.movie else 1):
            return None
        grid, records = make_grid(stream.data, options), timeline.select_records()
        grid.check_coordinate_names()
        frames = select_frames(timeline, options.movie) if options.movie else [records]
        if not (groups := make_field_panels(grid, records, frames)):
            return None
        panels = [panel for group in groups for panel in group]
        self._planes |= {PLANE_NAMES[p.normal] for p in panels if p.normal is not None}
        normals = {panel.normal for panel in panels if panel.location}
        names = zip((*Axis, Axis.Z), grid.get_names(), strict=False)
        self._section_coordinates |= {name for axis, name in names if axis in normals}
        self._has_overlay |= any(panel.overlay for panel in panels)
        title = stream.get_title()
        return PanelFigure(
            groups, frames, lambda frame: f"{title}\n{timeline.format_records(frame)}", options
        )

    def _draw_column(self, stream: Stream) -> Figure | None:
        grid, timeline = make_grid(stream.data, self._options), Timeline(stream.data, self._options)
        grid.check_coordinate_names()
        return (
            draw_column_profiles(grid, timeline, stream.get_title()) if timeline.indices else None
        )

    def _draw_statistics(self, stream: Stream, kind_name: str) -> Figure | None:
        grid, timeline = make_grid(stream.data, self._options), Timeline(stream.data, self._options)
        if not timeline.indices:
            return None
        return draw_statistics(kind_name, grid, timeline, stream.get_title())

    def _draw_diagrams(
        self,
        stream: Stream,
        options: PlotOptions,
        makers: Sequence[Callable[[Grid, Timeline], Iterator[Panel]]],
    ) -> PanelFigure | None:
        grid, timeline = make_grid(stream.data, options), Timeline(stream.data, options)
        grid.check_coordinate_names()
        if len(timeline.indices) < 2:
            return None
        groups = [[panel] for make_diagrams in makers for panel in make_diagrams(grid, timeline)]
        if not groups:
            return None
        options = replace(options, variables=options.variables + options.statistics)
        frames = [timeline.select_records()]
        title = stream.get_title() + ("\ntime means" if timeline.contains_means else "")
        return PanelFigure(groups, frames, lambda _: title, options)

    def check_outcome(self, figure_count: int) -> None:
        """Raises InputError if there was nothing to draw, or an option had no effect."""
        options = self._options
        within = " within the period" if options.period else ""
        if not figure_count and options.movie:
            raise InputError(
                f"movie: expected at least {MIN_FRAME_COUNT} records of fields or sections"
                f"{within}, got fewer; set output.interval or sections.interval"
            )
        if not figure_count and options.time_height:
            raise InputError(
                f"time_height: expected at least 2 records of profiles or fields{within}, got fewer"
            )
        for plane in set(options.plane) - self._planes:
            raise InputError(f"plane: expected a plane that the fields contain, got {plane}")
        if not figure_count:
            raise InputError(
                f"{'period' if options.period else 'figure'}: expected a record of the selected "
                f"variables{within}, or two of a time series, got fewer"
            )
        for name in options.list_given(*COORDINATE_NAMES):
            if name not in self._section_coordinates and not options.time_height:
                raise InputError(
                    f"{name}: expected a section at constant {name}, got none among the planes "
                    f"{', '.join(sorted(self._planes)) or '(none)'}"
                )
        if not self._has_overlay:
            for option in options.list_given("vectors", "streamlines"):
                raise make_missing_vector_error(option, getattr(options, option), self._fields)
