"""Geophysical flows on GPUs and CPUs. docs/how-to/python.md is the manual."""

from barocline._core import cases
from barocline._core import version as __version__
from barocline.arrays import DeviceArray, Fields
from barocline.ecosystem import Ecosystem
from barocline.errors import InputError, RunError
from barocline.nvidia_libraries import preload_libraries
from barocline.plots import draw_figures, plot
from barocline.runs import compress, export, open_run
from barocline.simulation import Simulation
from barocline.transform import SphericalTransform

__all__ = [
    "DeviceArray",
    "Ecosystem",
    "Fields",
    "InputError",
    "RunError",
    "Simulation",
    "SphericalTransform",
    "__version__",
    "cases",
    "compress",
    "draw_figures",
    "export",
    "open_run",
    "plot",
]

preload_libraries()
