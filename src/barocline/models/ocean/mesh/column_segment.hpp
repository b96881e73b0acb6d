#pragma once

namespace barocline::ocean {

/// A contiguous range of levels in one of a rank's columns.
struct ColumnSegment {
  int i, j; ///< global indices; those of a ghost column may lie outside the mesh
  int top_level, level_count;
  int column_index; ///< local index of the column
  int first_cell;   ///< storage index of the top cell
  int first_value;  ///< offset of the top cell in the value array of a cell subset
};

} // namespace barocline::ocean
