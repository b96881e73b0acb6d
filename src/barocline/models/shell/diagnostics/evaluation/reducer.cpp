#include <barocline/models/shell/diagnostics/evaluation/reducer.hpp>

#include <numeric>
#include <ranges>

namespace barocline::shell {

std::vector<double> compute_volume_weights(const Config& config, double min_radius,
                                           double max_radius) {
  // Each radius represents a cell as thick as its quadrature weight.
  std::vector<double> weights;
  for (double bottom = config.reference_state.inner_radius;
       const auto& [r, thickness] : std::views::zip(config.radii.points, config.radii.weights)) {
    const double excluded =
        std::max(0.0, min_radius - bottom) + std::max(0.0, bottom + thickness - max_radius);
    weights.push_back(r * r * std::max(0.0, thickness - excluded));
    bottom += thickness;
  }
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

Reducer::Reducer(const Reduction& reduction, const SpectralState& state, Evaluator& evaluator)
    : reduction_(reduction), state_(state), evaluator_(evaluator) {
  if (!reduction.latitudes.empty())
    sampler_.emplace(state, reduction.latitudes, reduction.longitudes);
}

Reducer::PartValues Reducer::reduce_member(const Reduction::Member& member) {
  const Config& config = state_.config;
  if (reduction_.type == ReductionType::spectrum) return compute_spectra(member);
  PartValues values;
  for (const auto& radii : reduction_.radii | std::views::chunk(config.nr)) {
    evaluator_.select_radii({std::from_range, radii});
    const PartValues chunk = reduce_on_selected_spheres(member);
    for (std::size_t part = 0; part < values.size(); ++part) values[part].append_range(chunk[part]);
  }
  if (reduction_.type != ReductionType::volume_mean) return values;
  const std::vector<double> weights = compute_volume_weights(config, 0, INFINITY);
  return {{{std::inner_product(weights.begin(), weights.end(), values[0].begin(), 0.0)}}};
}

Reducer::PartValues Reducer::reduce_on_selected_spheres(const Reduction::Member& member) {
  if (sampler_) return {sampler_->sample_node(evaluator_, member.nodes[0])};
  if (reduction_.type == ReductionType::harmonics) return compute_harmonics(member);
  return {compute_moments(member)};
}

/// The spherical means of all nodes of `member`, indexed (radius, node).
std::vector<double> Reducer::compute_moments(const Reduction::Member& member) {
  const std::size_t node_count = member.nodes.size();
  std::vector<double> values(node_count * evaluator_.get_transform().get_radii().size());
  for (std::size_t n = 0; n < node_count; ++n) {
    // The higher moments are products of the first two nodes.
    if (n < 2 && node_count > 1) evaluator_.evaluate_node(member.nodes[n], true);
    for (std::size_t k = 0; const double mean : evaluator_.compute_sphere_means(member.nodes[n]))
      values[node_count * k++ + n] = mean;
  }
  return values;
}

Reducer::PartValues Reducer::compute_harmonics(const Reduction::Member& member) {
  const numerics::Sphere& sphere = state_.config.sphere;
  evaluator_.analyse_nodes(member.nodes);
  const SlotView profiles = evaluator_.get_transform().get_result(0);
  const std::size_t radius_count = evaluator_.get_transform().get_radii().size(),
                    degree_count = reduction_.degrees.size(),
                    order_count = sphere.count_orders(std::ranges::max(reduction_.degrees));
  PartValues values;
  values.fill(std::vector<double>(radius_count * degree_count * order_count));
  for (std::size_t position = 0; position < degree_count; ++position) {
    const int degree = reduction_.degrees[position];
    if (!state_.degrees.contains(degree)) continue;
    const std::size_t row_count = std::size_t{2} * sphere.count_orders(degree),
                      row_bytes = radius_count * sizeof(double);
    std::vector<double> rows(row_count * radius_count);
    state_.context.device.copy(
        exec::Direction::to_host, rows.data(), row_bytes,
        profiles.get_real_part(sphere.count_modes_below(degree) - state_.degrees.first_mode),
        profiles.pitch * sizeof(double), row_bytes, row_count);
    for (std::size_t row = 0; row < row_count; ++row)
      for (std::size_t k = 0; k < radius_count && row != 1; ++k) // order 0 is real
        values[row % 2][(k * degree_count + position) * order_count + row / 2] =
            rows[row * radius_count + k];
  }
  for (std::vector<double>& part : values)
    state_.context.ranks.all_reduce(part, parallel::ReduceOp::sum);
  return values;
}

Reducer::PartValues Reducer::compute_spectra(const Reduction::Member& member) {
  const Config& config = state_.config;
  evaluator_.select_radii(config.radii.points);
  evaluator_.analyse_nodes(member.nodes);
  ModeSummation summation(state_, config.get_padded_nr());
  const double* weights = summation.upload_table(
      compute_volume_weights(config, reduction_.radii[0], reduction_.radii[1]));
  const BroadcastView factor{summation.upload_table({1 / (4 * std::numbers::pi)}), {}};
  ModeSummation::NamedProducts products;
  for (int slot = 0; slot < std::ssize(member.nodes); ++slot)
    for (const bool is_by_order : {false, true}) {
      const SlotView view = evaluator_.get_transform().get_result(slot);
      products.emplace_back("power", ModeProduct{view, view,
                                                 slot == 0 ? ModeProduct::Form::scalar
                                                           : ModeProduct::Form::tangential,
                                                 factor, weights, is_by_order});
    }
  const ModeSummation::Sums power = summation.sum_products(products).at("power");
  return {power.by_degree, power.by_order};
}

} // namespace barocline::shell
