"""Finds the onset of convection in a rotating shell, by a sweep over the Rayleigh number.

python examples/sweep.py [IMAGE]
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import barocline

# The critical mode has order 4, so only multiples of 4 are computed.
SETTINGS = {"benchmark": "none", "grid": {"nr": 17, "lmax": 31, "symmetry": 4}, "time.end": 0.5}
PERTURBATION = "1e-6 * sin(pi * (r - 7 / 13)) * sin(theta)^4 * cos(4 * phi)"


def compute_growth_rate(rayleigh: float) -> float:
    """The growth rate of the velocity amplitude, fitted over the last five samples."""
    settings = SETTINGS | {"numbers.rayleigh": rayleigh, "initial.thermal": PERTURBATION}
    with barocline.Simulation("shell/christensen-0", settings, quiet=True) as simulation:
        energy = {
            time: float(simulation.statistics().kinetic_energy) for time in simulation.every(0.05)
        }
    times, energies = np.array(list(energy.items())[-5:]).T
    return float(np.polyfit(times, np.log(energies), 1)[0] / 2)


rayleighs = np.linspace(45_000, 65_000, 5)
rates = [compute_growth_rate(rayleigh) for rayleigh in rayleighs]
for rayleigh, rate in zip(rayleighs, rates, strict=True):
    print(f"Ra = {rayleigh:.0f}: growth rate {rate:+.3f}")
print(f"Critical Rayleigh number: Ra = {np.interp(0, rates, rayleighs):.0f}")

figure = Figure(layout="constrained")
axes = figure.add_subplot(xlabel="Rayleigh number", ylabel="growth rate")
axes.plot(rayleighs, rates, marker="o")
axes.grid()
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "onset.png")
