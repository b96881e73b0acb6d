// All ranks of a front run the same loops, and each skips the operations on data that it does not
// store. They visit the fronts in the same order, so blocking messages cannot deadlock.

#include <barocline/models/ocean/barotropic/distributed_cholesky.hpp>

#include <cmath>
#include <numeric>
#include <omp.h>
#include <ranges>
#include <set>
#include <stdexcept>

namespace barocline::ocean {
namespace {

/// Returns the elements of the sorted `range` whose keys lie in [`first`, `end`).
template <class T, class Projection = std::identity>
std::span<const T> select_keys(std::span<const T> range, EliminationKey first, EliminationKey end,
                               Projection get_key = {}) {
  return {std::ranges::lower_bound(range, first, {}, get_key),
          std::ranges::lower_bound(range, end, {}, get_key)};
}

} // namespace

CholeskyPanel& DistributedCholesky::Front::find_panel(int column) {
  return *std::ranges::upper_bound(panels, column, {}, &CholeskyPanel::end);
}

int DistributedCholesky::Front::find_index(EliminationKey key) const {
  return static_cast<int>(std::ranges::lower_bound(keys, key) - keys.begin());
}

template <class T>
void DistributedCholesky::send_values(std::span<T> values, int source, const auto& destinations) {
  std::vector<parallel::Message> sends, receives;
  for (const int destination : destinations) {
    if (destination == source) continue;
    if (rank_ == source) sends.push_back({destination, 0, values.data(), values.size_bytes()});
    if (rank_ == destination) receives.push_back({source, 0, values.data(), values.size_bytes()});
  }
  if (!sends.empty() || !receives.empty())
    ranks_.finish_exchange(ranks_.start_exchange(sends, receives));
}

template <class T>
void DistributedCholesky::broadcast_list(std::vector<T>& list, int source, const Front& front) {
  const auto members = std::views::iota(front.first_rank, front.first_rank + front.rank_count);
  std::size_t size = list.size();
  send_values(std::span(&size, 1), source, members);
  list.resize(size);
  send_values(std::span(list), source, members);
}

double DistributedCholesky::estimate_bytes(double row_count) {
  // The fill of a nested dissection grows as n log n. The constants are fitted to a square mesh.
  return row_count * (25 * std::log2(std::max(row_count, 64.0)) + 50);
}

DistributedCholesky::DistributedCholesky(parallel::Communicator& ranks, std::vector<MatrixRow> rows,
                                         int thread_count)
    : ranks_(ranks), rank_(ranks.get_rank()), thread_count_(thread_count),
      root_{{}, 0, ranks.size(), 0} {
  // A block is a fraction of a rank's subtree. Smaller ones would add messages to every solve.
  constexpr std::uint64_t block_values_per_row = 8;
  block_size_ = block_values_per_row *
                ranks.all_reduce_value<std::uint64_t>(rows.size(), parallel::ReduceOp::sum) /
                ranks.size();
  assign_ranks(rows);
  rows = distribute_rows(std::move(rows));
  sorted_values_.resize(rows.size());
  factorise_subtree(root_, rows);
  if (ranks.all_reduce_value(is_positive_definite_ ? 1.0 : 0.0, parallel::ReduceOp::min) == 0)
    throw std::runtime_error("the Cholesky factorisation of the barotropic correction failed");
}

/// Divides the ranks of each node between its children, in proportion to their unknowns. A child
/// that is too small for a rank of its own shares one.
void DistributedCholesky::assign_ranks(const std::vector<MatrixRow>& rows) {
  auto keys = rows | std::views::transform(&MatrixRow::key) | std::ranges::to<std::vector>();
  std::ranges::sort(keys);
  for (std::vector level{&root_}; !level.empty();) {
    std::erase_if(level, [](const Front* front) { return front->rank_count == 1; });
    std::vector<std::uint64_t> counts;
    for (const Front* front : level)
      for (const TreeNode child : {front->node.get_child(0), front->node.get_child(1)})
        counts.push_back(
            select_keys<EliminationKey>(keys, child.get_first_key(), child.get_end_key()).size());
    ranks_.all_reduce(counts, parallel::ReduceOp::sum);
    std::vector<Front*> next_level;
    for (auto count = counts.begin(); Front* front : level) {
      const std::uint64_t lower = *count++, upper = *count++;
      const int end = front->first_rank + front->rank_count;
      const int split =
          front->first_rank + static_cast<int>((lower * front->rank_count + (lower + upper) / 2) /
                                               std::max<std::uint64_t>(1, lower + upper));
      const auto add_child = [&](int half, int first_rank, int end_rank) {
        front->children.push_back(
            {front->node.get_child(half), first_rank, end_rank - first_rank, first_rank});
      };
      front->leader = std::min(split, end - 1);
      if (lower > 0) add_child(0, front->first_rank, std::max(split, front->first_rank + 1));
      if (upper > 0) add_child(1, front->leader, end);
      for (Front& child : front->children) next_level.push_back(&child);
    }
    level = std::move(next_level);
  }
}

std::vector<MatrixRow> DistributedCholesky::distribute_rows(std::vector<MatrixRow> rows) {
  parallel::ListsByRank<MatrixRow> rows_by_rank;
  for (int index = 0; const MatrixRow& row : std::exchange(rows, {})) {
    const Front* front = &root_;
    while (front->rank_count > 1 && row.key < front->node.get_first_pivot_key())
      front = row.key < front->children.front().node.get_end_key() ? &front->children.front()
                                                                   : &front->children.back();
    rows_by_rank[front->leader].push_back(row);
    provided_indices_[front->leader].push_back(index++);
  }
  rows_by_rank = parallel::exchange_lists(ranks_, std::move(rows_by_rank));
  for (const auto& [rank, received] : rows_by_rank) rows.append_range(received);
  std::ranges::sort(rows, {}, &MatrixRow::key);
  for (const auto& [rank, received] : rows_by_rank)
    for (const MatrixRow& row : received)
      sorted_indices_[rank].push_back(static_cast<int>(
          std::ranges::lower_bound(rows, row.key, {}, &MatrixRow::key) - rows.begin()));
  return rows;
}

void DistributedCholesky::create_panels(Front& front) const {
  constexpr int width = CholeskyPanel::max_width;
  const auto size = static_cast<int>(front.keys.size());
  front.pivot_count = front.find_index(front.node.get_end_key());
  front.vector.resize(size);
  std::uint64_t block = front.leader - front.first_rank, block_values = 0;
  for (int first = 0; first < size; first = front.panels.back().end) {
    const int end = std::min(first + width, first < front.pivot_count ? front.pivot_count : size);
    const int owner = front.first_rank + static_cast<int>(block % front.rank_count);
    front.panels.push_back({first, end, size, owner});
    if (owner == rank_) front.panels.back().allocate_values();
    block_values += static_cast<std::uint64_t>(end - first) * (size - first);
    if (block_values < block_size_) continue;
    ++block;
    block_values = 0;
  }
}

void DistributedCholesky::for_each_child(Front& front, bool is_reversed,
                                         const std::function<void(Front&)>& visit) const {
  constexpr std::size_t min_rows_per_task = 1024;
  const std::size_t count = front.children.size();
  if (front.rank_count > 1 || thread_count_ == 1 || front.row_count < 2 * min_rows_per_task) {
    for (std::size_t n = 0; n < count; ++n)
      if (Front& child = front.children[is_reversed ? count - 1 - n : n]; child.has_rank(rank_))
        visit(child);
    return;
  }
  if (omp_get_level() == 0) {
#pragma omp parallel num_threads(thread_count_)
#pragma omp single
    for_each_child(front, is_reversed, visit);
    return;
  }
#pragma omp taskloop grainsize(1) shared(front, visit)
  for (std::size_t n = 0; n < count; ++n) visit(front.children[n]);
}

void DistributedCholesky::factorise_subtree(Front& front, std::span<const MatrixRow> rows) {
  const TreeNode node = front.node;
  front.row_count =
      select_keys(rows, node.get_first_key(), node.get_end_key(), &MatrixRow::key).size();
  if (front.rank_count == 1)
    for (const TreeNode child : {node.get_child(0), node.get_child(1)})
      if (!select_keys(rows, child.get_first_key(), child.get_end_key(), &MatrixRow::key).empty())
        front.children.push_back({child, rank_, 1, rank_});
  for_each_child(front, false, [&](Front& child) { factorise_subtree(child, rows); });

  const std::span local_rows =
      select_keys(rows, node.get_first_pivot_key(), node.get_end_key(), &MatrixRow::key);
  front.first_row = local_rows.data() - rows.data();
  std::vector<MatrixRow> pivot_rows(local_rows.begin(), local_rows.end());
  broadcast_list(pivot_rows, front.leader, front);
  for (const MatrixRow& row : pivot_rows) {
    front.keys.push_back(row.key);
    for (const MatrixRow::Entry& entry : row.entries)
      if (entry.key > row.key) front.keys.push_back(entry.key);
  }
  for (Front& child : front.children) {
    broadcast_list(child.keys, child.leader, front);
    if (!child.has_rank(rank_)) create_panels(child);
    front.keys.append_range(child.keys | std::views::drop(child.pivot_count));
  }
  std::ranges::sort(front.keys);
  front.keys.erase(std::ranges::unique(front.keys).begin(), front.keys.end());
  create_panels(front);

  for (int column = 0; column < front.pivot_count; ++column) {
    CholeskyPanel& panel = front.find_panel(column);
    if (panel.owner != rank_) continue;
    const MatrixRow& row = pivot_rows[column];
    const std::span values = panel.get_column(column);
    values.front() = row.diagonal;
    for (const auto& [key, value] : row.entries)
      if (key > row.key) values[front.find_index(key) - column] += value;
  }
  for (Front& child : front.children) add_schur_complement(child, front);
  eliminate_pivots(front);
}

/// Keys are sorted in both fronts, so each column of the child adds to one column of the parent.
void DistributedCholesky::add_schur_complement(Front& child, Front& front) {
  std::vector<int>& indices = child.parent_indices;
  indices.reserve(child.keys.size() - child.pivot_count);
  for (const EliminationKey key : child.keys | std::views::drop(child.pivot_count))
    indices.push_back(front.find_index(key));
  const auto count = static_cast<int>(indices.size());

  parallel::ListsByRank<double> sent, received;
  for (int n = 0; n < count && front.rank_count > 1; ++n) {
    CholeskyPanel& source = child.find_panel(child.pivot_count + n);
    const int destination = front.find_panel(indices[n]).owner;
    if (source.owner == destination) continue;
    if (source.owner == rank_)
      sent[destination].append_range(source.get_column(child.pivot_count + n));
    if (destination == rank_)
      received[source.owner].resize(received[source.owner].size() + count - n);
  }
  parallel::deliver_lists(ranks_, std::move(sent), received);

  std::map<int, std::size_t> offsets; // in `received`
  for (int n = 0; n < count; ++n) {
    CholeskyPanel& source = child.find_panel(child.pivot_count + n);
    CholeskyPanel& destination = front.find_panel(indices[n]);
    if (destination.owner != rank_) continue;
    const double* addend = source.owner == rank_ ? source.get_column(child.pivot_count + n).data()
                                                 : &received[source.owner][offsets[source.owner]];
    if (source.owner != rank_) offsets[source.owner] += count - n;
    const std::span values = destination.get_column(indices[n]);
    for (int row = n; row < count; ++row) values[indices[row] - indices[n]] += addend[row - n];
  }
  std::erase_if(child.panels,
                [&](const CholeskyPanel& panel) { return panel.first >= child.pivot_count; });
  child.panels.shrink_to_fit();
  child.keys = std::vector<EliminationKey>();
}

void DistributedCholesky::eliminate_pivots(Front& front) {
  for (auto panel = front.panels.begin();
       panel != front.panels.end() && panel->first < front.pivot_count; ++panel) {
    if (panel->owner == rank_ && !panel->factorise_columns()) is_positive_definite_ = false;
    const std::span later_panels(panel + 1, front.panels.end());
    std::set<int> readers;
    for (const CholeskyPanel& later : later_panels) readers.insert(later.owner);
    if (readers.contains(rank_)) panel->allocate_values();
    send_values(std::span(panel->values), panel->owner, readers);
    for (CholeskyPanel& later : later_panels)
      if (later.owner == rank_) panel->update_panel(later);
    if (panel->owner != rank_) panel->values = std::vector<double>();
  }
}

/// The vector of a front starts and ends at its leader, and visits the owner of each panel.
void DistributedCholesky::substitute_forward(Front& front) {
  for_each_child(front, false, [this](Front& child) { substitute_forward(child); });
  const std::span vector(front.vector);
  if (rank_ == front.leader)
    std::fill(
        std::copy_n(sorted_values_.begin() + front.first_row, front.pivot_count, vector.begin()),
        vector.end(), 0);
  for (Front& child : front.children) {
    const std::span update = std::span(child.vector).subspan(child.pivot_count);
    send_values(update, child.leader, std::array{front.leader});
    if (rank_ != front.leader) continue;
    for (std::size_t n = 0; n < update.size(); ++n) vector[child.parent_indices[n]] += update[n];
  }
  int holder = front.leader;
  for (const CholeskyPanel& panel : front.panels) {
    send_values(vector, std::exchange(holder, panel.owner), std::array{panel.owner});
    if (panel.owner == rank_) panel.substitute_forward(vector);
  }
  send_values(vector, holder, std::array{front.leader});
}

void DistributedCholesky::substitute_backward(Front& front) {
  const std::span vector(front.vector);
  int holder = front.leader;
  for (const CholeskyPanel& panel : front.panels | std::views::reverse) {
    send_values(vector, std::exchange(holder, panel.owner), std::array{panel.owner});
    if (panel.owner == rank_) panel.substitute_backward(vector);
  }
  send_values(vector, holder, std::array{front.leader});
  if (rank_ == front.leader)
    std::copy_n(vector.begin(), front.pivot_count, sorted_values_.begin() + front.first_row);
  for (Front& child : front.children) {
    const std::span known = std::span(child.vector).subspan(child.pivot_count);
    if (rank_ == front.leader)
      for (std::size_t n = 0; n < known.size(); ++n) known[n] = vector[child.parent_indices[n]];
    send_values(known, front.leader, std::array{child.leader});
  }
  for_each_child(front, true, [this](Front& child) { substitute_backward(child); });
}

void DistributedCholesky::solve_in_place(std::vector<double>& values) {
  parallel::copy_between_ranks(ranks_, values, provided_indices_, sorted_values_, sorted_indices_);
  substitute_forward(root_);
  substitute_backward(root_);
  parallel::copy_between_ranks(ranks_, sorted_values_, sorted_indices_, values, provided_indices_);
}

} // namespace barocline::ocean
