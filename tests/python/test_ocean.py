"""The ocean model is bitwise reproducible across rank counts and restarts, and writes CF files."""

import matplotlib.image
import netCDF4
import numpy as np
import pytest
from ocean_case import get_reference_path
from program import assert_same_files, make_run_arguments, read_variables, run_barocline
from restart_support import assert_extension_matches

FILES = ("fields.nc", "stats.nc", "means.nc", "checkpoint.nc")
BLOOM = ["ocean/bloom", "grid.nx=18", "grid.ny=13", "grid.nz=11", "forcing.interval=7h"]
BLOOM += ["time.steps=14", "output.interval=13h", "means.interval=12h", "means.variables=nutrient"]
BLOOM += ["forcing.ssh=sin(lon + t / 1e5)", "tracers.nutrient.surface_flux=1e-6"]
RELEASE = ["tracer=detritus", "lon=-30", "lat=45", "rate=1e6"]
CASES = {
    "open": [*BLOOM, "mesh.open=j == 0", *(f"releases.a.{key}" for key in RELEASE)],
    "folded": [
        *[
            *BLOOM,
            "precision=single",
            "output.stride=2",
            "domain.bathymetry=900 * (j > 6) * (i != 4)",
        ],
        *["mesh.topology=periodic_x,fold_f", "advection.scheme=smolarkiewicz"],
        *["advection.corrections=2", "mixing.lateral=bilaplacian", "forcing.correct=false"],
    ],
}


def run_case(directory, case, *options, ranks=0):
    """Run `case`, a case name followed by its settings, and return the standard output."""
    result = run_barocline(*make_run_arguments(directory, *case), *options, ranks=ranks)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def write_mesh_case(directory, mesh):
    case = directory / "case.toml"
    case.write_text(
        f"model = 'ocean'\nmesh.files = '{get_reference_path(mesh)}'\n"
        "means = { interval = '12h', variables = ['dye'] }\n"
        "tracers.dye.initial = 'sin(lon * pi / 18) * exp(-depth / 500)'"
    )
    return case


def assert_identical_for_decompositions(directory, case, device, decompositions):
    run_case(directory / "serial", case, *device)
    for x, y in decompositions:
        run_case(directory / f"{x},{y}", [*case, f"parallel.ranks={x},{y},1"], *device, ranks=x * y)
        assert_same_files(directory / f"{x},{y}", directory / "serial", FILES, allow_missing=True)


@pytest.mark.parametrize("case", CASES)
def test_every_decomposition_is_bitwise_identical_to_one_rank(tmp_path, device, case):
    assert_identical_for_decompositions(tmp_path, CASES[case], device, [(2, 1), (1, 7), (3, 2)])


@pytest.mark.parametrize("case", CASES)
def test_restart_on_other_rank_counts_is_bitwise_identical(tmp_path, device, case):
    run_case(tmp_path / "uninterrupted", CASES[case], *device)
    for ranks, steps in [(3, 3), (0, 7), (2, 14)]:
        run_case(
            tmp_path / "restarted",
            [*CASES[case], f"time.steps={steps}"],
            *device,
            "--restart",
            ranks=ranks,
        )
    assert_extension_matches(tmp_path / "restarted", tmp_path / "uninterrupted", 2)
    assert_same_files(
        tmp_path / "restarted", tmp_path / "uninterrupted", FILES[2:], allow_missing=True
    )


def test_orca2_fold_is_independent_of_the_decomposition(tmp_path, device):
    case = [
        write_mesh_case(tmp_path, "orca2_mesh/*"),
        "time.end=12h",
        "forcing.u=0.2 * cos(depth / 300)",
    ]
    case += ["forcing.v=0.1 * sin(lon * pi / 36)"]
    assert_identical_for_decompositions(tmp_path, case, device, [(3, 1), (2, 2)])


