#include <barocline/io/input/input_keys.hpp>

#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/netcdf.hpp>

#include <algorithm>
#include <array>

namespace barocline::io {
namespace {

/// The `units` of the variable that a key names; empty unless it is in a NetCDF file.
std::string read_file_unit(const Case& settings, const std::string& key) {
  const auto* source =
      settings.is_declared(key) ? std::get_if<FileVariable>(settings.find_value(key)) : nullptr;
  if (source == nullptr || is_text_table(source->file) || !applies_metadata(settings)) return {};
  if (!source->options.units.empty()) return source->options.units;
  const auto lock = NetcdfFile::lock_library();
  const NetcdfFile file(is_glob_pattern(source->file) ? find_files({source->file}).front().string()
                                                      : source->file,
                        NetcdfFile::Mode::read);
  const auto variable = file.find_variable(source->variable);
  return variable ? file.find_text(*variable, "units") : "";
}

} // namespace

bool is_text_table(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 6> extensions{".csv", ".tsv", ".txt",
                                                       ".dat", ".asc", ".tab"};
  return std::ranges::contains(extensions, to_lower_case(path.extension().string()));
}

bool applies_metadata(const Case& settings) {
  return !settings.is_declared("input.metadata") ||
         settings.find<std::string>("input.metadata") != "ignore";
}

ExpectedUnit get_tracer_unit(const Case& settings, const std::string& prefix, std::string factor) {
  ExpectedUnit expected{.unit = std::move(factor), .is_tracer_field = true};
  const std::string unit_key = prefix + "unit";
  const bool has_unit_key = settings.is_declared(unit_key);
  if (has_unit_key) expected.tracer_unit_key = unit_key;
  if (const std::string unit =
          has_unit_key ? settings.find<std::string>(unit_key).value_or("1") : "1";
      is_physical_unit(unit))
    expected.tracer_unit = unit;
  else if (const std::string initial = read_file_unit(settings, prefix + "initial");
           is_physical_unit(initial))
    expected.initial_unit = initial;
  return expected;
}

ExpectedUnit get_expected_unit(const Case& settings, const std::string& key) {
  static const std::map<std::string, std::string> tracer_factors{
      {"initial", ""},         {"boundary", ""},  {"nudge_to", ""},
      {"surface_flux", "m/s"}, {"rivers", "m/s"}, {"source", "1/s"}};
  const std::size_t suffix_start = key.rfind('.') + 1;
  if (const auto factor = tracer_factors.find(key.substr(suffix_start));
      factor != tracer_factors.end() &&
      (key.starts_with("tracers.") || key.starts_with("scalars.")))
    return get_tracer_unit(settings, key.substr(0, suffix_start), factor->second);
  const Key& declaration = settings.get_key(key);
  // A temperature whose default is 0 K is a perturbation.
  return {.unit = declaration.unit,
          .is_difference = declaration.unit == "K" && declaration.fallback == "0"};
}

} // namespace barocline::io
