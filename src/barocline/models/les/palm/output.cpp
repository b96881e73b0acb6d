// PALM's output requests.

#include <barocline/core/text.hpp>
#include <barocline/models/les/palm/conversion.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace barocline::les::palm {
namespace {

using Names = std::vector<std::string>;

/// Maps the names of PALM's fields that exist in the case to Barocline's names.
std::map<std::string, std::string> make_field_name_map(Conversion& file) {
  std::map<std::string, std::string> fields{
      {"u", "u"},         {"v", "v"},      {"w", "w"},          {"p", "p"},
      {"theta", "theta"}, {"pt", "theta"}, {"km", "viscosity"}, {"kh", "diffusivity"}};
  if (file.get_number("km_constant", -1) == -1) fields.emplace("e", "e");
  if (file.get_flag("passive_scalar", false)) fields.emplace("s", "s");
  return fields;
}

/// Returns the interval `name` in s, or `inherited` if it is not set.
double get_interval(Conversion& file, const std::string& name, double inherited) {
  return std::max(file.get_number(name, inherited), every_step_interval);
}

/// Sets the positions of the sections, and returns the suffixes of their variable names.
Names translate_planes(Conversion& file, const std::string& plane) {
  const std::string axis = plane == "xy" ? "z" : (plane == "xz" ? "y" : "x");
  const std::string name = "section_" + plane;
  std::vector<double> positions = file.get_list<double>(name + "_m", -unset_value);
  std::erase(positions, -unset_value);
  Names suffixes;
  for (const int index : file.get_list<int>(name, -9999)) {
    if (index == -9999 || !file.has_grid()) continue;
    if (index == -1) {
      suffixes = {fmt::format("_{}mean", axis)};
      continue;
    }
    const int last = axis == "z" ? static_cast<int>(file.centres.size()) + 1
                                 : file.get_required<int>(fmt::format("n{}", axis));
    if (index < 0 || index > last) {
      file.report_error(name, fmt::format("expected indices from -1 to {}, got {}", last, index));
      continue;
    }
    // A quarter of a cell from the centre, so that the face with the same index is nearest too.
    const int k = std::min(index, last - 1);
    if (axis != "z")
      positions.push_back((index + 0.25) * file.get_number(fmt::format("d{}", axis), 1));
    else positions.push_back(k == 0 ? 0 : (file.centres[k - 1] + file.faces[k]) / 2);
  }
  if (positions.empty()) return suffixes;
  file.set_key("sections." + axis, positions);
  suffixes.push_back('_' + plane);
  return suffixes;
}

void set_times(Conversion& file, const std::string& group, double interval, double start_time) {
  if (interval < unset_value) file.set_key(group + ".interval", interval);
  file.set_key(group + ".start", start_time);
}

void set_window(Conversion& file, const std::string& group, double window, double sampling) {
  file.set_key(group + ".window", window);
  if (sampling > 0) file.set_key(group + ".sample_interval", sampling);
}

void translate_fields(Conversion& file) {
  const auto fields = make_field_name_map(file);
  std::map<std::string, Names> suffixes{{"", {""}}};
  for (const char* plane : {"xy", "xz", "yz"}) suffixes[plane] = translate_planes(file, plane);
  const double default_interval = file.get_number("dt_data_output", unset_value);
  const double start_time = file.get_number("skip_time_data_output", 0);
  const double mean_interval = get_interval(file, "dt_data_output_av", default_interval);

  Names volumes;
  Names sections;
  Names means;
  std::set<std::pair<double, double>> section_times;
  for (const std::string& request : file.get_list<std::string>("data_output")) {
    Names tokens = io::split(io::to_lower_case(request), "_ ");
    if (tokens.empty()) continue;
    const bool is_mean = std::erase(tokens, "av") > 0;
    const std::string plane = tokens.size() == 2 ? tokens[1] : "";
    if (tokens.empty() || tokens.size() > 2 || !fields.contains(tokens[0]) ||
        suffixes[plane].empty() || (is_mean && mean_interval >= unset_value)) {
      file.not_written.insert(request);
      continue;
    }
    for (const std::string& suffix : suffixes[plane])
      (is_mean ? means : (plane.empty() ? volumes : sections))
          .push_back(fields.at(tokens[0]) + suffix);
    if (!is_mean && !plane.empty())
      section_times.emplace(get_interval(file, "dt_do2d_" + plane, default_interval),
                            file.get_number("skip_time_do2d_" + plane, start_time));
    if (tokens[0] == "p") file.add_difference("data_output: p is in m2 s-2, where PALM's is in Pa");
  }
  if (!volumes.empty()) {
    file.set_key("output.variables", volumes);
    set_times(file, "output", get_interval(file, "dt_do3d", default_interval),
              file.get_number("skip_time_do3d", start_time));
  }
  if (!sections.empty()) {
    file.set_key("sections.variables", sections);
    set_times(file, "sections", section_times.begin()->first, section_times.begin()->second);
    if (section_times.size() > 1)
      file.add_difference("dt_do2d_xy, dt_do2d_xz, dt_do2d_yz: all sections are written at the "
                          "shortest of these intervals");
  }
  if (means.empty()) return;
  file.set_key("means.variables", means);
  set_times(file, "means", mean_interval, file.get_number("skip_time_data_output_av", start_time));
  set_window(file, "means", get_interval(file, "averaging_interval", 0),
             file.get_number("dt_averaging_input", 0));
}

void translate_statistics(Conversion& file) {
  static const Names written =
      io::split(R"(u v theta pt e km kh s u*2 v*2 w*2 theta*2 s*2 w*3 w"u" w*u* wu w"v" w*v* wv )"
                R"(w"theta" w*theta* wtheta w"s" w*s* ws)",
                " ");
  const Names profiles = file.get_list<std::string>("data_output_pr");
  for (const std::string& request : profiles)
    if (const std::string name =
            io::to_lower_case(request).erase(0, request.starts_with('#') ? 1 : 0);
        !name.empty() && !std::ranges::contains(written, name))
      file.not_written.insert("profile:" + name);

  const double profile_interval =
      profiles.empty()
          ? unset_value
          : get_interval(file, "dt_dopr", file.get_number("dt_data_output", unset_value));
  const double window =
      file.get_number("averaging_interval_pr", file.get_number("averaging_interval", 0));
  double series_interval = get_interval(file, "dt_dots", file.get_number("dt_run_control", 60));
  if (window > 0 && profile_interval < unset_value) {
    set_times(file, "mean_stats", profile_interval,
              file.get_number("skip_time_dopr", file.get_number("skip_time_data_output", 0)));
    set_window(file, "mean_stats", window,
               file.get_number("dt_averaging_input_pr", file.get_number("dt_averaging_input", 0)));
  } else {
    series_interval = std::min(series_interval, profile_interval);
  }
  file.set_key("output.stats_interval", series_interval);
}

} // namespace

void translate_output(Conversion& file) {
  translate_fields(file);
  translate_statistics(file);
  if (file.get_keyword("flux_output_mode", "") == "dynamic")
    file.add_difference("flux_output_mode: fluxes in the output are kinematic");
  if (const double interval = file.get_number("dt_restart", unset_value); interval < unset_value)
    file.set_key("checkpoint.interval", interval);
}

} // namespace barocline::les::palm
