"""The composed diagnostics and default statistics of the shell, against exact solutions."""

import json
import math

import matplotlib.image
import numpy as np
import pytest
from program import make_run_arguments, read_variables, run_barocline

RESTING = """
model = "shell"
grid = { nr = 14, lmax = 5 }
domain = { inner_radius = 1, outer_radius = 2 }
numbers = { rayleigh = 0, ekman = 0.5, magnetic_prandtl = 1 }
physics.magnetism = true
inner.value = 0
time.steps = 0
"""
# Every term is active, and the initial state is smooth.
DYNAMO = """
model = "shell"
grid = { nr = 24, lmax = 8 }
domain = { inner_radius = 1, outer_radius = 2 }
physics = { equations = "anelastic", magnetism = true, stratification = "0.1 * r" }
polytrope.scale_heights = 1
numbers = { ekman = 0.3, rayleigh = 100, prandtl = 0.8, magnetic_prandtl = 2 }
diffusion.viscosity_profile = "density^-0.5"
diffusion.magnetic_profile = "r"
diffusion.hyper_factor = 0.5
diffusion.hyper_power = 2
inner.flow = "stress-free"
heating = { profile = "0.1 * density", relaxation_rate = 2, relaxation_target = "r * cos(theta)" }
scalars.salt = { prandtl = 2, rayleigh = 50, inner.value = 1 }
time = { dt = 1e-3, steps = 40 }
[initial]
thermal = "sin(pi * r) * sin(theta) * (cos(phi) + cos(theta) * sin(phi))"
u_r = "sin(pi * r)^2 * sin(theta)^2 * cos(2 * phi)"
u_phi = "sin(pi * r)^2 * sin(2 * theta)"
b_r = "(cos(theta) + sin(theta) * sin(phi)) / r"
b_phi = "sin(pi * r) * sin(2 * theta)"
"""
PROBES = {"r": [1.1, 1.55, 2], "lat": [-89.5, -20, 0, 61], "lon": [-17, 100]}


def define_reduction(name, quantities, **keys):
    keys["quantities"] = list(quantities)
    return [f"reductions.{name}.{key}={json.dumps(value)}" for key, value in keys.items()]


def define_quantities(formulas):
    return [f"quantities.{name}.formula={formula}" for name, formula in formulas.items()]


def run_case(directory, case, *settings, options=(), ranks=0):
    directory.mkdir(exist_ok=True)
    path = directory / "input.toml"
    path.write_text(case)
    arguments = make_run_arguments(directory / "run", path, *settings)
    return run_barocline(*arguments, "--threads=1", *options, ranks=ranks)


def compute_statistics(directory, case, *settings, **options):
    result = run_case(directory, case, *settings, **options)
    assert result.returncode == 0, result.stderr
    return read_variables(directory / "run/stats.nc")


def make_probe_coordinates():
    r, lat, lon = np.meshgrid(*PROBES.values(), indexing="ij")
    return r, np.radians(90 - lat), np.radians(lon)


def assert_close(actual, expected, tolerance, name=""):
    assert np.abs(actual - expected).max() <= tolerance * np.abs(expected).max(), name


def test_derivatives_that_rayleigh_gets_wrong_match_exact_values(tmp_path, device):
    """The vectors are g(r) e_x x r, whose components are not smooth scalars at the poles."""
    settings = ["initial.thermal=(r - 1) * (2 - r) * sin(2 * theta) * cos(phi)"]
    for name in "ub":
        settings += [f"initial.{name}_theta=-(r - 1) * (2 - r) * r * sin(phi)"]
        settings += [f"initial.{name}_phi=-(r - 1) * (2 - r) * r * cos(theta) * cos(phi)"]
    r, theta, phi = make_probe_coordinates()
    g, dg, d2g = (r - 1) * (2 - r), 3 - 2 * r, -2
    harmonic, diffusion = np.sin(2 * theta) * np.cos(phi), (d2g + 4 * dg / r) * r
    expected = {
        66: g * r * np.cos(theta) * np.cos(phi),
        102: -g * r * np.sin(theta) * np.sin(phi),
        543: -4 * g * harmonic,
        1229: -diffusion * np.sin(phi),
        1230: -diffusion * np.cos(theta) * np.cos(phi),
        1421: (d2g + 2 * dg / r - 6 * g / r**2) * harmonic,
        1610: -diffusion * np.sin(phi),
        1615: -diffusion * np.cos(theta) * np.cos(phi),
        323: g * r**2 * np.sin(theta) * np.cos(phi),
        2804: dg * r * np.sin(theta) * np.sin(phi) * np.cos(theta),
    }
    settings += define_reduction("probe", (f"rayleigh_{code}" for code in expected), **PROBES)
    statistics = compute_statistics(tmp_path, RESTING, *settings, options=device)
    for code, values in expected.items():
        assert_close(statistics[f"rayleigh_{code}_probe"][0], values, 1e-8, code)


