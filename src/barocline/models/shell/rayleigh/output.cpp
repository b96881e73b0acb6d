// Converts each kind of output of a main_input to a reduction and a stream.

#include <barocline/models/shell/diagnostics/reductions.hpp>
#include <barocline/models/shell/rayleigh/default_output.hpp>
#include <barocline/models/shell/rayleigh/output_kinds.hpp>
#include <barocline/models/shell/rayleigh/quantity_codes.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::shell::rayleigh {
namespace {

/// Keys of a reduction, without its prefix.
using PositionKeys = std::map<std::string, io::Value>;

/// Older releases numbered some codes differently, and a file does not say which it is for.
void describe_code(MainInput& file, int code) {
  struct Renumbering {
    int old_code, code;
    const char *variable, *old_meaning;
  };
  for (const Renumbering& entry : {Renumbering{1431, 1433, "heating_flux", "viscous heating"},
                                   {1438, 1440, "convective_flux", "a part of that flux"},
                                   {1468, 1470, "conductive_flux", "its phi component"},
                                   {1922, 1923, "kinetic_flux", "its theta component"},
                                   {1934, 1935, "viscous_flux", "its theta component"}}) {
    if (code == entry.code)
      file.add_difference(
          fmt::format("quantity code {}: it is read as {}, as since Rayleigh 0.9.1; "
                      "in 0.9.0 it was {}",
                      code, entry.variable, entry.old_meaning));
    if (code == entry.old_code)
      file.add_difference(
          fmt::format("quantity code {}: in Rayleigh 0.9.0 it was {}, which is code "
                      "{} since 0.9.1; its present meaning is written",
                      code, entry.variable, entry.code));
  }
  if (code == 64)
    file.add_difference("quantity code 64: it is read as a second derivative of u_r; in early "
                        "versions of Rayleigh it was the thermal variable, which is now 501");
  if (std::ranges::contains(std::array{311, 323, 1913, 1922, 1945, 1948, 1951, 2804, 2805, 2806},
                            code))
    file.add_difference(fmt::format("quantity code {}: Rayleigh's formula does not match its "
                                    "definition; Barocline writes the defined quantity",
                                    code));
}

bool can_write_code(const MainInput& file, int code) {
  const std::optional<ScalarCode> scalar = find_scalar_of_code(code);
  return find_quantity_formula(get_quantity_name(code)) &&
         (file.is_magnetic || !is_magnetic_code(code)) &&
         (!scalar ||
          file.get_toml().contains("\nscalars." + get_converted_scalar_name(*scalar) + '.'));
}

/// The index of the point of `grid` whose position, scaled to the range 0 to 1, is nearest to
/// `fraction`. As in Rayleigh, it differs from `previous` unless that is the first.
int find_nearest_index(const std::vector<double>& grid, double fraction, int previous) {
  const auto [low, high] = std::ranges::minmax(grid);
  const auto compute_distance = [&](int index) {
    return std::abs((grid[index - 1] - low) / (high - low) - fraction);
  };
  int nearest = 1;
  for (int index = 2; index <= std::ssize(grid); ++index)
    if (index != previous && compute_distance(index) < compute_distance(nearest)) nearest = index;
  return nearest;
}

/// The values of `grid` at `indices`, which count from 1. A negative index ends an inclusive range.
/// Repeated indices, and those beyond the grid, are ignored.
std::vector<double> select_points(const std::vector<double>& grid,
                                  const std::vector<int>& indices) {
  const auto count = static_cast<int>(grid.size());
  std::vector<double> points;
  std::vector<bool> is_selected(count);
  for (int previous = 0; const int entry : indices) {
    const int last = std::abs(std::clamp(entry, -count, count + 1)),
              step = last < previous ? -1 : 1;
    for (int index = entry < 0 && previous > 0 ? previous : last; index != last + step;
         index += step)
      if (index >= 1 && index <= count && !is_selected[index - 1]) {
        is_selected[index - 1] = true;
        points.push_back(grid[index - 1]);
      }
    previous = last;
  }
  return points;
}

/// The points that the indices `name` select, in which -1 marks an unused entry.
std::vector<double> read_indexed_points(MainInput& file, const std::string& name,
                                        const std::vector<double>& grid) {
  std::vector<int> indices = file.get_list<int>(name);
  std::erase(indices, -1);
  return select_points(grid, indices);
}

/// The points that `<name>_nrm` selects, if it is set, or else `name`. `positions` are the
/// coordinates to which the former refers.
std::vector<double> read_points(MainInput& file, const std::string& name,
                                const std::vector<double>& grid,
                                const std::vector<double>& positions) {
  std::vector<int> indices;
  for (const double fraction : file.get_list<double>(name + "_nrm"))
    if (std::abs(fraction) < 2)
      indices.push_back((fraction < 0 ? -1 : 1) *
                        find_nearest_index(positions, std::abs(fraction),
                                           indices.empty() ? 0 : std::abs(indices.back())));
  if (indices.empty()) return read_indexed_points(file, name, grid);
  std::vector<double> points = select_points(grid, indices);
  if (name != "point_probe_phi") std::ranges::reverse(points);
  return points;
}

PositionKeys read_positions(MainInput& file, const OutputKind& kind,
                            const std::vector<double>& radii) {
  const std::int64_t latitude_count = file.latitude_count, longitude_count = 2 * latitude_count;
  const std::string prefix = kind.prefix;
  const auto read_radii = [&](const char* suffix) {
    return read_points(file, prefix + suffix, radii, radii);
  };
  const auto read_longitudes = [&](const char* suffix) {
    const std::vector<double> longitudes =
        make_sequence(2 * file.latitude_count, 180.0 / file.latitude_count);
    return read_points(file, prefix + suffix, longitudes, longitudes);
  };
  switch (kind.layout) {
  case Layout::sphere_moments: return {{"r", radii}};
  case Layout::zonal_means: return {{"r", radii}, {"lat_count", latitude_count}};
  case Layout::spheres:
    return {{"r", read_radii("_levels")},
            {"lat_count", latitude_count},
            {"lon_count", longitude_count}};
  case Layout::equator: { // Rayleigh averages the two latitudes next to the equator
    const int south = file.latitude_count / 2;
    return {{"r", radii},
            {"lat", select_points(list_gauss_latitudes(file.latitude_count), {south, south + 1})},
            {"lon_count", longitude_count}};
  }
  case Layout::meridians:
    return {{"r", radii}, {"lat_count", latitude_count}, {"lon", read_longitudes("_indices")}};
  case Layout::probes: {
    const std::vector<double> latitudes = list_gauss_latitudes(file.latitude_count),
                              colatitudes(latitudes.rbegin(), latitudes.rend());
    return {{"r", read_radii("_r")},
            {"lat", read_points(file, "point_probe_theta", latitudes, colatitudes)},
            {"lon", read_longitudes("_phi")}};
  }
  case Layout::spectra: return {{"r", read_radii("_levels")}};
  case Layout::modes: {
    std::vector<double> degrees = make_sequence(file.degree + 1, 1);
    degrees.erase(degrees.begin());
    return {{"r", read_radii("_levels")},
            {"degrees", read_indexed_points(file, "sph_mode_ell", degrees)}};
  }
  default: return {};
  }
}

/// The codes of `kind` that can be written. The others are listed as not written.
std::vector<int> select_codes(MainInput& file, const std::string& kind,
                              const std::vector<int>& requested, bool has_positions) {
  std::vector<int> codes;
  for (const int code : requested) {
    describe_code(file, code);
    if (!has_positions || !can_write_code(file, code))
      file.not_written.insert(fmt::format("{}_{}", kind, code));
    else if (!std::ranges::contains(codes, code)) codes.push_back(code);
  }
  if (const int frequency = file.get_value(kind + "_frequency", 1); frequency < 1 && !codes.empty())
    file.report_error(kind + "_frequency", fmt::format("expected at least 1, got {}", frequency));
  return codes;
}

/// Returns whether the kind has a stream.
bool translate_kind(MainInput& file, const OutputKind& kind, const std::vector<double>& radii) {
  std::vector<int> requested = file.get_list<int>(kind.prefix + std::string("_values"));
  std::erase_if(requested, [](int code) { return code <= 0; });
  if (requested.empty()) return false;
  const PositionKeys positions = read_positions(file, kind, radii);
  const std::vector<int> codes = select_codes(
      file, kind.prefix, requested, std::ranges::none_of(positions, [](const auto& entry) {
        return entry.second == io::Value(std::vector<double>{});
      }));
  if (codes.empty()) return false;

  std::vector<std::string> quantities, statistics{"step"};
  for (const int code : codes) {
    quantities.push_back(get_quantity_name(code));
    if (kind.layout == Layout::volumes) continue;
    for (const std::string& suffix : kind.list_part_suffixes())
      statistics.push_back(kind.get_variable_name(code) + suffix);
  }
  const std::string stream = fmt::format("output.streams.{}.", kind.directory),
                    reduction = fmt::format("reductions.{}.", kind.prefix);
  file.set_key(stream + "statistics", statistics);
  file.set_key(stream + "steps", read_frequency(file, kind.prefix));
  file.set_key(stream + "step_offset", file.first_iteration);
  if (kind.layout == Layout::volumes) {
    file.set_key(stream + "variables", quantities);
    return true;
  }
  file.set_key(reduction + "type", kind.reduction_type);
  file.set_key(reduction + "quantities", quantities);
  for (const auto& [key, value] : positions) file.set_key(reduction + key, value);
  file.set_key(fmt::format("rayleigh.output.{}.nrec", kind.directory),
               std::int64_t{std::max(1, file.get_value(kind.prefix + std::string("_nrec"), 1))});
  return true;
}

} // namespace

void translate_output(MainInput& file) {
  const std::vector<double> radii = compute_grid_radii(file);
  translate_default_output(file, radii);
  bool has_streams = false;
  for (const OutputKind& kind : output_kinds) has_streams |= translate_kind(file, kind, radii);
  if (!has_streams) return;
  file.set_key("rayleigh.first_iteration", file.first_iteration);
  file.set_key("rayleigh.radii", radii);
  file.set_key("rayleigh.n_theta", std::int64_t{file.latitude_count});
  file.add_difference("output: each kind is a NetCDF file, such as G_Avgs.nc; barocline export "
                      "converts them to Rayleigh's directories");
}

} // namespace barocline::shell::rayleigh
