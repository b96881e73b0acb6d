"""OGSTM run directories: the defaults of each release, its diffusivity, and the error report."""

import shutil
import tomllib

import netCDF4
import numpy as np
import pytest
from ocean_case import read_last_records, try_run
from program import read_summary, run_barocline

DATES = ["20200101-00:00:00", "20200102-00:00:00"]
SHAPE = (7, 4, 5)
DEPTHS = np.arange(20, 280, 40)
PROFILE = np.array([1, 5, 2, 7, 3, 6, 0])
TRANSPORT_ONLY = "ndttrc = 1, lhdf = .false., lbfm = .false., rdt = 7200"


def write_fields(path, **fields):
    """A field is a number, a profile or a 3-D array; those of two dimensions are named below."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with netCDF4.Dataset(path, "w") as file:
        for name, length in zip(("time", "z", "y", "x"), (1, *SHAPE), strict=True):
            file.createDimension(name, length)
        for name, values in fields.items():
            is_2d = name.startswith(("e1", "e2", "so", "atm_", "riv_"))
            dimensions = ("time", "y", "x") if is_2d else ("time", "z", "y", "x")
            variable = file.createVariable(name, "f8", dimensions)
            array = values[:, None, None] if np.ndim(values) == 1 else values
            variable[:] = np.broadcast_to(array, variable.shape)


def write_forcing(directory, diffusivity=1e-3):
    for date in DATES:
        write_fields(directory / f"U{date}.nc", vozocrtx=0)
        write_fields(directory / f"V{date}.nc", vomecrty=0)
        write_fields(directory / f"W{date}.nc", votkeavt=diffusivity, vovecrtz=0)
        write_fields(directory / f"T{date}.nc", sossheig=0, somxl010=200)


def write_init(model, natnum="", general_io="", other_groups=""):
    (model / "namelist.init").write_text(
        f"&natnum {natnum} /\n&General_IO {general_io} /\n&namhdf aht0 = -3.e9 /\n{other_groups}"
    )


def write_time_steps(model):
    (model / "DELTA_T").mkdir()
    for date in DATES:
        (model / f"DELTA_T/DeltaT_{date}.txt").write_text("  600\n")


@pytest.fixture
def model(tmp_path):
    model = tmp_path / "model"
    mask = np.zeros(SHAPE)
    mask[:-1, 1:-1, 1:-1] = 1
    spacings = {f"e{axis}{point}": 1e4 for axis in "12" for point in "tuv"}
    write_fields(model / "meshmask.nc", tmask=mask, e3t_0=40, gdept=DEPTHS, **spacings)
    write_forcing(model / "FORCINGS")
    write_fields(model / f"RESTARTS/RST.{DATES[0]}.N1p.nc", TRNN1p=PROFILE)
    for name in ("Start_End_Times", "forcingsTimes"):
        (model / name).write_text("\n".join(DATES) + "\n")
    (model / "namelist.passivetrc").write_text('&nattrc ctrcnm(1) = "N1p" /\n')
    write_init(model, TRANSPORT_ONLY)
    return model


def run_model(model, *settings):
    output_directory = model.parent / "out"
    result = try_run(model, output_directory, *settings)
    assert (result.returncode, result.stderr) == (0, "")
    return output_directory, result.stdout


def get_rejection(model, *settings):
    result = try_run(model, model.parent / "rejected", *settings)
    assert result.returncode == 2
    return result.stderr


def assert_mixed_by(model, diffusivity):
    """Compare with 12 backward Euler steps, for a diffusivity on each level's top face."""
    difference = np.diff(np.eye(6), axis=0)
    matrix = np.eye(6) + difference.T * (diffusivity[1:6] * 7200 / 40**2) @ difference
    expected = np.linalg.matrix_power(np.linalg.inv(matrix), 12) @ PROFILE[:6]
    output_directory, _ = run_model(model)
    np.testing.assert_allclose(read_last_records(output_directory)["N1p"][:6, 1, 1], expected)


def test_defaults_of_variable_rdt_and_ndttrc(model):
    write_time_steps(model)
    output_directory, printed = run_model(model)
    assert read_summary(output_directory)["steps"] == 144
    assert "differs: lsnu" in printed
    write_init(model, "lbfm = .false.")
    assert "ogstm.drop=ndttrc" in get_rejection(model)


