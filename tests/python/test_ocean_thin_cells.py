"""The stability limit of the ocean model: its limiting cell, and the loans of thin cells."""

import re

import netCDF4
import numpy as np
import pytest
from ocean_case import read_last_records, try_box, try_run
from program import assert_same_files, read_summary, read_variables, run_barocline

SHAPE = (6, 10, 12)
# Level, row and column of cells at the floor, the surface and in between, some of them adjacent.
THIN_CELLS = [(4, 4, 5), (4, 4, 6), (4, 5, 5), (0, 2, 2), (2, 7, 9), (4, 7, 9), (2, 3, 11)]
CASE = """model = "ocean"
mesh = { files = "mesh.nc", topology = ["periodic_x"], open = 0 }
time.end = "2d"
output = { interval = "6h", stats_interval = "6h", precision = "double" }
mixing.coefficient = 200

[forcing]
interval = "1d"
u = "0.3 + 0.2 * sin(j + k + t / 1e5)"
v = "0.1 * sin(i * pi / 6) * sin(j * pi / 9)"
ssh = "0.5 * sin(i * pi / 6 + t / 1e5)"
diffusivity = 0

[tracers]
one.initial = 1.1
noise.initial = "sin(17 * i * j + 5 * k) > 0"
wave.initial = "sin(i * pi / 6) + cos(j * pi / 9)"
"""


def write_case(directory, thickness):
    """The faces of the thin cells keep their full area, as some do in ORCA2."""
    directory.mkdir(exist_ok=True)
    thicknesses = np.full(SHAPE, 50.0)
    thicknesses[tuple(np.transpose(THIN_CELLS))] = thickness
    with netCDF4.Dataset(directory / "mesh.nc", "w") as mesh:
        for name, length in zip("zyx", SHAPE, strict=True):
            mesh.createDimension(name, length)
        for name in ("e1t", "e2t", "e1u", "e2u", "e1v", "e2v"):
            mesh.createVariable(name, "f8", ("y", "x"))[:] = 1e4
        mesh.createVariable("mbathy", "i4", ("y", "x"))[:] = 5
        for name, values in {"e3t_0": thicknesses, "e3u_0": 50, "e3v_0": 50, "e3w_0": 50}.items():
            mesh.createVariable(name, "f8", ("z", "y", "x"))[:] = values
    (directory / "case.toml").write_text(CASE)
    return directory / "case.toml"


def run_case(case, name, *settings, **options):
    result = try_run(case, case.parent / name, *settings, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def find_limit_note(report):
    return next(line for line in report.splitlines() if "the stability limit is" in line)


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-14), ("single", 2e-6)])
def test_thin_cells_do_not_limit_the_step(tmp_path, precision, tolerance):
    run_case(write_case(tmp_path / "full", 50), "run")
    report = run_case(write_case(tmp_path, 0.05), "run", f"precision={precision}")
    assert f"{len(THIN_CELLS)} thin cells may borrow volume" in report
    # Without loans, the step would be a thousandth as long. A pair has the outflow of two cells.
    assert (
        read_summary(tmp_path / "run")["steps"] <= 3 * read_summary(tmp_path / "full/run")["steps"]
    )
    stats = read_variables(tmp_path / "run" / "stats.nc")
    np.testing.assert_array_equal(stats["one_min"], stats["one_max"])
    for name in ("one", "noise"):
        np.testing.assert_allclose(stats[f"{name}_total"], stats[f"{name}_total"][0], tolerance)
    assert stats["noise_min"].min() >= 0
    assert stats["noise_max"].max() <= 1


def test_loans_change_the_solution_only_near_the_thin_cells(tmp_path):
    case = write_case(tmp_path, 2)
    assert "borrow" in run_case(case, "long", "time.end=6h")
    run_case(case, "short", "time.end=6h", "time.dt=60")
    long, short = (read_last_records(tmp_path / name)["wave"] for name in ("long", "short"))
    change = short - read_variables(tmp_path / "short" / "fields.nc")["wave"][0]
    is_distant = np.ones(SHAPE, bool)
    for _, j, i in THIN_CELLS:
        is_distant[:, j - 1 : j + 2, np.arange(i - 2, i + 4) % SHAPE[2]] = False
    assert is_distant.mean() > 0.4
    assert np.nanmax(abs(long - short)[is_distant]) < 0.05 * np.nanmax(abs(change))


def test_loans_do_not_depend_on_the_layout_or_on_restarts(tmp_path):
    case = write_case(tmp_path, 0.05)
    serial_report = run_case(case, "serial")
    report = run_case(case, "ranks", "parallel.ranks=2,2,1", "time.end=30h", ranks=4)
    assert find_limit_note(report) == find_limit_note(serial_report)
    run_case(case, "ranks", "parallel.ranks=1,1,1", restart=True)
    assert_same_files(tmp_path / "ranks", tmp_path / "serial", ["fields.nc", "stats.nc"], True)


def test_check_names_a_thin_cell_that_cannot_borrow(tmp_path):
    arguments = ["--device", "cpu", "--set", "advection.scheme=smolarkiewicz"]
    note = find_limit_note(run_barocline("check", write_case(tmp_path, 0.05), *arguments).stdout)
    i, j, k = map(int, re.search(r"i = (\d+), j = (\d+), k = (\d+)", note).groups())
    assert (k, j, i) in THIN_CELLS
    assert "0.05 m thick" in note
    assert "borrow" not in note


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            ["forcing.v=0.5 * (i == 2 && k == 1)"],
            "20000 s, set by the cell at i = 2, j = 0, k = 1 (x 25000, y 5000), 150 m deep and "
            "100 m thick, with 100% from advection along y",
        ),
        (
            ["mixing.lateral=laplacian", "mixing.coefficient=1000"],
            "25000 s, set by the cell at i = 0, j = 0, k = 0 (x 5000, y 5000), 50 m deep and "
            "100 m thick, with 100% from lateral diffusion",
        ),
    ],
)
def test_a_run_names_the_limiting_cell_and_term(tmp_path, settings, expected):
    periodic = "mesh.topology=['periodic_x', 'periodic_y']"
    result = try_box(tmp_path / "run", periodic, "tracers.dye.initial=1", *settings)
    assert find_limit_note(result.stdout).endswith(expected)


def test_a_run_reports_a_later_limit_that_is_shorter(tmp_path):
    settings = ["mesh.topology=['periodic_x']", "forcing.interval=12h", "forcing.u=t / 86400"]
    try_box(tmp_path / "run", *settings, "tracers.dye.initial=1", "time.end=18h")
    remarks = read_summary(tmp_path / "run")["remarks"]
    assert any(
        remark.startswith("At its shortest, the stability limit is 10000 s") for remark in remarks
    )
