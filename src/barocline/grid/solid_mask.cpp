#include <barocline/grid/solid_mask.hpp>

#include <algorithm>

namespace barocline::numerics {

void SolidMask::extend_levels(int level_count) {
  level_count_ = level_count;
  solid_.resize(level_count * window_.size());
}

void SolidMask::add_cell(Index3 cell) {
  if (cell.z >= level_count_) extend_levels(cell.z + 1);
  solid_[window_.find_column(cell) + cell.z * window_.size()] = true;
}

void SolidMask::add_heights(const Box& columns, std::span<const double> heights,
                            const BoxGrid& grid) {
  for (std::int64_t n = 0; n < std::ssize(heights); ++n)
    for (Index3 cell = columns.get_cell(n);
         cell.z < cells_.z && grid.get_centre(Axis::z, cell.z) <= heights[n]; ++cell.z)
      add_cell(cell);
}

std::int64_t SolidMask::count_solid_cells(const Box& box) const {
  std::int64_t count = 0;
  for (int k = 0; k < level_count_; ++k)
    for (int j = box.start.y; j < box.start.y + box.cells.y; ++j)
      for (int i = box.start.x; i < box.start.x + box.cells.x; ++i)
        count += is_solid({i, j, k}) ? 1 : 0;
  return count;
}

bool SolidMask::adjoins_floor_or_ceiling(Index3 cell, int component) const {
  constexpr Index3 up{0, 0, 1};
  return !is_open(*this, cell - up, component) ||
         (cell.z + 1 < cells_.z && !is_open(*this, cell + up, component));
}

void SolidMask::fill_hole_chains(Box box, HoleFilter filter) {
  const auto is_hole = [&](Index3 cell) {
    if (cell.z >= level_count_ || is_solid(cell) || window_.find_column(cell) < 0) return false;
    // PALM does not count the lid as a wall.
    int open_face_count = filter == HoleFilter::palm && cell.z == cells_.z - 1 ? 1 : 0;
    for (int face = 0; face < c_grid::face_count && open_face_count <= 2; ++face)
      open_face_count += is_solid(get_face_neighbour(cell, face)) ? 0 : 1;
    return open_face_count <= 2;
  };
  box.cells.z = level_count_;
  std::vector<Index3> candidates;
  for (std::int64_t n = 0; n < exec::volume(box.cells); ++n)
    for (candidates.push_back(box.get_cell(n)); !candidates.empty();) {
      const Index3 cell = candidates.back();
      candidates.pop_back();
      if (!is_hole(cell)) continue;
      add_cell(cell);
      for (int face = 0; face < c_grid::face_count; ++face)
        candidates.push_back(get_face_neighbour(cell, face));
    }
}

bool SolidMask::fill_holes(HoleFilter filter, const ColumnWindow& required_columns) {
  Box box = window_.get_box();
  fill_hole_chains(box, filter);

  // More solid cells never make fewer holes, so fluid and solid surroundings bound the result.
  SolidMask upper_bound = *this;
  upper_bound.is_outside_solid_ = true;
  upper_bound.extend_levels(std::min(level_count_ + 1, cells_.z));
  for (const Axis axis : {Axis::x, Axis::y})
    for (const int offset : {0, box.cells[axis] - 1}) {
      Box edge = box;
      edge.start[axis] += offset;
      edge.cells[axis] = 1;
      upper_bound.fill_hole_chains(edge, filter);
    }
  if (upper_bound.count_solid_cells(required_columns.get_box()) !=
      count_solid_cells(required_columns.get_box()))
    return false;

  box.cells.z = level_count_;
  for (std::int64_t n = 0; n < exec::volume(box.cells); ++n)
    if (const Index3 cell = box.get_cell(n); !solid_[n] &&
                                             is_solid(cell - exec::make_unit_offset(Axis::x)) &&
                                             is_solid(cell - exec::make_unit_offset(Axis::y)))
      fill_cavity(cell, filter);
  return true;
}

void SolidMask::fill_cavity(Index3 corner, HoleFilter filter) {
  const bool is_palm = filter == HoleFilter::palm;
  const std::size_t max_cell_count =
      is_palm ? std::min({max_cavity_size, cells_.x, cells_.y}) - 1 : max_cavity_size;
  std::vector cavity{corner};
  for (std::size_t n = 0; n < cavity.size(); ++n)
    for (const Axis axis : {Axis::x, Axis::y})
      for (const int side : {-1, 1}) {
        const Index3 neighbour = cavity[n] + exec::make_unit_offset(axis) * side;
        if (!is_solid(neighbour) && !std::ranges::contains(cavity, neighbour))
          cavity.push_back(neighbour);
        if (cavity.size() > max_cell_count) return;
      }
  for (const Index3 cell : cavity)
    if (!is_palm || is_solid(cell - exec::make_unit_offset(Axis::z))) add_cell(cell);
}

} // namespace barocline::numerics