def test_pressure_balances_a_rigid_rotation(tmp_path, device):
    settings = ["inner.flow=stress-free", "outer.flow=stress-free"]
    settings += ["initial.u_phi=3 * r * sin(theta)"]
    settings += define_reduction("probe", ["pressure"], **PROBES)
    statistics = compute_statistics(tmp_path, RESTING, *settings, options=device)
    r, theta, _ = make_probe_coordinates()
    acceleration, outer_mean = 3**2 + 2 / 0.5 * 3, 2 / 3 * 2**2
    expected = acceleration / 2 * ((r * np.sin(theta)) ** 2 - outer_mean)
    assert_close(statistics["pressure_probe"][0], expected, 1e-10)


def test_gauss_coefficients_of_an_imposed_field(tmp_path):
    """The field is that of the potential with g_1^0 = 3, g_1^1 = -4 and h_2^2 = 2 at r = 4."""
    b_r = (
        "2 * (4 / r)^3 * (3 * cos(theta) - 4 * sin(theta) * cos(phi))"
        " + 3 * (4 / r)^4 * sqrt(3) * sin(theta)^2 * sin(2 * phi)"
    )
    settings = ["diagnostics.gauss_radius=4", "inner.magnetic=fixed", f"inner.b_r={b_r}"]
    statistics = compute_statistics(tmp_path, RESTING, *settings)
    g, h = np.zeros((2, 5, 6))
    g[0, :2], h[1, 2] = (3, -4), 2
    assert_close(statistics["gauss_g"][0], g, 1e-7)
    assert_close(statistics["gauss_h"][0], h, 1e-7)
    dipole, quadrupole = 2 * 2**6 * (3**2 + 4**2), 3 * 2**8 * 2**2
    dipolarity = math.sqrt(dipole / (dipole + quadrupole))
    assert statistics["dipolarity"][0] == pytest.approx(dipolarity)
    assert statistics["axial_dipolarity"][0] == pytest.approx(dipolarity * 3 / 5)
    assert statistics["dipole_tilt"][0] == pytest.approx(math.degrees(math.atan2(4, 3)))


@pytest.mark.parametrize(
    "walls",
    [
        ["inner.value=2"],
        ["inner.thermal=gradient", "inner.value=-1"],
        ["outer.thermal=gradient", "outer.value=-3"],
    ],
)
def test_nusselt_number_of_conduction_is_one(tmp_path, walls):
    statistics = compute_statistics(tmp_path, RESTING, "heating.profile=r", *walls)
    assert statistics["nusselt_inner"][0] == pytest.approx(1)
    assert statistics["nusselt_outer"][0] == pytest.approx(1)


def test_numbers_of_a_known_state(tmp_path):
    settings = ["inner.flow=stress-free", "outer.flow=stress-free", "numbers.magnetic_prandtl=5"]
    settings += ["initial.u_phi=r * sin(theta)", "initial.b_phi=(r - 1) * (2 - r) * sin(theta)"]
    settings += ["inner.value=1", "initial.thermal=-(r - 1) * (2 - r)"]
    statistics = compute_statistics(tmp_path, RESTING, *settings)
    speed = math.sqrt(2 / 3 * (31 / 5) / (7 / 3))
    expected = {
        "reynolds": speed,
        "magnetic_reynolds": 5 * speed,
        "rossby": 0.5 * speed,
        "local_rossby": 0.5 * speed / math.pi,
        "elsasser": 2 / 3 * (8 / 105) / (7 / 3),
        "nusselt_inner": (2 + 1) / 2,
        "nusselt_outer": (0.5 - 1) / 0.5,
        "kinetic_energy_toroidal": speed**2 / 2,
    }
    for name, value in expected.items():
        assert statistics[name][0] == pytest.approx(value, rel=1e-6), name
    assert statistics["kinetic_energy_poloidal"][0] < 1e-20


