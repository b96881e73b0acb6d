#include <barocline/models/les/palm/conversion.hpp>

#include <barocline/core/text.hpp>
#include <barocline/models/les/palm/driver.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::les::palm {

std::string Conversion::get_keyword(std::string_view name, const std::string& fallback) {
  return io::to_lower_case(io::trim(find_value<std::string>(name).value_or(fallback)));
}

std::string Conversion::get_choice(std::string_view name, const std::vector<std::string>& choices) {
  std::string value = get_keyword(name, choices.front());
  if (std::ranges::contains(choices, value)) return value;
  if (!value.empty())
    report_error(name, fmt::format("expected '{}', got '{}'", fmt::join(choices, "' or '"), value));
  return choices.front();
}

void Conversion::report_ignored(const std::string& name, std::string_view condition) {
  if (has(name) || surface_maps.contains(name))
    not_needed.insert(fmt::format("{} (PALM ignores it {})", name, condition));
}

std::string Conversion::get_nest_suffix() const {
  const std::string name = path_.stem();
  const std::size_t start = io::to_lower_case(name).rfind("_n");
  if (start == std::string::npos || start + 4 != name.size() ||
      io::parse_number<int>(name.substr(start + 2)) < 2)
    return "";
  const std::string parent = io::to_lower_case(name.substr(0, start));
  return parent.ends_with("_p3d") || parent.ends_with("_p3dr") || parent == "parin"
             ? name.substr(start)
             : "";
}

std::optional<std::filesystem::path>
Conversion::find_input_file(const std::string& suffix, const std::string& local_name) const {
  const std::string name = path_.filename();
  const std::string stem = name.starts_with("PARIN")
                               ? local_name
                               : name.substr(0, io::to_lower_case(name).rfind("_p3d")) + suffix;
  for (const char* extension : {"", ".nc", ".txt"})
    if (const auto file = path_.parent_path() / (stem + get_nest_suffix() + extension);
        exists(file))
      return absolute(file);
  return {};
}

double Conversion::compute_surface_density() {
  constexpr double gas_constant = 287;
  const double hectopascals = get_number("surface_pressure", 1013.25);
  if (hectopascals <= 0)
    reject("surface_pressure", fmt::format("expected a value > 0 hPa, got {}", hectopascals));
  const double temperature =
      get_number("pt_surface", 300) * std::pow(hectopascals / 1000, gas_constant / heat_capacity);
  return 100 * hectopascals / (gas_constant * temperature);
}

} // namespace barocline::les::palm
