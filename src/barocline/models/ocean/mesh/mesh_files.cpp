#include <barocline/models/ocean/mesh/mesh_files.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>

namespace barocline::ocean {
namespace {

/// Each list is separated by spaces, in order of precedence.
struct FieldNames {
  const char *key, *roms_names, *rectilinear_names, *standard_names;
};

constexpr std::array<FieldNames, 10> field_names{{
    {"forcing.u", "u", "uo",
     "eastward_sea_water_velocity sea_water_x_velocity surface_eastward_sea_water_velocity "
     "surface_sea_water_x_velocity surface_geostrophic_eastward_sea_water_velocity"},
    {"forcing.v", "v", "vo",
     "northward_sea_water_velocity sea_water_y_velocity surface_northward_sea_water_velocity "
     "surface_sea_water_y_velocity surface_geostrophic_northward_sea_water_velocity"},
    // ROMS's w is the true vertical velocity; the flow through its levels is omega.
    {"forcing.w", "omega", "wo", "upward_sea_water_velocity"},
    {"forcing.ssh", "zeta", "zos", "sea_surface_height_above_geoid"},
    {"forcing.diffusivity", "AKt AKs", "",
     "ocean_vertical_tracer_diffusivity ocean_vertical_heat_diffusivity "
     "ocean_vertical_diffusivity"},
    {"forcing.temperature", "temp", "thetao",
     "sea_water_potential_temperature sea_water_conservative_temperature sea_water_temperature"},
    {"forcing.salinity", "salt", "so", "sea_water_salinity sea_water_practical_salinity"},
    {"forcing.light", "swrad radsw", "",
     "net_downward_shortwave_flux_at_sea_water_surface surface_net_downward_shortwave_flux"},
    {"forcing.wind", "", "", "wind_speed"},
    {"forcing.ice", "aice Aice", "", "sea_ice_area_fraction"},
}};

} // namespace

FilePaths find_key_files(const io::Setting<std::vector<std::string>>& patterns) try {
  return patterns.is_default ? FilePaths() : io::find_files(*patterns);
} catch (const InputError& error) {
  patterns.reject(error.what());
}

VariableNames::VariableNames(MeshFormat format, const FilePaths& files) {
  if (format == MeshFormat::roms)
    for (const FieldNames& field : field_names)
      names_by_key_[field.key] = io::split(field.roms_names, " ");
  if (format != MeshFormat::rectilinear) return;

  std::map<std::string, std::string> names_by_standard_name;
  for (const std::filesystem::path& path : files) {
    const io::NetcdfFile file(path, io::NetcdfFile::Mode::read);
    for (int id = 0; id < file.count_variables(); ++id) {
      names_by_standard_name.try_emplace(file.find_text(id, "standard_name"),
                                         file.get_variable_name(id));
      first_files_by_name_.try_emplace(file.get_variable_name(id), path);
    }
  }
  for (const FieldNames& field : field_names) {
    std::vector<std::string>& names = names_by_key_[field.key];
    names = io::split(field.rectilinear_names, " ");
    for (const std::string& standard_name : io::split(field.standard_names, " "))
      if (const auto found = names_by_standard_name.find(standard_name);
          found != names_by_standard_name.end() && !std::ranges::contains(names, found->second))
        names.push_back(found->second);
  }
}

std::vector<std::string> VariableNames::list_names(const std::string& key) const {
  const auto found = names_by_key_.find(key);
  return found != names_by_key_.end() ? found->second : std::vector<std::string>{};
}

std::optional<io::RecordData>
VariableNames::find_field(const std::vector<std::string>& names) const {
  for (const std::string& name : names)
    if (const auto found = first_files_by_name_.find(name); found != first_files_by_name_.end())
      return find_first_record(found->second, {name});
  return {};
}

std::optional<io::RecordData> find_first_record(const std::filesystem::path& file,
                                                const std::vector<std::string>& names) {
  std::vector<io::Record> records = io::Dataset({file}, names).find_records(names);
  if (records.empty()) return {};
  return std::move(records.front().data);
}

std::optional<MeshFormat> detect_mesh_format(const FilePaths& files) {
  for (const std::filesystem::path& path : files) {
    const io::NetcdfFile file(path, io::NetcdfFile::Mode::read);
    if (file.find_variable("e1t")) return MeshFormat::nemo;
    if (file.find_variable("pm") && file.find_variable("pn")) return MeshFormat::roms;
  }
  return {};
}

} // namespace barocline::ocean
