"""Projects the weak scaling of each model from measured step times and counted messages."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import traffic

BYTES_PER_SECOND = 25e9
LATENCY_SECONDS = 5e-6

Shape = tuple[int, ...]


@dataclass
class Model:
    count_traffic: Callable[[Shape, Shape], traffic.Traffic]
    grids_and_layouts: list[tuple[Shape, Shape]]


# Each GPU has about as many cells as the benchmark; in `ocean` they are all wet.
MODELS = {
    "weather-large": Model(
        traffic.count_weather_traffic,
        [((16384, 16384), (2, 4)), ((65536, 32768), (8, 8)), ((262144, 131072), (32, 32))],
    ),
    "les-large": Model(
        traffic.count_les_traffic,
        [((1024, 2048, 256), (8,)), ((2048, 8192, 256), (64,)), ((8192, 32768, 256), (1024,))],
    ),
    "ocean-default": Model(
        traffic.count_ocean_traffic,
        [((1240, 620, 125), (4, 2)), ((2480, 2480, 125), (8, 8)), ((9920, 9920, 125), (32, 32))],
    ),
    "shell-large": Model(
        traffic.count_shell_traffic,
        [((256, 511), (1, 8)), ((512, 1023), (2, 32)), ((1024, 2895), (64, 16))],
    ),
}


@dataclass
class ProjectedStep:
    gpu_count: int
    grid: Shape
    traffic: traffic.Traffic
    kernel_seconds: float
    network_seconds: float
    efficiency_without_overlap: float
    efficiency: float


def project_steps(
    benchmark: str, one_process: dict[str, Any], two_ranks: dict[str, Any]
) -> Iterator[ProjectedStep]:
    """`one_process` and `two_ranks` are the benchmark's measurements on one GPU."""
    kernel_seconds = max(one_process["step_seconds"], two_ranks["step_seconds"])
    for grid, layout in MODELS[benchmark].grids_and_layouts:
        gpu_count = math.prod(layout)
        sent = MODELS[benchmark].count_traffic(grid, layout)
        latency_count = sent.message_count + sent.reduction_count * math.log2(gpu_count)
        network_seconds = sent.bytes / BYTES_PER_SECOND + latency_count * LATENCY_SECONDS
        # Only some of a step's kernels run while messages are in flight.
        hidden_seconds = min(sent.overlapped_bytes / BYTES_PER_SECOND, 0.4 * kernel_seconds)
        step_seconds = kernel_seconds + network_seconds
        yield ProjectedStep(
            gpu_count,
            grid,
            sent,
            kernel_seconds,
            network_seconds,
            one_process["step_seconds"] / step_seconds,
            one_process["step_seconds"] / (step_seconds - hidden_seconds),
        )
