#pragma once
// Physical units as geophysical files spell them, which is a superset of what UDUNITS accepts.

#include <barocline/io/netcdf/udunits.hpp>

#include <string_view>

namespace barocline::io {

/// Whether a `units` attribute is empty or a placeholder such as "-".
bool is_unspecified_unit(std::string_view unit);

/// Whether it is neither unspecified nor "1", which a run writes for a tracer without a unit, and
/// which CF has for practical salinity.
inline bool is_physical_unit(std::string_view unit) {
  return unit != "1" && !is_unspecified_unit(unit);
}

/// Empty if the units have different dimensions or name different substances.
std::optional<UnitConversion> find_conversion(std::string_view from, std::string_view to);

/// The unit that a model requires of an input field.
struct ExpectedUnit {
  /// Empty for a pure number. For a tracer's field, the factor that multiplies the tracer's unit.
  std::string unit;
  bool is_difference = false; ///< of temperatures, so that no offset applies
  /// For a tracer's field: the key that declares the tracer's unit, if the model has one, and its
  /// value, which is empty if it is not declared.
  bool is_tracer_field = false;
  std::string tracer_unit_key{}, tracer_unit{};
  /// The units of the tracer's initial field. They serve where no unit is declared and they fit.
  std::string initial_unit{};
  /// In kg/m3. If positive, it converts a tracer's field from an amount per kilogram.
  double density = 0;

  /// From a file's `units`. Throws InputError if there is no conversion.
  UnitConversion get_conversion(std::string_view file_unit) const;
};

} // namespace barocline::io
