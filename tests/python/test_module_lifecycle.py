"""How a simulation in Python ends: by a signal, at exit, at its last step, or by `close`."""

import copy
import signal
import sys

import netCDF4
import numpy as np
import program
import pytest

import barocline

PRELUDE = """
import atexit, os, signal, sys, threading, time, barocline
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)

def make_run(settings={}, **options):
    long_run = {"grid": {"nx": 16, "nz": 8}, "time.end": "1e5d", "output.interval": None}
    options = dict(out=sys.argv[1], device="cpu", threads=1, quiet=True) | options
    settings = long_run | {"physics.viscosity": 500} | settings
    return barocline.Simulation("weather/thermal", settings, **options)

def send_after_first_step(simulation, number):
    def send():
        while simulation.steps == 0:
            time.sleep(0.001)
        os.kill(os.getpid(), number)
    threading.Thread(target=send, daemon=True).start()
    return simulation
"""


def run_script(script, directory, ranks=0):
    runner = ["-m", "mpi4py"] if ranks else []
    return program.run_barocline(
        *runner, "-c", PRELUDE + script, directory, ranks=ranks, program=sys.executable
    )


def assert_stopped_with_checkpoint(directory):
    summary = program.read_summary(directory)
    with netCDF4.Dataset(directory / "checkpoint.nc") as checkpoint:
        assert (summary["status"], summary["steps"]) == ("stopped", checkpoint.step)
    assert summary["steps"] > 0


