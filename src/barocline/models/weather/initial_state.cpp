#include <barocline/models/weather/initial_state.hpp>

namespace barocline::weather {
namespace {

struct Node {
  exec::Triple<double> shift; ///< in cells
  double weight;
};

/// The 3-point Gauss rule along z, where the background varies, and along each axis where a source
/// does. Values from a file are already cell means, so they get the midpoint rule.
std::vector<Node> make_quadrature(std::span<const io::FieldSource> sources,
                                  const numerics::BoxGrid& grid) {
  std::vector<Node> nodes{{{}, 1}};
  if (std::ranges::any_of(sources, &io::FieldSource::is_file)) return nodes;
  const double offset = std::sqrt(15.0) / 10;
  for (const Axis axis : grid.get_axes()) {
    const auto is_varying = [&](const io::FieldSource& source) {
      return source.varies_along(axis);
    };
    if (axis != Axis::z && std::ranges::none_of(sources, is_varying)) continue;
    std::vector<Node> product;
    for (const Node& node : nodes)
      for (const auto& [shift, weight] :
           {std::pair{-offset, 5.0 / 18}, {0, 8.0 / 18}, {offset, 5.0 / 18}}) {
        product.push_back({node.shift, node.weight * weight});
        product.back().shift[axis] = shift;
      }
    nodes = product;
  }
  return nodes;
}

} // namespace

auto InitialState::compute_unknowns(const exec::Box& slab, int thread_count) -> const Unknowns& {
  for (std::vector<double>& values : samples_) values.resize(slab.size());
#pragma omp parallel for num_threads(thread_count)
  for (std::vector<double>& values : means_) values.assign(slab.size(), 0);
  for (const Node& node : make_quadrature(config_.initial, config_.grid)) {
    for (int n = 0; n < input_count; ++n)
      if (!config_.initial[n].is_zero())
        config_.initial[n].sample(slab, thread_count, samples_[n], node.shift);
    add_samples(slab, node.shift.z, node.weight, thread_count);
  }
  return means_;
}

void InitialState::add_samples(const exec::Box& slab, double z_shift, double weight,
                               int thread_count) {
  const numerics::BoxGrid& grid = config_.grid;
  const bool holds_pressure = config_.parameters.initial.held_variable == HeldVariable::pressure;
  std::vector<Level<double>> levels(slab.cells.z);
  for (int k = 0; k < slab.cells.z; ++k)
    levels[k] = config_.background.compute_level(grid.get_centre(Axis::z, slab.start.z + k) +
                                                 z_shift * grid.spacing(Axis::z));

  const std::size_t size = slab.size();
  const std::size_t level_size = size / slab.cells.z;
  std::size_t invalid_theta_index = size;
  std::size_t invalid_density_index = size;
#pragma omp parallel for collapse(2) num_threads(thread_count)                                     \
    reduction(min : invalid_theta_index, invalid_density_index)
  for (std::size_t k = 0; k < levels.size(); ++k)
    for (std::size_t index_in_level = 0; index_in_level < level_size; ++index_in_level) {
      const std::size_t n = k * level_size + index_in_level;
      const Level<double>& level = levels[k];
      const double theta_perturbation = samples_[input_theta][n];
      const double theta = level.theta + theta_perturbation;
      const double added_density = samples_[input_dens][n];
      const double perturbation =
          holds_pressure ? added_density - level.dens * theta_perturbation / theta : added_density;
      const double density = level.dens + perturbation;
      if (theta <= 0) invalid_theta_index = std::min(invalid_theta_index, n);
      if (density <= 0) invalid_density_index = std::min(invalid_density_index, n);
      means_[dens][n] += weight * perturbation;
      means_[rho_theta][n] +=
          weight * (added_density * theta + (holds_pressure ? 0 : level.dens * theta_perturbation));
      means_[x_momentum][n] += weight * density * (level.u + samples_[input_u][n]);
      means_[y_momentum][n] += weight * density * (level.v + samples_[input_v][n]);
      means_[z_momentum][n] += weight * density * samples_[input_w][n];
    }
  if (invalid_theta_index < size)
    config_.initial[input_theta].reject(
        slab, invalid_theta_index, "expected a total theta > 0 K, got a value at or below 0 K");
  if (invalid_density_index < size)
    config_.initial[input_dens].reject(slab, invalid_density_index,
                                       "expected a total density > 0, got a value at or below 0");
}

std::vector<double> InitialState::compute_tracer(const Tracer& tracer, const exec::Box& slab,
                                                 int thread_count) const {
  // Differences from the centre value are averaged, so that a uniform value stays exact.
  std::vector<double> centre;
  std::vector<double> sample;
  tracer.initial.sample(slab, thread_count, centre);
  std::vector<double> means = centre;
  for (const Node& node : make_quadrature({&tracer.initial, 1}, config_.grid)) {
    if (node.shift == exec::Triple<double>{}) continue;
    tracer.initial.sample(slab, thread_count, sample, node.shift);
    for (std::size_t n = 0; n < means.size(); ++n)
      means[n] += node.weight * (sample[n] - centre[n]);
  }
  return means;
}

} // namespace barocline::weather
