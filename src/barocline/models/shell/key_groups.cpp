#include <barocline/models/shell/key_groups.hpp>

namespace barocline::shell {

using io::ParameterGroup;

namespace {

/// `condition_key` is the name of the key that selects the condition.
ParameterGroup<ScalarWall> make_scalar_wall_group(bool is_outer, const std::string& quantity_name,
                                                  const std::string& condition_key) {
  using Group = ScalarWall;
  const std::string wall = is_outer ? "outer" : "inner";
  return {
      {&Group::condition,
       {.name = condition_key,
        .fallback = "value",
        .choices = {"value", "gradient"},
        .help = "Boundary condition of the " + quantity_name + " at the " + wall + " wall: " +
                wall + ".value is its value (value), or its radial derivative (gradient)."}},
      {&Group::value,
       {.name = "value",
        .fallback = is_outer ? "0" : "1",
        .variables = field_variables,
        .help = "The " + quantity_name + " at the " + wall + " wall, or its radial derivative if " +
                wall + "." + condition_key + " is gradient."}},
      {&Group::coupled_to,
       {.name = "coupled_to",
        .help = "Wall quantities that are added to " + wall + ".value, each with its factor in " +
                wall +
                ".coupling: temperature, entropy or the name of a scalar, or that name with _slope "
                "for the radial derivative."}},
      {&Group::coupling,
       {.name = "coupling", .help = "Factor of each quantity in " + wall + ".coupled_to."}}};
}

} // namespace

ParameterGroup<PolytropeParameters> make_polytrope_group() {
  using Group = PolytropeParameters;
  return {
      {&Group::index,
       {.name = "index",
        .fallback = "1.5",
        .range = {0.1, 100},
        .help = "Polytropic index n of the anelastic reference state, whose density is "
                "proportional to temperature^n."}},
      {&Group::scale_heights,
       {.name = "scale_heights",
        .range = {0, 20, true},
        .help = "Number of density scale heights across the anelastic reference state: ln(inner "
                "density / outer density)."}},
      {&Group::mass,
       {.name = "mass",
        .unit = "g",
        .range = io::positive,
        .help = "Central mass whose gravity acts on the shell, for the anelastic-cgs equations."}},
      {&Group::inner_density,
       {.name = "inner_density",
        .unit = "g cm-3",
        .range = io::positive,
        .help = "Reference density at the inner wall, for the anelastic-cgs equations."}},
      {&Group::heat_capacity,
       {.name = "heat_capacity",
        .unit = "erg g-1 K-1",
        .range = io::positive,
        .help = "Specific heat capacity at constant pressure, for the anelastic-cgs equations."}},
      {&Group::angular_velocity,
       {.name = "angular_velocity",
        .unit = "s-1",
        .range = io::positive,
        .help = "Angular velocity of the rotating frame, for the anelastic-cgs equations."}}};
}

ParameterGroup<HeatingParameters> make_heating_group() {
  using Group = HeatingParameters;
  return {
      {&Group::profile,
       {.name = "profile",
        .fallback = "0",
        .variables = profile_variables,
        .help = "Internal heating per unit volume, as a function of radius. In the expression, "
                "density and temperature are those of the reference state, normalised to 1 at the "
                "outer wall unless the equations are general."}},
      {&Group::luminosity,
       {.name = "luminosity",
        .help = "Total power of the internal heating, in erg/s with the anelastic-cgs equations. "
                "If set, heating.profile is scaled so that this is its volume integral."}},
      {&Group::relaxation_rate,
       {.name = "relaxation_rate",
        .fallback = "0",
        .range = io::non_negative,
        .help = "Rate of Newtonian cooling, per unit time: the temperature or entropy relaxes to "
                "heating.relaxation_target at this rate."}},
      {&Group::relaxation_target,
       {.name = "relaxation_target",
        .fallback = "0",
        .variables = field_variables,
        .help = "Temperature or entropy to which heating.relaxation_rate restores the fluid."}}};
}

ParameterGroup<BackgroundParameters> make_background_group() {
  using Group = BackgroundParameters;
  return {
      {&Group::density,
       {.name = "density",
        .fallback = "1",
        .variables = "r",
        .help =
            "Density of the reference state of the general equations, as a function of radius."}},
      {&Group::temperature,
       {.name = "temperature",
        .fallback = "1",
        .variables = "r",
        .help = "Temperature of the reference state of the general equations, as a function of "
                "radius."}},
      {&Group::buoyancy,
       {.name = "buoyancy",
        .variables = profile_variables,
        .help = "Outward force per unit volume and unit of temperature or entropy, such as density "
                "* g / c_p. The general equations require it; in the others it replaces the "
                "built-in profile."}},
      {&Group::is_cgs,
       {.name = "cgs",
        .fallback = "false",
        .help = "Whether the general equations are in cgs units, which the output then states."}}};
}

ParameterGroup<CoefficientParameters> make_coefficient_group() {
  using Group = CoefficientParameters;
  return {{&Group::coriolis,
           {.name = "coriolis",
            .help = "Factor of the Coriolis force in the general equations: twice the angular "
                    "velocity. Required with rotation."}},
          {&Group::lorentz,
           {.name = "lorentz",
            .range = io::positive,
            .help = "Factor of the Lorentz force in the general equations. Required with "
                    "magnetism, unless background.cgs makes it 1 / (4 pi)."}},
          {&Group::viscous_heating,
           {.name = "viscous_heating",
            .range = io::non_negative,
            .help = "Factor of the viscous heating in the general equations. It defaults to 0 in a "
                    "uniform reference state, and to 1 in any other with background.cgs; otherwise "
                    "it is required."}},
          {&Group::ohmic_heating,
           {.name = "ohmic_heating",
            .range = io::non_negative,
            .help = "Factor of the ohmic heating in the general equations. The default conserves "
                    "energy: coefficients.viscous_heating times coefficients.lorentz."}}};
}

ParameterGroup<WallParameters> make_wall_group(bool is_outer) {
  using Group = WallParameters;
  const std::string wall = is_outer ? "outer" : "inner";
  std::vector<std::string> magnetic_conditions{"insulating", "fixed"};
  if (!is_outer) magnetic_conditions.emplace_back("conducting");
  return {
      {&Group::flow,
       {.name = "flow",
        .fallback = "no-slip",
        .choices = {"no-slip", "stress-free"},
        .help = "Velocity boundary condition at the " + wall + " wall."}},
      {&Group::thermal, make_scalar_wall_group(is_outer, "temperature or entropy", "thermal")},
      {&Group::magnetic,
       {.name = "magnetic",
        .fallback = "insulating",
        .choices = magnetic_conditions,
        .help =
            "Magnetic boundary condition at the " + wall +
            " wall: insulating matches a potential field, and fixed holds the radial field at " +
            wall + ".b_r" +
            (is_outer ? "." : ". With conducting, the field extends into a solid core.")}},
      {&Group::imposed_field,
       {.name = "b_r",
        .fallback = "0",
        .variables = field_variables,
        .help = "Imposed radial magnetic field on the " + wall +
                " wall. At an insulating wall it is that of a potential field whose sources lie "
                "beyond the wall, and the induced field adds to it."}}};
}

ParameterGroup<CoreParameters> make_core_group() {
  using Group = CoreParameters;
  return {
      {&Group::rotation,
       {.name = "rotation",
        .fallback = "prescribed",
        .choices = {"prescribed", "free"},
        .help = "Rotation of the inner core about the axis: prescribed keeps "
                "core.angular_velocity, and free follows the viscous and magnetic torques."}},
      {&Group::angular_velocity,
       {.name = "angular_velocity",
        .fallback = "0",
        .help = "Angular velocity of the inner core relative to the outer wall, in radians per "
                "unit time. It is the initial value if core.rotation is free."}},
      {&Group::density_ratio,
       {.name = "density_ratio",
        .fallback = "1",
        .range = io::positive,
        .help =
            "Density of a freely rotating core, divided by that of the fluid at the inner wall."}},
      {&Group::conductivity_ratio,
       {.name = "conductivity_ratio",
        .fallback = "1",
        .range = io::positive,
        .help = "Electrical conductivity of a conducting core, divided by that of the fluid at the "
                "inner wall."}},
      {&Group::nr,
       {.name = "nr",
        .range = {4, 64},
        .help = "Number of radial polynomials in a conducting core. The default is a third of "
                "grid.nr, from 8 to 48."}}};
}

ParameterGroup<InitialScalar> make_initial_scalar_group(const std::string& quantity_name,
                                                        const std::string& field_key,
                                                        const std::string& noise_key) {
  using Group = InitialScalar;
  return {
      {&Group::conduction,
       {.name = "conduction",
        .fallback = "true",
        .help = "Whether the initial " + quantity_name +
                " includes the steady conductive solution, to which initial." + field_key +
                " is then added."}},
      {&Group::field,
       {.name = field_key,
        .fallback = "0",
        .variables = field_variables,
        .help = "Initial " + quantity_name +
                ", added to the conductive solution unless initial.conduction is false. The "
                "colatitude theta and the longitude phi are in radians."}},
      {&Group::noise,
       {.name = noise_key,
        .fallback = "0",
        .range = io::non_negative,
        .help = "Root mean square of a smooth random perturbation that is added to the initial " +
                quantity_name + "."}}};
}

ParameterGroup<ScalarParameters> make_scalar_group() {
  using Group = ScalarParameters;
  return {
      {&Group::name, io::member_name},
      {&Group::prandtl,
       {.name = "prandtl",
        .fallback = "1",
        .range = io::positive,
        .help = "Prandtl or Schmidt number of the scalar: the kinematic viscosity divided by its "
                "diffusivity, both without their profiles."}},
      {&Group::diffusivity_profile,
       {.name = "diffusivity_profile",
        .fallback = "1",
        .variables = profile_variables,
        .help = "Radial profile that multiplies the diffusivity of the scalar."}},
      {&Group::rayleigh,
       {.name = "rayleigh",
        .fallback = "0",
        .help = "Rayleigh number of the scalar in the boussinesq and anelastic equations, defined "
                "like numbers.rayleigh with its own diffusivity. It is positive if the scalar "
                "makes the fluid lighter."}},
      {&Group::buoyancy,
       {.name = "buoyancy",
        .fallback = "0",
        .variables = profile_variables,
        .help = "Outward force per unit volume and unit of the scalar, in place of a Rayleigh "
                "number. With neither, the scalar is passive."}},
      {&Group::source,
       {.name = "source",
        .fallback = "0",
        .variables = profile_variables,
        .help = "Rate at which the scalar is produced, per unit time, as a function of radius."}},
      {&Group::stratification,
       {.name = "stratification",
        .fallback = "0",
        .variables = profile_variables,
        .help = "Radial gradient of a background profile of the scalar, which the flow advects but "
                "which does not diffuse."}},
      {&Group::is_density_weighted,
       {.name = "density_weighted",
        .fallback = "true",
        .help =
            "Whether the diffusive flux is proportional to the density, which conserves the mass "
            "of the scalar. With false, the density does not enter its equation, as in Rayleigh."}},
      {&Group::inner_wall, make_scalar_wall_group(false, "scalar", "condition"), "inner."},
      {&Group::outer_wall, make_scalar_wall_group(true, "scalar", "condition"), "outer."},
      {&Group::initial, make_initial_scalar_group("scalar", "value", "noise"), "initial."}};
}

} // namespace barocline::shell