SCRIPTS = {
    **{
        name: f"send_after_first_step(make_run(), signal.{name}).run()\nsys.exit('not stopped')"
        for name in ("SIGTERM", "SIGUSR1", "SIGHUP")
    },
    "between calls": """
for _ in make_run().every(steps=2):
    signal.raise_signal(signal.SIGTERM)
    sys.exit("not stopped")
""",
    "caught SystemExit": """
with send_after_first_step(make_run(), signal.SIGTERM) as simulation:
    try:
        simulation.run()
    except SystemExit:
        atexit.register(os._exit, 3)
atexit.unregister(os._exit)
""",
    "own handler": """
signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
send_after_first_step(make_run(), signal.SIGTERM).run()
""",
    "joined thread": """
thread = threading.Thread(target=send_after_first_step(make_run(), signal.SIGTERM).run)
thread.start()
thread.join()
""",
    "daemon thread at exit": """
simulation = make_run()
threading.Thread(target=simulation.run, daemon=True).start()
while simulation.steps == 0:
    time.sleep(0.001)
""",
    "daemon thread with its own simulation": """
has_stepped = threading.Event()
def run():
    with make_run() as simulation:
        simulation.run(callback=lambda _: has_stepped.set())
threading.Thread(target=run, daemon=True).start()
has_stepped.wait()
""",
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_stops_with_a_checkpoint(tmp_path, name):
    result = run_script(SCRIPTS[name], tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert_stopped_with_checkpoint(tmp_path)


def test_a_signal_stops_a_simulation_that_a_worker_thread_created(tmp_path):
    script = "threading.Thread(target=lambda: send_after_first_step(make_run(), 15).run()).start()"
    assert run_script(script, tmp_path).returncode == -signal.SIGTERM
    assert_stopped_with_checkpoint(tmp_path)


def test_a_signal_waits_for_the_end_of_an_edit(tmp_path):
    script = """
with make_run({"tracers.dye.initial": 0}).edit() as state:
    signal.raise_signal(signal.SIGTERM)
    state["tracer_dye"] = 4
sys.exit("not stopped")
"""
    assert run_script(script, tmp_path).returncode == 0
    assert (program.read_variables(tmp_path / "checkpoint.nc")["root.tracer_dye"] == 4).all()


def test_handlers_are_restored_and_nohup_is_respected(tmp_path):
    script = """
signal.signal(signal.SIGHUP, signal.SIG_IGN)
with make_run() as simulation:
    signal.raise_signal(signal.SIGHUP)
    simulation.step()
assert signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
sys.exit(7)
"""
    assert run_script(script, tmp_path).returncode == 7


def test_ranks_agree_on_their_arguments_and_on_signals(tmp_path):
    script = """
from mpi4py import MPI
comm = MPI.COMM_WORLD
rank = comm.rank

def expect_error(message, action):
    try:
        action()
    except barocline.InputError as error:
        assert message in str(error), error
    else:
        sys.exit(f"no error about {message}")

expect_error("initial.u: expected the same", lambda: make_run({"initial.u": rank}, comm=comm))
expect_error("--out", lambda: make_run(comm=comm, out=f"{sys.argv[1]}/{rank}"))
expect_error("--out", lambda: make_run(comm=comm, out=None if rank else sys.argv[1]))
expect_error("device", lambda: make_run(comm=comm, device="auto" if rank else "cpu"))
expect_error("got nan", lambda: make_run({"time.dt": float("nan") if rank else 1}, comm=comm))
simulation = make_run(comm=comm)
expect_error("the next stop point", lambda: simulation.step(1 + rank))
if rank == 1:
    send_after_first_step(simulation, signal.SIGINT)
try:
    simulation.run()
except KeyboardInterrupt:
    assert os.path.exists(sys.argv[1] + "/checkpoint.nc")
if rank == 1:
    signal.raise_signal(signal.SIGUSR1)
simulation.run()
sys.exit("not stopped")
"""
    result = run_script(script, tmp_path, ranks=2)
    assert result.returncode == 0, result.stderr
    assert_stopped_with_checkpoint(tmp_path)


def test_ranks_exit_while_their_daemon_threads_run(tmp_path):
    script = "from mpi4py import MPI" + SCRIPTS["daemon thread at exit"]
    result = run_script(
        script.replace("make_run()\nthr", "make_run(comm=MPI.COMM_WORLD)\nthr"),
        tmp_path,
        2,
    )
    assert result.returncode == 0, result.stderr
    assert_stopped_with_checkpoint(tmp_path)
    assert program.read_summary(tmp_path)["ranks"] == 2


def make_run(end=4, **options):
    settings = {"grid": {"nx": 8, "nz": 8}, "time": {"dt": 1, "end": end}}
    settings |= {"tracers.dye.initial": 0, "output.interval": None}
    return barocline.Simulation(
        "weather/thermal", settings, device="cpu", threads=1, quiet=True, **options
    )


def test_the_status_is_readable_after_with(tmp_path):
    with make_run(out=tmp_path) as simulation:
        simulation.step(2)
    assert simulation.summary == program.read_summary(tmp_path)
    assert (simulation.steps, simulation.time, simulation.has_ended) == (2, 2, True)
    assert simulation.settings["time"]["end"] == 4


@pytest.mark.parametrize("end", [4, 4.5])
def test_an_edit_at_the_last_step_reaches_the_files(tmp_path, end):
    simulation = make_run(end, out=tmp_path)
    for time in simulation.every(steps=2):
        with simulation.edit() as state:
            state["tracer_dye"] = time
        assert simulation.has_ended == (time == end)
    assert program.read_summary(tmp_path)["status"] == "finished"
    assert (program.read_variables(tmp_path / "fields.nc")["dye"][-1] == end).all()
    assert (program.read_variables(tmp_path / "checkpoint.nc")["root.tracer_dye"] == end).all()
    with pytest.raises(barocline.InputError, match="has ended"), simulation.edit():
        pass


def test_leaving_every_at_the_last_step_finishes_the_run(tmp_path):
    simulation = make_run(out=tmp_path)
    for _ in simulation.every():
        if simulation.has_ended:
            break
    assert program.read_summary(tmp_path)["status"] == "finished"


def test_settings_are_read_only_and_their_copies_are_not():
    settings = make_run().settings
    for change in (
        lambda: settings.__setitem__("time.end", 9),
        lambda: settings["time"].update(end=9),
        lambda: settings["parallel"]["ranks"].append(1),
    ):
        with pytest.raises(TypeError, match="read-only"):
            change()
    for duplicate in (settings.copy(), copy.deepcopy(settings)):
        duplicate["time"]["end"] = np.float64(9)
        assert barocline.Simulation(duplicate, quiet=True).settings["time"]["end"] == 9
    assert settings["time"]["end"] == 4
