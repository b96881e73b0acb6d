#pragma once
// PALM's files of terrain, buildings and surface properties.

#include <barocline/grid/column_window.hpp>
#include <barocline/io/netcdf/netcdf.hpp>

#include <filesystem>

namespace barocline::io {
class CfVariable;
}

namespace barocline::les::palm {

inline constexpr double heat_capacity = 1005; ///< of air in PALM, in J kg-1 K-1

/// A PALM static driver (`_static`). If its coordinates cover the domain, its resolution may differ
/// from the grid's, with nearest-neighbour resampling. `columns` is a box of one level inside the
/// grid. The functions throw InputError.
class StaticDriver {
public:
  /// `grid` must outlive the driver.
  StaticDriver(const std::filesystem::path& path, const numerics::BoxGrid& grid);

  const std::string& get_path() const { return path_; }
  const numerics::BoxGrid& get_grid() const { return grid_; }
  bool has_variable(const std::string& name) const { return file_.find_variable(name).has_value(); }
  /// Whether it contains zt, buildings_2d or buildings_3d.
  bool has_topography() const;
  /// Whether the horizontal shape of variable `name` differs from the grid's.
  bool is_resampled(const std::string& name) const;

  /// Returns one value for each of `columns`, NaN where missing, converted to `unit` unless that is
  /// null. Returns an empty vector if the file has no variable `name`.
  std::vector<double> read_map(const std::string& name, const exec::Box& columns,
                               const char* unit = nullptr) const;

  struct Voxels {
    /// Heights above the local ground, in m: 0, followed by the cell centres.
    std::vector<double> heights;
    /// For each height, whether each of the requested columns is inside a building.
    std::vector<std::vector<bool>> layers;
  };
  /// Reads the variable buildings_3d.
  Voxels read_voxels(const exec::Box& columns) const;

private:
  io::CfVariable open_variable(const std::string& name, bool has_levels) const;
  std::vector<double> read_plane(const io::CfVariable& variable, int level,
                                 const exec::Box& columns) const;
  /// Throws InputError if a level of the file has no value and declares no fill value.
  void check_has_values(const io::CfVariable& variable, int level) const;

  io::NetcdfFile file_;
  std::string path_;
  const numerics::BoxGrid& grid_;
};

/// Reads the heights of a `_topo` file in `columns`, in m, with x fastest and y increasing. Throws
/// InputError.
std::vector<double> read_height_map(const std::filesystem::path& path,
                                    const numerics::BoxGrid& grid, const exec::Box& columns);

} // namespace barocline::les::palm
