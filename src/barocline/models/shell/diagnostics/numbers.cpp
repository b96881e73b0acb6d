#include <barocline/models/shell/diagnostics/numbers.hpp>

#include <barocline/models/shell/diagnostics/evaluation/series_transform.hpp>
#include <barocline/models/shell/diagnostics/formulas/definitions.hpp>

namespace barocline::shell {

std::vector<double> integrate_source_flow(const Config& config, int scalar_index) {
  constexpr int points_per_layer = 3;
  std::vector<double> flows{0};
  for (int k = 1; k < config.nr; ++k) {
    const auto rule = numerics::Quadrature::make_gauss(points_per_layer, config.radii.points[k - 1],
                                                       config.radii.points[k]);
    flows.push_back(flows.back());
    for (int n = 0; const double r : rule.points)
      flows.back() += rule.weights[n++] * r * r *
                      config.reference_state.evaluate_level(r).scalars[scalar_index].source;
  }
  return flows;
}

void add_nusselt_numbers(const Config& config, int scalar_index,
                         const std::vector<double>& source_flow, diagnostics::Statistics& values) {
  const std::string prefix = get_flux_prefix(config, scalar_index),
                    name = get_scalar_name(config, scalar_index);
  const std::vector<double>&profile = values.at(name + "_profile"),
        &flux = values.at(prefix + "conductive_flux"), &radii = config.radii.points;
  // The conductive state has the difference `resistance` * (inner flow) + `source_difference`.
  double resistance = 0, source_difference = 0, magnitude = 0;
  for (int k = 0; k < config.nr; ++k) {
    const ScalarLevel& level = config.levels[k].scalars[scalar_index];
    const double layer =
        config.radii.weights[k] / (radii[k] * radii[k] * level.capacity * level.diffusivity);
    resistance += layer;
    source_difference += layer * source_flow[k];
    magnitude = std::max(magnitude, std::abs(profile[k]));
  }
  constexpr double rounding_error = 1e-11;
  double difference = profile.front() - profile.back();
  if (std::abs(difference) <= rounding_error * magnitude) difference = 0;
  const std::array flows{flux.front() * radii.front() * radii.front(),
                         flux.back() * radii.back() * radii.back()};
  const std::array is_fixed{config.get_scalar_wall(scalar_index, false).has_fixed_value(),
                            config.get_scalar_wall(scalar_index, true).has_fixed_value()};
  const double inner_flow = !is_fixed[0]   ? flows[0]
                            : !is_fixed[1] ? flows[1] - source_flow.back()
                                           : (difference - source_difference) / resistance;
  const double difference_ratio =
      is_fixed[0] && is_fixed[1] ? 1 : (resistance * inner_flow + source_difference) / difference;
  for (const int wall : {0, 1}) {
    const double nusselt =
        difference_ratio *
        (is_fixed[wall] ? flows[wall] / (inner_flow + wall * source_flow.back()) : 1);
    values[prefix + (wall == 0 ? "nusselt_inner" : "nusselt_outer")] = {
        std::isfinite(nusselt) ? nusselt : NAN};
  }
}

void add_flow_numbers(const Config& config, const std::vector<double>& volume_weights,
                      diagnostics::Statistics& values) {
  const auto compute_mean = [&](double ReferenceLevel::* member) {
    double sum = 0;
    for (int k = 0; k < config.nr; ++k) sum += volume_weights[k] * config.levels[k].*member;
    return sum;
  };
  const ReferenceState& reference = config.reference_state;
  const double depth = reference.outer_radius - reference.inner_radius,
               rotation_rate = std::abs(reference.coriolis) / 2,
               density = compute_mean(&ReferenceLevel::density),
               resistivity = compute_mean(&ReferenceLevel::resistivity),
               energy = values.at("kinetic_energy")[0], speed = std::sqrt(2 * energy / density);
  double mean_degree = 0;
  for (int degree = 0; const double value : values.at("kinetic_energy_by_degree"))
    mean_degree += energy > 0 ? degree++ * value / energy : 0;
  values["reynolds"] = {speed * depth / compute_mean(&ReferenceLevel::viscosity)};
  values["magnetic_reynolds"] = {speed * depth / resistivity};
  values["rossby"] = {speed / (rotation_rate * depth)};
  values["local_rossby"] = {values["rossby"][0] * mean_degree / std::numbers::pi};
  values["elsasser"] = {2 * values.at("magnetic_energy")[0] /
                        (density * resistivity * rotation_rate)};
}

void add_exterior_field(const SpectralState& state, GaussSettings gauss,
                        diagnostics::Statistics& values) {
  const Config& config = state.config;
  const numerics::Sphere& sphere = config.sphere;
  // The harmonics of the radial field on the outer wall, indexed (mode, real or imaginary).
  std::vector<double> harmonics(std::size_t{2} * sphere.count_modes_below(gauss.degree + 1));
  const SlotView b_r =
      get_slot_view(config, state.synthesis_profiles, config.unknowns.get_field_slots().q);
  const std::int64_t first_row = std::int64_t{2} * state.degrees.first_mode,
                     row_count = std::min(std::ssize(harmonics) - first_row,
                                          std::int64_t{2} * state.degrees.mode_count);
  if (row_count > 0)
    state.context.device.copy(exec::Direction::to_host, &harmonics[first_row], sizeof(double),
                              b_r.values + config.nr - 1, b_r.pitch * sizeof(double),
                              sizeof(double), row_count);
  state.context.ranks.all_reduce(harmonics, parallel::ReduceOp::sum);

  const int order_count = sphere.count_orders(gauss.degree);
  std::vector<double> g(static_cast<std::size_t>(gauss.degree) * order_count), h(g.size());
  for (int l = 1; l <= gauss.degree; ++l)
    for (int m = 0; m <= l; m += sphere.symmetry) {
      // Schmidt's functions have no Condon-Shortley sign.
      const double factor =
          (m % 2 == 0 ? 1 : -1) * std::sqrt((2 * l + 1) / ((m == 0 ? 4 : 8) * std::numbers::pi)) /
          (l + 1) * std::pow(config.reference_state.outer_radius / gauss.radius, l + 2);
      const std::size_t row = std::size_t{2} * sphere.get_mode_index(l, m);
      const int index = (l - 1) * order_count + m / sphere.symmetry;
      g[index] = factor * harmonics[row];
      h[index] = m == 0 ? 0 : -factor * harmonics[row + 1];
    }
  values["dipole_tilt"] = {180 / std::numbers::pi *
                           std::atan2(sphere.symmetry == 1 ? std::hypot(g[1], h[1]) : 0, g[0])};
  values["gauss_g"] = std::move(g);
  values["gauss_h"] = std::move(h);

  // A potential field of degree l has the mean square (2 l + 1) / (l + 1) times that of b_r.
  constexpr int max_observed_degree = 12;
  const std::vector<double>& power = values.at("outer_b_r_by_degree");
  const double axial_dipole = std::sqrt(3 / (4 * std::numbers::pi)) * harmonics[2];
  double total = 0;
  for (int l = 1; l <= std::min(max_observed_degree, sphere.degree); ++l)
    total += (2 * l + 1.0) / (l + 1) * power[l];
  values["axial_dipole"] = {axial_dipole};
  values["dipolarity"] = {total > 0 ? std::sqrt(1.5 * power[1] / total) : 0};
  values["axial_dipolarity"] = {total > 0 ? std::abs(axial_dipole) / std::sqrt(2 * total) : 0};
}

} // namespace barocline::shell
