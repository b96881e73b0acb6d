"""The Python module: stepping, files, arrays and errors."""

import gc
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import numpy as np
import program
import pytest
from program import assert_same_files, make_run_arguments, read_variables

import barocline

SMALL_CASES = {
    "weather/collision": {
        "grid.nx": 30,
        "grid.nz": 16,
        "time.signal_speed": None,
        "time.cfl": None,
    },
    "les/city": {"grid.nx": 24, "grid.ny": 16, "grid.nz": 8},
    "ocean/bloom": {"grid.nx": 12, "grid.ny": 10, "grid.nz": 6},
    "shell/christensen-1": {"grid.nr": 10, "grid.lmax": 8},
}


@pytest.fixture
def make_simulation(device):
    def create_simulation(case, overrides=(), **options):
        settings = SMALL_CASES[case] | {"time.steps": 12} | dict(overrides)
        return barocline.Simulation(case, settings, device=device[1], quiet=True, **options)

    return create_simulation


def format_overrides(settings):
    return [f"{key}={'' if value is None else value}" for key, value in settings.items()]


@pytest.mark.parametrize("case", SMALL_CASES)
def test_paused_run_is_bitwise_identical_to_the_command(tmp_path, device, make_simulation, case):
    steps = {"time.steps": 12, "output.steps": 5, "output.interval": None}
    arguments = make_run_arguments(
        tmp_path / "command", case, *format_overrides(SMALL_CASES[case] | steps)
    )
    assert program.run_barocline(*arguments, *device).returncode == 0

    simulation = make_simulation(case, steps, out=tmp_path / "module")
    simulation.step()
    simulation.step(2)
    observed = []

    def read_output(paused):
        observed.append(paused.steps)
        paused.statistics(), paused.dataset(), dict(paused.state)

    simulation.run(callback=read_output, steps=5)
    assert observed == [5, 10, 12]
    assert simulation.has_ended and simulation.summary["status"] == "finished"
    assert_same_files(tmp_path / "module", tmp_path / "command", allow_missing=True)

    stored = barocline.open_run(tmp_path / "module")
    for actual, kind in ((simulation.dataset(), "fields"), (simulation.statistics(), "stats")):
        last = stored[kind].isel(time=-1)
        assert actual.equals(last)
        assert all(actual[name].attrs.items() <= last[name].attrs.items() for name in actual)


def test_a_case_is_a_name_a_file_or_a_dict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    title = '[a] "quoted" \\ title\nwith é'
    case = {
        "model": "weather",
        "description": title,
        "grid": {"nx": np.int64(8), "nz": 6},
        "domain.lx": 8000,
        "domain.lz": np.float32(6000),
        "time": {"end": timedelta(seconds=9), "dt": None},
        "tracers": {"dye": {"initial": "x"}, "idle": {}},
        "output": {"variables": ("dye", "idle"), "times": np.array([1.5, 3])},
    }
    with barocline.Simulation(case, {"grid.nz": 5}, out="first", quiet=True) as first:
        first.run()
        assert first.time == 9 and first.settings["description"] == title
        assert barocline.Simulation(first.settings, quiet=True).settings == first.settings
    source = {"file": Path("first/fields.nc"), "variable": "dye"}
    overrides = {"tracers.idle.initial": source, "description": title}
    second = barocline.Simulation(tmp_path / "first/case.toml", overrides, quiet=True)
    assert second.settings["description"] == title
    assert np.array_equal(second.field("idle"), read_variables("first/fields.nc")["dye"][-1])
    second.run()
    assert list(Path().iterdir()) == [Path("first")]
    assert "weather/thermal" in barocline.cases()


def test_time_pauses_at_the_first_step_that_reaches_it(make_simulation):
    simulation = make_simulation(
        "weather/collision", {"time.steps": None, "time.end": 50, "time.dt": 0.75}
    )
    assert list(simulation.every("2s", until=5)) == [2.25, 4.5, 5.25]
    simulation.run(until=49.5)
    assert (simulation.steps, simulation.has_ended) == (66, False)
    simulation.step(10)
    assert (simulation.steps, simulation.time, simulation.has_ended) == (67, 50, True)
    with pytest.raises(barocline.InputError, match="has ended"):
        simulation.step()


