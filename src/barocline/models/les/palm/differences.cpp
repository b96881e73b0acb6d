// The deliberate differences from PALM that follow from several parameters. docs/migration/palm.md
// lists them all.

#include <barocline/models/les/palm/conversion.hpp>

#include <algorithm>

namespace barocline::les::palm {
namespace {

void list_numerical_differences(Conversion& file) {
  if (file.get_number("dt", -1) == -1)
    file.add_difference("dt: the time step has further stability limits, is not rounded to three "
                        "digits, and ends exactly at end_time");
  if (file.get_number("pt_surface_heating_rate", 0) != 0 ||
      std::ranges::any_of(
          std::array{"bc_uv_b", "bc_uv_t", "bc_pt_b", "bc_pt_t", "bc_s_b", "bc_s_t"},
          [&](const char* name) { return file.get_keyword(name, "") == "neumann"; }))
    file.add_difference("'neumann' conditions and pt_surface_heating_rate hold exactly at every "
                        "Runge-Kutta stage, where PALM has an error of first order in dt");
  if (file.get_flag("galilei_transformation", false))
    file.add_difference(
        "galilei_transformation: the grid does not move, so fields are in the frame of the ground");
  if (!file.get_flag("call_psolver_at_all_substeps", true))
    file.add_difference(
        "call_psolver_at_all_substeps: the pressure is solved at every Runge-Kutta stage");
  if (file.get_number("rayleigh_damping_factor", 0) != 0)
    file.add_difference(
        "rayleigh_damping_factor: the damping acts at every Runge-Kutta stage and at the height of "
        "each variable, where PALM applies it once a step at the cell centres");
  if (file.get_flag("conserve_volume_flow", false))
    file.add_difference("conserve_volume_flow: the flow is restored once a step and without "
                        "divergence, where PALM adds a uniform wind at each stage");
}

void list_surface_layer_differences(Conversion& file) {
  if (!file.has_flux_layer() || file.get_flag("neutral", false)) return;
  file.add_difference("constant_flux_layer: the stability is bounded and computed once a step, "
                      "where PALM computes it at each stage");
  if (file.get_keyword("bc_pt_b", "dirichlet") != "dirichlet") return;
  if (!file.find_value<double>("surface_heatflux"))
    file.add_difference("bc_pt_b: a warm surface heats calm air by free convection, where PALM's "
                        "flux follows from the resolved wind alone");
  else
    file.add_difference("surface_heatflux: the stability follows from the prescribed flux, where "
                        "PALM with bc_pt_b = 'dirichlet' takes it from pt_surface");
}

void list_closure_differences(Conversion& file) {
  if (file.get_number("km_constant", -1) == -1 && !file.get_flag("neutral", false))
    file.add_difference("turbulence_closure: the stratification next to a boundary comes from "
                        "fluid cells alone, and the shear in a stable surface layer from its own "
                        "profile, where PALM uses boundary values and 1 + 5 z/L");
}

void list_obstacle_differences(Conversion& file) {
  if (!file.has_obstacles) return;
  file.add_difference("psolver: the pressure solver removes the divergence beside obstacles, which "
                      "PALM's default solvers leave");
  if (file.get_keyword("momentum_advec", "ws-scheme") == "ws-scheme")
    file.add_difference("momentum_advec: the flux form holds at the edges of obstacles too, which "
                        "leaves less wind just above roofs than PALM's 'ws-scheme' does");
  if (file.has_flux_layer())
    file.add_difference("topography: the stress at the edges of obstacles and the mixing length "
                        "beside them have Barocline's discretisation");
  if (!file.uses_surface_fluxes())
    file.add_difference(
        "constant_flux_layer = .FALSE.: bc_uv_b holds on every face of an obstacle, a fixed scalar "
        "value on the upward faces, and the others are insulated; PALM has free slip on vertical "
        "walls, and otherwise diffuses to the centres of the solid cells");
  if (file.uses_surface_fluxes() &&
      (file.surface_maps.contains("shf") || file.surface_maps.contains("ssws")))
    file.add_difference("shf, ssws: vertical walls emit the flux of the map, which PALM multiplies "
                        "there by the density of air");
  if (file.has_flux_layer() && file.surface_maps.contains("z0"))
    file.add_difference(
        "z0: a cell between several walls has the geometric mean of their roughness lengths");
}

} // namespace

void list_differences(Conversion& file) {
  list_numerical_differences(file);
  list_surface_layer_differences(file);
  list_closure_differences(file);
  list_obstacle_differences(file);
}

} // namespace barocline::les::palm
