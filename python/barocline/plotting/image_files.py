"""Writes the figures of a run to files."""

from pathlib import Path

from matplotlib import rc_context

from barocline.plotting.animation import write_animation
from barocline.plotting.options import PlotOptions
from barocline.plotting.panel_figure import PanelFigure
from barocline.plotting.run_directory import get_figure, iterate_figures


def write_images(directory: Path, options: PlotOptions) -> list[Path]:
    """Writes the images of the run in `directory`, and returns their paths."""
    paths, suffix = [], options.movie or options.format or "png"
    output_directory = options.out or directory
    for name, drawing in iterate_figures(directory, options):
        output_directory.mkdir(parents=True, exist_ok=True)
        paths.append(output_directory / f"{name}.{suffix}")
        if options.movie and isinstance(drawing, PanelFigure):
            write_animation(drawing, paths[-1], options.dpi)
            continue
        with rc_context({"pdf.fonttype": 42}):  # many journals reject Type 3 fonts
            dpi = options.dpi or (130 if suffix == "png" else 300)
            get_figure(drawing).savefig(paths[-1], dpi=dpi)
    return paths
