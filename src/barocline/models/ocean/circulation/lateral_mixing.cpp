#include <barocline/models/ocean/circulation/lateral_mixing.hpp>

namespace barocline::ocean {

LateralMixing::LateralMixing(const ModelSetup& setup, const Geometry& geometry) {
  const CellSubset top_cells = geometry.layout.all.select_top_cells();
  if (const auto& input = setup.mixing_coefficient) {
    coefficient = input->sample_values(top_cells, MissingValuePolicy::reject);
    input->check_values(
        top_cells, coefficient, [](double value) { return value >= 0; },
        "is negative (a bilaplacian coefficient is also positive)");
  } else {
    // NEMO's scaling with the grid spacing, for a velocity scale of 1 cm/s.
    constexpr double velocity_scale = 0.01;
    for (const ColumnSegment& column : top_cells.segments) {
      const MeshPoint& centre = geometry.layout.get_mesh_column(column).get_centre();
      const double width = std::max(centre.e1, centre.e2);
      coefficient.push_back(setup.config.mixing.scheme == LateralMixingScheme::laplacian
                                ? velocity_scale * width / 2
                                : velocity_scale * width * width * width / 12);
    }
  }
  for (const Axis axis : lateral_axes)
    for (const ColumnSegment& column : geometry.layout.all.segments) {
      const ColumnSegment* next = geometry.layout.find_neighbour(column, axis, 1);
      const bool is_mixed =
          next != nullptr && setup.config.mixing.scheme != LateralMixingScheme::none;
      const double face_coefficient =
          is_mixed && setup.config.mixing.scheme == LateralMixingScheme::laplacian
              ? (coefficient[column.column_index] + coefficient[next->column_index]) / 2
              : 1;
      face_factor[axis].push_back(
          is_mixed ? face_coefficient / geometry.spacing[axis][column.column_index] : 0);
    }
}

} // namespace barocline::ocean
