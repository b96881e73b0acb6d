#include <barocline/models/shell/rayleigh/output_kinds.hpp>

#include <barocline/config/parameter_group.hpp>
#include <barocline/models/shell/rayleigh/quantity_codes.hpp>

namespace barocline::shell::rayleigh {
namespace {

io::ParameterGroup<ExportParameters> make_export_group() {
  using Group = ExportParameters;
  const io::ParameterGroup<Group::Directory> directory{
      {&Group::Directory::name, io::member_name},
      {&Group::Directory::record_count,
       {.name = "nrec",
        .fallback = "1",
        .range = {1, 1e9},
        .help = "Number of records in each file that an export writes to the directory of this "
                "name, such as G_Avgs."}}};
  return {
      {&Group::first_iteration,
       {.name = "rayleigh.first_iteration",
        .range = {1, 2e9},
        .help =
            "Iteration number that an export gives to the initial state. If not set, it is 1."}},
      {&Group::radii,
       {.name = "rayleigh.radii",
        .range = io::positive,
        .help = "Radii of Rayleigh's grid in descending order, for an export. If not set, those of "
                "the run are used."}},
      {&Group::latitude_count,
       {.name = "rayleigh.n_theta",
        .range = {1, 16384},
        .help = "Number of latitudes of Rayleigh's grid, for an export. If not set, that of the "
                "run is used."}},
      {&Group::directories, directory, "rayleigh.output"}};
}

} // namespace

std::vector<std::string> OutputKind::list_part_suffixes() const {
  if (layout == Layout::spectra || layout == Layout::modes) return {"_real", "_imag"};
  return {""};
}

std::string OutputKind::get_variable_name(int code) const {
  return get_quantity_name(code) + (layout == Layout::volumes ? "" : std::string("_") + prefix);
}

io::Schema make_export_schema() {
  io::Schema schema = make_export_group().make_schema();
  for (io::Key& key : schema) key.may_change_on_restart = true;
  return schema;
}

ExportParameters parse_export_parameters(const io::Case& settings) {
  return make_export_group().parse_config(settings);
}

std::map<int, std::string> list_default_variables(Layout layout, const std::string& thermal_name) {
  std::map<int, std::string> names;
  const auto add_components = [&](int first_code, const std::string& name, int step = 1) {
    for (int n = 0; const char* suffix : {"_r", "_theta", "_phi"})
      names[first_code + step * n++] = name + suffix;
  };
  for (const auto& [code, name] :
       {std::pair{401, std::string("kinetic_energy")}, {1101, "magnetic_energy"}}) {
    names[code] = layout == Layout::sphere_moments ? name + "_profile" : name;
    if (layout != Layout::sphere_moments) add_components(code + 1, name);
    if (layout == Layout::volume_means)
      names.insert({{code + 4, name + "_axisymmetric"},
                    {code + 7, name + "_zonal"},
                    {code + 8, name + "_nonaxisymmetric"}});
  }
  if (layout == Layout::volume_means) {
    names[501] = thermal_name + "_mean";
    return names;
  }
  names.insert({{1440, "convective_flux"},
                {1470, "conductive_flux"},
                {1923, "kinetic_flux"},
                {1935, "viscous_flux"},
                {2001, "poynting_flux"}});
  if (layout == Layout::sphere_moments) {
    names.insert({{501, thermal_name + "_profile"}, {1433, "heating_flux"}});
    return names;
  }
  names.insert({{501, thermal_name}, {507, thermal_name + "_slope"}});
  add_components(1, "u");
  add_components(201, "mass_flux");
  add_components(301, "vorticity");
  add_components(801, "b");
  add_components(1001, "curl_b", 3);
  return names;
}

} // namespace barocline::shell::rayleigh
