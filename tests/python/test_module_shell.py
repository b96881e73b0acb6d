"""Access from Python to a shell."""

import sys

import numpy as np
from program import assert_same_files, run_barocline

import barocline

EDIT_SCRIPT = """
import sys, barocline, numpy
from mpi4py import MPI

directory, device = sys.argv[1:]
def run_edited(comm, layout):
    settings = {"grid": {"nr": 8, "lmax": 6}, "time.steps": 2, "parallel.ranks": layout}
    options = {"comm": comm, "out": f"{directory}/{comm.size}", "device": device, "threads": 1}
    with barocline.Simulation("shell/christensen-1", settings, **options) as run:
        local = run.dataset()
        with run.edit() as state:
            state["u_phi"] = local.r * numpy.sin(numpy.radians(2 * local.lat)) + 0 * local.lon
        run.step(2)
    return local.sizes["lat"]

assert run_edited(MPI.COMM_WORLD, [1, 2, 1]) == [6, 5][MPI.COMM_WORLD.rank]
if MPI.COMM_WORLD.rank == 0:
    assert run_edited(MPI.COMM_SELF, [1, 1, 1]) == 11
"""


def test_python_edits_the_local_latitudes(tmp_path, device):
    arguments = ["-m", "mpi4py", "-c", EDIT_SCRIPT, tmp_path, device[1]]
    result = run_barocline(*arguments, ranks=2, program=sys.executable)
    assert result.returncode == 0, result.stderr
    assert_same_files(tmp_path / "2", tmp_path / "1", ["fields.nc", "checkpoint.nc"])


def test_python_edits_a_scalar(device):
    settings = {"grid": {"nr": 12, "lmax": 4}, "time.steps": 2, "scalars.dye.prandtl": 2}
    with barocline.Simulation("shell/christensen-0", settings, device=device[1], threads=1) as run:
        before = run.dataset().load()
        change = (before.r - 7 / 13) * (20 / 13 - before.r) * np.sin(np.radians(before.lat))
        with run.edit() as state:
            state["dye"] = before.dye + change
        after = run.dataset()
        assert abs(after.dye - before.dye - change).max() < 1e-12
        assert abs(after.temperature - before.temperature).max() == 0
