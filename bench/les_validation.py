"""Prints and plots the `les` results of docs/validation.md.

RUNS contains one run each of les/nieuwstadt, gabls1, channel and city, in directories of those
names, and runs of les/cbl to 1810.57 s with different noise.seed, in cbl1, cbl2 and so on.
"""

import argparse
from pathlib import Path

import netCDF4
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

Array = NDArray[np.float64]
Variables = dict[str, Array]


def read_variables(path: Path, record: int | slice = -1) -> Variables:
    with netCDF4.Dataset(path) as data:
        data.set_auto_mask(False)
        return {
            name: np.array(variable[record] if "time" in variable.dimensions else variable[:])
            for name, variable in data.variables.items()
        }


def compute_palm_energy(stats: Variables) -> Array:
    """Kinetic energy averaged over nz + 2 levels, as in PALM's run-control file."""
    squared_speed = (
        stats["u"] ** 2 + stats["v"] ** 2 + sum(stats[f"{wind}_variance"] for wind in "uvw")
    )
    return np.array(squared_speed.sum(axis=-1) / 2 / (len(stats["z"]) + 2))


def plot_convective_layer(runs: Path, reference: Path, axes: Axes) -> None:
    control = (reference / "palm/example_cbl/example_cbl_rc.000").read_text().splitlines()
    rows = [line.split() for line in control if line.startswith("  0 ")]
    seeds = [
        read_variables(directory / "stats.nc", slice(None))
        for directory in sorted(runs.glob("cbl*"))
    ]
    for stats in seeds:
        stats["energy"] = compute_palm_energy(stats)
        axes.plot(stats["time"], stats["energy"], "C0", linewidth=0.5)
    for name, column in (("zi", 10), ("ustar", 7), ("energy", 11)):
        final = np.array([stats[name][-1] for stats in seeds])
        print(
            f"cbl {name}: {final.mean():.4g} +- {final.std(ddof=1):.2g}, {final.min():.4g} to "
            f"{final.max():.4g} in {len(final)} seeds; PALM {float(rows[-1][column]):g}"
        )
    times = [np.dot([float(part) for part in row[2].split(":")], [3600, 60, 1]) for row in rows]
    axes.plot(times, [float(row[11]) for row in rows], "k", label="PALM")
    axes.set(title="les/cbl, each seed", xlabel="time [s]", ylabel="energy [m² s⁻²]")
    axes.legend()


def plot_nieuwstadt(runs: Path, axes: Axes) -> None:
    mean = read_variables(runs / "nieuwstadt/mean_stats.nc")
    scale = (9.81 / 300 * mean["heat_flux_surface"] * mean["zi"]) ** (2 / 3)
    total = (mean["w_variance"] + 2 / 3 * np.interp(mean["zw"], mean["z"], mean["e"])) / scale
    height = mean["zw"] / mean["zi"]
    print(
        f"nieuwstadt: peak {total.max():.3f} at z/zi {height[total.argmax()]:.2f}, zi "
        f"{mean['zi']:.0f} m, flux ratio {mean['heat_flux'].min() / mean['heat_flux'][0]:.3f}"
    )
    axes.axvspan(0.41, 0.52, color="0.85", label="accepted peak")
    axes.plot(total, height, label="total")
    axes.plot(mean["w_variance"] / scale, height, "C0--", label="resolved")
    axes.set(title="les/nieuwstadt", xlabel="variance of w / w*²", ylabel="z / zi")
    axes.legend()


def plot_gabls(runs: Path, axes: Axes) -> None:
    mean = read_variables(runs / "gabls1/mean_stats.nc")
    speed = np.hypot(mean["u"], mean["v"])
    stress = np.hypot(mean["u_flux"], mean["v_flux"])
    top_level = int(np.argmax(stress < 0.05 * stress[0]))
    pair = [top_level, top_level - 1]
    height = np.interp(0.05 * stress[0], stress[pair], mean["zw"][pair]) / 0.95
    print(
        f"gabls1: height {height:.0f} m, ustar {mean['ustar']:.3f}, from the stress "
        f"{np.sqrt(stress[0]):.3f}, flux {mean['heat_flux_surface']:.4f}, jet {speed.max():.2f} "
        f"at {mean['z'][speed.argmax()]:.0f} m"
    )
    axes.fill_betweenx([155, 195], 9.44, 9.73, color="0.75", label="jets of the eight models")
    axes.plot(speed, mean["z"])
    axes.set(title="les/gabls1, hours 8 to 9", xlabel="wind speed [m s⁻¹]", ylabel="z [m]")
    axes.legend()


def plot_channel(runs: Path, reference: Path, mean_axes: Axes, rms_axes: Axes) -> None:
    mean = read_variables(runs / "channel/mean_stats.nc")
    half = len(mean["z"]) // 2
    wall_units = mean["z"][:half] * 178.12

    def symmetrise_profile(profile: Array) -> Array:
        return (profile[:half] + profile[::-1][:half]) / 2

    means = np.loadtxt(reference / "mkm180/chan180.means")
    stresses = np.loadtxt(reference / "mkm180/chan180.reystress")
    rms = np.sqrt(symmetrise_profile(mean["u_variance"]))
    print(
        f"channel: bulk {mean['u_bulk']:.3f} (15.68), peak u rms {rms.max():.3f} "
        f"({np.sqrt(stresses[:, 2].max()):.3f}), stress at the ground {-mean['u_flux'][0]:.3f}"
    )
    mean_axes.semilogx(means[4:, 1], means[4:, 2], "k.", label="Moser, Kim and Mansour")
    mean_axes.semilogx(wall_units, symmetrise_profile(mean["u"]))
    mean_axes.set(title="les/channel", xlabel="z⁺", ylabel="mean u⁺")
    mean_axes.legend()
    rms_axes.plot(stresses[:, 1], np.sqrt(stresses[:, 2:5]), "k.")
    rms_axes.plot(wall_units, rms, label="u")
    rms_axes.plot(wall_units, np.sqrt(symmetrise_profile(mean["v_variance"])), label="v")
    rms_axes.plot(mean["zw"][:half] * 178.12, np.sqrt(mean["w_variance"][:half]), label="w")
    rms_axes.set(title="les/channel", xlabel="z⁺", ylabel="rms⁺")
    rms_axes.legend()


def plot_city(runs: Path, axes: Axes) -> None:
    mean = read_variables(runs / "city/means.nc")
    plume = mean["plume_xy"][0]
    scale = LogNorm(np.nanmin(plume), np.nanmax(plume))
    image = axes.pcolormesh(mean["x"], mean["y"], plume, norm=scale, cmap="magma")
    axes.figure.colorbar(image, label="plume", shrink=0.7)
    axes.set(title="les/city at 7 m, minutes 10 to 20", xlabel="x [m]", ylabel="y [m]")
    axes.set(aspect="equal", facecolor="0.75")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", metavar="RUNS", type=Path)
    parser.add_argument("reference", type=Path, help="the les directory of the reference data")
    parser.add_argument("image", type=Path)
    arguments = parser.parse_args()
    figure = Figure(figsize=(14, 7.5), layout="constrained")
    axes = [figure.add_subplot(2, 3, n + 1) for n in range(6)]
    plot_convective_layer(arguments.runs, arguments.reference, axes[0])
    plot_nieuwstadt(arguments.runs, axes[1])
    plot_gabls(arguments.runs, axes[2])
    plot_channel(arguments.runs, arguments.reference, axes[3], axes[4])
    plot_city(arguments.runs, axes[5])
    figure.savefig(arguments.image, dpi=90)


if __name__ == "__main__":
    main()
