#include <barocline/models/ocean/mesh/mesh_factory.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/inputs/mesh_input.hpp>
#include <barocline/models/ocean/mesh/mesh_reader.hpp>

#include <fmt/format.h>
#include <numbers>

namespace barocline::ocean {
namespace {

/// `mesh.topology` overrides the topology that is read or inferred from the files.
void apply_topology(const io::Setting<std::vector<std::string>>& options, Topology& topology) {
  if (!options.is_default) topology = {topology.nx, topology.ny};
  for (const std::string& text : *options) {
    const std::string option = io::to_lower_case(text);
    if (option == "periodic_x") topology.periodic_x = true;
    else if (option == "periodic_y") topology.periodic_y = true;
    else if (option == "fold_t") topology.fold = Topology::Fold::t_pivot;
    else if (option == "fold_f") topology.fold = Topology::Fold::f_pivot;
    else if (option == "halos") topology.has_halos = true;
    else if (option == "mirror") topology.is_mirrored = true;
    else if (option != "closed")
      options.reject(
          "expected closed, periodic_x, periodic_y, fold_t, fold_f, halos or mirror, got " + text);
  }
  const bool has_fold = topology.fold != Topology::Fold::none;
  if (topology.periodic_y && (has_fold || topology.is_mirrored))
    options.reject("expected no fold or mirror with periodic_y, got both");
  const int min_nx = topology.has_halos || has_fold ? 3 : 1;
  const int min_ny =
      has_fold || topology.is_mirrored || (topology.has_halos && topology.periodic_y) ? 4 : 1;
  if (topology.nx < min_nx || topology.ny < min_ny)
    options.reject(
        fmt::format("expected at least {} x {} columns for the halos, fold or mirror, got {} x {}",
                    min_nx, min_ny, topology.nx, topology.ny));
  if (has_fold && topology.nx % 2 != 0)
    options.reject(
        fmt::format("expected an even number of columns with a fold, got {}", topology.nx));
}

/// Adds an update that calls `apply(column, value)` with the value of `input` in each wet column.
void add_input_update(const io::Case& settings, const io::FieldInput& input, Mesh& mesh,
                      std::function<void(MeshColumn&, double)> apply) {
  mesh.add_update([source = MeshInput(settings, input.key, mesh, {.is_2d = true}),
                   apply = std::move(apply)](MeshRegion& region) {
    CellSubset subset{.region = &region};
    region.for_each_column([&](int i, int j, const MeshColumn& column) {
      if (column.is_wet()) subset.add_segment({i, j, 0, 1, 0, 0, 0});
    });
    const std::vector<double> values = source.sample_values(subset, MissingValuePolicy::zero);
    for (const ColumnSegment& segment : subset.segments)
      apply(region.get_column(segment.i, segment.j), values[segment.first_value]);
  });
}

/// Marks duplicate columns as dry, so that each wet column is stored once.
void remove_duplicates(MeshRegion& region) {
  const Topology& topology = region.mesh->topology;
  region.for_each_column([&](int i, int j, MeshColumn& column) {
    if (!column.is_wet() || !topology.is_original(i, j)) column.top = column.bottom = 0;
    // Half of the equatorial row belongs to the mirror image.
    if (topology.is_mirrored && j == 1)
      for (const Point point : {Point::t, Point::u}) column.get_point(point).e2 /= 2;
  });
}

void mark_open_columns(const io::Case& settings, const MeshConfig& config, Mesh& mesh) {
  const bool has_mask = !config.open_mask.is_default;
  if (has_mask)
    add_input_update(settings, config.open_mask, mesh,
                     [](MeshColumn& column, double mask) { column.is_open = mask != 0; });
  if (!config.has_files()) return;
  const bool detects_floor =
      *config.floor == BoundaryDetection::automatic && mesh.format != MeshFormat::roms;
  mesh.add_update([has_mask, detects_floor](MeshRegion& region) {
    region.for_each_column([&](int i, int j, MeshColumn& column) {
      if (!has_mask) column.is_open = column.is_wet() && region.mesh->is_at_edge(i, j, true);
      // The last level of a z-level model is land, so a wet cell there implies a truncated mesh.
      column.is_open_below = detects_floor && column.bottom == region.mesh->nz;
    });
  });
}

/// The level thicknesses form a geometric series.
void generate_levels(const MeshConfig& config, Mesh& mesh) {
  const double ratio = mesh.nz > 1 ? std::pow(*config.stretch_ratio, 1.0 / (mesh.nz - 1)) : 1;
  double sum = 0;
  for (int k = 0; k < mesh.nz; ++k) sum += std::pow(ratio, k);
  double top_depth = 0;
  for (int k = 0; k < mesh.nz; ++k) {
    const double thickness = *config.depth * std::pow(ratio, k) / sum;
    mesh.level_spacing.push_back(k == 0 ? thickness
                                        : (thickness + mesh.level_thickness.back()) / 2);
    mesh.level_thickness.push_back(thickness);
    mesh.level_depth.push_back(top_depth + thickness / 2);
    top_depth += thickness;
  }
}

void generate_points(const MeshConfig& config, Mesh& mesh) {
  constexpr double degree = std::numbers::pi / 180;
  const auto get_valid_range = [&](const io::Setting<std::array<double, 2>>& range,
                                   double max_degrees) {
    const auto [low, high] = *range;
    if (low >= high)
      range.reject(fmt::format("expected two increasing numbers, got [{}, {}]", low, high));
    if (!mesh.is_plane && std::max(-low, high) > max_degrees)
      range.reject(
          fmt::format("expected values from -{0} to {0} degrees on a sphere, got [{1}, {2}]",
                      max_degrees, low, high));
    return *range;
  };
  const std::array x = get_valid_range(config.x_range, 720);
  const std::array y = get_valid_range(config.y_range, 90);
  const double dx = (x[1] - x[0]) / mesh.topology.nx;
  const double dy = (y[1] - y[0]) / mesh.topology.ny;
  mesh.read_points = [=, is_plane = mesh.is_plane](MeshRegion& region, Point point) {
    region.for_each_column([&](int i, int j, MeshColumn& column) {
      const double lat = y[0] + dy * (j + (point == Point::v ? 1 : 0.5));
      column.get_point(point) = {x[0] + dx * (i + (point == Point::u ? 1 : 0.5)), lat,
                                 is_plane ? dx
                                          : earth_radius * degree * dx * std::cos(lat * degree),
                                 is_plane ? dy : earth_radius * degree * dy};
    });
  };
}

/// Throws InputError unless `config` describes a generated mesh of a supported size.
Index3 get_generated_shape(const MeshConfig& config) {
  for (const io::KeyOrigin& key : std::initializer_list<io::KeyOrigin>{
           config.nx, config.ny, config.nz, config.depth, config.x_range, config.y_range})
    if (key.is_default) key.reject("expected a value, since mesh.files is not set, got none");
  const Index3 shape{config.nx, config.ny, config.nz};
  check_mesh_size(shape);
  return shape;
}

/// `shape` is that of the grid.* keys, or a coarser one.
void generate_mesh(const io::Case& settings, const MeshConfig& config, Index3 shape, Mesh& mesh) {
  mesh.topology = {shape.x, shape.y};
  mesh.nz = shape.z;
  mesh.is_plane = *config.shape == DomainShape::plane;
  mesh.coarsening_factor = {1.0 * *config.nx / shape.x, 1.0 * *config.ny / shape.y};
  generate_levels(config, mesh);
  generate_points(config, mesh);
  mesh.read_wet_levels = [](MeshRegion& region) {
    for (MeshColumn& column : region.columns) column.bottom = region.mesh->nz;
  };
  if (config.bathymetry.is_default) return;

  mesh.has_partial_steps = true;
  add_input_update(
      settings, config.bathymetry, mesh, [&mesh](MeshColumn& column, double remaining_depth) {
        // A thinner partial step would reduce the stable time step, and add little accuracy.
        constexpr double min_partial_step_fraction = 0.2;
        for (int& k = column.bottom = 0;
             k < mesh.nz && remaining_depth >= min_partial_step_fraction * mesh.level_thickness[k];
             ++k) {
          column.last_thickness = std::min(remaining_depth, mesh.level_thickness[k]);
          remaining_depth -= mesh.level_thickness[k];
        }
      });
}

} // namespace

double estimate_wet_cells(const io::Case& settings, const MeshConfig& config) {
  const Index3 shape = get_generated_shape(config);
  if (config.bathymetry.is_default) return static_cast<double>(exec::volume(shape));
  // Prime sample counts avoid aliasing with a periodic bathymetry.
  const Index3 coarse{std::min(shape.x, 251), std::min(shape.y, 241), shape.z};
  if (coarse == shape || config.bathymetry.find_expression() == nullptr) return 0;
  try {
    Mesh mesh;
    generate_mesh(settings, config, coarse, mesh);
    return static_cast<double>(mesh.get_summary().count_wet_cells()) * shape.x / coarse.x *
           shape.y / coarse.y;
  } catch (const InputError&) {
    return 0; // `make_mesh` validates the points of the full mesh, which differ from these
  }
}

std::shared_ptr<Mesh> make_mesh(const io::Case& settings, const MeshConfig& config,
                                const parallel::ExecutionResources* resources) {
  auto mesh = std::make_shared<Mesh>(resources);
  if (config.has_files()) read_mesh(settings, config, *mesh);
  else generate_mesh(settings, config, get_generated_shape(config), *mesh);
  apply_topology(config.topology, mesh->topology);
  if (mesh->format == MeshFormat::roms) mesh->topology.has_halos = true;
  mesh->add_update(remove_duplicates);
  mark_open_columns(settings, config, *mesh);
  if (mesh->get_summary().wet_column_count == 0) {
    const std::string problem = fmt::format("expected a wet cell in {}, got only land", mesh->name);
    if (config.has_files()) config.files.reject(problem);
    config.bathymetry.reject(problem);
  }
  return mesh;
}

} // namespace barocline::ocean
