"""Uses an installed wheel. scripts/test-wheel runs this, and passes the expected glibc version."""

import os
import runpy
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import netCDF4
import numpy as np

import barocline

BOX = ["grid.nx=24", "grid.ny=16", "grid.nz=8"]
CASES = {
    "weather/thermal": ["grid.nx=24", "grid.nz=12"],
    "les/city": BOX,
    "ocean/bloom": BOX,
    "shell/christensen-1": ["grid.nr=12", "grid.lmax=11"],
}


def run_command(*arguments, status=0, **environment):
    command = ["barocline", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def check_model(case, settings):
    directory = Path(case).parent
    options = [f"--set={setting}" for setting in [*settings, "time.steps=3"]]
    run_command("run", case, "--out", directory, *options)
    with netCDF4.Dataset(directory / "fields.nc") as fields:
        assert fields["time"][-1] > 0
        assert all(np.isfinite(variable[:]).any() for variable in fields.variables.values())
    run_command("plot", directory)
    assert (directory / "fields.png").read_bytes().startswith(b"\x89PNG")


def check_netcdf_libraries_coexist():
    """The engine's HDF5 compresses files while that of the netCDF4 wheel has one open."""
    with netCDF4.Dataset("open.nc", "w") as open_file:
        with netCDF4.Dataset("les/fields.nc") as fields:
            expected = fields["plume"][:]
        barocline.compress("les")
        open_file.createDimension("x", 1)
        with netCDF4.Dataset("les/fields.nc") as fields:
            assert fields.disk_format == "HDF5"
            np.testing.assert_array_equal(fields["plume"][:], expected)


def check_errors():
    output = run_command("run", "weather/thermal", status=2, OMPI_COMM_WORLD_SIZE="4")
    assert "ranks: expected 1, since this build has no MPI, got 4" in output
    # An exception of the TOML parser passes through the wheel's own C++ library.
    Path("malformed.toml").write_text("model = = 1\n")
    assert "malformed.toml" in run_command("run", "malformed.toml", status=2)


def check_licences():
    paths = [path for path in distribution("barocline").files if path.parent.name == "fftw"]
    assert any("GNU GENERAL PUBLIC LICENSE" in path.read_text() for path in paths)


if __name__ == "__main__":
    assert os.confstr("CS_GNU_LIBC_VERSION") == f"glibc {sys.argv[1]}"
    for case, settings in CASES.items():
        check_model(case, settings)
    check_netcdf_libraries_coexist()
    check_errors()
    check_licences()
    runpy.run_path("readme_example.py")
    assert list(Path().glob("*.png"))
