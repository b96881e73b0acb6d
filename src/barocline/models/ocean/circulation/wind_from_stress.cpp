#include <barocline/models/ocean/circulation/wind_from_stress.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/models/ocean/inputs/field_units.hpp>
#include <barocline/models/ocean/inputs/mesh_input.hpp>

#include <fmt/format.h>
#include <ranges>

namespace barocline::ocean {
namespace {

std::vector<io::Record> find_stress_records(const io::Case& settings, const io::KeyOrigin& key) {
  std::vector<io::Record> records = MeshInput::find_key_records(settings, key.key);
  if (records.empty()) key.reject_value("{ file, variable } for both components of the stress");
  try {
    convert_units(records, settings, key.key, false);
  } catch (const InputError& error) {
    key.reject(error.what());
  }
  return records;
}

io::RecordData derive_wind_speed(const io::RecordData& stress_x, const io::RecordData& stress_y) {
  io::RecordData wind = stress_x;
  wind.conversion = {};
  io::VariableMetadata metadata = *stress_x.metadata;
  metadata.units = "m/s";
  wind.metadata = std::make_shared<const io::VariableMetadata>(std::move(metadata));
  wind.compute_box = [=](const Box& box, std::vector<double>& values, int thread_count) {
    constexpr double air_density = 1.3, drag_coefficient = 1.5e-3;
    std::vector<double> y_values;
    stress_x.read_box(box, values, thread_count);
    stress_y.read_box(box, y_values, thread_count);
    for (auto [x, y] : std::views::zip(values, y_values))
      x = std::sqrt(std::hypot(std::isnan(x) ? 0 : x, std::isnan(y) ? 0 : y) /
                    (air_density * drag_coefficient));
  };
  return wind;
}

} // namespace

std::vector<io::Record> derive_wind_records(const io::Case& settings, const ForcingConfig& config) {
  config.wind.require_default_unless(false, "with forcing.stress_x and forcing.stress_y");
  std::vector<io::Record> records = find_stress_records(settings, config.stress_x);
  const std::vector<io::Record> y_records = find_stress_records(settings, config.stress_y);
  if (y_records.size() != records.size())
    config.stress_y.reject(fmt::format("expected {} records, as in forcing.stress_x, got {}",
                                       records.size(), y_records.size()));
  for (auto [x, y] : std::views::zip(records, y_records)) {
    if (y.data.cells != x.data.cells)
      config.stress_y.reject(fmt::format("expected the shape of {}, got another in {}",
                                         x.data.get_label(), y.data.get_label()));
    x.data = derive_wind_speed(x.data, y.data);
  }
  return records;
}

} // namespace barocline::ocean