IDENTITIES = {
    "curl": ("curl(u)", "vorticity"),
    "mass": ("div(u)", "-u_r * dr(density) / density"),
    "induction": ("curl(emf)", "induction"),
    "advection": ("advect(u, u)", "grad(dot(u, u) / 2) - cross(u, vorticity)"),
    "laplacian": ("laplacian(b)", "-curl(curl_b)"),
    "stress": ("dot(u, div(viscous_stress))", "-div(viscous_flux) - strain_dissipation"),
    "potentials": ("curl(curl(b_poloidal * e_r)) + curl(b_toroidal * e_r)", "b"),
    "split": ("zonal(u_r * b_r)", "zonal(u_r) * zonal(b_r) + zonal(fluctuation(u_r) * b_r)"),
    "enstrophy": ("2 * rayleigh_311", "rayleigh_310 - rayleigh_312 - rayleigh_313"),
    "flux": ("rayleigh_1945", "-u_theta * rayleigh_502"),
    "root": ("dr(sqrt(1 + abs(-u_r^2)))", "u_r * dr(u_r) * (1 + u_r^2)^-0.5"),
}
TENDENCIES = {
    "u_r": "(force_without_pressure + pressure_force).r / density",
    "vorticity_r": "curl(force_without_pressure / density).r",
    "b_r": "(induction + magnetic_diffusion).r",
    "entropy": "(thermal_advection + thermal_background_advection + thermal_diffusion"
    " + thermal_source + thermal_relaxation + viscous_heating + ohmic_heating) / thermal_capacity",
    "salt": "(salt_advection + salt_diffusion) / salt_capacity",
}
FLUXES = [f"{kind}_flux" for kind in ("conductive", "convective", "kinetic", "viscous", "poynting")]
ENERGIES = {
    "kinetic_energy": "kinetic_energy",
    "kinetic_energy_theta": "kinetic_energy_theta",
    "kinetic_energy_zonal": "kinetic_energy_phi(zonal(u))",
    "magnetic_energy_phi": "magnetic_energy_phi",
    "magnetic_energy_nonaxisymmetric": "magnetic_energy(fluctuation(b))",
    "magnetic_energy_toroidal": "magnetic_energy(curl(b_toroidal * e_r))",
    "buoyancy_power": "dot(u, buoyancy_force)",
    "induction_power": "-dot(u, lorentz_force)",
    "viscous_dissipation": "-dot(u, viscous_force)",
    "ohmic_dissipation": "lorentz * magnetic_diffusivity * dot(curl_b, hyperdiffusion(curl_b))",
}


@pytest.fixture(scope="module")
def dynamo(tmp_path_factory):
    """The directory of a run with a record for each of its last three steps."""
    directory = tmp_path_factory.mktemp("dynamo")
    assert run_case(directory / "start", DYNAMO, "output.statistics=").returncode == 0
    sides = {f"{name}_{n}": pair[n] for name, pair in IDENTITIES.items() for n in (0, 1)}
    rates = {f"rate_of_{name}": formula for name, formula in TENDENCIES.items()}
    energies = {f"grid_{name}": formula for name, formula in ENERGIES.items()}
    settings = [
        f"initial.checkpoint={directory}/start/run/checkpoint.nc",
        *["time.dt=1e-5", "time.steps=2", "output.stats_steps=1", "diagnostics.force_balance=true"],
        "diagnostics.wall_distance=0",
        *define_quantities(
            sides | rates | energies | {"force": "dot(lorentz_force, lorentz_force)"}
        ),
        *define_reduction("probe", sides, **PROBES),
        *define_reduction("modes", [*TENDENCIES, *rates], type="harmonics", r=[1.3, 1.6]),
        *define_reduction("volume", [*energies, "force"], type="volume-mean"),
        *define_reduction("sphere", FLUXES, type="sphere-mean"),
    ]
    compute_statistics(directory, DYNAMO, *settings)
    return directory / "run"