# Each initial condition is given once in the case, and once as an edit of a zero state.
def test_an_edit_matches_the_equivalent_initial_condition(tmp_path, make_simulation):
    def compare_runs(case, explicit, baseline, edit):
        reference = make_simulation(case, explicit)
        edited = make_simulation(case, baseline, out=tmp_path / case)
        grid = edited.dataset()
        with edited.edit() as state:
            edit(state, grid)
        first = reference.dataset()
        reference.run(), edited.run()
        recorded = barocline.open_run(tmp_path / case)["fields"].isel(time=0)
        for actual, expected in ((recorded, first), (edited.dataset(), reference.dataset())):
            for name, values in expected.items():
                tolerance = 1e-9 * np.nanmax(np.abs(values)) + 1e-13
                np.testing.assert_allclose(
                    actual[name], values, rtol=0, atol=tolerance, err_msg=name
                )
        assert "changed from outside once" in edited.summary["remarks"][-1]
        return edited

    def set_dye(state, grid):
        state["tracer_dye"] = 2

    compare_runs(
        "weather/collision", {"tracers.dye.initial": 2}, {"tracers.dye.initial": 0}, set_dye
    )

    def set_wind(state, grid):
        state["u"], state["v"], state["w"] = 0.05 * grid.z.values[:, None, None], 1, 0
        state["plume"] = 3

    at_rest = {"noise": {"wind": 0, "top": None}, "initial.u": 0, "initial.v": 0}
    explicit = {"initial.u": "0.05 * z", "initial.v": 1, "scalars.plume.initial": 3}
    compare_runs("les/city", at_rest | explicit, at_rest, set_wind)

    def set_nutrient(state, grid):
        state["nutrient"] = grid.lat

    key = "tracers.nutrient.initial"
    budgets = compare_runs("ocean/bloom", {key: "lat"}, {key: 0}, set_nutrient).statistics()
    assert abs(budgets.nutrient_residual) < 1e-13 * budgets.nutrient_total

    def set_shell_fields(state, grid):
        r, colatitude = grid.r.values[:, None, None], np.radians(90 - grid.lat.values[:, None])
        state["temperature"] = np.asarray(state["temperature"]) + r * np.cos(colatitude)
        state["u_phi"] = r * np.sin(2 * colatitude)
        state["b_phi"] = np.asarray(state["b_phi"]) * 2

    explicit = {"initial.thermal": "r * cos(theta)", "initial.u_phi": "r * sin(2 * theta)"}
    toroidal = "sin(pi * (r - 7 / 13)) * sin(2 * theta)"
    explicit |= {"initial.b_phi": "10 * " + toroidal, "time.dt": 1e-5, "grid.nr": 21}
    baseline = {"initial.thermal": 0, "time.dt": 1e-5, "grid.nr": 21}
    compare_runs("shell/christensen-1", explicit, baseline, set_shell_fields)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_numpy_shares_the_state_and_keeps_it_alive(precision):
    settings = SMALL_CASES["weather/collision"] | {"precision": precision}
    simulation = barocline.Simulation("weather/collision", settings, device="cpu", quiet=True)
    observed, before = simulation.state["dens"], simulation.field("dens")
    with simulation.edit() as state:
        written = state["dens"]
        written[3, 5] += 0.25
        assert np.shares_memory(observed, written)
    assert not observed.flags.writeable and not written.flags.writeable
    assert np.argwhere(simulation.field("dens") != before).tolist() == [[3, 5]]
    with pytest.raises(barocline.InputError, match="edit"):
        simulation.state["dens"] = 0
    expected = observed.copy()
    del simulation, state, written
    gc.collect()
    assert np.array_equal(observed, expected)


