"""Packing, missing values and units of NetCDF input, against netCDF4 and xarray."""

import netCDF4
import numpy as np
import pytest
import xarray as xr
from netcdf_cases import (
    OCEAN,
    OCEAN_SHAPE,
    assert_rejected,
    compute_fields,
    make_ocean_field,
    make_series,
    name_variable,
)

DIMENSIONS = ("depth", "y", "x")
UNCHANGED = 0.123456


def create_file(directory, file_format="NETCDF4"):
    file = netCDF4.Dataset(directory / "input.nc", "w", format=file_format)
    for name, length in zip(DIMENSIONS, OCEAN_SHAPE, strict=True):
        file.createDimension(name, length)
    return file


def write_stored(file, name, stored, fill_value=None, **attributes):
    variable = file.createVariable(name, stored.dtype, DIMENSIONS, fill_value=fill_value)
    variable.set_auto_maskandscale(False)
    variable[:] = stored
    variable.setncatts(attributes)


def decode_variables(directory, names):
    """Returns what the program reads, with NaN for missing values. Strong nudging sets each cell
    that has a value, and leaves the others at their initial value."""
    case = OCEAN + "time.steps = 1\n"
    for name in names:
        case += f"[tracers.{name}]\ninitial = {UNCHANGED}\nnudge_rate = 1\n"
        case += f"nudge_to = {name_variable(name)}\n"
    fields = compute_fields(directory, case)
    return {name: np.where(fields[name] == UNCHANGED, np.nan, fields[name]) for name in names}


def write_random_encoding(file, name, dtype, random):
    """Returns whether xarray implements all the attributes that were drawn."""
    is_integer = dtype.kind != "f"
    flips_sign = dtype.kind == "i" and random.random() < 0.5
    intended_type = np.dtype(f"u{dtype.itemsize}") if flips_sign else dtype
    if is_integer:
        limits = np.iinfo(intended_type)
        # No default fill value is drawn, because the libraries differ on them.
        low, high = max(limits.min + 3, -(2**40)), min(limits.max - 3, 2**40)
        values = random.integers(low, high, OCEAN_SHAPE).astype(intended_type)
    else:
        values = random.normal(0, 100, OCEAN_SHAPE).astype(dtype)
        values[0, 0, 0] = np.nan
    ordered = np.sort(values.ravel())[:-1].view(dtype)
    attributes = {"_Unsigned": "true"} if flips_sign else {}
    if random.random() < 0.6:
        attributes["scale_factor"] = random.choice([-1, 1]) * 10 ** random.uniform(-4, 1)
        attributes["add_offset"] = random.normal(0, 300)
    if random.random() < 0.5:
        attributes["missing_value"] = random.choice(ordered, random.integers(1, 4))
    valid = [{}, {}, {"valid_range": ordered[[10, -10]]}, {"valid_min": ordered[20]}]
    valid = [*valid, {"valid_max": ordered[-20]}][random.integers(5)]
    fill_value = random.choice(ordered) if random.random() < 0.7 else None
    write_stored(file, name, values.view(dtype), fill_value, **attributes, **valid)
    return not valid and not (flips_sign and "missing_value" in attributes)


@pytest.mark.filterwarnings("ignore:variable .* has multiple fill values")
@pytest.mark.parametrize("seed", range(4))
def test_random_encodings_match_netcdf4_and_xarray(tmp_path, seed):
    random = np.random.default_rng(seed)
    file_format = ["NETCDF3_CLASSIC", "NETCDF4"][seed % 2]
    types = ["i1", "i2", "i4", "f4", "f8"] + ["u1", "u2", "u4", "i8"] * (seed % 2)
    with create_file(tmp_path, file_format) as file:
        is_supported_by_xarray = {
            f"v{index}": write_random_encoding(file, f"v{index}", np.dtype(dtype), random)
            for index, dtype in enumerate(random.choice(types, 40))
        }
    actual = decode_variables(tmp_path, is_supported_by_xarray)
    assert any(is_supported_by_xarray.values())
    path = tmp_path / "input.nc"
    with netCDF4.Dataset(path) as file, xr.open_dataset(path) as dataset:
        for name, values in actual.items():
            references = [np.ma.filled(file[name][:].astype(float), np.nan)]
            references += [dataset[name].values] if is_supported_by_xarray[name] else []
            for expected in references:
                np.testing.assert_allclose(values, expected, 1e-12, 1e-12, err_msg=str(file[name]))


