#include <barocline/models/shell/diagnostics/keys.hpp>

#include <barocline/config/parameter_group.hpp>

namespace barocline::shell {
namespace {

io::ParameterGroup<QuantityParameters> make_quantity_group() {
  using Group = QuantityParameters;
  return {{&Group::name, io::member_name},
          {&Group::formula,
           {.name = "formula",
            .required = true,
            .help = "Formula of a user-defined diagnostic, such as \"dot(u, vorticity)\". Its name "
                    "can be used wherever that of a built-in field can."}},
          {&Group::unit,
           {.name = "unit", .fallback = "1", .help = "Unit of the quantity, in UDUNITS syntax."}}};
}

io::ParameterGroup<ReductionParameters> make_reduction_group() {
  using Group = ReductionParameters;
  return {
      {&Group::name, io::member_name},
      {&Group::type,
       {.name = "type",
        .fallback = "points",
        .choices = {"points", "zonal-mean", "sphere-mean", "volume-mean", "moments", "harmonics",
                    "spectrum"},
        .help = "What is computed from each quantity: values at all combinations of the given "
                "coordinates, a mean, four moments over spheres, spherical harmonic coefficients "
                "on spheres, or the mean square by degree and by order."}},
      {&Group::quantities,
       {.name = "quantities",
        .required = true,
        .help = "Names of the quantities to reduce. In the reduction named probe, u_r gives the "
                "statistic u_r_probe."}},
      {&Group::radii,
       {.name = "r",
        .range = io::positive,
        .help = "Radii of the samples; for a spectrum, the two radii between which it is averaged. "
                "If not set, all radii of the grid are used."}},
      {&Group::latitudes,
       {.name = "lat",
        .unit = "degrees",
        .range = {-90, 90},
        .help = "Latitudes of the samples. If not set, they are Gauss latitudes."}},
      {&Group::longitudes,
       {.name = "lon",
        .unit = "degrees",
        .range = {-360, 360},
        .help = "Longitudes of the samples. If not set, they are evenly spaced."}},
      {&Group::latitude_count,
       {.name = "lat_count",
        .range = {1, 16384},
        .help = "Number of Gauss latitudes. If not set, those of the grid are used."}},
      {&Group::longitude_count,
       {.name = "lon_count",
        .range = {1, 32768},
        .help = "Number of longitudes around the full circle. If not set, those of the grid are "
                "used."}},
      {&Group::degrees,
       {.name = "degrees",
        .range = {0, 16384},
        .help = "Degrees of the harmonics. If not set, all are written."}}};
}

io::ParameterGroup<DiagnosticParameters> make_diagnostic_group() {
  using Group = DiagnosticParameters;
  return {
      {&Group::writes_force_balance,
       {.name = "diagnostics.force_balance",
        .fallback = "false",
        .help = "Whether the default statistics include the mean square of each force by degree."}},
      {&Group::wall_distance,
       {.name = "diagnostics.wall_distance",
        .fallback = "0.05",
        .range = {0, 0.4},
        .help = "Thickness of the layer at each wall that the force balance excludes, as a "
                "fraction of the shell's depth."}},
      {&Group::gauss_degree,
       {.name = "diagnostics.gauss_degree",
        .fallback = "13",
        .range = {1, 8191},
        .help = "Maximum degree of the Gauss coefficients, if grid.lmax is not lower."}},
      {&Group::gauss_radius,
       {.name = "diagnostics.gauss_radius",
        .range = io::positive,
        .help = "Reference radius of the Gauss coefficients, such as that of the planet's surface. "
                "If not set, it is the radius of the outer wall."}},
      {&Group::quantities, make_quantity_group(), "quantities"},
      {&Group::reductions, make_reduction_group(), "reductions"},
      {&Group::pressure_coefficient,
       {.name = "rayleigh.pressure_coefficient",
        .range = io::positive,
        .may_change_on_restart = true,
        .help = "Rayleigh's constant c_3, by which its quantity codes divide the pressure. If not "
                "set, it is 1 / numbers.ekman in a rotating Boussinesq case, and otherwise 1."}}};
}

} // namespace

io::Schema make_diagnostic_schema() {
  io::Schema schema = make_diagnostic_group().make_schema();
  for (io::Key& key : schema) key.may_be_added_on_restart = true;
  return schema;
}

DiagnosticParameters parse_diagnostic_parameters(const io::Case& settings) {
  return make_diagnostic_group().parse_config(settings);
}

} // namespace barocline::shell
