#pragma once

#include <barocline/config/parameter_group.hpp>
#include <barocline/io/input/field_input.hpp>

namespace barocline::ocean {

enum class BoundaryDetection : std::uint8_t { automatic, closed };
enum class DomainShape : std::uint8_t { sphere, plane };

/// The keys mesh.*, and the keys grid.* and domain.* of a generated mesh.
struct MeshConfig {
  io::Setting<std::vector<std::string>> files, topology;
  io::FieldInput open_mask;
  io::Setting<BoundaryDetection> floor;
  BoundaryDetection rim{};

  io::Setting<int> nx, ny, nz;
  io::Setting<DomainShape> shape;
  io::Setting<std::array<double, 2>> x_range, y_range; ///< in degrees; in m on a plane
  io::Setting<double> depth;                           ///< in m
  io::Setting<double> stretch_ratio;
  io::FieldInput bathymetry; ///< in m

  /// Whether the mesh is read, from `files` or else from the files of the currents.
  bool has_files() const {
    return !files.is_default || (nx.is_default && ny.is_default && nz.is_default &&
                                 x_range.is_default && y_range.is_default && depth.is_default);
  }
};

io::ParameterGroup<MeshConfig> make_mesh_parameters();

} // namespace barocline::ocean
