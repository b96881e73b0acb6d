"""Input fields of the ocean model give the same values however their files store them."""

import netCDF4
import numpy as np
import pytest
from ocean_case import format_file_variable, run_box, try_box

SHAPE = {"time": 3, "depth": 5, "y": 11, "x": 13}
SEA = [
    "grid.nx=13",
    "grid.ny=11",
    "grid.nz=5",
    "domain.bathymetry=250 + 300 * sin(i * j)",
    "time.end=60",
    "output.precision=double",
]
TYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]


def write_field(path, values, random, file_format="NETCDF4", kind="f4", **options):
    """Store the dimensions after time in a random order, and maybe the deepest level first."""
    order = [0, *(1 + random.permutation(3))]
    dimensions = [list(SHAPE)[axis] for axis in order]
    step = random.choice([1, -1])
    if options.pop("is_chunked", False):
        options["chunksizes"] = [random.integers(1, SHAPE[name] + 1) for name in dimensions]
    has_records = "chunksizes" in options or not options.get("contiguous")
    with netCDF4.Dataset(path, "w", format=file_format) as file:
        for name, length in SHAPE.items():
            file.createDimension(name, None if name == "time" and has_records else length)
        file.createVariable("time", "f8", ["time"]).units = "days since 2000-01-01"
        file["time"][:] = range(SHAPE["time"])
        file.createVariable("depth", "f8", ["depth"]).units = "m"
        file["depth"][:] = np.arange(40, 400, 80)[::step]
        field = file.createVariable("field", kind, dimensions, **options)
        field[:] = values[:, ::step].transpose(order)
    return format_file_variable(path)


def list_storage_options(random):
    for file_format in ("NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"):
        for kind in ("i1", "i2", "f4", "f8"):
            yield {"file_format": file_format, "kind": kind}
    for kind in TYPES:
        yield {"kind": kind, "contiguous": True}
        yield {"kind": kind, "is_chunked": True}
        yield {"kind": kind, "is_chunked": True, "zlib": True, "shuffle": random.random() < 0.5}
        yield {"kind": ">" + kind, "is_chunked": True, "zlib": True, "endian": "big"}
    yield {"is_chunked": True, "zlib": True, "fletcher32": True}  # only the library reads this


@pytest.mark.filterwarnings("ignore:endian-ness")
@pytest.mark.parametrize("ranks", [0, 4])
def test_any_storage_gives_the_values_that_were_written(tmp_path, ranks):
    random = np.random.default_rng(ranks)
    settings, expected = list(SEA), {}
    for index, options in enumerate(list_storage_options(random)):
        values = random.integers(1, 100, tuple(SHAPE.values()))
        if "u" not in options.get("kind", ""):
            values -= 50
        field = write_field(tmp_path / f"{index}.nc", values, random, **options)
        settings.append(f"tracers.c{index}.initial={field}")
        expected[f"c{index}"] = values[-1]
    last = run_box(tmp_path / "run", *settings, ranks=ranks)
    is_wet = np.isfinite(last["c0"])
    assert 0.3 < is_wet.mean() < 0.7
    for name, values in expected.items():
        np.testing.assert_array_equal(last[name][is_wet], values[is_wet], name)


def test_a_damaged_chunk_is_reported(tmp_path):
    random = np.random.default_rng(1)
    path = tmp_path / "field.nc"
    field = write_field(path, random.random(tuple(SHAPE.values())), random, zlib=True)
    path.write_bytes(path.read_bytes()[:-1000] + bytes(1000))
    result = try_box(tmp_path / "run", *SEA, f"tracers.dye.initial={field}")
    assert result.returncode == 2
    assert f"tracers.dye.initial: cannot read {path}: the deflated chunk" in result.stderr


def test_unwritten_chunks_are_missing_values(tmp_path):
    path = tmp_path / "field.nc"
    with netCDF4.Dataset(path, "w") as file:
        for name in ("depth", "y", "x"):
            file.createDimension(name, SHAPE[name])
        field = file.createVariable(
            "field", "f4", ("depth", "y", "x"), "zlib", chunksizes=(1, 11, 13)
        )
        field[:3] = 1
    result = try_box(tmp_path / "run", *SEA, f"tracers.dye.initial={format_file_variable(path)}")
    assert result.returncode == 2
    assert "has no value" in result.stderr
    assert "k = 3" in result.stderr
