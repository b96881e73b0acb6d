"""Reads Rayleigh's output directories, from the description of their formats."""

import math
from dataclasses import dataclass, field

import numpy as np

# The sizes and then the coordinates in the header of each kind. An index is an integer.
HEADERS = {
    "G_Avgs": ("", ""),
    "Shell_Avgs": ("r", "r"),
    "AZ_Avgs": ("r theta", "r theta"),
    "Shell_Slices": ("theta r", "r r_index theta"),
    "Equatorial_Slices": ("phi r", "r"),
    "Meridional_Slices": ("r theta phi", "r theta phi_index"),
    "Point_Probes": ("r theta phi", "r r_index theta theta_index phi phi_index"),
    "Shell_Spectra": ("lmax r", "r r_index"),
    "SPH_Modes": ("degree r", "r r_index degree_index"),
}


@dataclass
class OutputFile:
    coordinates: dict = field(default_factory=dict)
    times: list = field(default_factory=list)
    records: dict = field(default_factory=dict)
    """By iteration and then by quantity code. Shell_Avgs has the shape (moment, radius)."""


def count_values(kind, sizes, coordinates):
    """The number of real values of one quantity in one part of a record."""
    if kind == "Shell_Spectra":
        return sizes["r"] * (sizes["lmax"] + 1) ** 2
    if kind == "SPH_Modes":
        return sizes["r"] * sum(coordinates["degree_index"] + 1)
    return math.prod(sizes.values()) * (2 * sizes["theta"] if kind == "Shell_Slices" else 1)


def read_moments(file, radius_count, code_count, block_count):
    blocks = np.array_split(np.arange(radius_count), block_count)
    parts = [np.fromfile(file, "f8", code_count * 4 * len(block)) for block in blocks]
    return np.concatenate([part.reshape(code_count, 4, -1) for part in parts], axis=2)


def read_output_file(path):
    kind, output = path.parent.name, OutputFile()
    size_names, coordinate_names = (text.split() for text in HEADERS[kind])
    with path.open("rb") as file:
        tag, version, record_count, *counts, code_count = np.fromfile(
            file, "i4", 4 + len(size_names)
        )
        assert (tag, version) == (314, 6 if kind == "Shell_Avgs" else 5)
        sizes = dict(zip(size_names, counts, strict=True))
        block_count = np.fromfile(file, "i4", 1)[0] if kind == "Shell_Avgs" else 0
        codes = np.fromfile(file, "i4", code_count).tolist()
        for name in coordinate_names:
            stem = name.removesuffix("_index")
            output.coordinates[name] = np.fromfile(
                file, "f8" if name == stem else "i4", sizes[stem]
            )
        count = code_count * count_values(kind, sizes, output.coordinates)
        for _ in range(record_count):
            if block_count:
                values = read_moments(file, sizes["r"], code_count, block_count)
            else:
                values = np.fromfile(file, "f8", count).reshape(code_count, -1)
            if kind in ("Shell_Spectra", "SPH_Modes"):
                values = values + 1j * np.fromfile(file, "f8", count).reshape(code_count, -1)
            output.times.append(np.fromfile(file, "f8", 1)[0])
            iteration = np.fromfile(file, "i4", 1)[0]
            output.records[iteration] = dict(zip(codes, values, strict=True))
        assert not file.read()
    return output


def read_volume(path):
    """Return the radii, the colatitudes, and the values on (radius, colatitude, longitude)."""
    with path.with_name(path.name.partition("_")[0] + "_grid").open("rb") as file:
        tag, *shape = np.fromfile(file, "i4", 4)
        assert tag == 314
        radii, colatitudes = np.fromfile(file, "f8", shape[0]), np.fromfile(file, "f8", shape[1])
    return radii, colatitudes, np.fromfile(path).reshape(shape)
