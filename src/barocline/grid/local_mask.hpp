#pragma once

#include <barocline/exec/buffer.hpp>
#include <barocline/grid/obstacles.hpp>

namespace barocline::numerics {

/// Which variables use an advection stencil wider than one cell, and so need the stencil flags.
struct WideStencils {
  bool momentum, scalars;
};

/// The solid cells in and around one rank's subdomain, by local index.
class LocalMask {
public:
  /// The maximum distance, in cells, at which obstacles are detected.
  static constexpr int margin = Obstacles::margin;

  LocalMask(const SolidMask& mask, BoxGrid grid, const Box& local_box, int thread_count);

  bool is_solid(Index3 cell) const {
    if (cell.z < 0 || cell.z >= level_count_) return cell.z < 0 || cell.z >= grid_.cells.z;
    return solid_[exec::get_linear_index(box_.cells, cell - box_.start)] != 0;
  }
  /// Whether no obstacle is within `margin` levels, so that all cells of `level` are equivalent.
  bool is_uniform(int level) const { return level_count_ == 0 || level >= level_count_ + margin; }

  /// The bit mask of a fluid cell's wall faces; 0 for a solid cell.
  std::uint8_t find_wall_faces(Index3 cell) const;
  /// The distance in m from a cell centre to the nearest obstacle, searched up to `search_radius`,
  /// in m, but at least one cell. It is infinite if there is none.
  double find_obstacle_distance(Index3 cell, double search_radius) const;

  /// The flags of `c_grid::Mesh`, for all of `layout`.
  exec::Buffer<std::uint32_t> make_flags(exec::Device& device, const exec::Layout& layout,
                                         WideStencils stencils) const;

private:
  std::uint32_t compute_flags(Index3 cell, WideStencils stencils) const;

  BoxGrid grid_;
  int level_count_;
  Box box_;
  std::vector<std::uint8_t> solid_;
};

} // namespace barocline::numerics