def test_vector_identities_hold(dynamo):
    statistics = read_variables(dynamo / "stats.nc")
    for identity in IDENTITIES:
        names = [name for name in statistics if name.startswith(f"{identity}_0")]
        assert names
        for name in names:
            assert_close(statistics[name], statistics[name.replace("_0", "_1")], 1e-6, name)


def test_terms_of_each_equation_sum_to_its_tendency(dynamo):
    statistics = read_variables(dynamo / "stats.nc")
    for name in TENDENCIES:
        for part in ("real", "imag"):
            before, _, after = statistics[f"{name}_modes_{part}"]
            rate = statistics[f"rate_of_{name}_modes_{part}"][1]
            assert_close(rate, (after - before) / 2e-5, 1e-3, name)


def test_spectral_statistics_equal_means_on_the_grid(dynamo):
    statistics = read_variables(dynamo / "stats.nc")
    for name in ENERGIES:
        assert_close(statistics[name], statistics[f"grid_{name}_volume"], 1e-7, name)
    for name in FLUXES:
        assert_close(statistics[name], statistics[f"{name}_r_sphere"], 1e-8, name)
    spectrum = statistics["lorentz_force_by_degree"]
    assert_close(spectrum.sum(axis=1), statistics["force_volume"], 1e-6)


@pytest.mark.parametrize(
    ("physics", "tolerance"),
    [
        ([], 1e-11),
        (["inner.flow=no-slip", "core.angular_velocity=1"], 1e-11),
        (["inner.magnetic=fixed", "inner.b_r=cos(theta)"], 1e-5),
        # The torque on the core and its induction cancel only as far as the grid resolves them.
        (["inner.flow=no-slip", "inner.magnetic=conducting", "core.rotation=free"], 1e-5),
    ],
)
def test_power_budget_closes(tmp_path, physics, tolerance):
    settings = ["grid.nr=12", "grid.lmax=4", "time.dt=2e-4", "output.stats_steps=1", *physics]
    statistics = compute_statistics(tmp_path, DYNAMO, *settings)
    dissipation = statistics["viscous_dissipation"] + statistics["ohmic_dissipation"]
    tendency = statistics["buoyancy_power"] + statistics.get("wall_power", 0) - dissipation
    assert np.abs(statistics["energy_tendency"] - tendency).max() < tolerance * dissipation.max()
    energy = statistics["total_energy"]
    assert abs((energy[-1] - energy[-3]) / 4e-4 - tendency[-2]) < 1e-4 * dissipation[-2]


def test_force_balance_is_plotted(dynamo):
    result = run_barocline("plot", dynamo, "--figure", "forces", "--mean")
    assert result.returncode == 0, result.stderr
    assert matplotlib.image.imread(dynamo / "forces.png").std() > 0.05


def test_results_do_not_depend_on_the_layout_or_a_restart(tmp_path, device):
    settings = ["grid.nr=9", "grid.lmax=5", "diagnostics.force_balance=true"]
    settings += ["output.variables=pressure,viscous_force_theta,rayleigh_1201"]
    settings += ["mean_stats.interval=3e-3", "mean_stats.statistics=pressure_probe,gauss_h"]
    radii = np.linspace(1, 2, 11).tolist()  # more than the grid has
    for name, keys in {
        "probe": PROBES,
        "zonal": {"type": "zonal-mean", "r": radii, "lat_count": 4},
        "moments": {"type": "moments"},
        "modes": {"type": "harmonics", "r": [1.5], "degrees": [4, 1]},
    }.items():
        settings += define_reduction(name, ["pressure", "lorentz_force_theta"], **keys)
    compute_statistics(tmp_path / "serial", DYNAMO, *settings, "time.steps=3", options=device)
    for steps, layout, options in ((1, [1, 3, 2], []), (3, [1, 1, 2], ["--restart"])):
        compute_statistics(
            tmp_path / "split",
            DYNAMO,
            *[*settings, f"time.steps={steps}", f"parallel.ranks={layout}"],
            options=[*device, *options],
            ranks=math.prod(layout),
        )
    for file, tolerance in (("fields.nc", 0), ("stats.nc", 1e-11), ("mean_stats.nc", 1e-11)):
        actual = read_variables(tmp_path / "split/run" / file)
        for name, values in read_variables(tmp_path / "serial/run" / file).items():
            assert_close(actual[name][[0, -1]], values[[0, -1]], tolerance, name)


