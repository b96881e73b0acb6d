"""NetCDF input that is truncated, has the wrong shape or has no values is rejected."""

import os

import netCDF4
import numpy as np
import pytest
from program import assert_same_files, make_run_arguments, read_variables, run_barocline

LENGTHS = {"time_counter": 2, "z": 4, "y": 6, "x": 8}
SURFACE, FIELD, SERIES = ("y", "x"), ("z", "y", "x"), ("time_counter", "z", "y", "x")
GRID = "grid = { nx = 8, ny = 6, nz = 4 }\n"
BOX = GRID + "domain = { lx = 80, ly = 60, lz = 40 }\n"
OCEAN = (
    GRID + "model = 'ocean'\ndomain = { shape = 'plane', x = [0, 8e4], y = [0, 6e4], depth = 40 }\n"
)
SOURCE = "{ file = 'input.nc', variable = 'a' }"


def make_uniform_variable(dimensions, value):
    return dimensions, np.full([LENGTHS[name] for name in dimensions], value, "f8")


# A case, and the variables of the file that it reads.
READERS = {
    "weather": (
        f"model = 'weather'\n{BOX}tracers.c.initial = {SOURCE}",
        {"a": make_uniform_variable(FIELD, 1)},
    ),
    "driver": (
        f"model = 'les'\n{BOX}obstacles.driver = 'input.nc'",
        {
            "x": (("x",), np.arange(5.0, 80, 10)),
            "z": (("z",), np.array([0.0, 5, 15, 25])),
            "zt": make_uniform_variable(SURFACE, 0),
            "building_id": make_uniform_variable(SURFACE, 1),
            "buildings_3d": (FIELD, (np.indices((4, 6, 8)) < 2).all(axis=0) * 1.0),
        },
    ),
    "mesh": (
        "model = 'ocean'\nmesh.files = 'input.nc'\n[tracers.c]",
        {
            **{
                f"e{axis}{point}": make_uniform_variable(SURFACE, 1e4)
                for axis in "12"
                for point in "tuv"
            },
            **{name: make_uniform_variable(SURFACE, 20) for name in ("glamt", "gphit")},
            **{
                name: make_uniform_variable(FIELD, 1)
                for name in ("tmask", "umask", "e3t_0", "gdept_0")
            },
            **{name: make_uniform_variable(("z",), 1) for name in ("e3t_1d", "gdept_1d")},
            "jperio": make_uniform_variable((), 0),
        },
    ),
    "currents": (
        f"{OCEAN}forcing.files = 'input.nc'\n[tracers.c]",
        {
            "time_counter": (("time_counter",), np.array([0.0, 1])),
            "time_bounds": (("time_counter", "end"), np.array([[-0.5, 0.5], [0.5, 1.5]])),
            "uo": make_uniform_variable(SERIES, 0.1),
            "vo": make_uniform_variable(SERIES, 0),
        },
    ),
    "rivers": (f"{OCEAN}tracers.c.rivers = {SOURCE}", {"a": make_uniform_variable(SURFACE, 1e-6)}),
}
CORRUPTIONS = {
    "nan": lambda dimensions, values: (dimensions, values * np.nan),
    "infinite": lambda dimensions, values: (dimensions, values + np.inf),
    "unwritten": lambda dimensions, values: (dimensions, np.ma.masked_all(values.shape, "i2")),
    "short_x": lambda dimensions, values: ((*dimensions[:-1], "shorter"), values[..., 1:]),
    "short_z": lambda dimensions, values: (("shorter", *dimensions[1:]), values[1:]),
    "missing_dimension": lambda dimensions, values: (dimensions[1:], values[0]),
    "extra_dimension": lambda dimensions, values: (
        ("extra", *dimensions),
        np.stack([values, values]),
    ),
    "text": lambda dimensions, values: (dimensions, np.full(values.shape, "a", "S1")),
}


