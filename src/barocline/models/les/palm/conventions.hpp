#pragma once

#include <barocline/config/case.hpp>

namespace barocline::les::palm {

/// Selects how static drivers and the hole filter are interpreted: as in PALM, or as in runs stored
/// in checkpoint format 1.
enum class Conventions : std::uint8_t { palm, format_1 };

inline Conventions read_conventions(const io::Case& settings) {
  return settings.text("palm.conventions") == "palm" ? Conventions::palm : Conventions::format_1;
}

} // namespace barocline::les::palm
