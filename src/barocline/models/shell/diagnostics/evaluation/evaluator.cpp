#include <barocline/models/shell/diagnostics/evaluation/evaluator.hpp>

#include <barocline/models/shell/sphere_sampler.hpp>

#include <algorithm>
#include <utility>

namespace barocline::shell {
namespace {

using exec::Axis, exec::Index3;

constexpr exec::Triple<bool> all_coordinates{true, true, true};

/// It is the same on all ranks, because a cache miss starts a collective transform.
std::size_t count_cached_grids(const parallel::Decomposition& grid) {
  constexpr double target_bytes = 64e6, min_count = 4, max_count = 64;
  const double grid_bytes = sizeof(double) * static_cast<double>(volume(grid.get_global_shape())) /
                            static_cast<double>(volume(grid.get_rank_counts()));
  return static_cast<std::size_t>(std::clamp(target_bytes / grid_bytes, min_count, max_count));
}

Index3 select_extents(Index3 cells, exec::Triple<bool> varies_along) {
  for (const Axis axis : exec::all_axes)
    if (!varies_along[axis]) cells[axis] = 1;
  return cells;
}

CombineArrays::Operation get_array_operation(Primitive primitive) {
  using Operation = CombineArrays::Operation;
  switch (primitive) {
  case Primitive::add: return Operation::add;
  case Primitive::subtract: return Operation::subtract;
  case Primitive::multiply: return Operation::multiply;
  case Primitive::divide: return Operation::divide;
  case Primitive::square_root: return Operation::square_root;
  default: return Operation::absolute;
  }
}

} // namespace

std::vector<numerics::GaussNode> compute_grid_latitudes(int count) {
  std::vector<numerics::GaussNode> nodes = numerics::compute_gauss_nodes(count);
  std::ranges::reverse(nodes);
  return nodes;
}

int Evaluator::count_grids(const Graph& graph, const parallel::Decomposition& grid) {
  // One array receives the result of an operation, and three are the input of an analysis.
  return graph.get_max_array_count() + 4 + static_cast<int>(count_cached_grids(grid));
}

Evaluator::Evaluator(const Graph& graph, SpectralState& state)
    : graph_(graph), state_(state), device_(state.context.device), transform_(state),
      latitudes_(compute_grid_latitudes(state.config.sphere.latitude_count)),
      zonal_weights_(device_, std::vector(state.config.sphere.longitude_count,
                                          1.0 / state.config.sphere.longitude_count)) {}

void Evaluator::load_relaxation_target() {
  const io::FieldInput& target = state_.config.heating.relaxation_target;
  if (!target.is_zero())
    potentials_[Graph::relaxation_target] = {
        device_, compute_harmonics(state_, {[&](int) { return &target; }})};
}

void Evaluator::discard_results() {
  grid_cache_.clear();
  reduced_cache_.clear();
  valid_potential_mask_ = 0;
}

void Evaluator::select_radii(const std::vector<double>& radii) {
  if (radii == transform_.get_radii()) return;
  grid_cache_.clear();
  reduced_cache_.clear();
  transform_.select_radii(radii);
}

exec::Box Evaluator::get_local_box() const {
  exec::Box box = state_.context.grid.part();
  box.cells.z =
      std::clamp(static_cast<int>(transform_.get_radii().size()) - box.start.z, 0, box.cells.z);
  return box;
}

GridArray Evaluator::allocate_array(Index3 cells, int copy_count) {
  const std::size_t size = std::max<std::int64_t>(1, volume(cells) * copy_count);
  auto buffer = std::make_shared<exec::Buffer<double>>();
  if (auto reused = free_buffers_.extract(size)) *buffer = std::move(reused.mapped());
  else *buffer = {device_, size, exec::InitialContents::zero};
  return {{buffer->data(),
           [this, size, buffer](double*) { free_buffers_.emplace(size, std::move(*buffer)); }},
          {1, cells.x, std::int64_t{cells.x} * cells.y}};
}

GridArray Evaluator::allocate_result(int node) {
  const exec::Triple<bool> varies_along = graph_.get_properties(node).varies_along;
  GridArray array = allocate_array(select_extents(state_.context.grid.part().cells, varies_along));
  for (const Axis axis : exec::all_axes)
    if (!varies_along[axis]) array.strides[axis] = 0;
  return array;
}

/// For a node that depends on at most one coordinate. `compute_value` takes its global index.
GridArray Evaluator::upload_array(int node, const std::function<double(int)>& compute_value) {
  const exec::Triple<bool> varies_along = graph_.get_properties(node).varies_along;
  const exec::Box box = get_local_box();
  const Axis axis = varies_along.x ? Axis::x : varies_along.y ? Axis::y : Axis::z;
  std::vector<double> values(volume(select_extents(box.cells, varies_along)));
  for (int index = box.start[axis]; double& value : values) value = compute_value(index++);
  GridArray array = allocate_result(node);
  exec::upload(device_, array.values.get(), values);
  return array;
}

void Evaluator::compute_potentials(int node) {
  const std::vector<double> radii = transform_.get_radii();
  for (int index = 0; index < std::ssize(graph_.get_potentials()); ++index) {
    const std::uint32_t bit = 1U << index;
    if ((graph_.get_properties(node).potential_mask & bit & ~valid_potential_mask_) == 0) continue;
    const int padded_nr = state_.config.get_padded_nr();
    if (!potential_solver_) potential_solver_.emplace(state_);
    if (!potentials_.contains(index))
      potentials_[index] = {device_, std::size_t{2} * state_.degrees.mode_count * padded_nr};
    select_radii(state_.config.radii.points);
    analyse_nodes(graph_.get_potentials()[index]);
    potential_solver_.value().solve_potential(transform_, {potentials_[index].data(), padded_nr});
    valid_potential_mask_ |= bit;
  }
  select_radii(radii);
}

GridArray Evaluator::evaluate_node(int node, bool is_retained) {
  compute_potentials(node);
  return find_or_compute(node, is_retained);
}

void Evaluator::copy_array(const GridArray& source, double* destination) {
  device_.run(CombineArrays{get_local_box().cells, CombineArrays::Operation::copy,
                            source.get_view(), source.get_view(), destination});
}

GridArray Evaluator::evaluate_field(int node) {
  compute_potentials(node);
  // Not cached, so that the default fields need only one grid.
  GridArray array = compute_node(node);
  if (graph_.get_properties(node).varies_along == all_coordinates) return array;
  GridArray field = allocate_array(state_.context.grid.part().cells);
  copy_array(array, field.values.get());
  return field;
}

void Evaluator::analyse_nodes(std::span<const int> nodes) {
  for (const int node : nodes) compute_potentials(node);
  const exec::Box box = state_.context.grid.part();
  const auto component_count = static_cast<int>(nodes.size());
  const GridArray grids = allocate_array(box.cells, component_count);
  for (std::size_t index = 0; const int node : nodes)
    copy_array(find_or_compute(node), grids.values.get() + box.size() * index++);
  transform_.analyse_components(grids.values.get(), component_count);
}

GridArray Evaluator::find_or_compute(int node, bool is_retained) {
  constexpr std::size_t max_reduced_count = 128;
  const bool is_grid = graph_.get_properties(node).varies_along == all_coordinates;
  Cache& cache = is_grid ? grid_cache_ : reduced_cache_;
  if (const auto found = std::ranges::find(cache, node, &Cache::value_type::first);
      found != cache.end()) {
    cache.splice(cache.begin(), cache, found);
    return found->second;
  }
  GridArray array = compute_node(node);
  if (is_grid && !is_retained && graph_.get_node(node).primitive != Primitive::series) return array;
  cache.emplace_front(node, array);
  if (cache.size() > (is_grid ? count_cached_grids(state_.context.grid) : max_reduced_count))
    cache.pop_back();
  return array;
}

GridArray Evaluator::compute_node(int index) {
  const Node& node = graph_.get_node(index);
  const Config& config = state_.config;
  switch (node.primitive) {
  case Primitive::constant: return upload_array(index, [&](int) { return node.constant; });
  case Primitive::radius:
    return upload_array(index, [&](int k) { return transform_.get_radii()[k]; });
  case Primitive::profile: {
    const std::vector<double> matrix = transform_.make_radial_matrix(node.profile_order, 0);
    return upload_array(index, [&](int k) {
      double sum = 0;
      for (std::size_t row = 0; const double value : graph_.get_profile(node.profile))
        sum += value * matrix[row++ * config.get_padded_nr() + k];
      return sum;
    });
  }
  case Primitive::cos_theta:
    return upload_array(index, [&](int j) { return latitudes_[j].colatitude.cosine.high; });
  case Primitive::sin_theta:
    return upload_array(index, [&](int j) { return latitudes_[j].colatitude.sine.high; });
  case Primitive::cos_phi:
    return upload_array(index,
                        [&](int i) { return std::cos(compute_longitude(config.sphere, i)); });
  case Primitive::sin_phi:
    return upload_array(index,
                        [&](int i) { return std::sin(compute_longitude(config.sphere, i)); });
  case Primitive::series: {
    const auto potential = potentials_.find(node.series.source.potential);
    GridArray array = allocate_result(index);
    transform_.synthesise_series(
        node.series,
        {potential == potentials_.end() ? nullptr : potential->second.data(),
         config.get_padded_nr()},
        array.values.get());
    return array;
  }
  case Primitive::zonal_mean: {
    const GridArray operand = find_or_compute(node.left);
    GridArray array = allocate_result(index);
    average_along_rings(operand, graph_.get_properties(index).varies_along, array);
    return array;
  }
  case Primitive::sphere_mean: {
    const std::vector<double> means = average_over_spheres(find_or_compute(node.left));
    // A mean that does not depend on the radius has one value on every rank.
    const bool is_profile = graph_.get_properties(index).varies_along.z;
    return upload_array(index, [&](int k) { return means[is_profile ? k : 0]; });
  }
  default: return compute_operation(index);
  }
}

GridArray Evaluator::compute_operation(int index) {
  const Node& node = graph_.get_node(index);
  const int right_node = node.right == Node::none ? node.left : node.right;
  // The operand that needs more arrays comes first, which minimises the peak (Sethi-Ullman).
  const bool is_swapped =
      graph_.get_properties(right_node).array_count > graph_.get_properties(node.left).array_count;
  const GridArray first = find_or_compute(is_swapped ? right_node : node.left),
                  second = right_node == node.left
                               ? first
                               : find_or_compute(is_swapped ? node.left : right_node);
  GridArray result = allocate_result(index);
  device_.run(CombineArrays{
      select_extents(get_local_box().cells, graph_.get_properties(index).varies_along),
      get_array_operation(node.primitive), (is_swapped ? second : first).get_view(),
      (is_swapped ? first : second).get_view(), result.values.get()});
  return result;
}

void Evaluator::average_along_rings(const GridArray& array, exec::Triple<bool> varies_along,
                                    const GridArray& means) {
  device_.run(ContractAxis{select_extents(get_local_box().cells, varies_along), Axis::x,
                           state_.config.sphere.longitude_count, array.get_view(),
                           zonal_weights_.data(), means.values.get()});
}

std::vector<double> Evaluator::compute_sphere_means(int node) {
  return average_over_spheres(evaluate_node(node));
}

/// Each zonal mean comes from one rank, so the sum over the ranks is exact.
std::vector<double> Evaluator::average_over_spheres(const GridArray& array) {
  constexpr exec::Triple<bool> meridional_plane{false, true, true};
  const exec::Box box = get_local_box();
  const GridArray zonal_means =
      allocate_array(select_extents(state_.context.grid.part().cells, meridional_plane));
  average_along_rings(array, meridional_plane, zonal_means);
  const std::size_t latitude_count = latitudes_.size(),
                    radius_count = transform_.get_radii().size();
  std::vector<double> table(radius_count * latitude_count);
  if (box.size() > 0)
    device_.copy(exec::Direction::to_host, &table[box.start.z * latitude_count + box.start.y],
                 latitude_count * sizeof(double), zonal_means.values.get(),
                 box.cells.y * sizeof(double), box.cells.y * sizeof(double), box.cells.z);
  state_.context.ranks.all_reduce(table, parallel::ReduceOp::sum);
  std::vector<double> means(radius_count);
  for (std::size_t index = 0; index < table.size(); ++index)
    means[index / latitude_count] += latitudes_[index % latitude_count].weight / 2 * table[index];
  return means;
}

} // namespace barocline::shell