@pytest.mark.parametrize("library", ["cupy", "torch", "jax"])
def test_gpu_libraries_share_the_state(library, monkeypatch):
    if not program.has_gpu():
        pytest.skip("there is no usable GPU")
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    gpu_library = pytest.importorskip(library)
    settings = SMALL_CASES["les/city"] | {"scalars.plume.initial": "x", "precision": "single"}
    simulation = barocline.Simulation("les/city", settings, device="gpu", quiet=True)
    before = np.asarray(simulation.state["plume"])
    with simulation.edit() as state:
        if library == "jax":  # JAX arrays are contiguous and immutable
            state["plume"] = 2 * gpu_library.dlpack.from_dlpack(state["plume"].copy())
        else:
            shared = gpu_library.from_dlpack(state["plume"])
            shared *= 2
    assert before.max() > 300 and not before.flags.writeable
    assert np.array_equal(simulation.state["plume"], 2 * before)
    field = simulation.field("u")
    shared = (gpu_library.dlpack if library == "jax" else gpu_library).from_dlpack(field)
    expected = np.asarray(field)
    del simulation, field
    np.testing.assert_array_equal(shared.tolist(), expected)


def get_resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def test_a_dataset_does_not_retain_its_simulation():
    settings = {
        "grid": {"nx": 2500, "nz": 2000},
        "initial.theta": 0,
    }  # 320 MB, of which a field is 40
    before = get_resident_bytes()
    with barocline.Simulation("weather/thermal", settings, device="cpu", quiet=True) as simulation:
        dataset = simulation.dataset("theta")
    assert get_resident_bytes() - before < 150e6
    assert dataset.theta.shape == (2000, 2500)


def test_sigint_writes_a_checkpoint_and_the_run_can_continue(tmp_path, make_simulation):
    long_run = {"time.steps": 10**9, "output.interval": None, "output.stats_interval": None}
    long_run |= {"physics.viscosity": 500}
    simulation = make_simulation("weather/collision", long_run, out=tmp_path)
    simulation.step()
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        simulation.run()
    with program.netCDF4.Dataset(tmp_path / "checkpoint.nc") as checkpoint:
        assert checkpoint.step == simulation.steps > 0
    simulation.step(3)
    steps, theta = simulation.steps, np.asarray(simulation.field("theta"))
    del simulation
    gc.collect()
    assert program.read_summary(tmp_path)["status"] == "stopped"
    resumed = make_simulation("weather/collision", long_run, out=tmp_path, restart=True)
    assert resumed.steps == steps and np.array_equal(resumed.field("theta"), theta)


def test_opening_a_checkpoint_leaves_the_directory_unchanged(tmp_path, make_simulation):
    settings = {"time.steps": None, "time.end": 1.2, "time.dt": 0.5}
    make_simulation("weather/collision", settings, out=tmp_path).run()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with make_simulation("weather/collision", settings, out=tmp_path, restart=True) as opened:
        assert opened.time == 1 and "theta" in opened.dataset()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_simulations_run_concurrently_in_threads(make_simulation):
    def compute_wind(_):
        simulation = make_simulation("les/city")
        simulation.run()
        return np.asarray(simulation.field("u"))

    with ThreadPoolExecutor(3) as pool:
        np.testing.assert_array_equal(list(pool.map(compute_wind, range(6))), [compute_wind(0)] * 6)


def test_a_non_finite_state_never_replaces_a_checkpoint(tmp_path, make_simulation):
    settings = {"time.dt": 0.5, "checkpoint.steps": 2}
    simulation = make_simulation("weather/collision", settings, out=tmp_path)
    simulation.step(2)
    with simulation.edit() as state:
        state["dens"] = np.nan
    with pytest.raises(barocline.RunError, match="not finite"):
        simulation.close()
    make_simulation("weather/collision", settings, out=tmp_path, restart=True).run()


def test_an_edit_that_makes_a_fixed_step_unstable_ends_the_run(make_simulation):
    simulation = make_simulation("weather/collision", {"time.dt": 0.5})
    with (
        pytest.raises(barocline.RunError, match=r"time\.dt: expected at most"),
        simulation.edit() as state,
    ):
        state["x_momentum"] = 1e4
    with pytest.raises(barocline.InputError, match="has ended"):
        simulation.step()


