"""The distributed mesh, solver and ghost exchange of the ocean model."""

import netCDF4
import numpy as np
import pytest
from ocean_case import read_last_records, run_box, try_box, try_run
from program import assert_same_files, read_summary, read_variables, run_barocline

NX, NY = 120, 100
# A doubly periodic sea with islands. A ring of land encloses a lake that spans several ranks, and
# the rows from 90 on are lakes of a single column.
ARCHIPELAGO = [
    f"grid.nx={NX}",
    f"grid.ny={NY}",
    "grid.nz=2",
    "domain.x=[0, 12e5]",
    "domain.y=[0, 10e5]",
    "mesh.topology=['periodic_x', 'periodic_y']",
    "domain.bathymetry=(260 + 200 * sin(i * 0.9) * sin(j * 1.3)) * (sin(i * j) < 0.97)"
    " * (abs(hypot(i - 60, j - 45) - 20) > 1.5)"
    " * (j < 90 || i > 30 || (cos(pi * i) > 0 && cos(pi * j) > 0))",
    "forcing.interval=7200",
    "forcing.u=0.1 * cos(i / 7 + t / 1e4)",
    "forcing.v=0.05 * sin(j / 5 + depth / 100)",
    "forcing.ssh=0.3 * sin(i / 9 + t / 1e4)",
    "tracers.one.initial=1.1",
    "tracers.dye.initial=2 + sin(i / 3) * cos(j / 4)",
    "output.variables=['one', 'dye', 'uo', 'vo', 'wo', 'cell_volume']",
    "output.precision=double",
    "time.end=7200",
    "time.dt=3600",
]


@pytest.mark.parametrize("open_mask", ["0", "i == 100 && j < 20"])
def test_correction_conserves_in_every_basin_on_any_layout(tmp_path, open_mask):
    settings = [*ARCHIPELAGO, f"mesh.open={open_mask}"]
    last = run_box(tmp_path / "serial", *settings)
    assert last["correction"] > 0.1
    assert last["one_min"] == last["one_max"] == 1.1
    # The content of a uniform tracer is conserved only if every cell's volume budget closes.
    assert abs(last["one_residual"]) < 1e-14 * last["one_total"]
    assert abs(last["dye_residual"]) < 1e-14 * last["dye_total"]
    x, y = (7, 1) if open_mask == "0" else (2, 3)
    run_box(tmp_path / "ranks", *settings, f"parallel.ranks={x},{y},1", ranks=x * y)
    assert_same_files(tmp_path / "ranks", tmp_path / "serial", allow_missing=True)


def test_ranks_without_water_take_part(tmp_path):
    settings = ["domain.bathymetry=400 * (i == 1)", "forcing.v=0.1", "tracers.dye.initial=j"]
    run_box(tmp_path / "serial", *settings)
    run_box(tmp_path / "ranks", *settings, "parallel.ranks=4,1,1", ranks=4)
    assert_same_files(tmp_path / "ranks", tmp_path / "serial", allow_missing=True)


@pytest.mark.parametrize(
    ("scheme", "values_per_face_cell"),
    # Two columns of 3 tracers and the volume; or one column of tracers, and then one of pairs.
    [("monotone", 2 * (3 + 1)), ("smolarkiewicz", 3 + 2 * 3)],
)
def test_message_bytes_match_the_documented_formula(tmp_path, scheme, values_per_face_cell):
    settings = ["grid.nx=8", "grid.nz=8", "forcing.u=0.1", f"advection.scheme={scheme}"]
    settings += ["tracers.dye.copies=3", "parallel.ranks=2,1,1", "time.dt=432"]
    assert try_box(tmp_path / "run", *settings, ranks=2).returncode == 0
    face_cell_count = 2 * 3 * 8  # on both sides of the cut
    step_bytes = 8 * values_per_face_cell * face_cell_count
    # The set-up sends less than a byte for each of the 200 steps.
    assert read_summary(tmp_path / "run")["message_bytes"] // 200 == step_bytes


