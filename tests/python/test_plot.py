import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

import matplotlib.image
import netCDF4
import numpy as np
import PIL.Image
import pytest
from program import PROGRAM, make_command, make_run_arguments, run_barocline


def run_short_case(directory, case, *settings):
    result = run_barocline(*make_run_arguments(directory, case, "time.steps=5", *settings))
    assert result.returncode == 0, result.stderr


def compute_mean_row(mask):
    return np.nonzero(mask)[0].mean()


def test_colour_map_sign_and_vertical_orientation(tmp_path):
    run_short_case(
        tmp_path, "weather/collision", "grid.nx=60", "grid.nz=30", r"description=$\oops{$ 5%"
    )
    result = run_barocline("plot", tmp_path, "--variable", "theta", "--time", "0")
    assert result.stdout.split() == [str(tmp_path / "fields.png"), str(tmp_path / "stats.png")]
    image = matplotlib.image.imread(tmp_path / "fields.png")
    left_of_colour_bar = image[:, : image.shape[1] * 2 // 3]
    redness = left_of_colour_bar[..., 0] - left_of_colour_bar[..., 2]
    assert compute_mean_row(redness > 0.2) > compute_mean_row(redness < -0.2) + image.shape[0] / 4


@pytest.mark.parametrize(
    ("settings", "images"),
    [
        (["grid.nx=8", "grid.ny=6", "grid.nz=7"], ["fields.png", "stats.png"]),
        (["grid.nx=8", "grid.ny=1", "grid.nz=7", "output.stride=9"], ["fields.png", "stats.png"]),
        (["grid.nx=8", "grid.ny=6", "grid.nz=7", "output.enabled=false"], ["stats.png"]),
    ],
)
def test_plots_the_available_files(tmp_path, settings, images):
    run_short_case(tmp_path, "weather/thermal-3d", *settings)
    (tmp_path / "numpy.py").write_text("raise SystemExit('imported from the current directory')")
    result = run_barocline("plot", ".", "--dpi", 20, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert sorted(path.name for path in tmp_path.glob("*.png")) == images


def test_options_for_publication(tmp_path):
    run_short_case(tmp_path, "les/city", "grid.nx=24", "grid.ny=16", "grid.nz=8")
    options = "--figure fields --variable w --plane xz --limits -2e-1 2e-1 --width 4 --format svg"
    result = run_barocline(
        "plot", tmp_path, *options.split(), "--title", "$5", "--out", tmp_path / "paper"
    )
    assert result.stdout.split() == [str(tmp_path / "paper/fields.svg")], result.stderr
    image = (tmp_path / "paper/fields.svg").read_text()
    assert 'width="288pt"' in image
    for text in ("$5", "\N{MINUS SIGN}0.2", "w [m s⁻¹]"):  # Matplotlib adds each as a comment
        assert f"<!-- {text}" in image


def test_a_movie_has_a_frame_for_each_record_and_one_colour_scale(tmp_path):
    source_settings = ["initial.theta=0", "tracers.dye.source=1", "time.dt=1", "output.steps=1"]
    run_short_case(tmp_path, "weather/thermal", "grid.nx=8", "grid.nz=4", *source_settings)
    result = run_barocline("plot", tmp_path, "--movie", "--variable", "dye")
    assert result.stdout.split() == [str(tmp_path / "fields.gif")], result.stderr
    with PIL.Image.open(tmp_path / "fields.gif") as movie:
        greens = []
        for frame in range(movie.n_frames):
            movie.seek(frame)
            greens.append(movie.convert("RGB").getpixel((movie.width // 3, movie.height // 2))[1])
    expected = 255 * matplotlib.colormaps["viridis"](np.linspace(0, 1, 6))[:, 1]
    assert greens == pytest.approx(expected, abs=5)
    status = run_barocline("plot", tmp_path, "--mp4").returncode
    assert status == (0 if shutil.which("ffmpeg") else 2)
    assert (tmp_path / "fields.mp4").exists() == (status == 0)


def test_plots_a_run_in_progress(tmp_path):
    settings = ["grid.nx=40", "grid.nz=20", "time.steps=1e9", "physics.viscosity=500"]
    settings += ["output.interval=1000", "output.stats_interval=1000"]
    command_line = make_command(
        *make_run_arguments(tmp_path, "weather/thermal", *settings), "--threads", 1
    )
    with subprocess.Popen(command_line, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not any(tmp_path.glob("fields.nc")):
                time.sleep(0.01)
            result = run_barocline("plot", tmp_path, "--variable", "theta")
            assert process.poll() is None
        finally:
            process.terminate()
    assert len(result.stdout.split()) == 2, result.stderr

    # On several ranks, the values of a record can be written before its time.
    for name in ("fields.nc", "stats.nc"):
        with netCDF4.Dataset(tmp_path / name, "a") as data:
            data["time"][-1] = np.nan
    result = run_barocline("plot", tmp_path, "--variable", "theta")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.skipif(
    b"__asan_init" in Path(PROGRAM).read_bytes(), reason="AddressSanitizer needs unlimited memory"
)
def test_plots_a_field_larger_than_memory(tmp_path):
    # The field is 8 GB, but unwritten chunks use no disk space.
    with netCDF4.Dataset(tmp_path / "fields.nc", "w") as data:
        data.model = "weather"
        for name, size in {"time": 1, "z": 1000, "y": 1000, "x": 1000}.items():
            data.createDimension(name, size)
            data.createVariable(name, "f8", name)[:] = np.arange(size)
        data["time"].setncatts({"units": "seconds since 2000-01-01", "long_name": "time"})
        field = data.createVariable(
            "theta", "f8", ("time", "z", "y", "x"), chunksizes=(1, 1, 20, 1000), fill_value=0
        )
        field.setncatts({"units": "K", "long_name": "theta"})
        field[0, -1, -1, -1] = 1
    result = run_barocline(
        *["plot", tmp_path],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30)),
    )
    assert result.stdout.split() == [str(tmp_path / "fields.png")], result.stderr


def test_invalid_input_exits_with_status_2(tmp_path):
    result = run_barocline("plot", tmp_path)
    assert (result.returncode, "expected fields.nc" in result.stderr) == (2, True)
    run_short_case(tmp_path, "weather/thermal", "grid.nx=8", "grid.nz=4")
    result = run_barocline("plot", tmp_path, "--variable", "rain")
    assert (result.returncode, "got rain" in result.stderr) == (2, True)
    for option, message in (("--movie", "at least 3 records"), ("--depth=1", "(height, y, x)")):
        result = run_barocline("plot", tmp_path, option)
        assert (result.returncode, message in result.stderr) == (2, True)
    with netCDF4.Dataset(tmp_path / "fields.nc", "a") as data:
        data["theta"].delncattr("units")
    result = run_barocline("plot", tmp_path)
    assert (result.returncode, "expected a Barocline output" in result.stderr) == (2, True)
    (tmp_path / "fields.nc").write_text("not NetCDF")
    assert run_barocline("plot", tmp_path).returncode == 2


def test_plots_a_user_defined_stream_with_renamed_variables(tmp_path):
    stream = ["variables=u_xy,w", "statistics=ustar,theta", "names=wind,w,ustar,pt", "z=[100]"]
    grid = ["grid.nx=8", "grid.ny=6", "grid.nz=8", "output.enabled=false", "output.statistics=[]"]
    run_short_case(tmp_path, "les/cbl", *grid, *(f"output.streams.mast.{key}" for key in stream))
    shutil.copy(tmp_path / "mast.nc", tmp_path / "copy.nc")
    result = run_barocline("plot", tmp_path, "--dpi", 20)
    names = [Path(line).name for line in result.stdout.split()]
    assert names == ["mast.png", "mast-stats.png", "mast-profiles.png"], result.stderr


@pytest.mark.parametrize(
    ("model", "rows", "columns"), [("les", "y", "x"), ("ocean", "y", "x"), ("shell", "lat", "lon")]
)
def test_a_surface_field_is_a_map_with_north_at_the_top(tmp_path, model, rows, columns):
    with netCDF4.Dataset(tmp_path / "fields.nc", "w") as data:
        data.model = model
        coordinates = {"time": [0], rows: [-60, -20, 20, 60], columns: [0, 90, 180, 270]}
        for name, values in coordinates.items():
            data.createDimension(name, len(values))
            data.createVariable(name, "f8", name)[:] = values
        attributes = {"units": "seconds since 2000-01-01", "calendar": "standard"}
        data["time"].setncatts(attributes | {"long_name": "time"})
        flux = data.createVariable("flux", "f8", ("time", rows, columns))
        flux.setncatts({"units": "W m-2", "long_name": "heat flux"})
        flux[0] = np.outer(coordinates[rows], np.ones(4))
    result = run_barocline("plot", tmp_path)
    assert result.returncode == 0, result.stderr
    image = matplotlib.image.imread(tmp_path / "fields.png")
    redness = np.subtract(*image[:, : image.shape[1] * 2 // 3, 0:3:2].transpose(2, 0, 1))
    assert compute_mean_row(redness > 0.2) < compute_mean_row(redness < -0.2)
