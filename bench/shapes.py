"""Measures the wall time of complete runs on many grid shapes, including start-up and output.

python bench/shapes.py gpu
python bench/shapes.py cpu --threads 2 --only 'les/*' --python
python bench/shapes.py cpu --threads 1 --launcher 'mpirun -n 4'
"""

import argparse
import json
import math
import os
import shlex
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np

PYTHON_RUNNER = """
import barocline, json, sys
case, settings, device, threads, out = sys.argv[1:]
barocline.Simulation(case, json.loads(settings), device=device, threads=int(threads), out=out).run()
"""
RUNS_PATH = Path(__file__).with_suffix(".toml")
MIN_STEPS, MAX_STEPS = 4, 4000


@dataclass
class Run:
    case: str
    settings: dict[str, Any]
    grid: list[int]
    tracers: int
    records: int


def parse_setting(setting: str) -> tuple[str, Any]:
    key, _, text = setting.partition("=")
    try:
        return key, json.loads(text or "null")
    except json.JSONDecodeError:
        return key, text


def plan_run(
    model: dict[str, Any], run: dict[str, Any], device: str, step_multiplier: float
) -> Run:
    case, grid = run.get("case", model["case"]), run[device]
    settings = dict(map(parse_setting, f"{model.get('set', '')} {run.get('set', '')}".split()))
    settings |= {f"grid.{axis}": n for axis, n in zip(model["axes"], grid, strict=False)}
    tracers = {"ocean/sea": run.get("tracers", 51), "ocean/bloom": 4}.get(case, 1)
    if case == "ocean/sea":
        settings["tracers.dye.copies"] = tracers
    steps = round(step_multiplier * model["work"][device] / (math.prod(grid) * tracers))
    steps = min(MAX_STEPS, max(MIN_STEPS, steps))
    settings |= {"time.steps": steps, "output.stats_steps": max(100, steps // 10)}
    return Run(case, settings, grid, tracers, run.get("records", 0))


def write_forcing(run: Run, path: Path) -> None:
    """Writes daily velocities and diffusivity in single precision, as NEMO does."""
    j, i = np.ogrid[: run.grid[1], : run.grid[0]]
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_DATA") as data:
        axes = ("time_counter", "depth", "y", "x")
        for axis, length in zip(axes, (None, *reversed(run.grid)), strict=True):
            data.createDimension(axis, length)
        days = data.createVariable("time_counter", "f8", axes[:1])
        days.units = "days since 2001-01-01"
        days[:] = np.arange(run.records)
        for phase, (name, mean) in enumerate({"uo": 0, "vo": 0, "avt": 0.2}.items()):
            field = data.createVariable(name, "f4", axes)
            for day in range(run.records):
                wave = np.sin(i / 9 + day) * np.cos(j / 7 + phase)
                for k in range(run.grid[2]):
                    field[day, k] = (mean + 0.1 * wave) * np.exp(-k / 10)


def make_command(run: Run, options: argparse.Namespace, out: str) -> list[str]:
    if options.python:
        arguments = [run.case, json.dumps(run.settings), options.device, options.threads, out]
        return [sys.executable, "-c", PYTHON_RUNNER, *arguments]
    overrides = [
        f"--set={key}={'' if value is None else json.dumps(value)}"
        for key, value in run.settings.items()
    ]
    threads = ["--threads", options.threads] if options.threads != "0" else []
    return [
        "barocline",
        "run",
        run.case,
        "--device",
        options.device,
        "--out",
        out,
        *threads,
        *overrides,
    ]


def measure_run(run: Run, options: argparse.Namespace) -> dict[str, float]:
    """Times are in seconds, and memory in MB. `start` includes the exit."""
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as inputs:
        if run.records:
            write_forcing(run, forcing := Path(inputs, "forcing.nc"))
            run.settings["forcing.files"] = [str(forcing)]
        command = [*shlex.split(options.launcher), *make_command(run, options, out)]
        start_time = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall_time = time.perf_counter() - start_time
        if status != 0:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
        summary = json.loads(Path(out, "summary.json").read_text())
    timers = summary["timers"]
    run_time = timers["total"] - timers["setup"]
    return {
        "cells": summary["cells"],
        "rate": summary["cell_steps_per_second"] * run.tracers,
        "total": wall_time,
        "start": wall_time - run_time,
        "steps": timers["stepping"],
        "statistics": timers["statistics"],
        "output": run_time - timers["stepping"] - timers["statistics"],
        "host MB": usage.ru_maxrss / 1000,
        "model MB": summary["memory_bytes"] / 1e6,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("--threads", default="0")
    parser.add_argument("--launcher", default="", help="such as 'mpirun -n 4'")
    parser.add_argument("--python", action="store_true", help="run through the module")
    parser.add_argument("--longer", type=float, default=1, help="multiplier of the step count")
    parser.add_argument("--only", nargs="+", default=["*"], help="glob patterns of model/run")
    parser.add_argument("--skip", nargs="+", default=[], help="glob patterns of model/run")
    options = parser.parse_args()

    columns = ["total", "start", "steps", "statistics", "output", "host MB", "model MB"]
    print(
        f"{'':20}{'grid':>16}{'cells':>9}{'rate':>10}{'ratio':>7}",
        *(f"{column:>10}" for column in columns),
    )
    models = tomllib.loads(RUNS_PATH.read_text())
    for model_name, model in models.items():
        reference_rate = math.nan
        for run_name, entry in model["runs"].items():
            name = f"{model_name}/{run_name}"
            is_included, is_excluded = (
                any(fnmatch(name, pattern) for pattern in patterns)
                for patterns in (options.only, options.skip)
            )
            if options.device not in entry or is_excluded or not is_included:
                continue
            run = plan_run(model, entry, options.device, options.longer)
            result = measure_run(run, options)
            reference_rate = result["rate"] if run_name == "headline" else reference_rate
            print(
                f"{name:20}{'x'.join(map(str, run.grid)):>16}{result['cells']:9.1e}"
                f"{result['rate']:10.2e}{result['rate'] / reference_rate:7.2f}",
                *(
                    f"{result[column]:10.{0 if column.endswith('MB') else 2}f}"
                    for column in columns
                ),
                flush=True,
            )


if __name__ == "__main__":
    main()
