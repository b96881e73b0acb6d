#include <barocline/models/ocean/mesh/column_positions.hpp>

#include <barocline/core/box.hpp>
#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

std::shared_ptr<const ColumnPositions> ColumnPositionCache::load_columns(const Mesh& mesh,
                                                                         const Box& box) {
  const std::scoped_lock lock(mutex_);
  if (positions_ && exec::intersect_boxes(positions_->box, box).size() == box.size())
    return positions_;
  std::vector<double> face_depths{mesh.top_depth}, floor_depths;
  for (const double thickness : mesh.level_thickness)
    face_depths.push_back(face_depths.back() + thickness);
  ColumnPositions positions{box, {}};
  positions.columns.reserve(box.size());
  mesh.for_each_band(box, [&](const MeshRegion& band) {
    if (mesh.floor_depth) mesh.floor_depth->read_box(band.box, floor_depths);
    for (std::size_t n = 0; n < band.columns.size(); ++n) {
      const MeshColumn& column = band.columns[n];
      const double depth = mesh.floor_depth ? floor_depths[n] : face_depths[column.bottom];
      positions.columns.push_back(
          {column.get_centre().lon, column.get_centre().lat, column.is_wet() ? depth : 0});
    }
  });
  return positions_ = std::make_shared<const ColumnPositions>(std::move(positions));
}

} // namespace barocline::ocean
