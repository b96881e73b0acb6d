#include <barocline/models/les/palm/solid_cells.hpp>

#include <barocline/core/errors.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::les::palm {
namespace {

using exec::Axis;

constexpr double bridge_type = 7;

std::vector<double> read_terrain(const StaticDriver& driver, const exec::Box& columns) {
  std::vector<double> terrain = driver.read_map("zt", columns, "m");
  if (!std::ranges::all_of(terrain, [](double height) { return std::isfinite(height); }))
    throw InputError(fmt::format("zt in {} has cells without a value", driver.get_path()));
  return terrain;
}

/// The number of solid terrain levels in each of `columns`. The height `lowest` is at z = 0.
std::vector<int> count_terrain_levels(const StaticDriver& driver, const exec::Box& columns,
                                      double lowest) {
  const numerics::BoxGrid& grid = driver.get_grid();
  std::vector<int> levels(columns.size());
  const std::vector<double> terrain = read_terrain(driver, columns);
  for (std::size_t n = 0; n < terrain.size(); ++n)
    while (levels[n] < grid.cells.z && grid.get_centre(Axis::z, levels[n]) <= terrain[n] - lowest)
      ++levels[n];
  return levels;
}

/// The buildings of either buildings_3d or buildings_2d.
class Buildings {
public:
  Buildings(const StaticDriver& driver, Conventions conventions, const exec::Box& columns)
      : driver_(driver), columns_(columns), conventions_(conventions),
        is_3d_(driver.has_variable("buildings_3d")),
        heights_(is_3d_ ? std::vector<double>{} : driver.read_map("buildings_2d", columns, "m")),
        voxels_(is_3d_ ? driver.read_voxels(columns) : StaticDriver::Voxels{}),
        maps_by_index_(is_3d_ && conventions == Conventions::palm &&
                       matches_grid_levels(voxels_, driver.get_grid())) {}

  bool occupies_column(std::size_t column) const {
    if (!is_3d_) return !heights_.empty() && !std::isnan(heights_[column]);
    return std::ranges::any_of(voxels_.layers, [&](const auto& layer) { return layer[column]; });
  }

  /// Whether a level is inside a building that stands on `base` levels of terrain.
  bool contains(std::size_t column, int level, int base) const {
    const numerics::BoxGrid& grid = driver_.get_grid();
    const double height = grid.get_centre(Axis::z, level) - grid.get_face(Axis::z, base);
    if (!is_3d_) return height <= heights_[column];
    const auto& [z, layers] = voxels_;
    if (maps_by_index_) return level - base + 1 < std::ssize(z) && layers[level - base + 1][column];
    const auto above = std::lower_bound(z.begin() + 1, z.end(), height);
    if (above == z.end())
      return height - z.back() < (z.back() - z.rbegin()[1]) / 2 && layers.back()[column];
    const bool takes_lower = above - z.begin() > 1 && height - above[-1] < *above - height;
    return layers[above - z.begin() - (takes_lower ? 1 : 0)][column];
  }

  /// Raises the terrain under each building to its highest point there.
  void level_terrain(const TerrainSummary& terrain, std::vector<int>& levels) const {
    const std::vector<double> ids = read_ids();
    const std::vector<double> types = is_3d_ && conventions_ == Conventions::palm
                                          ? driver_.read_map("building_type", columns_)
                                          : std::vector<double>{};
    // PALM leaves the terrain under voxels that are a bridge or have no building_type.
    const auto is_levelled = [&](std::size_t n) {
      if (conventions_ == Conventions::format_1) return occupies_column(n);
      return !is_3d_ || (!types.empty() && types[n] != bridge_type);
    };
    for (std::size_t n = 0; n < ids.size(); ++n)
      if (!std::isnan(ids[n]) && is_levelled(n) && terrain.building_bases.contains(ids[n]))
        levels[n] = terrain.building_bases.at(ids[n]);
  }

private:
  std::vector<double> read_ids() const {
    if (!is_3d_ && heights_.empty()) return {};
    std::vector<double> ids = driver_.read_map("building_id", columns_);
    for (std::int64_t n = 0; n < exec::volume(columns_.cells); ++n)
      if (occupies_column(n) && (ids.empty() || std::isnan(ids[n])))
        throw InputError(fmt::format("{} has a building without a building_id at i = {}, j = {}",
                                     driver_.get_path(), columns_.get_cell(n).x,
                                     columns_.get_cell(n).y));
    return ids;
  }

  const StaticDriver& driver_;
  exec::Box columns_;
  Conventions conventions_;
  bool is_3d_;
  std::vector<double> heights_;
  StaticDriver::Voxels voxels_;
  /// PALM shifts the voxels up by whole levels, also on a stretched grid.
  bool maps_by_index_;
};

} // namespace

bool matches_grid_levels(const StaticDriver::Voxels& voxels, const numerics::BoxGrid& grid) {
  for (int k = 0; k < std::min(grid.cells.z, static_cast<int>(voxels.heights.size()) - 1); ++k)
    if (std::abs(voxels.heights[k + 1] - grid.get_centre(Axis::z, k)) >
        1e-3 * grid.get_thickness(k))
      return false;
  return true;
}

TerrainSummary summarize_terrain(const StaticDriver& driver) {
  if (!driver.has_variable("zt")) return {};
  const std::vector<exec::Box> bands = numerics::split_into_bands(driver.get_grid().cells);
  TerrainSummary terrain{HUGE_VAL, {}};
  for (const exec::Box& band : bands)
    terrain.min_height = std::min(terrain.min_height, std::ranges::min(read_terrain(driver, band)));
  if (!driver.has_variable("buildings_2d") && !driver.has_variable("buildings_3d")) return terrain;
  for (const exec::Box& band : bands) {
    const std::vector<int> levels = count_terrain_levels(driver, band, terrain.min_height);
    const std::vector<double> ids = driver.read_map("building_id", band);
    for (std::size_t n = 0; n < ids.size(); ++n)
      if (!std::isnan(ids[n]) && levels[n] > 0) {
        int& base = terrain.building_bases[ids[n]];
        base = std::max(base, levels[n]);
      }
  }
  return terrain;
}

void visit_solid_cells(const StaticDriver& driver, const TerrainSummary& terrain,
                       Conventions conventions, const exec::Box& columns,
                       const std::function<void(exec::Index3)>& visit) {
  const exec::Index3 cells = driver.get_grid().cells;
  const Buildings buildings(driver, conventions, columns);
  std::vector<int> base = count_terrain_levels(driver, columns, terrain.min_height);
  buildings.level_terrain(terrain, base);
  for (std::int64_t n = 0; n < std::ssize(base); ++n) {
    const int top = buildings.occupies_column(n) ? cells.z : base[n];
    for (exec::Index3 cell = columns.get_cell(n); cell.z < top; ++cell.z)
      if (cell.z < base[n] || buildings.contains(n, cell.z, base[n])) visit(cell);
  }
}

} // namespace barocline::les::palm
