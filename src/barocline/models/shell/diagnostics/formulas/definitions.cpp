#include <barocline/models/shell/diagnostics/formulas/definitions.hpp>

#include <fmt/format.h>

namespace barocline::shell {
namespace {

using Definitions = std::vector<QuantityDefinition>;

constexpr const char* force_unit = "dyn cm-3";
constexpr const char* angular_flux_unit = "g s-2";
constexpr const char* induction_unit = "gauss s-1";

/// The energy density of `vector`, and that of each component.
Definitions define_energies(const std::string& kind, const std::string& vector,
                            const std::string& coefficient) {
  Definitions definitions{{kind + "_energy", vector,
                           fmt::format("{0} / 2 * dot({1}, {1})", coefficient, vector), energy_unit,
                           kind + " energy"}};
  for (const auto& [component, direction] :
       {std::pair{"r", "radial"}, {"theta", "southward"}, {"phi", "eastward"}})
    definitions.push_back({fmt::format("{}_energy_{}", kind, component), vector,
                           fmt::format("{} / 2 * {}.{}^2", coefficient, vector, component),
                           energy_unit, fmt::format("{} {} energy", direction, kind)});
  return definitions;
}

/// In the formulas, {0} is the scalar and {1} the name of its equation.
Definitions define_scalar_terms(const Config& config, int scalar_index) {
  const bool is_thermal = scalar_index == 0;
  const char* term_unit = is_thermal ? power_unit : "s-1";
  const char* scalar_flux_unit = is_thermal ? flux_unit : "cm s-1";
  Definitions definitions{
      {"{0}", "", "", get_scalar_unit(scalar_index), "{0}"},
      {"{0}_slope", "", "", is_thermal ? "erg g-1 K-1 cm-1" : "cm-1", "derivative of the {0} by r"},
      {"{2}conductive_flux", "{0}", "-{1}_capacity * {1}_diffusivity * grad({0})", scalar_flux_unit,
       "conductive {3} flux"},
      {"{2}convective_flux", "u, {0}", "{1}_capacity * {0} * u", scalar_flux_unit,
       "convective {3} flux"},
      {"{1}_advection", "u, {0}", "-{1}_capacity * advect(u, {0})", term_unit, "advection of {3}"},
      {"{1}_background_advection", "u", "-{1}_capacity * {1}_stratification * u.r", term_unit,
       "advection of the background {0}"},
      {"{1}_diffusion", "{0}", "-div({2}conductive_flux(hyperdiffusion({0})))", term_unit,
       "diffusion of {3}"},
      {"{1}_source", "", "", term_unit, "internal source of {3}"},
      {"{1}_buoyancy_force", "{0}", "{1}_buoyancy * {0}", force_unit,
       "outward buoyancy force of the {0}"}};
  const std::string name = get_scalar_name(config, scalar_index);
  for (QuantityDefinition& definition : definitions)
    for (std::string* text :
         {&definition.name, &definition.parameters, &definition.formula, &definition.long_name})
      *text = fmt::format(fmt::runtime(*text), name, get_equation_name(config, scalar_index),
                          get_flux_prefix(config, scalar_index), is_thermal ? "heat" : name);
  return definitions;
}

Definitions define_flow_terms(const Config& config) {
  std::string buoyancy = "thermal_buoyancy_force";
  for (const ScalarParameters& scalar : config.scalars)
    buoyancy += fmt::format(" + {}_buoyancy_force", scalar.name);
  return {
      {"u", "", "", "cm s-1", "velocity"},
      {"vorticity", "", "", "s-1", "vorticity"},
      {"u_poloidal", "", "", "cm3 s-1", "poloidal potential of the velocity"},
      {"u_toroidal", "", "", "cm2 s-1", "toroidal potential of the velocity"},
      {"mass_flux", "u", "density * u", "g cm-2 s-1", "mass flux"},
      {"helicity", "u, vorticity", "dot(u, vorticity)", "cm s-2", "kinetic helicity"},
      {"viscous_stress", "u", "2 * density * viscosity * strain(u)"},

      {"advection_force", "u, u_advected", "-density * advect(u, u_advected)", force_unit,
       "advection of momentum"},
      {"u_advected", "", "u"},
      {"coriolis_force", "u", "density * coriolis * cross(u, e_z)", force_unit, "Coriolis force"},
      {"buoyancy_force", "", fmt::format("({}) * e_r", buoyancy), force_unit, "buoyancy force"},
      {"viscous_force", "u", "div(viscous_stress(hyperdiffusion(u)))", force_unit, "viscous force"},
      {"force_without_pressure", "",
       fmt::format("advection_force + coriolis_force + buoyancy_force + viscous_force{}",
                   config.has_lorentz_force ? " + lorentz_force" : "")},
      {"reduced_pressure", "", "potential(force_without_pressure)", "cm2 s-2",
       "pressure divided by density"},
      {"pressure", "", "density * reduced_pressure", "dyn cm-2", "pressure"},
      {"pressure_force", "reduced_pressure", "-density * grad(reduced_pressure)", force_unit,
       "pressure force"},
      {"ageostrophic_force", "", "coriolis_force + pressure_force", force_unit,
       "sum of the Coriolis and pressure forces"},

      {"strain_dissipation", "u", "dot(viscous_stress(u), strain(u))", power_unit,
       "viscous dissipation"},
      {"viscous_heating", "u",
       config.has_viscous_heating ? "dissipation * strain_dissipation(u)" : "0", power_unit,
       "viscous heating"},
      {"thermal_relaxation", "",
       "thermal_capacity * relaxation_rate * (relaxation_target - thermal)", power_unit,
       "Newtonian heating"},
      {"kinetic_flux", "u", "kinetic_energy(u) * u", flux_unit, "flux of kinetic energy"},
      {"viscous_flux", "u", "-dot(viscous_stress(u), u)", flux_unit, "viscous energy flux"},
      {"pressure_flux", "u, pressure", "pressure * u", flux_unit, "energy flux of the pressure"},
      {"enthalpy_flux", "", "convective_flux + dissipation * pressure_flux", flux_unit,
       "enthalpy flux"},

      {"angular_momentum_density", "u", "density * s * u.phi", "g cm-1 s-1",
       "axial angular momentum per volume"},
      {"advective_angular_flux", "u", "angular_momentum_density(u) * u", angular_flux_unit,
       "advective flux of relative angular momentum"},
      {"coriolis_angular_flux", "u", "coriolis / 2 * density * s^2 * u", angular_flux_unit,
       "advective flux of the frame's angular momentum"},
      {"viscous_angular_flux", "u", "-s * viscous_stress(u).phi", angular_flux_unit,
       "viscous flux of angular momentum"}};
}

Definitions define_magnetic_terms(const Config& config) {
  return {
      {"b", "", "", "gauss", "magnetic field"},
      {"curl_b", "", "", "gauss cm-1", "curl of the magnetic field"},
      {"b_poloidal", "", "", "gauss cm2", "poloidal potential of the magnetic field"},
      {"b_toroidal", "", "", "gauss cm", "toroidal potential of the magnetic field"},
      {"lorentz_force", "curl_b, b", "lorentz * cross(curl_b, b)", force_unit, "Lorentz force"},

      {"emf", "u, b", "cross(u, b)", "gauss cm s-1", "electromotive force"},
      {"induction_stretching", "u, b", "advect(b, u)", induction_unit, "stretching of the field"},
      {"induction_advection", "u, b", "-advect(u, b)", induction_unit, "advection of the field"},
      {"induction_compression", "u, b", "log_density_gradient * u.r * b", induction_unit,
       "compression of the field"},
      {"induction", "u, b",
       "induction_stretching(u, b) + induction_advection(u, b) + induction_compression(u, b)",
       induction_unit, "curl of the electromotive force"},
      {"magnetic_diffusion", "curl_b", "-curl(magnetic_diffusivity * hyperdiffusion(curl_b))",
       induction_unit, "diffusion of the field"},

      {"current_dissipation", "curl_b", "lorentz * magnetic_diffusivity * dot(curl_b, curl_b)",
       power_unit, "ohmic dissipation"},
      {"ohmic_heating", "curl_b",
       config.has_ohmic_heating ? "ohmic_coefficient * magnetic_diffusivity * dot(curl_b, curl_b)"
                                : "0",
       power_unit, "ohmic heating"},
      {"poynting_flux", "", "lorentz * cross(magnetic_diffusivity * curl_b - emf, b)", flux_unit,
       "Poynting flux"},
      {"maxwell_angular_flux", "b", "-lorentz * s * b.phi * b", angular_flux_unit,
       "magnetic flux of angular momentum"}};
}

} // namespace

std::string get_scalar_name(const Config& config, int scalar_index) {
  if (scalar_index > 0) return config.scalars.at(scalar_index - 1).name;
  return config.reference_state.is_boussinesq ? "temperature" : "entropy";
}

std::string get_equation_name(const Config& config, int scalar_index) {
  return scalar_index == 0 ? "thermal" : get_scalar_name(config, scalar_index);
}

std::string get_flux_prefix(const Config& config, int scalar_index) {
  return scalar_index == 0 ? "" : get_scalar_name(config, scalar_index) + '_';
}

std::string get_scalar_unit(int scalar_index) { return scalar_index == 0 ? "erg g-1 K-1" : "1"; }

std::vector<QuantityDefinition> list_built_in_definitions(const Config& config) {
  Definitions definitions{{"thermal", "", get_scalar_name(config, 0)},
                          {"s", "", "r * sin_theta"},
                          {"z", "", "r * cos_theta"}};
  for (int n = 0; n < config.unknowns.count_scalars(); ++n)
    definitions.append_range(define_scalar_terms(config, n));
  definitions.append_range(define_flow_terms(config));
  definitions.append_range(define_energies("kinetic", "u", "density"));
  if (!config.reference_state.is_magnetic) return definitions;
  definitions.append_range(define_magnetic_terms(config));
  definitions.append_range(define_energies("magnetic", "b", "lorentz"));
  return definitions;
}

} // namespace barocline::shell