def test_a_mesh_that_is_read_in_bands_keeps_its_coordinates(tmp_path):
    shape = (141, 260)  # each rank scans a band of the rows
    random = np.random.default_rng(1)
    widths, heights = random.uniform(900, 1100, (2, *shape))
    levels = random.integers(1, 3, shape) * (random.random(shape) < 0.1)
    levels[135, 250] = 1
    with netCDF4.Dataset(tmp_path / "mesh.nc", "w") as mesh:
        for name, length in zip("zyx", (3, *shape), strict=True):
            mesh.createDimension(name, length)
        for point in "tuv":
            mesh.createVariable(f"e1{point}", "f8", ("y", "x"))[:] = widths
            mesh.createVariable(f"e2{point}", "f8", ("y", "x"))[:] = heights
        mesh.createVariable("tmask", "i1", ("z", "y", "x"))[:] = (
            np.arange(3)[:, None, None] < levels
        )
        mesh.createVariable("e3t_0", "f8", ("z", "y", "x"))[:] = 10
    east, north = widths.cumsum(1) - widths / 2, heights.cumsum(0) - heights / 2
    case = tmp_path / "case.toml"
    case.write_text(
        "model = 'ocean'\nmesh = { files = 'mesh.nc', open = 0 }\ntime.steps = 1\n"
        "tracers.dye.initial = 0\nmixing.lateral = 'none'\n"
        "sections = { variables = ['dye_xz', 'dye_yz'], y = [3, 135], x = [7, 250],"
        " interval = '1d' }\noutput.stride = 2\n"
        f"[releases.a]\ntracer = 'dye'\namount = 1\nlon = {east[135, 250]}\nlat = {north[135, 250]}"
    )
    result = try_run(case, tmp_path / "run", "parallel.ranks=2,2,1", ranks=4)
    assert (result.returncode, result.stderr) == (0, "")
    assert read_summary(tmp_path / "run")["cells"] == levels.sum()
    fields = read_variables(tmp_path / "run" / "fields.nc")
    np.testing.assert_array_equal(fields["lon"], east[::2, ::2])
    np.testing.assert_array_equal(fields["lat"], north[::2, ::2])
    sections = read_variables(tmp_path / "run" / "sections.nc")
    np.testing.assert_array_equal(sections["lon_xz"], east[[3, 135]])
    np.testing.assert_array_equal(sections["lat_yz"], north[:, [7, 250]])
    assert sections["dye_xz"][-1, 0, 1, 250] > 0


def test_halos_of_a_mesh_of_several_bands_are_inferred_from_its_edges(tmp_path):
    j, i = np.indices((141, 260))
    with netCDF4.Dataset(tmp_path / "mesh.nc", "w") as mesh:
        for name, length in zip("zyx", (2, *i.shape), strict=True):
            mesh.createDimension(name, length)
        fields = {"glamt": i * 360 / 258, "gphit": j / 2, "mbathy": j % 20 == 10, "e3t_ps": 10}
        for name, values in (fields | {f"e{n}{p}": 1e5 for n in "12" for p in "tuv"}).items():
            mesh.createVariable(name, "f8", ("y", "x"))[:] = values
        mesh.createVariable("e3t_1d", "f8", ("z",))[:] = 10
    case = tmp_path / "case.toml"
    case.write_text("model = 'ocean'\nmesh.files = 'mesh.nc'\ntime.steps = 1\n[tracers.dye]")
    report = run_barocline("check", case).stdout
    assert "periodic in x" in report
    assert f"{7 * 258} wet" in report


@pytest.mark.parametrize("ranks", [0, 3])
def test_a_mesh_of_several_large_bands_counts_each_column_once(tmp_path, ranks):
    settings = ["grid.nx=1100", "grid.ny=500", "grid.nz=1", "time.steps=1", "output.enabled=false"]
    settings += ["domain.bathymetry=400 * (i < 10 || j == 499)", "tracers.dye.initial=1"]
    result = try_box(tmp_path / "run", *settings, "checkpoint.enabled=false", ranks=ranks)
    assert (result.returncode, result.stderr) == (0, "")
    assert read_summary(tmp_path / "run")["cells"] == 10 * 500 + 1090


def test_check_on_ranks_finds_the_time_step_and_the_errors_of_any_rank():
    arguments = ["check", "ocean/gyre", "--device", "cpu", "--threads", 1, "--set", "grid.nz=4"]
    serial, parallel = (run_barocline(*arguments, ranks=ranks).stdout for ranks in (0, 3))
    assert next(line for line in serial.splitlines() if line.startswith("time step")) in parallel
    result = run_barocline(*arguments, "--set", "tracers.dye.initial=sqrt(80 - i)", ranks=3)
    assert result.returncode == 2
    assert "is not a finite number at i = 81" in result.stderr


def test_currents_are_the_input_velocities(tmp_path):
    settings = ["mesh.topology=['periodic_x', 'periodic_y']", "tracers.dye.initial=1"]
    settings += ["forcing.u=0.2 - depth / 1000", "forcing.v=0.05 * (i - 1)"]
    last = run_box(tmp_path / "run", *settings, "output.variables=['uo', 'vo', 'wo']")
    depth = read_variables(tmp_path / "run" / "fields.nc")["depth"]
    shape = last["uo"].shape
    np.testing.assert_allclose(last["uo"].T, np.broadcast_to(0.2 - depth / 1000, shape[::-1]), 1e-6)
    np.testing.assert_allclose(last["vo"], np.broadcast_to(0.05 * np.arange(-1, 3), shape), 1e-6)
    assert (last["wo"] == 0).all()


def test_upward_velocity_satisfies_continuity(tmp_path):
    # The upper two levels flow east and the lower two west, so the water rises at the west wall.
    flow = "forcing.u=0.1 * (depth < 200) - 0.1 * (depth > 200)"
    run_box(tmp_path / "run", flow, "tracers.dye.initial=1", "output.variables=['wo']")
    upward = read_last_records(tmp_path / "run")["wo"][:, 1]
    expected = 0.1 / 1e4 * np.array([50, 150, 150, 50])
    np.testing.assert_allclose(upward, np.outer(expected, [1, 0, 0, -1]), 1e-6, atol=1e-15)
