#pragma once

#include <barocline/core/layout.hpp>
#include <barocline/models/ocean/mesh/topology.hpp>

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace barocline::ocean {

using exec::Axis, exec::Box, exec::Index3;

inline constexpr std::array all_points{Point::t, Point::u, Point::v};

inline bool contains_column(const Box& box, int i, int j) {
  return i >= box.start.x && i < box.start.x + box.cells.x && j >= box.start.y &&
         j < box.start.y + box.cells.y;
}

/// The coordinates and scale factors of a T, U or V point.
struct MeshPoint {
  double lon = 0, lat = 0; ///< in degrees; in m on a plane
  double e1 = 0, e2 = 0;   ///< grid spacings along x and y, in m
};

/// The 2-D fields of the mesh in one column.
struct MeshColumn {
  std::array<MeshPoint, 3> points{};
  double last_thickness = 0;  ///< of the bottom cell in m, if `Mesh::has_partial_steps`
  int top = 0, bottom = 0;    ///< the wet levels are [`top`, `bottom`)
  bool is_open = false;       ///< the column is an open boundary at all levels
  bool is_open_below = false; ///< the bottom face of the column is an open boundary

  MeshPoint& get_point(Point point) { return points.at(std::to_underlying(point)); }
  const MeshPoint& get_point(Point point) const { return points.at(std::to_underlying(point)); }
  const MeshPoint& get_centre() const { return points.front(); }
  int count_wet_cells() const { return bottom - top; }
  bool is_wet() const { return bottom > top; }
};

class Mesh;

/// The 2-D fields of a rectangle of columns. Its functions take global indices.
struct MeshRegion {
  const Mesh* mesh;
  Box box;                         ///< with one level
  std::vector<MeshColumn> columns; ///< with x as the fastest index

  MeshRegion(const Mesh& global_mesh, const Box& rectangle);

  std::size_t get_index(int i, int j) const {
    return exec::get_linear_index(box.cells, Index3{i, j, 0} - box.start);
  }
  MeshColumn& get_column(int i, int j) { return columns[get_index(i, j)]; }
  const MeshColumn& get_column(int i, int j) const { return columns[get_index(i, j)]; }

  /// Calls `visit(i, j, column)` in the order of `columns`.
  void for_each_column(this auto& self, const auto& visit) {
    auto column = self.columns.begin();
    for (int j = self.box.start.y; j < self.box.start.y + self.box.cells.y; ++j)
      for (int i = self.box.start.x; i < self.box.start.x + self.box.cells.x; ++i)
        visit(i, j, *column++);
  }

  /// Formats a cell position for messages: "i = 3, j = 7, k = 0 (lon 12.5, lat 40)".
  std::string describe_cell(int i, int j, int k) const;
};

} // namespace barocline::ocean