def test_attributes_of_another_type_than_the_variable(tmp_path):
    """The libraries ignore these attributes, so the expected values are stated."""
    nan, single, packed = np.nan, np.float32, {"scale_factor": 0.5, "add_offset": 10.0}
    rows = [
        ("f4", [-999.9, 1, 2], {"missing_value": -999.9}, [nan, 1, 2]),
        ("f8", [-999.9, 1, 2], {"missing_value": single(-999.9)}, [nan, 1, 2]),
        ("f8", [single(-999.9), 1, 2], {"missing_value": -999.9}, [nan, 1, 2]),
        ("f4", [-99, 1, 2], {"missing_value": "-99."}, [nan, 1, 2]),
        ("i2", [-99, 1, 2], {"missing_value": -99.0}, [nan, 1, 2]),
        ("i2", [-99, 1, 2], {"missing_value": -39.5, **packed}, [nan, 10.5, 11]),
        ("i2", [-32767, 1, 2], {}, [nan, 1, 2]),
        ("i2", [-32767, -1, 2], {"_Unsigned": "True", "missing_value": 65535}, [32769, nan, 2]),
        ("u1", [255, 1, 2], {"_Unsigned": "false"}, [-1, 1, 2]),
        ("f4", [0.1, 0.2, 0], {"valid_max": 0.1}, [single(0.1), nan, 0]),
        ("i2", [0, 2, 6], {"valid_range": single([11, 12]), **packed}, [nan, 11, nan]),
        ("i2", [0, 2, 6], {"valid_min": -2.0, "scale_factor": -0.5}, [0, -1, nan]),
    ]
    with create_file(tmp_path) as file:
        for index, (dtype, stored, attributes, _) in enumerate(rows):
            write_stored(
                file,
                f"v{index}",
                np.resize(np.array(stored, dtype), OCEAN_SHAPE),
                None,
                **attributes,
            )
    actual = decode_variables(tmp_path, [f"v{index}" for index in range(len(rows))])
    for values, row in zip(actual.values(), rows, strict=True):
        np.testing.assert_allclose(values[0, 0, :3], row[-1], 1e-14, 1e-15, err_msg=str(row))


def write_uniform_fields(directory, all_units, value=1):
    fields = {
        f"v{index}": make_ocean_field(value, units=units) for index, units in enumerate(all_units)
    }
    xr.Dataset(fields).to_netcdf(directory / "input.nc")


# The units of a file, those of the tracer, and the converted value of 1.
CONVERSIONS = [
    ("mol m-3", "mmol N/m3", 1000),
    ("mmolN/m^3", "mmol m-3", 1),
    ("umol NO3 l-1", "mmol N/m3", 1),
    ("µM", "mmol P/m3", 1),
    ("g C m**-3", "mg C/m3", 1000),
    ("kg m-3", "mg Chl/m3", 1e6),
    ("mg chl-a/m3", "mg Chl/m3", 1),
    ("meq/m3", "mmol eq/m3", 1),
    ("mmol O2/m3", "mol/L", 1e-6),
    *((salinity, "psu", 1) for salinity in ("1e-3", "0.001", "PSU", "g/kg", "ppt", "1", "-")),
    ("kg/kg", "g/kg", 1000),
    ("ppt", "ppb", 1e-3),
    ("K", "degC", -272.15),
    *((celsius, "K", 274.15) for celsius in ("C", "deg C", "°C", "degrees Celsius")),
    ("cells/L", "cells/m3", 1000),
    ("centimeter^2/s", "m2/s", 1e-4),
    ("ms-1", "cm/s", 100),
    ("[m²·s⁻¹]", "cm2/s", 1e4),
    ("M/S", "m/s", 1),
    ("Wm-2", "W/m2", 1),
    ("Sv", "m3/s", 1e6),
    # The unusual spellings of NEMO, CROCO, Copernicus, BFM, DALES and PALM.
    *((celsius, "degC", 1) for celsius in ("degree_C", "degrees_C", "degree_Celsius", "Celsius")),
    ("meter2 second-1", "m2/s", 1),
    ("kilogram meter-3", "g/L", 1),
    ("m d-1", "m/s", 1 / 86400),
    ("umol photons m-2 s-1", "mol/m2/s", 1e-6),
    ("Km/s", "K m s-1", 1),
    ("#/m3/s", "m-3 s-1", 1),
    ("(kg/kg)^2", "(g/kg)2", 1e6),
    ("kg m/(kg s)", "m/s", 1),
    ("N/m2", "hPa", 0.01),
]


def test_a_field_is_converted_to_the_unit_of_its_tracer(tmp_path):
    write_uniform_fields(tmp_path, [row[0] for row in CONVERSIONS])
    case = OCEAN + "time.end = 0\n"
    for index, (_, unit, _) in enumerate(CONVERSIONS):
        case += f"[tracers.v{index}]\nunit = '{unit}'\ninitial = {name_variable(f'v{index}')}\n"
    fields = compute_fields(tmp_path, case)
    for index, row in enumerate(CONVERSIONS):
        assert fields[f"v{index}"][0, 0, 0] == pytest.approx(row[2], rel=1e-13), row


