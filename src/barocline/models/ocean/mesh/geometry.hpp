#pragma once

#include <barocline/exec/ragged_columns.hpp>
#include <barocline/models/ocean/mesh/wet_cell_layout.hpp>

namespace barocline::ocean {

inline constexpr std::array lateral_axes{Axis::x, Axis::y};
inline Point get_face_point(Axis axis) { return axis == Axis::x ? Point::u : Point::v; }

/// A pair of values, indexed by horizontal axis.
template <class T> struct Lateral {
  T x{}, y{};

  T& operator[](Axis axis) { return axis == Axis::x ? x : y; }
  const T& operator[](Axis axis) const { return axis == Axis::x ? x : y; }
};

/// The metrics of a rank's cells for a sea surface at rest, on the host. Each cell stores its east,
/// north and bottom faces.
class Geometry {
public:
  using Values = std::vector<double>;

  /// The mesh must outlive this object. Throws InputError.
  Geometry(const Mesh& mesh, const Subdomain& subdomain, exec::CellPacking packing,
           int thread_count);
  Geometry(const Geometry&) = delete;
  Geometry& operator=(const Geometry&) = delete;

  WetCellLayout layout;
  // For each column: areas in m2, lengths in m.
  Values area;
  Lateral<Values> face_width, spacing;
  // For each cell: volumes in m3, areas in m2, lengths in m.
  Values volume, depth;
  Lateral<Values> face_area; ///< 0 for closed faces
  Values spacing_above;      ///< distance from the centre of the cell above; 0 in the top cell

private:
  /// Returns zeros if the mesh lacks the variable.
  Values read_metric(const std::optional<io::RecordData>& data, Point point) const;
  /// Calls `visit` concurrently for all columns, and rethrows the error of the first that fails.
  void for_each_column(const std::function<void(const ColumnSegment&)>& visit) const;
  void compute_cell_metrics();
  void compute_face_metrics(Axis axis);
  void require_positive(double value, const char* variable_name, const ColumnSegment& column,
                        int level) const;

  int thread_count_;
};

} // namespace barocline::ocean
