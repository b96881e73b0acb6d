#pragma once

#include <barocline/fields/field_registry.hpp>
#include <barocline/models/weather/config.hpp>

namespace barocline::weather {

/// The halo width for `round_count` sweeps. Tracers need the mass flux of one more cell.
int get_halo_width(const Config& config, int round_count);

/// The model's fields. An identifier is false where the case has no such field.
struct FieldIds {
  struct Tracer {
    fields::FieldId mixing_ratio, source;
  };

  fields::SpaceId volume;
  /// A sweep reads the current registers and writes the next.
  std::array<fields::FieldId, max_unknown_count> unknowns;
  std::array<fields::FieldId, max_unknown_count> forcing; ///< multiplied by ρ̄
  fields::FieldId sponge_rate;
  std::vector<Tracer> tracers;
  fields::FieldId tracer_buffer; ///< the next register of each tracer in turn
  fields::FieldId mass_flux;     ///< of the latest sweep, times dt/Δ
};

FieldIds declare_fields(const Config& config, fields::FieldRegistry& registry);

} // namespace barocline::weather