def test_errors_have_the_messages_of_the_command(tmp_path, make_simulation):
    for kind, overrides in (
        (barocline.InputError, {"grid.nxx": 3}),
        (barocline.InputError, {"initial.theta": "log(-x)"}),
        (barocline.InputError, {"time.dt": 50}),
        (barocline.RunError, {"forcing.theta": -1e5}),
    ):
        settings = format_overrides(
            SMALL_CASES["weather/collision"] | {"time.steps": 12} | overrides
        )
        stderr = program.run_barocline(
            *make_run_arguments(tmp_path, "weather/collision", *settings)
        ).stderr
        with pytest.raises(kind) as caught:
            make_simulation("weather/collision", overrides).run()
        assert stderr == f"barocline: error: {caught.value}\n"

    simulation = make_simulation("weather/collision")
    for message, invalid_call in {
        "already contains": lambda: make_simulation("weather/collision", out=tmp_path),
        "nearest built-in": lambda: barocline.Simulation("wether/thermal"),
        "auto, cpu or gpu": lambda: barocline.Simulation("weather/thermal", device="tpu"),
        "expected `out`": lambda: make_simulation("weather/collision", restart=True),
        "got nan": lambda: make_simulation("weather/collision", {"time.dt": np.nan}),
        "got rain": lambda: simulation.field("rain"),
        "interval: expected": lambda: simulation.run(callback=print, interval=0),
        "callback: expected": lambda: simulation.run(interval=1),
    }.items():
        with pytest.raises(barocline.InputError, match=message):
            invalid_call()
    with simulation.edit() as state:
        with pytest.raises(barocline.InputError, match="broadcast"):
            state["dens"] = np.zeros((3, 3))
        with pytest.raises(barocline.InputError, match="until the end of"):
            simulation.step()
    simulation.close()
    with pytest.raises(barocline.InputError, match="closed"):
        simulation.step()


MPI_SCRIPT = """
import sys, barocline, numpy, xarray
from mpi4py import MPI

directory, device = sys.argv[1:]
world = MPI.COMM_WORLD
comm = world.Split(world.rank // 2)  # two ranks, and one in a separate communicator
settings = {"grid": {"nx": 30, "nz": 16}, "time.steps": 9, "tracers.dye.initial": 0}
out = f"{directory}/{comm.size}"
with barocline.Simulation("weather/collision", settings, comm=comm, out=out, device=device) as run:
    local = run.dataset()
    with run.edit() as state:
        state["tracer_dye"] = local.z * local.x
    run.step(5)
    combined = xarray.combine_by_coords(comm.allgather(run.dataset()))
assert combined.equals(barocline.open_run(out)["fields"].isel(time=-1))
try:
    barocline.Simulation("weather/collision", settings, comm=comm, out=out)
except barocline.InputError as error:
    print(error)
"""


def test_an_mpi4py_run_is_bitwise_identical_to_one_rank(tmp_path, device):
    command_line = program.make_command(
        "-m", "mpi4py", "-c", MPI_SCRIPT, tmp_path, device[1], ranks=3, program=sys.executable
    )
    result = subprocess.run(command_line, capture_output=True, text=True, check=False, timeout=120)
    assert result.returncode == 0, result.stderr
    assert (result.stdout.count("Reached"), result.stdout.count("already contains")) == (2, 3)
    assert program.read_summary(tmp_path / "2")["ranks"] == 2
    assert_same_files(tmp_path / "2", tmp_path / "1")


def test_open_run_and_statistics_select_by_name(tmp_path, make_simulation):
    stream = {"variables": ["w"], "statistics": ["ustar"], "names": ["w", "friction_velocity"]}
    simulation = make_simulation("les/city", {"output.streams.mast": stream}, out=tmp_path)
    simulation.run()
    statistics = simulation.statistics("ustar", "u")
    assert set(statistics) == {"ustar", "u"} and statistics.u.equals(simulation.statistics().u)
    mast = barocline.open_run(tmp_path)["mast"].isel(time=-1)
    assert mast.friction_velocity == statistics.ustar
    np.testing.assert_array_equal(mast.w, simulation.field("w"))
    with pytest.raises(barocline.InputError, match="got rain"):
        simulation.statistics("rain")
