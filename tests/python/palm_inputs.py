"""Small PALM inputs. palm_results.json contains the results of PALM 25.10.1 for each case."""

import zlib
from dataclasses import dataclass, field
from pathlib import Path

import netCDF4
import numpy as np

SHAPE = (12, 16)  # along y and x
SPACING = 10.0
LEVEL_COUNT = 14
FILL = -9999
DRIVER_TYPES = {"building_id": "i4", "building_type": "i1", "buildings_3d": "i1"}


@dataclass
class PalmInput:
    initialization: str
    runtime: str = ""
    driver: dict = field(default_factory=dict)
    height_map: np.ndarray | None = None
    other_groups: str = ""

    def write(self, directory: Path) -> Path:
        if self.driver:
            write_driver(directory / "run_static", self.driver)
        if self.height_map is not None:
            np.savetxt(directory / "run_topo", self.height_map[::-1], "%g")
        path = directory / "run_p3d"
        path.write_text(f"""&initialization_parameters
 nx = {SHAPE[1] - 1}, ny = {SHAPE[0] - 1}, nz = {LEVEL_COUNT}, dx = {SPACING}, dy = {SPACING},
 dz = {SPACING}, omega = 0.0, initializing_actions = 'set_constant_profiles',
 {self.initialization}
/
&runtime_parameters
 create_disturbances = .F., {self.runtime}
/
{self.other_groups}
""")
        return path


def write_driver(path, variables, spacing=SPACING):
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        for name in ("origin_x", "origin_y", "origin_z", "origin_lon", "rotation_angle"):
            file.setncattr(name, 0.0)
        file.origin_lat = 55.0
        shape = np.shape(next(values for name, values in variables.items() if name != "z"))
        coordinates = {
            "y": spacing * (np.arange(shape[-2]) + 0.5),
            "x": spacing * (np.arange(shape[-1]) + 0.5),
        }
        if "z" in variables:
            coordinates["z"] = variables["z"]
        for name, points in coordinates.items():
            file.createDimension(name, len(points))
            file.createVariable(name, "f8", (name,))[:] = points
        for name, values in variables.items():
            if name == "z":
                continue
            dtype = DRIVER_TYPES.get(name, "f4")
            fill_value = -127 if dtype == "i1" else FILL
            dimensions = ("z", "y", "x")[-values.ndim :]
            variable = file.createVariable(name, dtype, dimensions, fill_value=fill_value)
            variable[:] = np.where(values == FILL, fill_value, values)
            if name.startswith("buildings_"):
                variable.lod = np.int32(values.ndim - 1)


def make_patch(inside, outside=FILL):
    """Return a 2-D field with `inside` on 4 x 4 columns."""
    values = np.full(SHAPE, float(outside))
    values[4:8, 6:10] = inside
    return values


def draw_integers(seed, limit, shape=SHAPE):
    """Return integers below `limit` that do not depend on the version of NumPy."""
    return np.random.RandomState(seed).randint(limit, size=shape)


