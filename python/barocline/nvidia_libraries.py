"""Makes NVIDIA's libraries from PyPI available to the engine, which loads them by name."""

import ctypes
import sys
from contextlib import suppress
from pathlib import Path

LIBRARY_PATHS = ("nvidia/cu13/lib/libcufft.so.12", "nvidia/nccl/lib/libnccl.so.2")


def preload_libraries() -> None:
    """Loads those that are installed, since the dynamic linker does not search `sys.path`."""
    for relative_path in LIBRARY_PATHS:
        candidates = (Path(directory, relative_path) for directory in sys.path if directory)
        # A library that cannot be loaded matters only on a GPU, where the engine reports it.
        with suppress(StopIteration, OSError):
            ctypes.CDLL(str(next(path for path in candidates if path.is_file())))
