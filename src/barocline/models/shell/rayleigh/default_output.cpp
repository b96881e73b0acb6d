// The part of a main_input's output that also goes to stats.nc, sections.nc and fields.nc, on
// Barocline's grid and under its own names.

#include <barocline/models/shell/rayleigh/default_output.hpp>

#include <barocline/models/shell/rayleigh/output_kinds.hpp>
#include <barocline/models/shell/rayleigh/quantity_codes.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::shell::rayleigh {
namespace {

using Names = std::vector<std::string>;

/// Appends the variables of the codes of output `kind` to `names`, each with `suffix`, and lowers
/// `steps` to the kind's frequency if there are any.
void add_default_variables(MainInput& file, const std::string& kind, Layout layout,
                           const char* suffix, Names& names, std::int64_t& steps) {
  const std::map<int, std::string> variables =
      list_default_variables(layout, file.is_boussinesq ? "temperature" : "entropy");
  const std::int64_t frequency = read_frequency(file, kind);
  for (const int code : file.get_list<int>(kind + "_values")) {
    if (!variables.contains(code) || (!file.is_magnetic && is_magnetic_code(code))) continue;
    names.push_back(variables.at(code) + suffix);
    if (steps != 0 && steps != frequency)
      file.add_difference("output: stats.nc and sections.nc each have several of Rayleigh's kinds, "
                          "at the shortest of their intervals");
    steps = steps == 0 ? frequency : std::min(steps, frequency);
    if (code == 1935 || code == 2001)
      file.add_difference(fmt::format(
          "quantity code {}: {} is the outward energy flux; Rayleigh's points inward{}", code,
          variables.at(code), code == 2001 ? " and lacks the Lorentz coefficient" : ""));
  }
}

/// Converts Rayleigh's grid indices `name`, or normalised positions `<name>_nrm`, to coordinates. A
/// negative entry ends an inclusive range.
std::vector<double> read_plane_positions(MainInput& file, const std::string& name, int count,
                                         const std::function<double(int)>& get_coordinate) {
  const auto [low, high] = std::minmax({get_coordinate(1), get_coordinate(count)});
  std::vector<double> positions;
  const auto add_position = [&](double position, bool ends_range) {
    constexpr std::size_t max_plane_count = 30000; // more than any grid has
    if (positions.size() > max_plane_count) return;
    const double range_start = ends_range && !positions.empty() ? positions.back() : position;
    for (int n = 1; n <= count && range_start != position; ++n)
      if ((get_coordinate(n) - range_start) * (position - get_coordinate(n)) > 0)
        positions.push_back(get_coordinate(n));
    positions.push_back(position);
    if (positions.size() > max_plane_count)
      file.report_error(name, fmt::format("expected at most {} planes, got {}", max_plane_count,
                                          positions.size()));
  };
  for (const double fraction : file.get_list<double>(name + "_nrm"))
    if (std::abs(fraction) < 2)
      add_position(std::lerp(low, high, std::min(std::abs(fraction), 1.0)), fraction < 0);
  if (file.has(name + "_nrm")) return positions;
  for (const int index : file.get_list<int>(name))
    if (index != -1 && index != 0 && index >= -count && index <= count)
      add_position(get_coordinate(std::abs(index)), index < 0);
  return positions;
}

} // namespace

std::int64_t read_frequency(MainInput& file, const std::string& kind) {
  return std::max(1, file.get_value(kind + "_frequency", 90000000));
}

void translate_default_output(MainInput& file, const std::vector<double>& radii) {
  Names statistics;
  std::int64_t statistic_steps = 0;
  add_default_variables(file, "globalavg", Layout::volume_means, "", statistics, statistic_steps);
  add_default_variables(file, "shellavg", Layout::sphere_moments, "", statistics, statistic_steps);
  if (!statistics.empty()) file.set_key("output.stats_steps", statistic_steps);

  Names fields, sections;
  std::int64_t field_steps = 0, section_steps = 0;
  add_default_variables(file, "full3d", Layout::volumes, "", fields, field_steps);
  if (!fields.empty()) {
    file.set_key("output.variables", fields);
    file.set_key("output.steps", field_steps);
  }
  for (const auto& [kind, suffix] : {std::pair{"shellslice", "_xy"},
                                     {"equatorial", "_xz"},
                                     {"meridional", "_yz"},
                                     {"azavg", "_xmean"}})
    add_default_variables(file, kind, Layout::volumes, suffix, sections, section_steps);
  if (sections.empty()) return;
  file.set_key("sections.variables", sections);
  file.set_key("sections.steps", section_steps);
  for (const auto& [key, positions] :
       {std::pair{"sections.z",
                  read_plane_positions(file, "shellslice_levels", static_cast<int>(radii.size()),
                                       [&](int k) { return radii[k - 1]; })},
        {"sections.x",
         read_plane_positions(file, "meridional_indices", 2 * file.latitude_count,
                              [&](int k) { return 180.0 * (k - 1) / file.latitude_count; })}})
    if (!positions.empty()) file.set_key(key, positions);
}

} // namespace barocline::shell::rayleigh
