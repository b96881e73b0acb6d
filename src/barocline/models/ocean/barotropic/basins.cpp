#include <barocline/models/ocean/barotropic/basins.hpp>

#include <cmath>
#include <ranges>
#include <set>

namespace barocline::ocean {
namespace {

using Label = std::int64_t;
constexpr Label open_label = -1;

Label get_global_index(const WetCellLayout& layout, int column) {
  const ColumnSegment& segment = layout.owned.segments[column];
  return exec::get_linear_index(layout.mesh.get_shape(), {segment.i, segment.j, 0});
}

/// Returns, for each owned column, the first column of its connected set within this rank.
std::vector<int> find_local_components(const ColumnGraph& graph) {
  const auto count = static_cast<int>(graph.faces.size());
  std::vector<int> components(count, -1), pending;
  for (int first = 0; first < count; ++first) {
    if (components[first] >= 0) continue;
    components[first] = first;
    for (pending = {first}; !pending.empty();) {
      const int column = pending.back();
      pending.pop_back();
      for (const auto& [neighbour, conductance] : graph.faces[column])
        if (conductance > 0 && neighbour < count && components[neighbour] < 0) {
          components[neighbour] = first;
          pending.push_back(neighbour);
        }
    }
  }
  return components;
}

/// Returns, for each owned column, the lowest global index in its basin, or `open_label`. Minima
/// spread through the ghost columns until no rank has a change.
std::vector<Label> label_basins(const ColumnGraph& graph) {
  const std::vector<int> components = find_local_components(graph);
  const auto count = static_cast<int>(components.size());
  std::vector<Label> labels;
  for (const ColumnSegment& segment : graph.layout.owned.segments) {
    const MeshColumn& column = graph.layout.get_mesh_column(segment);
    labels.push_back(column.is_open || column.is_open_below
                         ? open_label
                         : get_global_index(graph.layout, segment.column_index));
  }
  for (bool has_changed = true; has_changed;) {
    graph.fill_ghosts(labels);
    const std::vector<Label> previous = labels;
    for (int column = 0; column < count; ++column) {
      Label& minimum = labels[components[column]];
      minimum = std::min(minimum, previous[column]);
      for (const auto& [neighbour, conductance] : graph.faces[column])
        if (conductance > 0) minimum = std::min(minimum, previous[neighbour]);
    }
    for (int column = 0; column < count; ++column) labels[column] = labels[components[column]];
    has_changed =
        graph.ranks.all_reduce_value(labels != previous ? 1.0 : 0.0, parallel::ReduceOp::max) > 0;
  }
  labels.resize(count);
  return labels;
}

/// Returns the sums of `values` in `group_count` groups, of which the first `shared_count` are also
/// summed over the ranks. `get_group(index)` is negative for a value that belongs to none.
std::vector<double> sum_groups(parallel::Communicator& ranks, std::span<const double> values,
                               const auto& get_group, std::size_t group_count,
                               std::size_t shared_count) {
  // Each value is rounded to two digits in this base. Sums of 2^27 digits fit in 64 bits.
  constexpr double base = 0x1p35;
  constexpr double min_magnitude = 0x1p-900;
  std::vector<double> maxima(group_count, min_magnitude);
  for (std::size_t n = 0; n < values.size(); ++n)
    if (const int group = get_group(n); group >= 0)
      maxima[group] =
          std::max(maxima[group], std::isnan(values[n]) ? HUGE_VAL : std::abs(values[n]));
  ranks.all_reduce(std::span(maxima).first(shared_count), parallel::ReduceOp::max);

  std::vector<double> scales(group_count); // 0 for a group with a value that is not finite
  for (std::size_t group = 0; group < group_count; ++group)
    if (std::isfinite(maxima[group]))
      scales[group] = std::ldexp(base / 2, -std::ilogb(maxima[group]));
  std::vector<std::uint64_t> digits(2 * group_count); // in two's complement
  for (std::size_t n = 0; n < values.size(); ++n) {
    const std::ptrdiff_t group = get_group(n);
    if (group < 0 || scales[group] == 0) continue;
    const double scaled = values[n] * scales[group];
    const auto high = static_cast<std::int64_t>(scaled);
    digits[2 * group] += high;
    digits[2 * group + 1] += static_cast<std::int64_t>((scaled - static_cast<double>(high)) * base);
  }
  ranks.all_reduce(std::span(digits).first(2 * shared_count), parallel::ReduceOp::sum);

  const auto get_digit = [&](std::size_t n) {
    return static_cast<double>(static_cast<std::int64_t>(digits[n]));
  };
  std::vector<double> sums(group_count, NAN);
  for (std::size_t group = 0; group < group_count; ++group)
    if (scales[group] != 0)
      sums[group] = (get_digit(2 * group) + get_digit(2 * group + 1) / base) / scales[group];
  return sums;
}

} // namespace

Basins::Basins(const ColumnGraph& graph) : graph_(graph) {
  const std::vector<Label> labels = label_basins(graph);
  const auto count = static_cast<int>(labels.size());
  std::set<Label> labels_at_ghosts;
  for (int column = 0; column < count; ++column)
    for (const auto& [neighbour, conductance] : graph.faces[column])
      if (conductance > 0 && neighbour >= count && labels[column] != open_label)
        labels_at_ghosts.insert(labels[column]);

  std::map<Label, int> indices;
  const auto get_index = [&](Label label) {
    return indices.try_emplace(label, static_cast<int>(indices.size())).first->second;
  };
  for (const std::vector<Label>& shared :
       parallel::gather_lists(graph.ranks, std::ranges::to<std::vector>(labels_at_ghosts)))
    std::ranges::for_each(shared, get_index);
  shared_basin_count_ = indices.size();
  for (int column = 0; column < count; ++column) {
    basin_indices_.push_back(labels[column] == open_label ? -1 : get_index(labels[column]));
    is_first_column_.push_back(labels[column] == get_global_index(graph.layout, column));
  }
  basin_count_ = indices.size();
}

Basins::Values Basins::sum_over_basins(const Values& values) const {
  const Values sums = sum_groups(
      graph_.ranks, std::span(values).first(basin_indices_.size()),
      [&](std::size_t column) { return basin_indices_[column]; }, basin_count_,
      shared_basin_count_);
  Values totals(basin_indices_.size());
  std::ranges::transform(basin_indices_, totals.begin(),
                         [&](int basin) { return basin >= 0 ? sums[basin] : 0; });
  return totals;
}

double Basins::sum_over_mesh(const Values& values) const {
  return sum_groups(
             graph_.ranks, std::span(values).first(basin_indices_.size()),
             [](std::size_t) { return 0; }, 1, 1)
      .front();
}

} // namespace barocline::ocean
