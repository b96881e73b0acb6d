#pragma once

#include <barocline/io/input/dataset.hpp>
#include <barocline/models/ocean/mesh/column_segment.hpp>
#include <barocline/models/ocean/mesh/mesh_region.hpp>

#include <cmath>
#include <span>

namespace barocline::ocean {

/// A subset of a rank's cells, and the offsets of their values in an array.
struct CellSubset {
  std::vector<ColumnSegment> segments;
  int size = 0;                       ///< number of values
  std::span<const double> depths{};   ///< of cell centres in m, indexed by cell
  const MeshRegion* region = nullptr; ///< contains the columns

  /// Returns an empty subset of the same cells.
  CellSubset make_empty() const { return {.depths = depths, .region = region}; }

  /// Appends `count` levels of `column`, starting at level `top`.
  void add_segment(ColumnSegment column, int top, int count) {
    column.first_cell += top - column.top_level;
    column.top_level = top;
    column.level_count = count;
    column.first_value = size;
    segments.push_back(column);
    size += count;
  }
  void add_segment(const ColumnSegment& column) {
    add_segment(column, column.top_level, column.level_count);
  }

  /// Returns the top cell of each segment, which is the subset of a 2-D field.
  CellSubset select_top_cells() const;
};

/// Returns the segments of `subset` in which any of its `values` satisfies `predicate`, and the
/// values of those segments.
std::pair<CellSubset, std::vector<double>> select_columns(const CellSubset& subset,
                                                          const std::vector<double>& values,
                                                          bool (*predicate)(double));

/// The staggering and extent of a file variable on the mesh.
struct Placement {
  Point point = Point::t;
  bool is_vector_component = false; ///< its sign changes across the north fold
  bool is_2d = false;
  int skipped_columns = 0;        ///< number of extra columns in the file, west of the mesh
  double valid_above = -HUGE_VAL; ///< values up to this threshold are missing values
  bool is_top_face = false;       ///< located on the top face of each cell, as w is
};

/// Reads `data` into `values` for the cells of `subset`. Missing values become NaN, and points
/// outside the mesh are unchanged. Throws InputError.
void read_subset(std::span<double> values, const io::RecordData& data, const CellSubset& subset,
                 const Topology& topology, const Placement& placement, int thread_count);

} // namespace barocline::ocean
