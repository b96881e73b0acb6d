#pragma once

#include <barocline/models/ocean/mesh/mesh_region.hpp>

#include <memory>
#include <mutex>

namespace barocline::ocean {

/// The positions and depths of a rectangle of columns, in a quarter of the memory of `MeshRegion`.
struct ColumnPositions {
  struct Column {
    double lon = 0, lat = 0;
    double floor_depth = 0; ///< in m, at the bottom of the last wet level; 0 on land
  };

  Box box;
  std::vector<Column> columns; ///< with x as the fastest index

  const Column& get_column(int i, int j) const {
    return columns[exec::get_linear_index(box.cells, Index3{i, j, 0} - box.start)];
  }
};

/// Keeps the columns around a subdomain for all inputs that are interpolated. Threads may share it.
class ColumnPositionCache {
public:
  /// Returns columns that include those of `box`, which lies inside `mesh`. Throws InputError.
  std::shared_ptr<const ColumnPositions> load_columns(const Mesh& mesh, const Box& box);

private:
  std::mutex mutex_;
  std::shared_ptr<const ColumnPositions> positions_;
};

} // namespace barocline::ocean
