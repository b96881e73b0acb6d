#include <barocline/models/ocean/inputs/field_units.hpp>

#include <barocline/core/text.hpp>
#include <barocline/io/input/input_keys.hpp>

namespace barocline::ocean {
namespace {

/// The name of the tracer that a key belongs to, or that a held boundary's variable names.
std::string find_tracer_name(const io::Case& settings, const std::string& key,
                             const std::string& variable) {
  const std::string name =
      io::to_lower_case(key.starts_with("held.") ? variable : io::split(key, ".")[1]);
  const std::vector<std::string> names = settings.list_members("tracers");
  const auto found = std::ranges::find(names, name, io::to_lower_case);
  return found != names.end() ? *found : name;
}

bool has_units(const io::Record& record) {
  return io::is_physical_unit(record.data.metadata->units);
}

} // namespace

io::ExpectedUnit get_field_unit(const io::Case& settings, const std::string& key,
                                const std::string& variable) {
  if (key == "mixing.coefficient" && settings.text("mixing.lateral") == "bilaplacian")
    return {.unit = "m4/s"};
  if (!key.starts_with("held.") && !key.starts_with("tracers."))
    return io::get_expected_unit(settings, key);

  const std::string tracer = find_tracer_name(settings, key, variable);
  const std::string prefix = "tracers." + tracer + '.';
  io::ExpectedUnit unit = key.starts_with("held.") ? io::get_tracer_unit(settings, prefix, "")
                                                   : io::get_expected_unit(settings, key);
  if (settings.is_declared(prefix + "kind") && settings.text(prefix + "kind") == "age")
    unit.tracer_unit = "d";
  return unit;
}

bool is_volume_transport(const std::string& key, const io::RecordData& data) {
  if (key != "forcing.u" && key != "forcing.v" && key != "forcing.w") return false;
  const std::string& units = data.metadata->units;
  return io::is_unspecified_unit(units) ? data.name.ends_with("ocetr_eff")
                                        : io::find_conversion(units, "m3/s").has_value();
}

void convert_units(std::vector<io::Record>& records, const io::Case& settings,
                   const std::string& key, bool assumes_density) {
  constexpr double sea_water_density = 1025;
  const io::RecordData& first = records.front().data;
  io::ExpectedUnit unit = is_volume_transport(key, first)
                              ? io::ExpectedUnit{.unit = "m3/s"}
                              : get_field_unit(settings, key, first.name);
  if (assumes_density) unit.density = sea_water_density;
  // Without a declared unit, the first file that has units sets them for the series.
  const auto reference = unit.is_tracer_field && unit.tracer_unit.empty()
                             ? std::ranges::find_if(records, has_units)
                             : records.end();
  std::map<std::string, io::UnitConversion> conversions;
  for (auto record = records.begin(); record != records.end(); ++record) {
    io::RecordData& data = record->data;
    if (const auto known = conversions.find(data.metadata->units); known != conversions.end()) {
      data.conversion = known->second;
      continue;
    }
    const bool follows_reference = record > reference && has_units(*record);
    data.convert_to(follows_reference ? io::ExpectedUnit{.unit = reference->data.metadata->units}
                                      : unit);
    if (follows_reference) {
      const auto [scale, offset] = reference->data.conversion;
      data.conversion = {scale * data.conversion.scale, scale * data.conversion.offset + offset};
    }
    conversions.emplace(data.metadata->units, data.conversion);
  }
}

} // namespace barocline::ocean
