"""`barocline plot`."""

import argparse
import dataclasses
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from barocline.errors import InputError

try:
    from barocline.plotting.image_files import write_images
    from barocline.plotting.options import PlotOptions, parse_options
except ImportError as error:
    sys.exit(
        f"barocline: error: plot requires Matplotlib and netCDF4, but {sys.executable} cannot "
        f"import {error.name}; install them, or set BAROCLINE_PYTHON to another interpreter"
    )


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "barocline plot", "%(prog)s DIR [OPTION]...", "Plot the output of a run"
    )
    # Before Python 3.14, argparse takes a value such as -1e-3 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    parser.add_argument("directory", metavar="DIR", type=Path, help="output directory of the run")
    for option in dataclasses.fields(PlotOptions):
        flags = option.metadata["flags"] or [f"--{option.name}"]
        parser.add_argument(*flags, dest=option.name, **option.metadata["argument"])
    parser.add_argument(
        "--mp4", dest="movie", action="store_const", const="mp4", help="animate with ffmpeg, as MP4"
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    values = vars(make_parser().parse_args(arguments))
    try:
        for path in write_images(values.pop("directory"), parse_options(values)):
            print(path)
    except (InputError, OSError) as error:
        print(f"barocline: error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    return 0