def test_a_sector_gives_the_samples_of_the_whole_sphere(tmp_path):
    settings = ["grid.lmax=6", "initial.u_r=sin(pi * r)^2 * sin(theta)^3 * cos(3 * phi + 1)"]
    settings += define_reduction("probe", ["u_theta", "coriolis_force_phi"], **PROBES)
    whole = compute_statistics(tmp_path / "whole", RESTING, *settings)
    sector = compute_statistics(tmp_path / "sector", RESTING, *settings, "grid.symmetry=3")
    for name in ("u_theta_probe", "coriolis_force_phi_probe"):
        assert_close(sector[name], whole[name], 1e-12, name)


@pytest.mark.parametrize(
    ("thermal", "direction"),
    [
        ("sin(pi * r) * cos(theta)", None),
        ("sin(pi * r) * exp(4 * cos(theta))", "angle"),
        ("sin(7 * pi * r) * cos(theta)", "radius"),
    ],
)
def test_under_resolved_run_says_so(tmp_path, thermal, direction):
    log = run_case(tmp_path, RESTING, f"initial.thermal={thermal}").stdout
    assert log.count("under-resolved") == bool(direction)
    assert not direction or f"under-resolved in {direction}" in log


def test_division_by_zero_gives_missing_values(tmp_path):
    settings = define_quantities({"ratio": "1 / u_r"})
    settings += define_reduction("all", ["ratio"], type="volume-mean")
    assert np.isnan(compute_statistics(tmp_path, RESTING, *settings)["ratio_all"]).all()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("dot(u, vorticty)", "got vorticty; the nearest is vorticity"),
        ("u * b", "expected a scalar for one factor of * (see dot and cross), got a vector"),
        ("u + r", "expected a vector for the second term of a sum, got a scalar"),
        ("grad(u)", "expected a scalar or a vector, got the tensor q"),
        ("dot(u)", "expected 2 arguments for dot, got 1"),
        ("(u_r", 'expected ")" at character 5, got the end of the formula'),
        ("u_r u_r", "expected an operator at character 5"),
        ("u_r^0.3", "expected an exponent that is a multiple of 0.5"),
        ("2 * Q", "without a cycle, got q -> q"),
        ("(" * 100, "expected at most 64 levels of nesting"),
        ("((((u_r^16)^16)^16)^16)^16", "expected at most 50000 operations"),
    ],
)
def test_invalid_formula_is_rejected(tmp_path, formula, message):
    result = run_case(tmp_path, RESTING, f"quantities.q.formula={formula}")
    assert result.returncode == 2
    assert "quantities.q.formula: " in result.stderr
    assert message in result.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (define_reduction("p", ["u"], r=[0.5]), "p.r: expected radii from 1 to 2, got 0.5"),
        (define_reduction("p", ["u"], type="moments", lat=[0]), "it has no effect with type"),
        (define_reduction("p", ["u"], type="spectrum", r=[1.5]), "two increasing radii"),
        (define_reduction("p", ["rayleigh_3000"]), "p.quantities: expected a quantity"),
        (define_quantities({"pressure": "r"}), "expected a name that no other diagnostic"),
        (["scalars.density.prandtl=1"], "scalars: expected a name that no other"),
        (["scalars.pressure.prandtl=1"], "scalars: expected a name that no other"),
        (["output.variables=presure"], "the nearest is pressure"),
        (["diagnostics.gauss_radius=1.5"], "expected at least the outer radius"),
    ],
)
def test_invalid_request_is_rejected(tmp_path, settings, message):
    result = run_case(tmp_path, RESTING, *settings)
    assert result.returncode == 2
    assert message in result.stderr
