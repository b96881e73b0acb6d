#pragma once
// UDUNITS-2 with its database embedded. The functions are thread-safe, and the first call loads the
// database.

#include <optional>
#include <string>

namespace barocline::io {

struct UnitConversion {
  double scale = 1, offset = 0;

  bool operator==(const UnitConversion&) const = default;
};

bool is_udunits_unit(const std::string& unit);

/// Empty if UDUNITS cannot parse a unit, or if the two have different dimensions.
std::optional<UnitConversion> find_udunits_conversion(const std::string& from,
                                                      const std::string& to);

} // namespace barocline::io
