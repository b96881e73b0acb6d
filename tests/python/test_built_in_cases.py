"""Every built-in case on a small grid. scripts/test-sanitizers runs these tests too."""

import pytest
from program import assert_same_files, run_barocline
from restart_support import run_valid_case

PLANE = ["grid.nx=24", "grid.nz=12"]
BOX = ["grid.nx=16", "grid.ny=12", "grid.nz=8"]
CASES = {
    "les/cbl": [*BOX, "closure.kind=deardorff", "scalars.dye.surface_flux=0.1"],
    "les/channel": BOX,
    "les/city": ["grid.nx=24", "grid.ny=16", "grid.nz=8"],
    "les/gabls1": BOX,
    "les/nieuwstadt": [*BOX, "precision=single"],
    "les/taylor-green": ["grid.nx=16", "grid.ny=16"],
    "ocean/bfm-column": [],
    "ocean/bfm-gyre": BOX,
    "ocean/bloom": BOX,
    "ocean/bloom-custom": BOX,
    "ocean/gyre": BOX,
    "ocean/sea": [*BOX, "tracers.dye.copies=3", "output.enabled=true", "checkpoint.enabled=true"],
    "ocean/sea-bfm": [*BOX, "output.enabled=true", "checkpoint.enabled=true"],
    "shell/breuer": ["grid.nr=12", "grid.lmax=11"],
    "shell/christensen-0": ["grid.nr=12", "grid.lmax=11"],
    "shell/christensen-1": ["grid.nr=12", "grid.lmax=11"],
    "shell/christensen-2": ["grid.nr=12", "grid.lmax=11"],
    "shell/jones-dynamo": ["grid.nr=12", "grid.lmax=14"],
    "shell/jones-hydro": ["grid.nr=12", "grid.lmax=19"],
    "weather/collision": [*PLANE, "precision=single"],
    "weather/density-current": PLANE,
    "weather/gravity-waves": PLANE,
    "weather/inertia-gravity-wave": PLANE,
    "weather/injection": ["grid.nx=24", "grid.nz=20"],
    "weather/straka": PLANE,
    "weather/thermal": PLANE,
    "weather/thermal-3d": BOX,
}


def test_the_table_lists_every_built_in_case():
    assert [line.split()[0] for line in run_barocline("cases").stdout.splitlines()] == list(CASES)


@pytest.mark.parametrize("case", CASES)
def test_restart_is_bitwise_identical(tmp_path, case):
    run_valid_case(tmp_path / "continuous", case, *CASES[case], "time.steps=3")
    run_valid_case(tmp_path / "restarted", case, *CASES[case], "time.steps=2")
    run_valid_case(tmp_path / "restarted", case, *CASES[case], "time.steps=3", flag="--restart")
    assert_same_files(
        tmp_path / "restarted", tmp_path / "continuous", ["checkpoint.nc"], allow_missing=True
    )


@pytest.mark.parametrize("case", ["ocean/gyre", "ocean/sea-bfm", "weather/thermal-3d"])
def test_two_ranks_are_bitwise_identical_to_one(tmp_path, case):
    for rank_count in (0, 2):
        directory = tmp_path / str(rank_count)
        run_valid_case(directory, case, *CASES[case], "time.steps=2", ranks=rank_count)
    assert_same_files(tmp_path / "2", tmp_path / "0", allow_missing=True)
