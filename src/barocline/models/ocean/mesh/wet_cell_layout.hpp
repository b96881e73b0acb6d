#pragma once

#include <barocline/exec/ragged_columns.hpp>
#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

/// The purposes of a ghost column, as bit flags.
enum class GhostRole : std::uint8_t {
  x_stencil = 1, ///< within the halo width of an owned column along x
  y_stencil = 2, ///< the same along y
  adjacent = 4,  ///< adjacent to an owned column
  output = 8,    ///< a duplicate column inside the subdomain, which is filled in for output
  any = 15
};

struct GhostColumn {
  int i, j;        ///< global indices
  Index3 original; ///< the column that it duplicates
  unsigned roles;  ///< bitwise OR of `GhostRole` flags
  int owner = 0;   ///< the rank that owns `original`

  bool has_role(GhostRole role) const { return (roles & static_cast<unsigned>(role)) != 0; }
};

/// One rank's part of the mesh.
struct Subdomain {
  std::vector<Box> boxes; ///< of all ranks
  int rank = 0;
  int halo_width = 1; ///< in columns; at most `Mesh::margin`
};

/// The amount of data that a rank stores, for memory estimates.
struct SubdomainSize {
  double column_count = 0, cell_count = 0; ///< wet, including ghosts
  double ghost_cell_count = 0;

  SubdomainSize(const Mesh& mesh, const Box& local_box, int halo_width);
};

/// The storage order of a rank's wet columns: the interior, the boundary columns whose stencils
/// reach another rank, and the ghost columns. Ghost columns continue the local rows and columns
/// across periodic edges and the fold, so kernels need no topology.
class WetCellLayout {
public:
  /// The mesh must outlive this object. Throws InputError.
  WetCellLayout(const Mesh& global_mesh, const Subdomain& subdomain,
                exec::CellPacking cell_packing);

  const Mesh& mesh;
  Box local_box;
  std::shared_ptr<const MeshRegion> region; ///< `local_box` and its margin
  exec::CellPacking packing;
  CellSubset owned, all;           ///< without and with ghosts; value offsets equal storage indices
  std::vector<GhostColumn> ghosts; ///< in storage order
  /// Storage ranges, including padding.
  exec::IndexRange interior_cells{}, boundary_cells{}, owned_cells{}, all_cells{};

  const MeshColumn& get_mesh_column(const ColumnSegment& column) const {
    return region->get_column(column.i, column.j);
  }
  /// Returns the position in the mesh of a local column, or of the column that it duplicates.
  Index3 get_original(std::size_t column_index) const {
    if (column_index >= owned.segments.size())
      return ghosts[column_index - owned.segments.size()].original;
    return {owned.segments[column_index].i, owned.segments[column_index].j, 0};
  }
  /// Returns null if (i, j) is neither an owned wet column nor a ghost column.
  const ColumnSegment* find_column(int i, int j) const;
  /// Returns the column at an offset of `offset` columns along `axis`, or null.
  const ColumnSegment* find_neighbour(const ColumnSegment& column, Axis axis, int offset) const {
    return find_column(column.i + (axis == Axis::x ? offset : 0),
                       column.j + (axis == Axis::y ? offset : 0));
  }
  /// Returns the storage index of a cell, or 0 (padding) if it is dry or `column` is null.
  static int find_cell(const ColumnSegment* column, int level) {
    return column != nullptr && level >= column->top_level &&
                   level < column->top_level + column->level_count
               ? column->first_cell + level - column->top_level
               : 0;
  }

private:
  void add_column(int i, int j);

  std::vector<int> column_lookup_; ///< indexed like the columns of `region`
};

} // namespace barocline::ocean
