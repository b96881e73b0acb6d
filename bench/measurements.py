"""The measurements of the performance page."""

import argparse
import datetime
import json
import re
import shlex
import subprocess
import sys
import timeit
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import shapes

Record = dict[str, Any]

BENCHMARK_SECONDS = 1
SHARED_GPU_BENCHMARKS = [
    "weather-large",
    "les-large",
    "les-city-large",
    "ocean-default",
    "shell-large",
]
CPU_RANK_BENCHMARKS = [
    "weather-medium",
    "les-medium",
    "les-city",
    "ocean-medium",
    "shell-small",
    *SHARED_GPU_BENCHMARKS,
]
# These take minutes, and their cost is in memory and start-up.
OMITTED_SHAPES = ("tenfold", "huge")
PYTHON_CASES = {
    "`weather`, 20 × 10": ("weather/thermal", {"grid.nx": 20, "grid.nz": 10}),
    "`weather`, 4096 × 2048": ("weather/thermal", {"grid.nx": 4096, "grid.nz": 2048}),
    "`les/city`": ("les/city", {}),
    "`ocean/bloom`": ("ocean/bloom", {}),
    "`shell/christensen-1`": ("shell/christensen-1", {}),
}


def read_output(command: str) -> str:
    print(command, file=sys.stderr, flush=True)
    return subprocess.check_output(shlex.split(command), text=True)


def describe_machine() -> Record:
    info = {line[:11].strip(): line[11:] for line in read_output("barocline info").splitlines()}
    if "GPU 0" not in info:
        raise SystemExit(f"expected a usable GPU, but runs use {info['runs use']}")
    cpu_name, thread_count, _ = info["CPU"].rsplit(", ", 2)
    cpu_info = Path("/proc/cpuinfo").read_text()
    family, model = (
        re.findall(rf"^{key}\s*: (.*)", cpu_info, re.M) for key in ("cpu family", "model")
    )
    return {
        "version": info["version"],
        "build": info["build"],
        "cuda": info["CUDA"].split(" for ")[0],
        "mpi": info["MPI"].split(";")[0],
        "gpu": info["GPU 0"].split(", ")[0],
        "cpu": cpu_name,
        "cpu_model": "/".join(family[:1] + model[:1]),
        "core_count": int(thread_count.split()[0]),
    }


def run_benchmarks(arguments: str, launcher: str = "") -> dict[str, Record]:
    command = f"{launcher} barocline bench --json --seconds {BENCHMARK_SECONDS} {arguments}"
    return {record.pop("name"): record for record in json.loads(read_output(command))}


def measure_cpu_ranks(launcher: str, core_count: int) -> dict[str, dict[str, Record]]:
    """Each benchmark has its own processes, because peak memory is a property of a process."""
    return {
        name: {
            str(count): run_benchmarks(f"{name} --device cpu", f"{launcher} -n {count}")[name]
            for count in sorted({1, core_count})
        }
        for name in CPU_RANK_BENCHMARKS
    }


def measure_shapes(device: str) -> dict[str, Record]:
    options = argparse.Namespace(device=device, threads="0", launcher="", python=False)
    records = {}
    for model_name, model in tomllib.loads(shapes.RUNS_PATH.read_text()).items():
        for run_name, entry in model["runs"].items():
            if device not in entry or run_name in OMITTED_SHAPES:
                continue
            run = shapes.plan_run(model, entry, device, 1 if device == "gpu" else 3)
            run.settings |= {"output.enabled": False, "checkpoint.enabled": False}
            records[f"{model_name}/{run_name}"] = {"grid": run.grid} | shapes.measure_run(
                run, options
            )
    return records


def measure_python_calls(case: str, settings: dict[str, int]) -> dict[str, float]:
    """Returns the seconds that each call takes."""
    import barocline

    def measure_call(call: Callable[[], object]) -> float:
        return min(timeit.repeat(call, number=1, repeat=5))

    overrides = settings | {"time.end": None, "time.steps": 10**9}
    with barocline.Simulation(case, overrides, device="gpu", quiet=True) as simulation:
        field = str(next(iter(simulation.dataset().data_vars)))
        return {
            "A step of `step(50)`": measure_call(lambda: simulation.step(50)) / 50,
            "`step()`": measure_call(simulation.step),
            "`field`": measure_call(lambda: simulation.field(field)),
            "`dataset` of one field": measure_call(lambda: simulation.dataset(field)),
            "`statistics`": measure_call(simulation.statistics),
        }


def measure_all(commit: str, launcher: str) -> Record:
    machine = describe_machine()
    shared_gpu = f"{' '.join(SHARED_GPU_BENCHMARKS)} --device gpu"
    return {
        "commit": commit,
        "date": datetime.date.today().isoformat(),
        "machine": machine,
        "python": {name: measure_python_calls(*case) for name, case in PYTHON_CASES.items()},
        "gpu": run_benchmarks("--device gpu"),
        "one_core": run_benchmarks("--device cpu --threads 1"),
        "all_cores": run_benchmarks("--device cpu"),
        "cpu_ranks": measure_cpu_ranks(launcher, machine["core_count"]),
        "shared_gpu": run_benchmarks(shared_gpu, f"{launcher} -n 2"),
        "shared_gpu_staged": run_benchmarks(
            f"{shared_gpu} --set parallel.transport=staged", f"{launcher} -n 2"
        ),
        "shapes": {device: measure_shapes(device) for device in ("gpu", "cpu")},
    }
