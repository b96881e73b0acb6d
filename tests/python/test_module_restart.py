"""Restarts from Python."""

import shutil
from pathlib import Path

from program import read_variables
from restart_support import read_directory

import barocline

STORED_RUN = Path(__file__).resolve().parents[1] / "run/format-1"


def test_format_1_checkpoint_alone_continues_with_its_schemes(tmp_path, capsys):
    shutil.copy(STORED_RUN / "checkpoint.nc", tmp_path)
    options = {"out": tmp_path, "restart": True, "device": "cpu", "threads": 1}
    for steps, case in ((26, tmp_path / "checkpoint.nc"), (27, STORED_RUN / "case.toml")):
        barocline.Simulation(case, {"time.steps": steps}, **options).run()
        assert 'kept       input.metadata = "ignore"' in capsys.readouterr().out
    assert len(read_variables(tmp_path / "fields.nc")["time"]) == 2

    before = read_directory(tmp_path)
    finished = barocline.Simulation(tmp_path / "case.toml", **options)
    finished.run()
    assert finished.summary["steps"] == 27
    assert read_directory(tmp_path) == before
