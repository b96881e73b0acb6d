"""The figures of a run. docs/how-to/plot.md describes the options."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from barocline.errors import InputError
from barocline.runs import open_run
from barocline.times import Epoch, to_model_time

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from barocline.plotting.options import PlotOptions


def read_epoch(directory: str | PathLike[str]) -> Epoch:
    time = next(iter(open_run(directory, decode_times=False).values()))["time"]
    return Epoch(time.units.partition(" since ")[2], time.attrs.get("calendar", ""))


def convert_options(directory: str | PathLike[str], values: dict[str, object]) -> "PlotOptions":
    from barocline.plotting.options import parse_options, parse_pair  # Matplotlib is slow to import

    def convert_time(name: str, time: object) -> object:
        if isinstance(time, str):
            return time
        return to_model_time(name, time, lambda: read_epoch(directory))

    if values.get("time") is not None:
        values["time"] = convert_time("time", values["time"])
    if values.get("period") is not None:
        values["period"] = parse_pair(convert_time, "period", values["period"])
    return parse_options(values)


def plot(
    folder: str | PathLike[str], variables: str | Sequence[str] = (), **options: object
) -> list[Path]:
    """Writes the figures of a run to image files, as `barocline plot` does.

    Args:
        folder: The output directory of the run.
        variables: The fields to draw; by default, the first 12 that are not uniform.
        options: The options of the command, such as `time="10min"`, `height=[10, 50]`,
            `region={"lon": (-30, 10)}`, `vectors=True`, `format="pdf"` or `movie="gif"`.

    Returns:
        The paths of the images.
    """
    from barocline.plotting.image_files import write_images

    return write_images(Path(folder), convert_options(folder, options | {"variables": variables}))


def draw_figures(
    directory: str | PathLike[str], variables: str | Sequence[str] = (), **options: object
) -> "dict[str, Figure]":
    """Draws the figures that `plot` would write, and writes no file.

    Args:
        directory: The output directory of the run.
        variables: The fields to draw; by default, the first 12 that are not uniform.
        options: The options of `plot`, except those for files: `format`, `dpi`, `out` and `movie`.

    Returns:
        The Matplotlib figures by name, such as "fields" and "stats". `Figure.axes` lists the
        panels in order, and then their colour bars.
    """
    from barocline.plotting.run_directory import get_figure, iterate_figures

    parsed = convert_options(directory, options | {"variables": variables})
    for name in parsed.list_given("format", "dpi", "out", "movie"):
        raise InputError(f"{name}: expected plot, which writes files, got draw_figures")
    return {name: get_figure(drawing) for name, drawing in iterate_figures(Path(directory), parsed)}
