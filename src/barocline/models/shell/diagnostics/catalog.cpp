#include <barocline/models/shell/diagnostics/catalog.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/shell/diagnostics/evaluation/evaluator.hpp>
#include <barocline/models/shell/diagnostics/variables.hpp>
#include <barocline/models/shell/rayleigh/quantity_codes.hpp>
#include <barocline/run/output_config.hpp>

#include <fmt/format.h>

namespace barocline::shell {

DiagnosticCatalog::DiagnosticCatalog(const Config& config, const io::Case& settings)
    : config_(config), parameters_(parse_diagnostic_parameters(settings)),
      quantities_(config, parameters_) {
  const double outer_radius = config.reference_state.outer_radius;
  parameters_.gauss_radius.require_default_unless(config.reference_state.is_magnetic,
                                                  "without physics.magnetism");
  if (parameters_.gauss_radius->value_or(outer_radius) < outer_radius)
    parameters_.gauss_radius.reject_value(
        fmt::format("at least the outer radius, {}", outer_radius));
  add_fields();
  for (const ReductionParameters& reduction : parameters_.reductions)
    reductions_.push_back(make_reduction(config, reduction, quantities_));
  add_built_in_reductions();
  read_requests(settings);
}

void DiagnosticCatalog::add_fields() {
  for (const Quantity& quantity : quantities_.get_outputs()) {
    const std::vector<Quantity> components = quantity.split_components();
    fields_.append_range(components);
    // The plain name of an energy flux is that of its outward component.
    if (components.size() > 1 && quantity.name.ends_with("_flux") && quantity.name != "mass_flux" &&
        !quantity.name.ends_with("angular_flux"))
      fields_.push_back({quantity.name, quantity.unit, quantity.long_name, components[0].value});
  }
  default_fields_ = {"u_r", "u_theta", "u_phi", "b_r", "b_theta", "b_phi"};
  for (int n = 0; n < config_.unknowns.count_scalars(); ++n)
    default_fields_.insert(get_scalar_name(config_, n));
}

void DiagnosticCatalog::add_built_in_reductions() {
  const std::vector<double>& radii = config_.radii.points;
  const double margin = parameters_.wall_distance * (radii.back() - radii.front());
  Reduction balance{ReductionType::spectrum,
                    {{"_by_degree", "mean square by degree of the ", {"degree"}}},
                    {radii.front() + margin, radii.back() - margin}};
  for (const std::string force :
       {"pressure", "coriolis", "ageostrophic", "buoyancy", "lorentz", "advection", "viscous"})
    if (force != "lorentz" || config_.reference_state.is_magnetic)
      balance.add_quantity(quantities_.resolve_quantity(force + "_force"));
  Reduction means{ReductionType::volume_mean, {{"_mean", "mean "}}, radii},
      profiles{ReductionType::sphere_mean, {{"_profile", "", {"r"}}}, radii};
  for (const Quantity& field : fields_) {
    means.add_quantity(field);
    profiles.add_quantity(field);
  }
  reductions_.append_range(std::array{balance, means, profiles});
}

/// Rayleigh's codes are many, so they are fields only where a stream lists them.
void DiagnosticCatalog::add_code_field(const std::string& name, const io::KeyOrigin& origin) try {
  const std::string lower_name = io::to_lower_case(name);
  if (rayleigh::find_quantity_formula(lower_name) &&
      !std::ranges::contains(fields_, lower_name, &Quantity::name))
    fields_.push_back(quantities_.resolve_quantity(lower_name));
} catch (const InputError& error) {
  origin.reject(error.what());
}

void DiagnosticCatalog::read_requests(const io::Case& settings) {
  const run::OutputConfig output = run::parse_output_config(settings);
  for (const run::StreamConfig& stream : output.user_streams)
    for (const std::string& name : stream.statistics->value_or({}))
      streamed_statistics_.insert(io::to_lower_case(name));
  std::vector<run::StreamConfig> streams = output.user_streams;
  streams.append_range(
      std::array{output.fields, output.stats, output.sections, output.means, output.mean_stats});
  has_composed_output_ = parameters_.writes_force_balance || !parameters_.reductions.empty();
  for (const run::StreamConfig& stream : streams) {
    for (const std::string& name : stream.variables->value_or({})) {
      const std::string stem = name.substr(0, name.rfind('_')); // the field of a section
      has_composed_output_ |= !default_fields_.contains(name) && !default_fields_.contains(stem);
      for (const std::string& field : {name, stem}) add_code_field(field, stream.variables);
    }
    for (const std::string& name : stream.statistics->value_or({}))
      has_composed_output_ |=
          name.ends_with("_mean") || name.ends_with("_profile") || name.contains("_force");
  }
}

void DiagnosticCatalog::declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const {
  const diagnostics::DiagnosticGroup field_group = registry.add_group(group_name::fields);
  for (const Quantity& field : fields_)
    field_group.add_field({field.name, field.unit, field.long_name, "", {"r", "lat", "lon"}},
                          {.is_default = default_fields_.contains(field.name)});
  declare_default_statistics(config_, registry);
  registry.add_group(group_name::clock).add_statistic({"step", "1", "number of time steps taken"});

  const diagnostics::DiagnosticGroup group = registry.add_group(group_name::reductions);
  const std::size_t user_count = parameters_.reductions.size();
  for (std::size_t index = 0; index < reductions_.size(); ++index) {
    const Reduction& reduction = reductions_[index];
    const bool is_default =
        index < user_count || (index == user_count && parameters_.writes_force_balance);
    for (const Reduction::Member& member : reduction.members)
      for (const Reduction::Part& part : reduction.parts) {
        const io::Variable metadata = reduction.make_metadata(member, part);
        if (index < user_count ||
            registry.find_diagnostic(diagnostics::Kind::statistic, metadata.name) == nullptr)
          group.add_statistic(metadata,
                              {.is_default = is_default && !streamed_statistics_.contains(
                                                               io::to_lower_case(metadata.name))});
      }
  }
}

std::vector<io::Coordinate> DiagnosticCatalog::list_coordinates(int stride) const {
  std::vector<io::Coordinate> coordinates =
      make_coordinates(config_, stride, get_gauss_settings().degree);
  for (const Reduction& reduction : reductions_) coordinates.append_range(reduction.coordinates);
  return coordinates;
}

double DiagnosticCatalog::estimate_device_bytes(const parallel::Decomposition& grid,
                                                DegreeRange degrees) const {
  constexpr double max_product_count = 64;
  const double product_bytes = max_product_count * (config_.sphere.degree + 1) *
                               config_.get_coefficient_pitch() * sizeof(double);
  if (!has_composed_output_) return product_bytes;
  const int slot_count =
      SeriesTransform::slot_count + static_cast<int>(get_graph().get_potentials().size());
  return product_bytes +
         (Evaluator::count_grids(get_graph(), grid) - 3.0) *
             static_cast<double>(grid.part().size() * sizeof(double)) +
         DistributedProfiles::estimate_device_bytes(config_, grid, degrees, slot_count) +
         ProfileTranspose::estimate_device_bytes(config_, grid, degrees,
                                                 SeriesTransform::slot_count);
}

int DiagnosticCatalog::get_field_node(const std::string& name) const {
  return std::ranges::find(fields_, name, &Quantity::name)->value[0].index;
}

GaussSettings DiagnosticCatalog::get_gauss_settings() const {
  return {std::min(parameters_.gauss_degree, config_.sphere.degree),
          parameters_.gauss_radius->value_or(config_.reference_state.outer_radius)};
}

} // namespace barocline::shell