def test_fluxes_and_sources_are_converted_to_seconds(tmp_path):
    # The key, the units of the file, those of the tracer, and the top cell's gain in a day.
    rows = [
        ("source", "mmol N/m3/d", "mmol N/m3", 1),
        ("source", "mol m-3 day-1", "mmol/m3", 1000),
        ("source", "d-1", "g/kg", 1),
        ("source", "g/kg/h", "1", 24),
        ("source", "degC/day", "degC", 1),
        ("surface_flux", "mol N m-2 d-1", "mmol N/m3", 100),
        ("surface_flux", "mmol/m2/d", "1", 0.1),
        ("surface_flux", "psu m/s", "psu", 8640),
        ("surface_flux", "cm/s", "mmol/m3", 86.4),
        ("rivers", "particles/m2/s", "1", 8640),
    ]
    case = OCEAN + "time.end = '1d'\n"
    fields = {}
    for index, (key, units, tracer_unit, _) in enumerate(rows):
        field = make_ocean_field(1, units=units)
        fields[f"v{index}"] = field if key == "source" else field.isel(depth=0, drop=True)
        case += (
            f"[tracers.v{index}]\nunit = '{tracer_unit}'\n{key} = {name_variable(f'v{index}')}\n"
        )
    xr.Dataset(fields).to_netcdf(tmp_path / "input.nc")
    actual = compute_fields(tmp_path, case)
    for index, row in enumerate(rows):
        assert actual[f"v{index}"][0, 0, 0] == pytest.approx(row[3], rel=1e-12), row


def test_a_tracer_without_a_unit_has_that_of_its_initial_file(tmp_path):
    write_uniform_fields(tmp_path, ["mmol m-3", "mol m-3 d-1"])
    case = f"{OCEAN}time.end = '1d'\n[tracers.c]\n"
    case += f"initial = {name_variable('v0')}\nsource = {name_variable('v1')}"
    assert compute_fields(tmp_path, case)["c"][0, 0, 0] == pytest.approx(1001, rel=1e-12)


def test_the_files_of_a_series_may_differ_in_units(tmp_path):
    for day, (value, units) in enumerate([(2, "mmol m-3 d-1"), (0.002 / 24, "mol m-3 h-1")]):
        series = make_series([value], [day], units="days since 2000-01-01")
        series.assign_attrs(units=units).to_dataset(name="a").to_netcdf(tmp_path / f"{day}.nc")
    case = f"{OCEAN}time.end = '1d'\ntracers.c.source = {name_variable('a', '?.nc')}"
    assert compute_fields(tmp_path, case)["c"][0, 0, 0] == pytest.approx(2, rel=1e-12)


def test_a_diffusivity_in_cgs_units_mixes_as_in_si_units(tmp_path):
    write_uniform_fields(tmp_path, ["cm2 s-1"])
    case = OCEAN + "time.end = '1d'\ntracers.c.initial = 'k == 0'"
    expected = compute_fields(tmp_path, case, "forcing.diffusivity=1e-4")["c"]
    actual = compute_fields(
        tmp_path, case, f"forcing.diffusivity={name_variable('v0', tmp_path / 'input.nc')}"
    )
    np.testing.assert_allclose(actual["c"], expected, 1e-13)


@pytest.mark.parametrize(
    ("units", "keys"),
    [
        ("m/s", "tracers.c.nudge_to = 1\ntracers.c.nudge_rate"),
        ("s", "tracers.c.nudge_to = 1\ntracers.c.nudge_rate"),
        ("0 m/s", "tracers.c.initial = 0\nforcing.u"),
        ("m^999/(s", "tracers.c.initial = 0\nforcing.u"),
        ("knots of wool", "tracers.c.initial = 0\nforcing.u"),
        ("mmol C/m3", "tracers.c.unit = 'mmol N/m3'\ntracers.c.initial"),
        ("umol/kg", "tracers.c.unit = 'mmol N/m3'\ntracers.c.initial"),
        ("mmol N/m3", "tracers.c.unit = 'mmol N/m3'\ntracers.c.source"),
    ],
)
def test_units_without_a_conversion_are_rejected(tmp_path, units, keys):
    write_uniform_fields(tmp_path, [units])
    case = f"{OCEAN}time.end = 0\n{keys} = {name_variable('v0')}"
    assert_rejected(tmp_path, case, keys.splitlines()[-1], "v0 in", f'got "{units}"')


@pytest.mark.parametrize(("model", "expected"), [("les", 275.15), ("weather", 2)])
def test_celsius_has_an_offset_only_in_an_absolute_temperature(tmp_path, model, expected):
    theta = xr.DataArray(np.full((4, 4, 4), 2.0), dims=("z", "y", "x"), attrs={"units": "degC"})
    theta.to_dataset(name="theta").to_netcdf(tmp_path / "input.nc")
    case = f"""model = '{model}'
        grid = {{ nx = 4, ny = 4, nz = 4 }}
        domain = {{ lx = 40, ly = 40, lz = 40 }}
        time.steps = 0
        initial.theta = {name_variable("theta")}"""
    assert compute_fields(tmp_path, case)["theta"].mean() == pytest.approx(expected, abs=1e-3)
