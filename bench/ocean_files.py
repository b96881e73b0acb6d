"""Times an ocean run that reads daily files and writes daily means, from command to exit.

python bench/ocean_files.py
python bench/ocean_files.py --benchmark ocean-default --set tracers.dye.copies=10

It writes a NEMO mesh and daily forcing for the sea of a benchmark, as deflated NetCDF-4, runs the
benchmark's tracers on them, and prints the ratio of the rate to that of `barocline bench`.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

ROOT = Path(__file__).parent.parent
METRES_PER_DEGREE = 111199
MESH_TABLES = ("grid.", "domain.")
FIELDS_IN_FILES = [
    "interval",
    "u",
    "v",
    "w",
    "ssh",
    "diffusivity",
    "temperature",
    "salinity",
    "light",
    "wind",
]
RUN_SETTINGS = [
    "time.steps=",
    "time.start=2001-01-01",
    "time.max_dt=450",
    "means.interval=1d",
    "output.enabled=false",
    "output.stats_interval=1d",
    "output.precision=single",
    "output.wet_cells_only=true",
    "checkpoint.enabled=true",
]


@dataclass
class Sea:
    """The mesh of the case ocean/sea. Its 2-D arrays are indexed by row and column."""

    lon: Array
    lat: Array
    floor_depth: Array
    face_depths: Array  # of the top of each level, and of the bottom of the last

    @classmethod
    def generate(cls, nx: int, ny: int, nz: int) -> "Sea":
        lon, lat = np.meshgrid(
            -9 + 45.2 * (np.arange(nx) + 0.5) / nx, 30.2 + 15.8 * (np.arange(ny) + 0.5) / ny
        )
        shape = 0.47 - ((lat - 37.5 - 2 * np.sin(lon / 4.5)) / 5) ** 2 - ((lon - 13.6) / 23) ** 8
        shape += 0.3 * np.sin(0.9 * lon + 0.7 * lat) * np.cos(1.3 * lat - 0.4 * lon)
        shape += 0.16 * np.sin(3.1 * lon - 2.3 * lat) + 0.08 * np.sin(7 * lon + 9 * lat)
        floor_depth = 4300 * np.clip(1.35 * shape, 0, 1) ** 1.5
        floor_depth[[0, -1]] = floor_depth[:, [0, -1]] = 0  # NEMO's ring of land
        faces = np.append(0, np.cumsum(np.geomspace(1, 50, nz)))
        faces *= 4150 / faces[-1]
        return cls(lon, lat, np.minimum(floor_depth, faces[-2]), faces)

    def get_depth(self, level: int) -> float:
        return float(self.face_depths[level : level + 2].mean())

    def get_spacings(self) -> tuple[Array, Array]:
        dx = (self.lon[0, 1] - self.lon[0, 0]) * np.cos(np.radians(self.lat))
        dy = np.full_like(dx, self.lat[1, 0] - self.lat[0, 0])
        return METRES_PER_DEGREE * dx, METRES_PER_DEGREE * dy

    def get_floor_depth(self, point: str) -> Array:
        """Returns the depth at the T, U, V or F points: the least of the adjacent columns."""
        depth = self.floor_depth
        for axis in {"t": [], "u": [1], "v": [0], "f": [0, 1]}[point]:
            depth = np.minimum(depth, np.roll(depth, -1, axis))
        return depth

    def compute_mask(self, floor_depth: Array, level: int) -> Array:
        top, bottom = self.face_depths[level : level + 2]
        mask: Array = floor_depth >= top + 0.2 * (bottom - top)
        return mask


@contextmanager
def create_file(path: Path, sea: Sea, day: int) -> Iterator[Callable[..., None]]:
    """Yields a function that adds a variable: a 2-D array, or a function of the level."""
    level_count = len(sea.face_depths) - 1
    with netCDF4.Dataset(path, "w") as file:
        lengths = {"time_counter": None, "z": level_count, "y": len(sea.lon), "x": len(sea.lon.T)}
        for dimension, length in lengths.items():
            file.createDimension(dimension, length)
        times = file.createVariable("time_counter", "f8", ["time_counter"])
        times.units = "days since 2001-01-01"
        times[0] = day
        for name, values in {"nav_lon": sea.lon, "nav_lat": sea.lat}.items():
            file.createVariable(name, "f4", ["y", "x"], "zlib", complevel=1)[:] = values

        def add_variable(
            name: str, values: Array | Callable[[int], Array], kind: str = "f4"
        ) -> None:
            axes = [axis for axis in lengths if axis != "z" or callable(values)]
            chunk_shape = [1] * (len(axes) - 2) + list(sea.lon.shape)
            variable = file.createVariable(
                name, kind, axes, "zlib", complevel=1, chunksizes=chunk_shape
            )
            if callable(values):
                for level in range(level_count):
                    variable[0, level] = values(level)
            else:
                variable[0] = values

        yield add_variable


def write_mesh(directory: Path, sea: Sea, point: str) -> None:
    floor_depth = sea.get_floor_depth(point)
    dx, dy = sea.get_spacings()

    def compute_thickness(level: int) -> Array:
        top, bottom = sea.face_depths[level : level + 2]
        partial = np.minimum(floor_depth, bottom) - top
        thickness: Array = np.where(sea.compute_mask(floor_depth, level), partial, bottom - top)
        return thickness

    with create_file(directory / f"mesh_{point}.nc", sea, 0) as add_variable:
        add_variable(f"glam{point}", sea.lon + (point == "u") * np.gradient(sea.lon, axis=1) / 2)
        add_variable(f"gphi{point}", sea.lat + (point == "v") * np.gradient(sea.lat, axis=0) / 2)
        add_variable(f"e1{point}", dx, "f8")
        add_variable(f"e2{point}", dy, "f8")
        add_variable(f"{point}mask", lambda level: sea.compute_mask(floor_depth, level), "i1")
        add_variable(f"e3{point}_0", compute_thickness, "f8")


def write_forcing(directory: Path, sea: Sea, grid: str, day: int) -> None:
    """Writes drifting eddies, which follow the isobaths and are strongest at the surface."""
    phase = 0.3 * day
    eddies = (np.sin(2 * sea.lat + phase) * np.cos(1.5 * sea.lon - phase)).astype("f4")
    corner_depth = sea.get_floor_depth("f").astype("f4")
    dx, dy = (spacing.astype("f4") for spacing in sea.get_spacings())

    def compute_velocity(level: int) -> Array:
        taper = np.clip((corner_depth - np.float32(sea.face_depths[level + 1])) / 1000, 0, 1)
        stream_function = np.float32(6000 * np.exp(-sea.get_depth(level) / 800)) * eddies * taper
        axis, spacing = (0, -dy) if grid == "U" else (1, dx)
        velocity: Array = (stream_function - np.roll(stream_function, 1, axis)) / spacing
        return velocity

    def make_field(deep: float, surface: float, scale_depth: float) -> Callable[[int], Array]:
        def compute_level(level: int) -> Array:
            value = deep + (surface - deep) * np.exp(-sea.get_depth(level) / scale_depth)
            field: Array = (
                np.float32(value) * (1 + eddies / 50) * sea.compute_mask(sea.floor_depth, level)
            )
            return field

        return compute_level

    variables: dict[str, dict[str, Array | Callable[[int], Array]]] = {
        "U": {"vozocrtx": compute_velocity},
        "V": {"vomecrty": compute_velocity},
        "W": {"vovecrtz": make_field(1e-8, 1e-6, 500), "votkeavt": make_field(1e-5, 0.01, 60)},
        "T": {
            "votemper": make_field(13, 19, 80),
            "vosaline": make_field(38.5, 37.5, 100),
            "sossheig": 0.1 * eddies,
            "soshfldo": 180 + 20 * eddies,
            "sowindsp": 6 + 2 * eddies,
        },
    }
    with create_file(directory / f"day_{day:03}_grid_{grid}.nc", sea, day) as add_variable:
        for name, values in variables[grid].items():
            add_variable(name, values)


def write_inputs(directory: Path, grid: list[int], day_count: int) -> None:
    """Writes the files that `directory` lacks."""
    directory.mkdir(parents=True, exist_ok=True)
    sea = Sea.generate(*grid)
    meshes = [
        (directory, sea, point) for point in "tuv" if not any(directory.glob(f"mesh_{point}.nc"))
    ]
    records = [
        (directory, sea, name, day)
        for name in "TWUV"
        for day in range(day_count + 1)
        if not any(directory.glob(f"day_{day:03}_grid_{name}.nc"))
    ]
    with multiprocessing.Pool(len(os.sched_getaffinity(0))) as pool:
        results = [
            pool.starmap_async(write_mesh, meshes, 1),
            pool.starmap_async(write_forcing, records, 1),
        ]
        for result in results:
            result.get()
    os.sync()  # the run's own writes should not wait for these


def list_keys(table: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in table.items():
        yield from (
            list_keys(value, f"{prefix}{name}.") if isinstance(value, dict) else [prefix + name]
        )


def list_tracers(case: str, settings: list[str]) -> list[str]:
    """Returns the names in the checkpoint of a step on a tiny grid."""
    settings = [
        *settings,
        "grid.nx=12",
        "grid.ny=8",
        "grid.nz=4",
        "time.steps=1",
        "checkpoint.enabled=true",
    ]
    with tempfile.TemporaryDirectory() as output:
        command = ["barocline", "run", case, "--device=cpu", f"--out={output}"]
        subprocess.run(
            command + [f"--set={setting}" for setting in settings],
            stdout=subprocess.DEVNULL,
            check=True,
        )
        with netCDF4.Dataset(Path(output, "checkpoint.nc")) as checkpoint:
            prefix = "root.tracer."
            return [
                name.removeprefix(prefix)
                for name in checkpoint.variables
                if name.startswith(prefix)
            ]


def list_overrides(
    benchmark: dict[str, Any], options: argparse.Namespace, inputs: Path
) -> list[str]:
    """Returns the benchmark's settings, with files in place of its generated mesh and forcing."""
    case = tomllib.loads((ROOT / "cases" / f"{benchmark['case']}.toml").read_text())
    tracers = list_tracers(benchmark["case"], [*benchmark["set"], *options.set])
    settings = [*benchmark["set"], *RUN_SETTINGS, *options.set]
    keys = [*list_keys(case), *(setting.partition("=")[0] for setting in settings)]
    settings += [
        f"{key}="
        for key in keys
        if key.startswith(MESH_TABLES) or key.removeprefix("forcing.") in FIELDS_IN_FILES
    ]
    settings += [
        f"mesh.files={json.dumps(str(inputs / 'mesh_?.nc'))}",
        f"forcing.files={json.dumps(str(inputs / 'day_*.nc'))}",
        f"time.end={options.days}d",
        f"means.variables={json.dumps(tracers)}",
    ]
    return [f"--set={setting}" for setting in settings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--benchmark", default="ocean-bfm", help="one that uses the mesh of ocean/sea"
    )
    parser.add_argument("--days", type=int, default=10)
    parser.add_argument("--device", default="gpu")
    parser.add_argument("--set", action="append", default=[], help="KEY=VALUE, for both commands")
    parser.add_argument("--inputs", type=Path, help="a directory that keeps the generated files")
    options = parser.parse_args()

    device = f"--device={options.device}"
    bench_command = ["barocline", "bench", options.benchmark, device, "--json", "--seconds=1"]
    bench_command += [f"--set={setting}" for setting in options.set]
    (reference,) = json.loads(subprocess.check_output(bench_command))
    benchmark = tomllib.loads((ROOT / "bench" / "benchmarks.toml").read_text())[options.benchmark]
    with tempfile.TemporaryDirectory(dir=".") as directory:
        inputs, output = (
            (options.inputs or Path(directory, "inputs")).absolute(),
            Path(directory, "run"),
        )
        grid = [int(length) for length in reference["grid"].split()[:5:2]]  # "nx x ny x nz cells"
        write_inputs(inputs, grid, options.days)
        command = ["barocline", "run", benchmark["case"], device, f"--out={output}"]
        command += list_overrides(benchmark, options, inputs)
        start_time = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        wall_time = time.perf_counter() - start_time
        summary = json.loads((output / "summary.json").read_text())
        read_bytes, written_bytes = (
            sum(file.stat().st_size for file in path.iterdir()) for path in (inputs, output)
        )

    benchmark_time = (
        summary["steps"] * reference["step_seconds"] * summary["cells"] / reference["cells"]
    )
    timers = summary["timers"]
    timers = {"start and exit": wall_time - timers.pop("total")} | timers
    print(f"{options.benchmark}: {reference['rate']:.3g} {reference['unit']}")
    print(
        f"{options.days} days, {summary['steps']} steps, {summary['cells']} wet cells, "
        f"{read_bytes / 1e9:.1f} GB of input, {written_bytes / 1e9:.1f} GB of output"
    )
    print(*summary["remarks"], sep="\n")
    print(", ".join(f"{phase} {seconds:.2f} s" for phase, seconds in timers.items()))
    print(
        f"{wall_time:.2f} s from command to exit, {benchmark_time:.2f} s at the benchmark's rate: "
        f"ratio {benchmark_time / wall_time:.3f}"
    )


if __name__ == "__main__":
    main()