def write_case_and_input(directory, reader, file_format="NETCDF3_64BIT_OFFSET", **changes):
    case, variables = READERS[reader]
    (directory / "case.toml").write_text(case)
    with netCDF4.Dataset(directory / "input.nc", "w", format=file_format) as data:
        for name, (dimensions, values) in (variables | changes).items():
            for dimension, length in zip(dimensions, values.shape, strict=True):
                if dimension not in data.dimensions:
                    is_record = dimension == "time_counter" == dimensions[0]
                    data.createDimension(dimension, None if is_record else length)
            data.createVariable(name, values.dtype, dimensions)[...] = values
        if "time_counter" in variables:
            data["time_counter"].setncatts(
                {"units": "days since 2001-01-01", "bounds": "time_bounds"}
            )
    return directory / "input.nc"


def run_one_step(directory):
    arguments = make_run_arguments(directory / "out", directory / "case.toml", "time.steps=1")
    return run_barocline(*arguments, "--device", "cpu", "--threads", 1, "--overwrite")


def assert_rejected(directory, *fragments):
    result = run_one_step(directory)
    assert result.returncode == 2, result.stderr
    for fragment in ("input.nc", *fragments):
        assert fragment in result.stderr


@pytest.mark.parametrize(
    ("reader", "file_format"),
    [
        ("weather", "NETCDF3_CLASSIC"),
        ("weather", "NETCDF4"),
        ("driver", "NETCDF3_64BIT_DATA"),
        ("mesh", "NETCDF3_64BIT_OFFSET"),
        ("currents", "NETCDF3_CLASSIC"),
        ("currents", "NETCDF3_64BIT_DATA"),
    ],
)
def test_complete_file_runs_and_truncated_file_is_rejected(tmp_path, reader, file_format):
    path = write_case_and_input(tmp_path, reader, file_format)
    assert run_one_step(tmp_path).returncode == 0
    for size in (path.stat().st_size - 1, 40, 0):
        os.truncate(path, size)
        assert_rejected(tmp_path, "truncated")


def test_truncation_is_detected_despite_header_padding(tmp_path):
    path = write_case_and_input(tmp_path, "weather")
    # Adding an attribute moves the data; deleting it leaves padding after the header.
    with netCDF4.Dataset(path, "a") as data:
        data.history = "x" * 4000
    with netCDF4.Dataset(path, "a") as data:
        data.delncattr("history")
    assert run_one_step(tmp_path).returncode == 0
    os.truncate(path, 4000)
    assert_rejected(tmp_path, "truncated")


@pytest.mark.parametrize(
    ("reader", "variable", "corruption", "cause"),
    [
        ("weather", "a", "nan", "has no value at"),
        ("weather", "a", "unwritten", "has no value at"),
        ("weather", "a", "short_x", "expected the grid's shape"),
        ("weather", "a", "text", "a: "),
        ("driver", "x", "nan", "points without a value"),
        ("driver", "zt", "infinite", "is infinite at"),
        ("driver", "zt", "extra_dimension", "expected the dimensions"),
        ("driver", "buildings_3d", "nan", "got only NaN"),
        ("driver", "buildings_3d", "short_z", "expected a coordinate z"),
        ("mesh", "e1t", "nan", "expected a positive e1t"),
        ("mesh", "glamt", "nan", "expected glamt and gphit"),
        ("mesh", "tmask", "nan", "got only land"),
        ("mesh", "umask", "nan", "got only missing values"),
        ("mesh", "gdept_0", "nan", "expected a positive gdept"),
        ("mesh", "gdept_1d", "nan", "expected a depth for the wet level 0"),
        ("mesh", "jperio", "extra_dimension", "expected a scalar"),
        ("mesh", "e3t_0", "short_x", "expected the mesh shape"),
        ("mesh", "e3t_0", "missing_dimension", "expected the mesh shape"),
        ("currents", "time_bounds", "short_x", "two values for each time"),
        ("currents", "time_counter", "nan", "time: expected a finite value"),
        ("currents", "uo", "unwritten", "has no value at"),
        ("currents", "uo", "short_x", "expected the mesh's shape"),
    ],
)
def test_corrupt_variable_is_rejected(tmp_path, reader, variable, corruption, cause):
    write_case_and_input(
        tmp_path, reader, **{variable: CORRUPTIONS[corruption](*READERS[reader][1][variable])}
    )
    assert_rejected(tmp_path, cause)