def test_orca2_result_is_independent_of_the_nemo_file_version(tmp_path):
    def rewrite_mesh(name, selection, **attributes):
        source = netCDF4.Dataset(get_reference_path("orca2_mesh/mesh_mask_ORCA2.nc4"))
        with source, netCDF4.Dataset(tmp_path / name, "w") as mesh:
            mesh.setncatts(attributes)
            for dimension, length in zip("zyx", source["tmask"][0][selection].shape, strict=True):
                mesh.createDimension(dimension, length)
            for key, variable in source.variables.items():
                if variable.ndim >= 3 and key.startswith(("e1", "e2", "e3", "g", "tmask")):
                    mesh.createVariable(key, "f8", variable.dimensions[1:])[:] = variable[0][
                        selection
                    ]
        return f"mesh.files={tmp_path / name}"

    case = [
        write_mesh_case(tmp_path, "orca2_mesh/*"),
        "time.steps=2",
        "forcing.v=0.1 * sin(lon * pi / 36)",
    ]
    without_halos = np.s_[..., :-1, 1:-1]
    run_case(tmp_path / "4.0", case)
    run_case(tmp_path / "3.6", [*case, rewrite_mesh("old.nc", ...)])
    run_case(
        tmp_path / "4.2",
        [*case, rewrite_mesh("new.nc", without_halos, Iperio=1, NFold=1, NFtype="T")],
    )
    dye = {
        name: read_variables(tmp_path / name / "fields.nc")["dye"] for name in ("3.6", "4.0", "4.2")
    }
    np.testing.assert_allclose(dye["3.6"], dye["4.0"], atol=1e-12)
    np.testing.assert_allclose(dye["4.2"], dye["4.0"][without_halos], atol=1e-12)


def test_prefetched_records_are_independent_of_the_decomposition(tmp_path, device):
    case = [write_mesh_case(tmp_path, "basin_nemo4.0/mesh_mask.nc"), "time.end=3d", "time.dt=7h"]
    case += [f"forcing.files={get_reference_path('basin_nemo4.0/BASIN*')}"]
    assert_identical_for_decompositions(tmp_path, case, device, [(2, 2)])
    with netCDF4.Dataset(tmp_path / "serial/fields.nc") as data:
        time, dye = data["time"], data["dye"]
        assert str(netCDF4.num2date(time[-1], time.units, time.calendar)) == "0001-01-04 00:00:00"
        assert (dye.dimensions, dye.coordinates) == (("time", "depth", "y", "x"), "lon lat")
        assert data["depth"].positive == "down"
        with netCDF4.Dataset(get_reference_path("basin_nemo4.0/mesh_mask.nc")) as mesh:
            assert (dye[-1].mask == (mesh["tmask"][0] == 0)).all()
            assert (data["lat"][:] == mesh["gphit"][0]).all()


def test_restart_rejects_records_that_change_the_start_date(tmp_path):
    case = [write_mesh_case(tmp_path, "glo12_subset/*mesh*"), f"forcing.files={tmp_path}/test_*"]

    def link_day(day):
        for source in get_reference_path("glo12_subset").glob(f"*2020-01-0{day}.nc"):
            (tmp_path / source.name).symlink_to(source)

    link_day(5)
    run_case(tmp_path / "out", [*case, "time.end=2h"])
    link_day(4)
    result = run_barocline(*make_run_arguments(tmp_path / "out", *case, "time.end=4h"), "--restart")
    assert result.returncode == 2
    assert "the start has changed" in result.stderr


def test_oversized_mesh_is_rejected_before_allocation(tmp_path):
    def capture_error(*settings):
        result = run_barocline(
            *make_run_arguments(tmp_path, "ocean/sea", *settings), "--device", "cpu"
        )
        assert result.returncode == 2
        return result.stderr

    oversized = ("grid.nx=4000", "grid.ny=1000", "grid.nz=768", "tracers.dye.copies=1024")
    assert "needs at least" in capture_error(*oversized)
    assert "needs at least" in capture_error(*oversized, "domain.bathymetry=4000")
    assert "needs at least" in capture_error(
        *oversized, "domain.bathymetry=i > 2000 && j > 500 ? 4000 : 0"
    )
    assert "expected 1 to 100000000 columns" in capture_error("grid.nx=20000", "grid.ny=10000")


def test_plot_draws_land_grey_and_north_up(tmp_path):
    case = ["ocean/gyre", "grid.nx=20", "grid.ny=20", "time.end=0", "tracers.dye.initial=lat - 40"]
    run_case(tmp_path, [*case, "domain.bathymetry=lat > 30 ? 4000 : 0"])
    assert run_barocline("plot", tmp_path, "--variable", "dye").returncode == 0
    image = matplotlib.image.imread(tmp_path / "fields.png")[..., :3]
    map_panel = image[:, : image.shape[1] // 3]
    redness = map_panel[..., 0] - map_panel[..., 2]
    land = (np.abs(map_panel - 0.6) < 0.01).all(axis=-1)
    rows = [np.nonzero(mask)[0].mean() for mask in (redness > 0.2, redness < -0.2, land)]
    assert rows == sorted(rows)
    assert land.mean() > 0.1
