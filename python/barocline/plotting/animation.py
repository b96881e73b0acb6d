"""Writes the frames of a figure as a movie."""

from pathlib import Path

import numpy as np
from matplotlib.animation import FFMpegWriter, PillowWriter

from barocline.errors import InputError
from barocline.plotting.panel_figure import PanelFigure
from barocline.plotting.records import Records, Timeline

# Pillow keeps all frames of a GIF in memory.
MAX_GIF_FRAMES = 200
MIN_DURATION_SECONDS, MAX_FRAME_RATE = 5, 20


def select_frames(timeline: Timeline, movie_format: str) -> list[Records]:
    if movie_format == "mp4" and not FFMpegWriter.isAvailable():
        raise InputError("mp4: expected ffmpeg on the PATH, got none; install it, or write a GIF")
    count = len(timeline.indices)
    frame_count = min(count, MAX_GIF_FRAMES) if movie_format == "gif" else count
    positions = np.linspace(0, count - 1, frame_count).round().astype(int)
    return [Records((timeline.indices[position],)) for position in positions]


def write_animation(panel_figure: PanelFigure, path: Path, dpi: float | None) -> None:
    is_gif = path.suffix == ".gif"
    frame_rate = int(np.clip(len(panel_figure.frames) // MIN_DURATION_SECONDS, 2, MAX_FRAME_RATE))
    writer = PillowWriter(frame_rate) if is_gif else FFMpegWriter(frame_rate)
    with writer.saving(panel_figure.figure, path.resolve(), dpi=dpi or (80 if is_gif else 120)):
        for records in panel_figure.frames:
            panel_figure.show_records(records)
            writer.grab_frame()
