#include <barocline/models/ocean/mesh/cell_subset.hpp>

#include <algorithm>
#include <climits>
#include <numeric>

namespace barocline::ocean {
namespace {

/// The cells of a record that one column segment reads.
struct ColumnRequest {
  Index3 top_cell;
  int level_count, first_value, sign;
};

/// Copies the cells of a group of columns out of the blocks of a record.
class ColumnGather {
public:
  explicit ColumnGather(const std::vector<ColumnRequest>& columns) {
    Index3 low{INT_MAX, INT_MAX, INT_MAX}, high{};
    for (const ColumnRequest& column : columns)
      for (const Axis axis : exec::all_axes) {
        low[axis] = std::min(low[axis], column.top_cell[axis]);
        high[axis] = std::max(high[axis],
                              column.top_cell[axis] + (axis == Axis::z ? column.level_count : 1));
      }
    box_ = {low, high - low};
    // A counting sort by row.
    row_offsets_.resize(box_.cells.y + 2);
    for (const ColumnRequest& column : columns) ++row_offsets_[column.top_cell.y - low.y + 2];
    std::partial_sum(row_offsets_.begin(), row_offsets_.end(), row_offsets_.begin());
    columns_.resize(columns.size());
    for (const ColumnRequest& column : columns)
      columns_[row_offsets_[column.top_cell.y - low.y + 1]++] = column;
  }

  /// The bounding box of the columns.
  const Box& get_box() const { return box_; }

  /// Values up to `valid_above` become NaN.
  void copy_block(const io::ValueBlock& block, double valid_above, std::span<double> values) const {
    // Cells are decoded and stored in batches, so that the cache misses of the stores overlap.
    constexpr int batch_size = 256;
    std::array<Index3, batch_size> cells;
    std::array<const ColumnRequest*, batch_size> columns;
    std::array<double, batch_size> decoded;
    int count = 0;
    const auto store_batch = [&] {
      block.decode_cells(std::span(cells).first(count), decoded.data());
      for (int n = 0; n < count; ++n)
        values[columns[n]->first_value + cells[n].z - columns[n]->top_cell.z] =
            std::isfinite(valid_above) && decoded[n] <= valid_above ? NAN
                                                                    : columns[n]->sign * decoded[n];
      count = 0;
    };
    const Index3 start = block.box.start, end = start + block.box.cells;
    for (int y = start.y; y < end.y; ++y)
      for (const ColumnRequest& column : get_row(y)) {
        const Index3 top = column.top_cell;
        if (top.x < start.x || top.x >= end.x) continue;
        for (int z = std::max(top.z, start.z); z < std::min(top.z + column.level_count, end.z);
             ++z) {
          cells[count] = {top.x, y, z};
          columns[count] = &column;
          if (++count == batch_size) store_batch();
        }
      }
    store_batch();
  }

private:
  std::span<const ColumnRequest> get_row(int y) const {
    const int* offsets = &row_offsets_[y - box_.start.y];
    return std::span(columns_).subspan(offsets[0], offsets[1] - offsets[0]);
  }

  Box box_{};
  std::vector<ColumnRequest> columns_; ///< ordered by row
  std::vector<int> row_offsets_;       ///< into `columns_`
};

} // namespace

CellSubset CellSubset::select_top_cells() const {
  CellSubset subset = make_empty();
  for (const ColumnSegment& segment : segments) subset.add_segment(segment, segment.top_level, 1);
  return subset;
}

std::pair<CellSubset, std::vector<double>> select_columns(const CellSubset& subset,
                                                          const std::vector<double>& values,
                                                          bool (*predicate)(double)) {
  CellSubset selected = subset.make_empty();
  std::vector<double> selected_values;
  for (const ColumnSegment& segment : subset.segments) {
    const auto segment_values = std::span(values).subspan(segment.first_value, segment.level_count);
    if (std::ranges::none_of(segment_values, predicate)) continue;
    selected.add_segment(segment);
    selected_values.append_range(segment_values);
  }
  return {std::move(selected), std::move(selected_values)};
}

void read_subset(std::span<double> values, const io::RecordData& data, const CellSubset& subset,
                 const Topology& topology, const Placement& placement, int thread_count) {
  // Points across a periodic edge or fold are read separately, because a common bounding box would
  // span the mesh.
  std::array<std::vector<ColumnRequest>, 4> groups;
  groups.front().reserve(subset.segments.size());
  for (const ColumnSegment& segment : subset.segments)
    if (const auto original = topology.find_original_point(placement.point, segment.i, segment.j))
      groups.at((original->i != segment.i ? 2 : 0) + (original->j != segment.j ? 1 : 0))
          .push_back({{original->i + placement.skipped_columns, original->j,
                       placement.is_2d ? 0 : segment.top_level},
                      segment.level_count,
                      segment.first_value,
                      placement.is_vector_component ? original->sign : 1});

  for (const std::vector<ColumnRequest>& group : groups) {
    if (group.empty()) continue;
    const ColumnGather gather(group);
    data.visit_blocks(gather.get_box(), thread_count, [&](const io::ValueBlock& block) {
      gather.copy_block(block, placement.valid_above, values);
    });
  }
}

} // namespace barocline::ocean
