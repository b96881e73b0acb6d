#pragma once
// Sinking, and the bottom flux. Matter that crosses the sea floor is lost: there is no benthic
// return.

#include <barocline/models/ocean/biogeochemistry/bfm/cell.hpp>

namespace barocline::ocean::bfm {

/// The sinking groups 0 to 3 are the phytoplankton.
inline constexpr int detritus_sinking_group = phytoplankton_count,
                     calcite_sinking_group = detritus_sinking_group + 1;

/// The flux through the sea floor is the fraction `bottom_flux` of `speed` times concentration.
template <class Cell, class Value = typename Cell::Value>
BAROCLINE_INLINE void set_sinking_speed(Cell& cell, int sinking_group, const Value& speed) {
  const Value fraction = select(cell.conditions.is_bottom, cell.conditions.bottom_flux, Value(1));
  cell.sink.set_sinking_speed(sinking_group,
                              speed * (fraction * cell.parameters.sinking.speed_factor));
}

/// Phytoplankton sink faster under nutrient stress: w = w_0 + w_s max(0, threshold - limitation).
template <class Cell, class Value = typename Cell::Value>
BAROCLINE_INLINE void set_phytoplankton_sinking(Cell& cell, int index, const Value& limitation) {
  const auto& p = cell.parameters.phytoplankton[index];
  const Value background =
      select(cell.conditions.is_bottom, Value(cell.parameters.sinking.bottom_phytoplankton_speed),
             Value(p.background_sinking));
  const Value speed =
      background + p.stress_sinking * get_positive_part(p.sinking_threshold - limitation);
  cell.sink.set_diagnostic(diagnostic::sinking_speed + index, speed);
  set_sinking_speed(cell, index, speed * cell.conditions.activity);
}

template <class Cell> BAROCLINE_INLINE void set_particle_sinking(Cell& cell) {
  using Value = typename Cell::Value;
  set_sinking_speed(cell, detritus_sinking_group, Value(cell.parameters.sinking.detritus_speed));
  set_sinking_speed(cell, calcite_sinking_group, Value(cell.parameters.sinking.calcite_speed));
}

} // namespace barocline::ocean::bfm
