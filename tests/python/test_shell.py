"""The shell model on several ranks, and its plots."""

import matplotlib.image
import numpy as np
from program import make_run_arguments, read_variables, run_barocline
from restart_support import assert_extension_matches, read_extended_run

# With seven ranks, one has no radius and one has no degree.
DYNAMO = [
    *[
        "shell/jones-dynamo",
        "grid.nr=6",
        "grid.lmax=6",
        "grid.symmetry=1",
        "time.dt=500",
        "output.stats_steps=2",
    ],
    *["initial.thermal_noise=1e4", "initial.u_phi=100 * sin(2 * theta)", "output.stride=2"],
    *["sections.variables=b_r_xy,u_phi_xmean,vorticity_r_xz,entropy_zmean"],
    *["means.variables=kinetic_flux", "means.interval=2000"],
]


def run_dynamo(directory, *settings, options=(), ranks=0):
    result = run_barocline(
        *make_run_arguments(directory, *DYNAMO, *settings), *options, ranks=ranks
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_outputs_close(actual, expected, names):
    for name in names:
        actual_values = read_extended_run(actual / name, expected / name, 1)
        for variable, values in read_variables(expected / name).items():
            if variable != "angular_momentum":  # zero up to rounding
                assert (
                    np.abs(actual_values[variable] - values).max() <= 1e-11 * np.abs(values).max()
                )


def test_results_agree_across_rank_counts_and_restarts(tmp_path, device):
    serial_log = run_dynamo(tmp_path / "serial", "time.steps=9", options=device)
    run_dynamo(tmp_path / "restarted", "time.steps=4", options=device, ranks=7)
    parallel_log = run_dynamo(
        tmp_path / "restarted", "time.steps=9", options=[*device, "--restart"], ranks=2
    )
    assert_extension_matches(
        tmp_path / "restarted", tmp_path / "serial", 1, ["fields.nc", "means.nc"]
    )
    assert_outputs_close(tmp_path / "restarted", tmp_path / "serial", ["stats.nc", "sections.nc"])
    assert serial_log[serial_log.index("Against") : serial_log.index("Reached")] in parallel_log

    from_checkpoint = [f"initial.checkpoint={tmp_path / 'restarted/checkpoint.nc'}", "time.steps=2"]
    for ranks in (0, 3):
        run_dynamo(
            tmp_path / str(ranks),
            *from_checkpoint,
            "grid.nr=9",
            "grid.lmax=4",
            options=device,
            ranks=ranks,
        )
    assert_outputs_close(tmp_path / "3", tmp_path / "0", ["fields.nc", "stats.nc"])


def test_map_plot_has_north_up_and_tiles_the_sector(tmp_path):
    settings = ["grid.nr=8", "grid.lmax=8", "grid.symmetry=4", "time.steps=2"]
    assert (
        run_barocline(*make_run_arguments(tmp_path, "shell/christensen-1", *settings)).returncode
        == 0
    )
    result = run_barocline("plot", tmp_path, "--variable", "b_r")
    assert result.returncode == 0, result.stderr
    plot_names = {path.stem for path in tmp_path.glob("*.png")}
    assert plot_names == {"fields", "stats", "profiles", "spectra"}
    image = matplotlib.image.imread(tmp_path / "fields.png")
    mollweide = image[:, : image.shape[1] * 2 // 5]
    redness = mollweide[..., 0] - mollweide[..., 2]
    north, south = np.nonzero(redness > 0.2), np.nonzero(redness < -0.2)
    assert north[0].mean() + image.shape[0] / 4 < south[0].mean()
    assert np.ptp(north[1]) > mollweide.shape[1] / 2
