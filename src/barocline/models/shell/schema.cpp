#include <barocline/models/shell/schema.hpp>

#include <barocline/config/parameter_group.hpp>
#include <barocline/models/shell/diagnostics/keys.hpp>
#include <barocline/models/shell/key_groups.hpp>
#include <barocline/models/shell/rayleigh/input_files.hpp>
#include <barocline/models/shell/rayleigh/output_kinds.hpp>
#include <barocline/run/unsupported_features.hpp>

namespace barocline::shell {
namespace {

using io::ParameterGroup;

ParameterGroup<TimeParameters> make_time_group() {
  using Group = TimeParameters;
  return {{&Group::dt, "dt"},
          {&Group::cfl,
           {.name = "cfl",
            .fallback = "0.6",
            .range = io::positive,
            .may_change_on_restart = true,
            .help = "Courant number of the adaptive time step: the step times the highest "
                    "frequency of advection, rotation, buoyancy and undamped Alfven waves."}},
          {&Group::dt_max,
           {.name = "dt_max",
            .type = io::Type::duration,
            .range = io::positive,
            .may_change_on_restart = true,
            .help = "Maximum adaptive time step, in the time unit of physics.equations."}},
          {&Group::dt_min,
           {.name = "dt_min",
            .type = io::Type::duration,
            .fallback = "0",
            .range = io::non_negative,
            .may_change_on_restart = true,
            .help = "Minimum adaptive time step, in the time unit of physics.equations. The run "
                    "fails if stability needs a shorter one."}}};
}

ParameterGroup<GridParameters> make_grid_group() {
  using Group = GridParameters;
  return {{&Group::nr,
           {.name = "nr",
            .range = {6, 1024},
            .required = true,
            .help = "Radial resolution: the number of Chebyshev polynomials, and of grid radii "
                    "including both walls."}},
          {&Group::lmax,
           {.name = "lmax",
            .range = {1, 8191},
            .required = true,
            .help = "Horizontal resolution: the maximum degree of the spherical harmonics. The "
                    "grid has about 1.5 lmax latitudes and 3 lmax longitudes."}},
          {&Group::symmetry,
           {.name = "symmetry",
            .fallback = "1",
            .range = {1, 8192},
            .help = "Order n of an imposed azimuthal symmetry. Only harmonic orders that are "
                    "multiples of n are computed, on a sector of 360/n degrees."}},
          {&Group::interfaces,
           {.name = "interfaces",
            .range = io::positive,
            .help = "Ascending radii that divide the shell into subdomains, each with a Chebyshev "
                    "series of its own. Put one on each side of a thin layer to resolve it."}},
          {&Group::subdomain_weights,
           {.name = "subdomain_weights",
            .range = io::positive,
            .help = "Relative number of radii in each subdomain of grid.interfaces, from the inner "
                    "wall outward. By default, grid.nr is divided equally."}}};
}

ParameterGroup<DomainParameters> make_domain_group() {
  using Group = DomainParameters;
  return {{&Group::inner_radius,
           {.name = "inner_radius",
            .fallback = "0.5384615384615384",
            .range = io::positive,
            .help = "Radius of the inner wall: in cm with the anelastic-cgs equations, and "
                    "otherwise in the length unit of the case."}},
          {&Group::outer_radius,
           {.name = "outer_radius",
            .fallback = "1.5384615384615384",
            .range = io::positive,
            .help = "Radius of the outer wall, in the unit of domain.inner_radius. The two "
                    "defaults give a shell depth of 1 and a radius ratio of 0.35."}}};
}

ParameterGroup<PhysicsParameters> make_physics_group() {
  using Group = PhysicsParameters;
  return {
      {&Group::equations,
       {.name = "equations",
        .fallback = "boussinesq",
        .choices = {"boussinesq", "anelastic", "anelastic-cgs", "general"},
        .help = "Approximation and units: boussinesq is dimensionless with the viscous diffusion "
                "time as time unit, anelastic is dimensionless with the inverse angular velocity, "
                "anelastic-cgs is dimensional, and general takes any reference state and units "
                "from background and coefficients."}},
      {&Group::rotation,
       {.name = "rotation",
        .fallback = "true",
        .help = "Whether the shell rotates, so that the Coriolis force acts."}},
      {&Group::magnetism,
       {.name = "magnetism",
        .fallback = "false",
        .help = "Whether the induction equation is solved for a magnetic field."}},
      {&Group::lorentz_force,
       {.name = "lorentz_force",
        .fallback = "true",
        .help =
            "Whether the magnetic field acts on the flow. With false, the dynamo is kinematic."}},
      {&Group::viscous_heating,
       {.name = "viscous_heating",
        .fallback = "true",
        .help = "Whether viscous dissipation heats the fluid in the anelastic equations."}},
      {&Group::ohmic_heating,
       {.name = "ohmic_heating",
        .fallback = "true",
        .help = "Whether ohmic dissipation heats the fluid in the anelastic equations."}},
      {&Group::gravity_power,
       {.name = "gravity_power",
        .fallback = "1",
        .help =
            "Exponent p of gravity in the Boussinesq equations, which is proportional to r^p."}},
      {&Group::stratification,
       {.name = "stratification",
        .fallback = "0",
        .variables = profile_variables,
        .help = "Radial gradient of a background temperature or entropy, which the flow advects "
                "but which does not diffuse. A positive gradient is stable."}}};
}

ParameterGroup<DimensionlessNumbers> make_numbers_group() {
  using Group = DimensionlessNumbers;
  return {{&Group::ekman,
           {.name = "ekman",
            .range = io::positive,
            .help = "Ekman number nu / (Omega d^2), with the kinematic viscosity nu, the angular "
                    "velocity Omega and the length unit d."}},
          {&Group::rayleigh,
           {.name = "rayleigh",
            .help = "Rayleigh number alpha g dT d^3 / (nu kappa), with the gravity g of the outer "
                    "wall, the temperature unit dT and the length unit d. In the anelastic "
                    "equations, the entropy unit divided by c_p replaces alpha dT."}},
          {&Group::prandtl,
           {.name = "prandtl",
            .fallback = "1",
            .range = io::positive,
            .help = "Prandtl number: the kinematic viscosity divided by the thermal diffusivity."}},
          {&Group::magnetic_prandtl,
           {.name = "magnetic_prandtl",
            .fallback = "1",
            .range = io::positive,
            .help = "Magnetic Prandtl number: the kinematic viscosity divided by the magnetic "
                    "diffusivity."}}};
}

ParameterGroup<HyperdiffusionParameters> make_hyperdiffusion_group() {
  using Group = HyperdiffusionParameters;
  return {{&Group::factor,
           {.name = "hyper_factor",
            .fallback = "0",
            .range = io::non_negative,
            .help = "Strength of the hyperdiffusion, which multiplies all diffusion at harmonic "
                    "degree l > 0 by 1 + hyper_factor ((l - 1) / (lmax - 1))^hyper_power."}},
          {&Group::power,
           {.name = "hyper_power",
            .fallback = "2",
            .range = io::non_negative,
            .help = "Exponent of the harmonic degree in the hyperdiffusion whose strength is "
                    "diffusion.hyper_factor."}}};
}

ParameterGroup<DiffusivityParameters> make_diffusivity_group(const std::string& name,
                                                             const std::string& quantity_name) {
  using Group = DiffusivityParameters;
  return {{&Group::scale,
           {.name = name,
            .unit = "cm2 s-1",
            .range = io::positive,
            .help = "The " + quantity_name +
                    " for the anelastic-cgs and general equations, which diffusion." + name +
                    "_profile multiplies."}},
          {&Group::profile,
           {.name = name + "_profile",
            .fallback = "1",
            .variables = profile_variables,
            .help = "Radial profile that multiplies the " + quantity_name + "."}}};
}

ParameterGroup<InitialParameters> make_initial_group() {
  using Group = InitialParameters;
  ParameterGroup<Group> group{
      {&Group::thermal,
       make_initial_scalar_group("temperature or entropy", "thermal", "thermal_noise")},
      {&Group::magnetic_noise,
       {.name = "magnetic_noise",
        .fallback = "0",
        .range = io::non_negative,
        .help = "Root mean square of a smooth random seed field that is added to the initial "
                "magnetic field."}},
      {&Group::seed,
       {.name = "seed",
        .fallback = "0",
        .range = {0, 4e9},
        .help = "Seed of the random numbers in all initial noise."}},
      {&Group::checkpoint,
       {.name = "checkpoint",
        .type = io::Type::path,
        .help = "Checkpoint of another shell run, at any resolution, whose state and time start "
                "this run in place of the other initial keys."}}};
  const auto add_vector = [&](std::array<io::FieldInput, 3> Group::* member,
                              const std::string& symbol, const std::string& quantity_name) {
    for (int index = 0; const auto& [suffix, direction] :
                        {std::pair{"_r", "Radial"}, {"_theta", "Southward"}, {"_phi", "Eastward"}})
      group.add_parameters({{[member, component = index++](Group& initial) -> auto& {
                               return (initial.*member)[component];
                             },
                             {.name = symbol + suffix,
                              .fallback = "0",
                              .variables = field_variables,
                              .help = direction + (" component of the initial " + quantity_name) +
                                      ". The vector is projected onto the solenoidal fields that "
                                      "satisfy the boundary conditions."}}});
  };
  add_vector(&Group::velocity, "u", "velocity");
  add_vector(&Group::magnetic_field, "b", "magnetic field");
  return group;
}

ParameterGroup<Parameters> make_model_group() {
  using Group = Parameters;
  return {
      {&Group::precision, "precision"},
      {&Group::time, make_time_group(), "time."},
      {&Group::grid, make_grid_group(), "grid."},
      {&Group::domain, make_domain_group(), "domain."},
      {&Group::physics, make_physics_group(), "physics."},
      {&Group::numbers, make_numbers_group(), "numbers."},
      {&Group::polytrope, make_polytrope_group(), "polytrope."},
      {&Group::background, make_background_group(), "background."},
      {&Group::coefficients, make_coefficient_group(), "coefficients."},
      {&Group::heating, make_heating_group(), "heating."},
      {&Group::hyperdiffusion, make_hyperdiffusion_group(), "diffusion."},
      {&Group::benchmark,
       {.name = "benchmark",
        .fallback = "none",
        .choices = {"none", "christensen-0", "christensen-1", "jones-hydro", "jones-dynamo",
                    "breuer"},
        .help = "Benchmark solution with which the final state is compared, in a table "
                "at the end of the run. It does not change the physics."}},
      {&Group::viscosity, make_diffusivity_group("viscosity", "kinematic viscosity"), "diffusion."},
      {&Group::thermal_diffusivity, make_diffusivity_group("thermal", "thermal diffusivity"),
       "diffusion."},
      {&Group::magnetic_diffusivity, make_diffusivity_group("magnetic", "magnetic diffusivity"),
       "diffusion."},
      {&Group::inner_wall, make_wall_group(false), "inner."},
      {&Group::outer_wall, make_wall_group(true), "outer."},
      {&Group::core, make_core_group(), "core."},
      {&Group::scalars, make_scalar_group(), "scalars"},
      {&Group::initial, make_initial_group(), "initial."},
      {make_diagnostic_schema()},
      {rayleigh::make_input_schema()},
      {rayleigh::make_export_schema()},
      {run::make_unsupported_feature_keys("rayleigh", "Rayleigh")},
      {&Group::conversion_notes,
       {.name = "rayleigh.notes",
        .may_change_on_restart = true,
        .help = "Notes on the conversion of a Rayleigh main_input, which only cases stored by "
                "version 0.5.0 contain."}}};
}

} // namespace

io::Schema make_schema() { return make_model_group().make_schema(); }

Parameters parse_parameters(const io::Case& settings) {
  return make_model_group().parse_config(settings);
}

GridParameters parse_grid_parameters(const io::Case& settings) {
  return make_grid_group().parse_config(settings, "grid.");
}

} // namespace barocline::shell
