#include <barocline/models/shell/diagnostics/evaluation/point_sampler.hpp>

#include <barocline/models/shell/sphere_sampler.hpp>

#include <numeric>

namespace barocline::shell {
namespace {

/// The Lagrange polynomials of the Gauss `nodes` at `x`, by the barycentric formula.
std::vector<double> evaluate_lagrange_basis(const std::vector<numerics::GaussNode>& nodes,
                                            double x) {
  std::vector<double> values;
  for (const numerics::GaussNode& node : nodes) {
    constexpr double min_distance = 1e-200; // gives the value at a node without a special case
    const double distance = x - node.colatitude.cosine.high;
    values.push_back((values.size() % 2 == 0 ? 1 : -1) * node.colatitude.sine.high *
                     std::sqrt(node.weight) / (distance == 0 ? min_distance : distance));
  }
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= sum;
  return values;
}

} // namespace

std::vector<double> compute_longitude_weights(const numerics::Sphere& sphere,
                                              const std::vector<double>& longitudes) {
  const int count = sphere.longitude_count;
  std::vector<double> weights;
  for (int i = 0; i < count; ++i)
    for (const double longitude : longitudes) {
      const double half_angle =
          std::remainder(sphere.symmetry * (longitude - compute_longitude(sphere, i)),
                         2 * std::numbers::pi) /
          2;
      weights.push_back(
          half_angle == 0 ? 1 : std::sin(count * half_angle) / (count * std::tan(half_angle)));
    }
  return weights;
}

/// On a great circle, the even part of a field is a polynomial in cos(theta), and so is the odd
/// part times sin(theta). Next to a pole, the odd part is divided by sin(theta) instead, which is
/// as accurate for a regular field, and remains finite.
SampleWeights::SampleWeights(const numerics::Sphere& sphere, const std::vector<double>& latitudes,
                             const std::vector<double>& longitudes) {
  std::vector<double> opposite = longitudes;
  for (double& longitude : opposite) longitude += std::numbers::pi;
  longitude_weights = {compute_longitude_weights(sphere, longitudes),
                       compute_longitude_weights(sphere, opposite)};
  if (longitudes.empty())
    longitude_weights.fill(std::vector(sphere.longitude_count, 1.0 / sphere.longitude_count));

  latitude_weights.fill(std::vector<double>(sphere.latitude_count * latitudes.size()));
  const std::vector<numerics::GaussNode> nodes = compute_grid_latitudes(sphere.latitude_count);
  for (std::size_t column = 0; column < latitudes.size(); ++column) {
    const double sine = std::cos(latitudes[column]);
    const bool is_polar = sine < nodes.front().colatitude.sine.high / 2;
    const std::vector<double> even = evaluate_lagrange_basis(nodes, std::sin(latitudes[column]));
    for (std::size_t row = 0; row < nodes.size(); ++row) {
      const double node_sine = nodes[row].colatitude.sine.high,
                   odd = even[row] * (is_polar ? sine / node_sine : node_sine / sine);
      latitude_weights[0][row * latitudes.size() + column] = (even[row] + odd) / 2;
      latitude_weights[1][row * latitudes.size() + column] = (even[row] - odd) / 2;
    }
  }
}

PointSampler::PointSampler(const SpectralState& state, const std::vector<double>& latitudes,
                           const std::vector<double>& longitudes)
    : state_(state), counts_{std::max(1, static_cast<int>(longitudes.size())),
                             static_cast<int>(latitudes.size()), 1} {
  const exec::Box box = state.context.grid.part();
  const SampleWeights weights(state.config.sphere, latitudes, longitudes);
  for (const int side : {0, 1})
    sides_.at(side) = {{state.context.device, std::span(weights.latitude_weights.at(side))
                                                  .subspan(box.start.y * latitudes.size(),
                                                           box.cells.y * latitudes.size())},
                       {state.context.device, weights.longitude_weights.at(side)}};
}

std::vector<double> PointSampler::interpolate_side(const Side& side, BroadcastView field,
                                                   exec::Index3 cells) const {
  using exec::Axis;
  exec::Device& device = state_.context.device;
  const auto contract_axis = [&](Axis axis) {
    const int term_count = std::exchange(cells[axis], counts_[axis]);
    exec::Buffer<double> result(device, volume(cells));
    device.run(ContractAxis{
        cells, axis, term_count, field,
        (axis == Axis::x ? side.longitude_weights : side.latitude_weights).data(), result.data()});
    field = {result.data(), {1, cells.x, std::int64_t{cells.x} * cells.y}};
    return result;
  };
  // The axis that shrinks more comes first.
  const bool is_x_first = std::int64_t{counts_.x} * cells.y < std::int64_t{counts_.y} * cells.x;
  const exec::Buffer<double> partial_sums = contract_axis(is_x_first ? Axis::x : Axis::y),
                             sums = contract_axis(is_x_first ? Axis::y : Axis::x);
  std::vector<double> values(volume(cells));
  device.copy(exec::Direction::to_host, values.data(), sums.data(), values.size() * sizeof(double));
  return values;
}

std::vector<double> PointSampler::sample_node(Evaluator& evaluator, int node) const {
  const GridArray field = evaluator.evaluate_node(node);
  const exec::Box box = evaluator.get_local_box();
  std::vector<double> values(volume(counts_) * evaluator.get_transform().get_radii().size());
  for (double sign = 1; const Side& side : sides_) {
    if (box.size() == 0) break;
    for (std::int64_t index = box.start.z * volume(counts_);
         const double value : interpolate_side(side, field.get_view(), box.cells))
      values[index++] += sign * value;
    sign = evaluator.get_graph().get_properties(node).is_odd ? -1 : 1;
  }
  state_.context.ranks.all_reduce(values, parallel::ReduceOp::sum);
  return values;
}

} // namespace barocline::shell
