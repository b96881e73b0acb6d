"""The performance page shows the stored measurements, and `bench --scaling` measures its rows."""

import json
import sys
from pathlib import Path

import pytest
from program import run_barocline

sys.path.insert(0, str(Path(__file__).parents[2] / "bench"))
import report
import traffic


def test_the_page_and_the_readme_show_the_stored_results():
    results = json.loads(report.RESULTS_PATH.read_text())
    for path, text in report.render_pages(results).items():
        assert path.read_text() == text, "run: python bench/performance.py --render"


def test_weak_scaling_grows_the_grid_with_the_rank_count():
    grid = ["--set", "grid.nx=40", "--set", "grid.nz=30"]
    options = ["--scaling", "weak", "--seconds", 0, "--threads", 1, "--json", *grid]
    result = run_barocline("bench", "weather-small", *options, ranks=3)
    assert result.returncode == 0, result.stderr
    rows = json.loads(result.stdout)
    assert [(row["ranks"], row["cells"]) for row in rows] == [(1, 1200), (2, 2400), (3, 3600)]
    for row in rows:
        assert abs(row["efficiency"] * row["ranks"] * rows[0]["rate"] / row["rate"] - 1) < 1e-12


OPEN_SEA = [
    "grid.nx=12",
    "grid.ny=12",
    "grid.nz=16",
    "domain.bathymetry=9000",
    "forcing.u=0",
    "forcing.v=0",
]


@pytest.mark.parametrize(
    ("benchmark", "settings", "expected"),
    [
        (
            "weather-large",
            ["grid.nx=64", "grid.nz=48", "parallel.ranks=2,1,2"],
            traffic.count_weather_traffic((64, 48), (2, 2)),
        ),
        (
            "les-large",
            [
                "grid.nx=16",
                "grid.ny=32",
                "grid.nz=8",
                "domain.lx=200",
                "domain.ly=400",
                "domain.lz=75",
                "sponge.bottom=50",
            ],
            traffic.count_les_traffic((16, 32, 8), (4,)),
        ),
        (
            "ocean-default",
            [*OPEN_SEA, "parallel.ranks=2,2,1"],
            traffic.count_ocean_traffic((12, 12, 16), (2, 2)),
        ),
        (
            "shell-large",
            ["grid.nr=32", "grid.lmax=31", "parallel.ranks=1,1,4"],
            traffic.count_shell_traffic((32, 31), (1, 4)),
        ),
    ],
)
def test_the_projection_counts_the_messages_of_a_step(benchmark, settings, expected):
    overrides = [f"--set={setting}" for setting in settings]
    result = run_barocline(
        "bench", benchmark, "--seconds", 0, "--threads", 1, "--json", *overrides, ranks=4
    )
    assert result.returncode == 0, result.stderr
    (row,) = json.loads(result.stdout)
    # The formulas are for ranks with equal parts.
    assert row["bytes_per_step"] == pytest.approx(expected.bytes, rel=0.2)
    if benchmark != "weather-large":  # which splits an exchange at the end of each batch of steps
        assert row["messages_per_step"] == expected.message_count
