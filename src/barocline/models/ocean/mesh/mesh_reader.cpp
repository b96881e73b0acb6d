#include <barocline/models/ocean/mesh/mesh_reader.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/io/input/input_keys.hpp>
#include <barocline/models/ocean/mesh/nemo.hpp>
#include <barocline/models/ocean/mesh/rectilinear.hpp>
#include <barocline/models/ocean/mesh/roms.hpp>

namespace barocline::ocean {
namespace {

/// Calls `action`, and attributes any InputError to `key`.
auto attribute_mesh_errors(const io::KeyOrigin& key, const auto& action) try {
  return action();
} catch (const InputError& error) {
  key.reject(error.what());
}

/// The files that `forcing.u`, `forcing.v` and `forcing.files` name.
struct CurrentFiles {
  std::vector<std::pair<io::KeyOrigin, std::vector<std::string>>> patterns;
  std::array<std::string, 2> velocity_names; ///< empty unless the key names a variable

  explicit CurrentFiles(const io::Case& settings) {
    for (std::size_t n = 0; const char* key : {"forcing.u", "forcing.v"}) {
      if (const auto* source = std::get_if<io::FileVariable>(settings.find_value(key));
          source != nullptr && !io::is_text_table(source->file)) {
        velocity_names.at(n) = source->variable;
        patterns.push_back({settings.get_origin(key), {source->file}});
      }
      ++n;
    }
    if (!settings.is_default("forcing.files"))
      patterns.emplace_back(settings.get_origin("forcing.files"),
                            settings.get<std::vector<std::string>>("forcing.files"));
  }

  FilePaths list_files() const {
    FilePaths files;
    for (const auto& entry : patterns)
      files.append_range(
          attribute_mesh_errors(entry.first, [&] { return io::find_files(entry.second); }));
    return files;
  }
};

} // namespace

void read_mesh(const io::Case& settings, const MeshConfig& config, Mesh& mesh) {
  const CurrentFiles currents(settings);
  const bool has_mesh_files = !config.files.is_default;
  if (!has_mesh_files && currents.patterns.empty())
    config.files.reject("expected mesh files, or the keys grid.* and domain.*, got neither");
  const io::KeyOrigin key = has_mesh_files ? config.files : currents.patterns.back().first;
  FilePaths files = has_mesh_files ? find_key_files(config.files) : currents.list_files();
  mesh.format = attribute_mesh_errors(key, [&] {
    if (const auto format = detect_mesh_format(files)) return *format;
    return has_mesh_files && !has_rectilinear_currents(files) ? MeshFormat::nemo
                                                              : MeshFormat::rectilinear;
  });
  // A grid file of ROMS has no vertical coordinate.
  if (mesh.format == MeshFormat::roms && has_mesh_files) files.append_range(currents.list_files());
  attribute_mesh_errors(key, [&] {
    if (mesh.format == MeshFormat::roms) read_roms_mesh(files, mesh);
    else if (mesh.format == MeshFormat::rectilinear)
      read_rectilinear_mesh(files, currents.velocity_names, mesh);
    else read_nemo_mesh(files, io::applies_metadata(settings), config.topology.is_default, mesh);
  });
  mesh.read_points = [key, read = mesh.read_points](MeshRegion& region, Point point) {
    attribute_mesh_errors(key, [&] { read(region, point); });
  };
  mesh.read_wet_levels = [key, read = mesh.read_wet_levels](MeshRegion& region) {
    attribute_mesh_errors(key, [&] { read(region); });
  };
}

} // namespace barocline::ocean
