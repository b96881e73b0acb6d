#include <barocline/models/les/palm/convert.hpp>

#include <barocline/core/text.hpp>
#include <barocline/models/les/palm/conversion.hpp>
#include <barocline/models/les/process_list.hpp>

namespace barocline::les::palm {
namespace {

bool is_palm_file(const std::filesystem::path& path, const std::string& text) {
  if (io::to_lower_case(path.extension().string()) == ".toml" ||
      std::filesystem::is_directory(path))
    return false;
  const std::string lower = io::to_lower_case(text);
  return io::to_lower_case(path.stem().string()).ends_with("_p3d") ||
         lower.contains("&initialization_parameters") || lower.contains("&inipar");
}

} // namespace

std::optional<std::string> convert_p3d_file(const std::filesystem::path& path,
                                            const std::string& text,
                                            const std::vector<std::string>& /*overrides*/) {
  if (!is_palm_file(path, text)) return {};
  Conversion file(path);
  file.set_key("model", "les");
  file.set_key("description", "From PALM's " + path.filename().string());
  if (!file.get_nest_suffix().empty()) file.missing.insert("nesting");
  if (classify_groups(io::read_namelist(text, path), file))
    for (const auto step :
         {classify_parameters, translate_grid, translate_topography, translate_site,
          translate_dynamics, translate_scalars, translate_output, list_differences})
      file.try_step([&] { step(file); });
  run::validate_draft(file, path, "les", make_schema(), file);
  run::store_unsupported_features(file, "palm", file);
  return file.get_toml();
}

} // namespace barocline::les::palm
