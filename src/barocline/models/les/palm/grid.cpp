// PALM's grid.

#include <barocline/models/les/palm/conversion.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::les::palm {
namespace {

/// Above the cell centre at `start`, the spacing grows by `factor` per level until it reaches
/// `spacing`.
struct StretchedLayer {
  double start, end, factor, spacing;
};

/// The stretching factor, in increments of 1e-5, for which an integer number of levels best matches
/// both the change of spacing from `lower_spacing` to `upper_spacing` and the height `distance`,
/// all in m.
double find_stretch_factor(double lower_spacing, double upper_spacing, double distance) {
  constexpr int candidate_count = 12000;
  double best_factor = 1.08;
  double min_misfit = 1;
  for (int n = 1; n <= candidate_count; ++n) {
    const double factor = 1 + (upper_spacing > lower_spacing ? n : -n) * 1e-5;
    const double level_count =
        std::log(factor + (factor - 1) * distance / lower_spacing) / std::log(factor) - 1;
    const double exact_factor =
        std::pow(upper_spacing / lower_spacing, 1 / std::round(level_count));
    const double misfit =
        std::abs(std::round(level_count) / level_count - 1) + std::abs(factor / exact_factor - 1);
    if (!(misfit < min_misfit)) continue;
    min_misfit = misfit;
    best_factor = factor;
  }
  return best_factor;
}

std::vector<StretchedLayer> read_stretched_layers(Conversion& file, std::vector<double> dz) {
  std::vector<double> starts = file.get_list<double>("dz_stretch_level_start", -unset_value);
  const std::vector<double> ends = file.get_list<double>("dz_stretch_level_end", unset_value);
  if (const auto level = file.find_value<double>("dz_stretch_level")) {
    starts.resize(std::max<std::size_t>(1, starts.size()));
    starts.front() = *level;
  }
  constexpr std::size_t max_layer_count = 9;
  if (dz.size() != ends.size() + 1 || starts.size() < ends.size() ||
      starts.size() > std::min(dz.size(), max_layer_count))
    file.reject(
        "dz",
        fmt::format("expected one more value than dz_stretch_level_end, with a "
                    "dz_stretch_level_start for each end; got {} values, {} starts and {} ends",
                    dz.size(), starts.size(), ends.size()));
  dz.push_back(file.get_number("dz_max", 999));
  std::vector<StretchedLayer> layers;
  for (std::size_t n = 0; n < starts.size(); ++n) {
    // PALM rounds each height down to a grid point.
    const double half_spacing = n == 0 ? dz[0] / 2 : 0;
    StretchedLayer layer{std::floor((starts[n] - half_spacing) / dz[n]) * dz[n] + half_spacing,
                         HUGE_VAL, file.get_number("dz_stretch_factor", 1.08), dz[n + 1]};
    if (n < ends.size()) {
      if (ends[n] < starts[n] + 4 * std::max(dz[n], dz[n + 1]))
        file.reject(
            "dz_stretch_level_end",
            fmt::format("expected a height at least 4 cells above the start at {} m, got {} m",
                        starts[n], ends[n]));
      layer.end = std::floor(ends[n] / dz[n + 1]) * dz[n + 1];
      layer.factor = find_stretch_factor(dz[n], dz[n + 1], layer.end - layer.start);
    }
    layers.push_back(layer);
  }
  return layers;
}

void translate_levels(Conversion& file) {
  const int level_count = file.get_required<int>("nz");
  if (level_count < 2 || level_count > 5000)
    file.reject("nz", fmt::format("expected 2 to 5000, got {}", level_count));
  const std::vector<double> dz = file.get_list<double>("dz", -1);
  if (dz.empty() || std::ranges::min(dz) <= 0)
    file.reject("dz", fmt::format("expected values > 0, got {}", dz));
  const std::vector<StretchedLayer> layers = read_stretched_layers(file, dz);

  std::vector<double>& centres = file.centres = {dz[0] / 2};
  file.faces = {0};
  double spacing = dz[0];
  bool is_stretched = false;
  for (auto layer = layers.begin(); std::ssize(centres) <= level_count;) {
    const bool is_in_layer =
        layer != layers.end() && layer->start <= centres.back() + 1e-9 * spacing;
    if (is_in_layer) {
      const auto [min_spacing, max_spacing] = std::minmax(spacing, layer->spacing);
      spacing = std::clamp(spacing * layer->factor, min_spacing, max_spacing);
      is_stretched = true;
    }
    double next = centres.back() + spacing;
    if (is_in_layer && std::abs(next - layer->end) < layer->spacing / 3) {
      next = layer->end;
      spacing = layer++->spacing;
    }
    file.faces.push_back((centres.back() + next) / 2);
    centres.push_back(next);
  }
  if (!std::isfinite(file.faces.back()) ||
      std::ranges::adjacent_find(file.faces, std::greater_equal{}) != file.faces.end())
    file.reject(
        "dz",
        fmt::format("expected stretched levels that increase to a finite height, got a lid at {} m",
                    file.faces.back()));
  centres.pop_back(); // the ghost level above the lid
  file.grid.cells.z = level_count;
  file.grid.size.z = is_stretched ? file.faces.back() : level_count * dz[0];
  file.set_key("grid.nz", std::int64_t{level_count});
  file.set_key("domain.lz", file.grid.size.z);
  if (is_stretched) file.set_key("grid.centres", centres);
}

void translate_horizontal_axis(Conversion& file, exec::Axis axis) {
  const char letter = exec::get_axis_letter(axis);
  const std::string count_name{'n', letter};
  const std::string spacing_name{'d', letter};
  const double spacing = file.get_number(spacing_name, 1);
  if (spacing <= 0)
    file.report_error(spacing_name, fmt::format("expected a value > 0, got {}", spacing));
  const int last_index = file.get_required<int>(count_name);
  if (last_index < 0 || last_index > 999999)
    file.reject(count_name, fmt::format("expected 0 to 999999, got {}", last_index));
  if (spacing <= 0) return;
  file.grid.cells[axis] = last_index + 1;
  file.grid.size[axis] = (last_index + 1) * spacing;
  file.set_key("grid." + count_name, std::int64_t{last_index + 1});
  file.set_key(fmt::format("domain.l{}", letter), file.grid.size[axis]);
}

} // namespace

void translate_grid(Conversion& file) {
  for (const exec::Axis axis : {exec::Axis::x, exec::Axis::y})
    file.try_step([&] { translate_horizontal_axis(file, axis); });
  translate_levels(file);
  if (exec::volume(file.grid.cells) == 0) return;
  file.grid.heights = {0};
  for (std::size_t k = 0; k < file.centres.size(); ++k)
    file.grid.heights.append_range(std::array{file.centres[k], file.faces[k + 1]});
}

} // namespace barocline::les::palm
