#include <barocline/grid/local_mask.hpp>

#include <algorithm>
#include <cmath>

namespace barocline::numerics {

LocalMask::LocalMask(const SolidMask& mask, BoxGrid grid, const Box& local_box, int thread_count)
    : grid_(std::move(grid)), level_count_(mask.get_level_count()),
      box_{{-margin, -margin, 0},
           {local_box.cells.x + 2 * margin, local_box.cells.y + 2 * margin, level_count_}},
      solid_(box_.size()) {
#pragma omp parallel for num_threads(thread_count)
  for (std::int64_t n = 0; n < exec::volume(box_.cells); ++n)
    solid_[n] = mask.is_solid(local_box.start + box_.get_cell(n)) ? 1 : 0;
}

std::uint32_t LocalMask::compute_flags(Index3 cell, WideStencils stencils) const {
  using namespace c_grid;
  std::uint32_t word = 0;
  const auto set_bit = [&](int bit, bool value) { word |= value ? 1U << bit : 0; };
  for (int c = 0; c <= centred; ++c) {
    set_bit(flag::get_open_bit(c), is_open(*this, cell, c));
    if (!(c == centred ? stencils.scalars : stencils.momentum)) continue;
    for (int a = 0; a < 3; ++a) {
      // Along a component's own axis, its zero value on a wall is a valid stencil point.
      const auto is_valid = [&](int n) {
        const Index3 point = cell + get_unit_offset(a) * n;
        return a == c ? !is_solid(point) || !is_solid(point - get_unit_offset(c))
                      : is_open(*this, point, c);
      };
      const bool is_third_order = is_valid(-2) && is_valid(-1) && is_valid(0) && is_valid(1);
      set_bit(flag::get_stencil_bit(c, a), is_third_order);
      set_bit(flag::get_stencil_bit(c, a) + 1, is_third_order && is_valid(-3) && is_valid(2));
    }
  }
  for (const auto& [a, b] : {std::pair{0, 1}, {0, vertical}, {1, vertical}})
    set_bit(flag::get_open_edge_bit(a, b),
            is_open(*this, cell, a) && is_open(*this, cell - get_unit_offset(b), a));
  return word;
}

std::uint8_t LocalMask::find_wall_faces(Index3 cell) const {
  unsigned bits = 0;
  for (int face = 0; face < c_grid::face_count && !is_solid(cell); ++face)
    bits |= is_solid(get_face_neighbour(cell, face)) ? 1U << face : 0;
  return static_cast<std::uint8_t>(bits);
}

double LocalMask::find_obstacle_distance(Index3 cell, double search_radius) const {
  const double height = grid_.get_centre(Axis::z, cell.z);
  double min_distance = HUGE_VAL;
  if (is_uniform(cell.z)) return min_distance;
  const Triple<double> width{grid_.spacing(Axis::x), grid_.spacing(Axis::y),
                             grid_.get_thickness(cell.z)};
  Index3 cell_radius;
  for (const Axis axis : exec::all_axes)
    cell_radius[axis] =
        static_cast<int>(std::clamp<double>(search_radius / width[axis] + 0.5, 1, margin));
  const auto compute_face_distance = [](int cells) { return std::max(0.0, std::abs(cells) - 0.5); };
  for (int k = std::max(0, cell.z - cell_radius.z);
       k <= std::min(level_count_ - 1, cell.z + cell_radius.z); ++k) {
    const double dz = std::max(
        {0.0, grid_.get_face(Axis::z, k) - height, height - grid_.get_face(Axis::z, k + 1)});
    for (int j = -cell_radius.y; j <= cell_radius.y; ++j)
      for (int i = -cell_radius.x; i <= cell_radius.x; ++i)
        if (is_solid({cell.x + i, cell.y + j, k}))
          min_distance = std::min(min_distance, std::hypot(compute_face_distance(i) * width.x,
                                                           compute_face_distance(j) * width.y, dz));
  }
  return min_distance;
}

exec::Buffer<std::uint32_t> LocalMask::make_flags(exec::Device& device, const exec::Layout& layout,
                                                  WideStencils stencils) const {
  exec::Buffer<std::uint32_t> flags(device, layout.size(), exec::InitialContents::zero);
  std::vector<std::uint32_t> level(layout.level_pitch);
  const std::int64_t origin = layout.origin % layout.level_pitch;
  for (int k = 0; k <= layout.cells.z; ++k) {
    if (is_uniform(k)) {
      std::ranges::fill(level, compute_flags({0, 0, k}, stencils));
    } else {
#pragma omp parallel for num_threads(device.threads())
      for (int j = -1; j <= layout.cells.y; ++j)
        for (int i = -1; i <= layout.cells.x; ++i)
          level[origin + layout.offset({i, j, 0})] = compute_flags({i, j, k}, stencils);
    }
    exec::upload(device, flags.data() + (k + layout.halo.z) * layout.level_pitch, level);
  }
  return flags;
}

} // namespace barocline::numerics
