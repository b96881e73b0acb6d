#pragma once

#include <array>
#include <cstdint>

namespace barocline::ocean {

/// The members of `Environment` that expressions may use. The first are those of `ForcingField`.
enum class Variable : std::uint8_t {
  temperature,
  salinity,
  light,
  wind,
  ice,
  surface_light,
  depth,
  thickness,
  time,
  time_of_day,
  is_surface,
  is_bottom
};

inline constexpr std::array variable_names{
    "temperature", "salinity",  "light", "wind",        "ice",        "surface_light",
    "depth",       "thickness", "time",  "time_of_day", "is_surface", "is_bottom"};
inline constexpr int variable_count = variable_names.size();

} // namespace barocline::ocean