@pytest.mark.parametrize(
    ("release", "natnum", "general_io", "other_groups", "forcing"),
    [
        ("2.4", "vsed = 3", "freq_ave_phys = 1", "&MPI_config mpi_pack_size = 1 /", "w"),
        ("3.0", "lrivers = T", "", "&DA_setup ApplyConditions = T /", "ssh damping"),
        ("3.3", "lrivers = T, lhtp = T", "ingv_lon_shift = 222", "", "ssh damping"),
        ("4.1", "vsedO5c = 30", "", "&DA_setup AssimilationLevels = 36 /", "ssh"),
        ("4.2", "lhtp = T, lsbc = T", "freq_flux_dump = 1", "", "ssh"),
        ("4.4", "variable_rdt = F", "save_bkp_group1 = T", "&GHOSH_setup GhoshOrder = 5 /", "ssh"),
        ("4.6.2", "variable_rdt = F, vsed = 4.25", "DvMLD = 1", "", "ssh mixed_layer_depth"),
        ("4.7", "variable_rdt = F, vsedR6 = 7", "", "", "ssh mixed_layer_depth"),
    ],
)
def test_settings_select_the_release(model, release, natnum, general_io, other_groups, forcing):
    write_init(model, f"ndttrc = 1, {natnum}", general_io, other_groups)
    result = run_barocline("init", model, "--set", "ogstm.drop=bfm")
    assert (result.returncode, result.stderr) == (0, "")
    case = tomllib.loads(result.stdout)
    assert f"defaults of OGSTM {release};" in case["ogstm"]["notes"]
    assert case["forcing"].keys() & {"w", "ssh", "damping", "mixed_layer_depth"} == {
        *forcing.split()
    }


def test_mld_flag_replaces_the_diffusivity(model):
    parameters = "mld_flag = T, DvMLD = 0.02, sigma = 0.4, DvBackground = 1e-4"
    write_init(model, f"{TRANSPORT_ONLY}, variable_rdt = F", parameters)
    assert_mixed_by(model, 0.02 * np.exp(-0.5 * (DEPTHS / 80) ** 2) + 1e-4)


@pytest.mark.parametrize(("minimum", "deep_value"), [(5e-6, 1e-7), (2e-5, 0.01)])
def test_deep_diffusivity_is_filtered_below_stratified_water(model, minimum, deep_value):
    shutil.rmtree(model / "FORCINGS")
    write_forcing(model / "FORCINGS/2020/01", np.array([1, 0.01, minimum, 0.01, 5e-5, 0.01, 0]))
    write_init(model, f"{TRANSPORT_ONLY}, variable_rdt = F", "mld_flag = F")
    assert_mixed_by(model, np.array([0, 0.01, minimum, deep_value, 5e-5, deep_value]))


@pytest.mark.parametrize("variable", ["gib_N1p", "N1p"])
def test_sponge_variables_have_the_names_of_any_release(model, variable):
    write_init(model, f"{TRANSPORT_ONLY}, lzdf = F", "internal_sponging = F")
    (model / "boundaries.nml").write_text('1\n"gib, SPO, gib.nml, gib.dat, T, T"\nunread line\n')
    (model / "gib.dat").write_text("1\n'BC/GIB_yyyy0101-00:00:00.nc'\n")
    (model / "gib.nml").write_text(
        "&core vars(1) = 'N1p', var_names_idx(1) = 1 /\n"
        "&nudging_core data_file = 'bounmask.nc', vars(1) = 'N1p', rst_corr(1) = 2 /"
    )
    write_fields(model / "BC/GIB_yyyy0101-00:00:00.nc", **{variable: 9})
    write_fields(model / "bounmask.nc", reN1p=1e-5)
    output_directory, printed = run_model(model)
    expected = 9 + (PROFILE[:6] - 9) * np.exp(-1.728)
    np.testing.assert_allclose(read_last_records(output_directory)["N1p"][:6, 1, 1], expected)
    assert "differs: trcdmp" in printed


def test_one_report_names_all_problems(model):
    natnum = "ncorr = 2, rdt = -5, ladv = 3, variable_rdt = T"
    groups = "&namrun nsptint = 7, calendartype = 1 /\n&Domain_Charakteristic jperio = 1 /"
    write_init(model, natnum, "read_w = T, DvMLD = -1", groups)
    (model / "boundaries.nml").write_text(
        '2\n"a, CLO, a.nml, a.dat, T, F"\n"b, RIV, b.nml, b, T, F"'
    )
    (model / "b.nml").write_text("&vars_dimension n_vars = 2 /\n&core vars(1) = 'N3n', alfa = 1 /")
    (model / "restartTimes").write_text("tomorrow\n")
    (model / f"FORCINGS/V{DATES[1]}.nc").unlink()
    report = get_rejection(model)
    settings = "ncorr ladv variable_rdt nsptint jperio read_w mixed_layer_diffusivity n_vars alfa"
    for name in [*settings.split(), "CLO", "N3n", "restartTimes", f"V{DATES[1]}", "bfm, ndttrc"]:
        assert name in report


def test_one_report_names_all_missing_files(model):
    write_init(model, "ndttrc = 1, latmosph = T")
    write_fields(model / f"RESTARTS/RST.{DATES[0]}.N1p.nc", other=1)
    for grid in "UW":
        (model / f"FORCINGS/{grid}{DATES[1]}.nc").unlink()
    report = get_rejection(model)
    for name in ("ogstm.drop=bfm", f"U{DATES[1]}", f"W{DATES[1]}", "TRNN1p", "AtmTimes"):
        assert name in report
