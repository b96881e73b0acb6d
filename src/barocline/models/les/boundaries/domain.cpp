#include <barocline/models/les/boundaries/domain.hpp>

#include <barocline/grid/vertical_coordinate.hpp>
#include <barocline/models/les/boundaries/read_file.hpp>
#include <barocline/models/les/palm/solid_cells.hpp>

#include <fmt/format.h>
#include <omp.h>

namespace barocline::les {
namespace {

void check_heights_increase(const std::vector<double>& heights, const io::KeyOrigin& origin) {
  for (std::size_t n = 1; n < heights.size(); ++n)
    if (!(heights[n] > heights[n - 1]))
      origin.reject(
          fmt::format("expected heights that increase up to domain.lz, got {:g} m after {:g} m",
                      heights[n], heights[n - 1]));
}

using ObstacleSource = numerics::Obstacles::Source;
using numerics::SolidMask;

/// A source opens its file for each part that it reads, so that no file stays locked during a run.
ObstacleSource make_driver_source(const Config& config, const numerics::BoxGrid& grid) {
  const io::Setting<std::optional<std::string>>& setting = config.obstacles.driver;
  palm::TerrainSummary terrain;
  read_optional_file(setting, [&](const std::string& path) {
    const palm::StaticDriver driver(path, grid);
    if (!driver.has_topography())
      throw InputError(
          "expected one of the variables zt, buildings_2d and buildings_3d, got none in " + path);
    terrain = palm::summarize_terrain(driver);
  });
  return [&config, &setting, &grid, terrain = std::move(terrain)](const exec::Box& columns,
                                                                  SolidMask& mask) {
    read_optional_file(setting, [&](const std::string& path) {
      palm::visit_solid_cells(palm::StaticDriver(path, grid), terrain, config.conventions, columns,
                              [&](Index3 cell) { mask.add_cell(cell); });
    });
  };
}

ObstacleSource make_height_map_source(const ObstacleConfig& config, const numerics::BoxGrid& grid) {
  return [&config, &grid](const exec::Box& columns, SolidMask& mask) {
    read_optional_file(config.height_map, [&](const std::string& path) {
      std::vector<double> heights = palm::read_height_map(path, grid, columns);
      for (double& height : heights) height += *config.height_map_offset;
      mask.add_heights(columns, heights, grid);
    });
  };
}

ObstacleSource make_height_source(const io::FieldInput& input, const numerics::BoxGrid& grid) {
  return [source = io::FieldSource(input, grid), &grid](const exec::Box& columns, SolidMask& mask) {
    std::vector<double> heights;
    source.sample(columns, omp_get_max_threads(), heights);
    mask.add_heights(columns, heights, grid);
  };
}

ObstacleSource make_mask_source(const io::FieldInput& input, const numerics::BoxGrid& grid) {
  return [source = io::FieldSource(input, grid), &grid](exec::Box box, SolidMask& mask) {
    box.cells.z = grid.cells.z;
    std::vector<double> values;
    for (const exec::Box& slab : numerics::slabs_of(box)) {
      source.sample(slab, omp_get_max_threads(), values);
      for (std::int64_t n = 0; n < std::ssize(values); ++n)
        if (values[n] > 0.5) mask.add_cell(slab.get_cell(n));
    }
  };
}

} // namespace

numerics::BoxGrid make_grid(const GridConfig& config) {
  numerics::BoxGrid grid{{config.nx, config.ny, config.nz}, {config.lx, config.ly, config.lz}};
  if (exec::volume({grid.cells.x, grid.cells.y, 1}) > 1 << 30)
    config.nx.reject(fmt::format("expected at most 2^30 cells on a level, got {} x {}",
                                 grid.cells.x, grid.cells.y));
  const double top = config.lz;
  if (const auto& centres = *config.centres) {
    if (config.stretch) config.centres.reject("expected either this key or grid.stretch, got both");
    if (centres->empty()) config.centres.reject("expected at least one height, got an empty list");
    grid.heights = numerics::make_heights_from_centres(*centres, config.nz, top);
    check_heights_increase(grid.heights, config.centres);
  } else if (config.stretch) {
    const io::FieldInput& stretch = *config.stretch;
    const auto map_height = [&](double height) { return stretch({.z = height}); };
    if (!(std::abs(map_height(0)) + std::abs(map_height(top) - top) <= 1e-9 * top))
      stretch.reject(fmt::format("expected 0 at z = 0 and {0:g} at z = {0:g}, got {1:g} and {2:g}",
                                 top, map_height(0), map_height(top)));
    grid.heights = numerics::make_stretched_heights(map_height, config.nz, top);
    check_heights_increase(grid.heights, stretch);
  }
  return grid;
}

void add_obstacles(const Config& config, FlowSetup& setup) {
  const ObstacleConfig& sources = config.obstacles;
  const numerics::BoxGrid& grid = setup.grid;
  // A restart of a format-1 run sets the offset to 0 explicitly.
  sources.height_map_offset.require_default_unless(sources.height_map->has_value() ||
                                                       *sources.height_map_offset == 0,
                                                   "without obstacles.height_map");
  setup.declares_obstacles =
      sources.height || sources.mask || *sources.driver || *sources.height_map;

  std::vector<ObstacleSource> readers;
  if (*sources.driver) readers.push_back(make_driver_source(config, grid));
  if (*sources.height_map) readers.push_back(make_height_map_source(sources, grid));
  if (sources.height) readers.push_back(make_height_source(*sources.height, grid));
  if (sources.mask) readers.push_back(make_mask_source(*sources.mask, grid));
  std::optional<numerics::HoleFilter> hole_filter;
  if (sources.fills_holes)
    hole_filter = config.conventions == palm::Conventions::palm ? numerics::HoleFilter::palm
                                                                : numerics::HoleFilter::format_1;
  setup.obstacles = numerics::Obstacles(grid.cells, std::move(readers), hole_filter);
  if (std::ranges::max(setup.obstacles.get_open_point_counts(centred)) == 0)
    io::KeyOrigin{"obstacles", sources.driver.origin}.reject(
        "expected at least one fluid cell, got obstacles that fill the whole domain");
}

} // namespace barocline::les