@pytest.mark.parametrize(
    ("attributes", "cause"),
    [
        ({"missing_value": np.array([-1, 0.1])}, "has no value at"),
        ({"scale_factor": np.nan}, "scale_factor"),
    ],
)
def test_attributes_that_mark_all_values_missing_are_applied(tmp_path, attributes, cause):
    path = write_case_and_input(
        tmp_path, "weather", a=(FIELD, make_uniform_variable(FIELD, 0.1)[1].astype("f4"))
    )
    with netCDF4.Dataset(path, "a") as data:
        data["a"].setncatts(attributes)
    assert_rejected(tmp_path, cause)


def test_a_packed_driver_is_unpacked(tmp_path):
    terrain = np.zeros((6, 8), "i2")
    terrain[5, 7] = 200
    with netCDF4.Dataset(
        write_case_and_input(tmp_path, "driver", zt=(SURFACE, terrain)), "a"
    ) as data:
        data["zt"].scale_factor = 0.1
    assert run_one_step(tmp_path).returncode == 0
    column = read_variables(tmp_path / "out/fields.nc")["theta"][0, :, 5, 7]
    assert np.isnan(column).tolist() == [True, True, False, False]


def test_river_input_of_only_fill_values_is_reported(tmp_path):
    note = "only missing values in the files of: tracers.c.rivers"
    for value in (1e-6, np.nan):
        write_case_and_input(tmp_path, "rivers", a=make_uniform_variable(SURFACE, value))
        result = run_one_step(tmp_path)
        assert (result.returncode, note in result.stdout) == (0, np.isnan(value))


def test_packed_times_are_unpacked(tmp_path):
    speeds = (SERIES, make_uniform_variable(SERIES, 0.1)[1] * np.array([1, 2]).reshape(2, 1, 1, 1))
    for name, scale in (("plain", 1), ("packed", 0.25)):
        (directory := tmp_path / name).mkdir()
        with netCDF4.Dataset(write_case_and_input(directory, "currents", uo=speeds), "a") as data:
            for variable in (data["time_counter"], data["time_bounds"]):
                days = variable[:]
                variable.scale_factor = scale
                variable[:] = days
        with (directory / "case.toml").open("a") as case:
            case.write("\ninitial = 'x'")
        assert run_one_step(directory).returncode == 0
    assert_same_files(tmp_path / "packed/out", tmp_path / "plain/out", ["fields.nc"])


@pytest.mark.parametrize(
    ("lengths", "cause"),
    [
        ({"x": 2**24 + 1, "y": 6}, "at most 2^24 values"),
        ({"x": 2**15 + 1, "y": 2**15}, "at most 2^30"),
    ],
)
def test_driver_above_the_size_limits_is_rejected_before_reading(tmp_path, lengths, cause):
    with netCDF4.Dataset(write_case_and_input(tmp_path, "driver"), "w") as data:
        for name, length in lengths.items():
            data.createDimension(name, length)
            axis = data.createVariable(name, "f8", name)
            if length < 2**20:
                axis[:] = (np.arange(length) + 0.5) * {"x": 80, "y": 60}[name] / length
        data.createVariable("zt", "f8", SURFACE)
    assert_rejected(tmp_path, cause)


@pytest.mark.parametrize("corruption", ["truncated", "changed its shape"])
def test_file_replaced_during_a_run_is_rejected(tmp_path, corruption):
    module = pytest.importorskip("barocline")
    records = {
        "time_counter": (("time_counter",), np.arange(9.0)),
        "time_bounds": (("time_counter", "end"), np.arange(9.0)[:, None] + [-0.5, 0.5]),
        **dict.fromkeys(("uo", "vo"), (SERIES, np.zeros((9, 4, 6, 8)))),
    }
    path = write_case_and_input(tmp_path, "currents", **records)
    simulation = module.Simulation(
        tmp_path / "case.toml", {"time.end": "8d"}, device="cpu", quiet=True
    )
    (other := tmp_path / "other").mkdir()
    if corruption == "truncated":
        os.truncate(write_case_and_input(other, "currents", **records), path.stat().st_size - 1)
    else:
        write_case_and_input(
            other, "currents", **records | {"uo": CORRUPTIONS["short_x"](*records["uo"])}
        )
    (other / "input.nc").replace(path)
    with pytest.raises(module.RunError, match=corruption):
        simulation.run()