def draw_blocks(seed, limit):
    """Return integers below `limit` that are constant on blocks of 2 x 2 columns."""
    return np.kron(draw_integers(seed, limit, (SHAPE[0] // 2, SHAPE[1] // 2)), np.ones((2, 2), int))


def make_district(seed, has_voxels=False, has_types=True, z=(0, 5, 15, 25, 35, 45)):
    """Return a driver with uneven terrain, and with bridges among its buildings."""
    ids = draw_blocks(seed, 12)
    is_building = ids < 6
    driver = {
        "zt": 103.0 + 2.5 * draw_integers(seed + 1, 4) + 10 * draw_blocks(seed + 2, 4),
        "building_id": np.where(is_building, ids + 1, FILL),
    }
    if has_types:
        driver["building_type"] = np.where(is_building, ids + 2, FILL)
    if has_voxels:
        voxels = np.array([draw_blocks(seed + 3 + k, 3) > 0 for k in range(len(z))])
        driver |= {"z": z, "buildings_3d": voxels * is_building}
    else:
        driver["buildings_2d"] = np.where(is_building, 2.5 * draw_blocks(seed + 3, 16), FILL)
    return driver


def make_courtyards():
    """Return heights with courtyards of 8 and 9 columns, and one across the periodic boundary."""
    heights = np.full(SHAPE, 30.0)
    heights[1:3, 2:6] = heights[1:4, 8:11] = heights[5:7, [0, 1, 15]] = heights[9:] = 0
    return heights


FROM_FILE = "topography = 'read_from_file'"
BUILDING = (
    "topography = 'single_building', building_height = 35.0, building_length_x = 45.0,"
    " building_length_y = 30.0"
)
CANYON = "topography = 'single_street_canyon', canyon_height = 42.0"
CELL_CENTER = "topography_grid_convention = 'cell_center'"
STRETCHED = "dz_stretch_level = 20.0, dz_stretch_factor = 1.2"

MASK_CASES = {
    "building": PalmInput(BUILDING),
    "building_cell_center": PalmInput(f"{BUILDING}, {CELL_CENTER}, building_wall_left = 24.0"),
    "building_stretched": PalmInput(f"{BUILDING}, {STRETCHED}, building_wall_south = 10.0"),
    "canyon_x": PalmInput(f"{CANYON}, canyon_width_x = 50.0"),
    "canyon_y": PalmInput(f"{CANYON}, canyon_width_y = 30.0, canyon_wall_south = 20.0"),
    "canyon_cell_center": PalmInput(f"{CANYON}, canyon_width_y = 30.0, {CELL_CENTER}"),
    "tunnel_x": PalmInput(
        "topography = 'tunnel', tunnel_width_x = 85.0, tunnel_length = 60.0, tunnel_height = 55.0"
    ),
    "tunnel_y": PalmInput(
        "topography = 'tunnel', tunnel_width_y = 90.0, tunnel_length = 160.0,"
        " tunnel_wall_depth = 20.0, tunnel_height = 60.0"
    ),
    "height_map": PalmInput(FROM_FILE, height_map=5.0 * draw_integers(1, 12)),
    "height_map_above_sea_level": PalmInput(FROM_FILE, height_map=37.0 + 5 * draw_blocks(2, 12)),
    "height_map_to_the_lid": PalmInput(FROM_FILE, height_map=150.0 * (draw_integers(3, 4) == 0)),
    "courtyards": PalmInput(FROM_FILE, height_map=make_courtyards()),
    "flat_driver": PalmInput(FROM_FILE, driver={"zt": make_patch(12, 12)}),
    "driver_hides_height_map": PalmInput(
        FROM_FILE, driver={"z0": make_patch(0.2)}, height_map=make_courtyards()
    ),
    "terrain": PalmInput(FROM_FILE, driver={"zt": 5.0 * draw_integers(4, 12) - 20}),
    "buildings_2d": PalmInput(FROM_FILE, driver=make_district(10)),
    "buildings_2d_stretched": PalmInput(f"{FROM_FILE}, {STRETCHED}", driver=make_district(20)),
    "buildings_3d": PalmInput(FROM_FILE, driver=make_district(30, has_voxels=True)),
    "buildings_3d_without_types": PalmInput(
        FROM_FILE, driver=make_district(40, has_voxels=True, has_types=False)
    ),
    "buildings_3d_stretched": PalmInput(
        f"{FROM_FILE}, {STRETCHED}",
        driver=make_district(50, has_voxels=True, z=(0, 5, 15, 27, 41.4, 58.68)),
    ),
}

RUN = "end_time = 40.0, dt = 0.5"
LAMINAR = "km_constant = 8.0, prandtl_number = 0.8, constant_flux_layer = .F."
SHEAR = (
    "ug_surface = 2.0, ug_vertical_gradient = 3.0, ug_vertical_gradient_level = 30.0,"
    " vg_surface = -1.0"
)
TABULATED = "uv_heights = 0.0, 60.0, 200.0, u_profile = 0.0, 3.0, 9.0, v_profile = 0.0, -1.0, 2.0"
# The second gradients start between the top level and the level above the lid.
STRATIFIED = (
    "pt_vertical_gradient = 2.0, 6.0, pt_vertical_gradient_level = 0.0, 138.0,"
    " passive_scalar = .T.,"
    " s_surface = 3.0, s_vertical_gradient = -1.0, 4.0, s_vertical_gradient_level = 20.0, 138.0"
)
NEUMANN = "bc_pt_b = 'neumann', bc_s_b = 'neumann'"
FLUXES = f"{NEUMANN}, surface_heatflux = 0.05, surface_scalarflux = 0.02"
CONSERVED_FLOW = "conserve_volume_flow = .T."


def make_laminar(initialization, **keywords):
    settings = f"{LAMINAR}, {STRATIFIED}, {initialization}"
    return PalmInput(settings, RUN, **keywords)


def make_rough(initialization, **keywords):
    gradients = "pt_vertical_gradient(2) = 2.0, s_vertical_gradient(2) = -1.0"
    settings = f"ug_surface = 5.0, e_init = 0.2, {STRATIFIED}, {gradients}, {initialization}"
    return PalmInput(settings, RUN, **keywords)


PROFILE_CASES = {
    "initial_gradients": PalmInput(f"{SHEAR}, {STRATIFIED}, {STRETCHED}"),
    "initial_scalar_is_not_negative": PalmInput(
        "passive_scalar = .T., s_surface = 1.0, s_vertical_gradient = -2.0,"
        " s_vertical_gradient_level = 10.0",
    ),
    "geostrophic_lid": make_laminar(SHEAR),
    "tabulated_lid": make_laminar(f"{TABULATED}, {STRETCHED}"),
    "resting_lid": make_laminar(f"{SHEAR}, bc_uv_t = 'dirichlet_0'"),
    "free_slip": make_laminar(f"{SHEAR}, bc_uv_t = 'neumann', bc_uv_b = 'neumann'"),
    "dirichlet_top": make_laminar("bc_pt_t = 'dirichlet', bc_s_t = 'dirichlet'"),
    "neumann": make_laminar(f"{NEUMANN}, bc_pt_t = 'neumann', bc_s_t = 'neumann'"),
    "surface_change": make_laminar(
        "pt_surface_initial_change = -2.0, s_surface_initial_change = 1.0"
    ),
    "surface_cooling": make_laminar("pt_surface_heating_rate = -30.0"),
    "fluxes_off": make_laminar(f"{SHEAR}, {FLUXES}"),
    "fluxes_off_dirichlet": make_laminar("surface_heatflux = 0.0"),
    "fluxes_on": make_laminar(f"{SHEAR}, {FLUXES}, use_surface_fluxes = .T."),
    "fluxes_on_dirichlet": make_laminar(f"{SHEAR}, use_surface_fluxes = .T."),
    "dynamic_fluxes": make_laminar(
        f"{NEUMANN}, use_surface_fluxes = .T., flux_input_mode = 'dynamic',"
        " surface_pressure = 900.0, surface_heatflux = -40.0, surface_scalarflux = 0.02"
    ),
    "flux_maps": make_laminar(
        f"{NEUMANN}, use_surface_fluxes = .T., flux_input_mode = 'dynamic'",
        driver={"shf": make_patch(-32, -32), "ssws": make_patch(0.25)},
    ),
    "rotation": make_laminar(f"{SHEAR}, omega = 0.005, latitude = -40.0, rotation_angle = 30.0"),
    "pressure_gradient": make_laminar("dp_external = .T., dpdxy = -0.01, 0.02, dp_level_b = 42.0"),
    "sponge": make_laminar(f"{SHEAR}, bc_uv_t = 'neumann', rayleigh_damping_factor = 0.02"),
    "volume_flow": make_laminar(f"{SHEAR}, {CONSERVED_FLOW}"),
    "volume_flow_tabulated": make_laminar(f"{TABULATED}, {CONSERVED_FLOW}"),
    "volume_flow_bulk": make_laminar(
        f"{CONSERVED_FLOW}, conserve_volume_flow_mode = 'bulk_velocity', u_bulk = 2.0, v_bulk = 1.0"
    ),
    "rough_neutral": make_rough("neutral = .T."),
    "rough_flux": make_rough(FLUXES),
    "rough_value": make_rough(
        "pt_surface_initial_change = -1.0, s_surface_initial_change = 1.0, z0h_factor = 0.1",
    ),
    "roughness_map": make_rough(
        "pt_surface_initial_change = -1.0, s_surface_initial_change = 1.0",
        driver={"z0": make_patch(1, 1)},
    ),
    "plateau": make_rough(
        f"{FROM_FILE}, psolver = 'multigrid'",
        driver={"zt": np.broadcast_to(40.0 * (np.arange(SHAPE[0]) >= 4)[:, None], SHAPE)},
    ),
    "flow_around_building": PalmInput(
        f"{BUILDING}, neutral = .T., ug_surface = 3.0, momentum_advec = 'pw-scheme',"
        " scalar_advec = 'pw-scheme'",
        RUN,
    ),
    "wall_fluxes": make_laminar(
        f"{BUILDING}, neutral = .T., bc_s_b = 'neumann', use_surface_fluxes = .T.,"
        " surface_scalarflux = 0.01, wall_scalarflux = 0.02, 0.03, 0.05, 0.07, 0.11"
    ),
}


def summarise_mask(is_solid):
    """Return the count of solid cells on each level, and a checksum of the whole mask."""
    return {
        "solid_cells": is_solid.sum(axis=(1, 2)).tolist(),
        "crc32": zlib.crc32(np.packbits(is_solid)),
    }
