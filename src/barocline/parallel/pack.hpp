#pragma once

#include <barocline/exec/schedules/over_cells/contract.hpp>

namespace barocline::parallel {

/// Packs the same box of several fields consecutively into a dense message, or unpacks it.
template <class Real> struct PackBox {
  using Schedule = exec::OverCells;
  using Result = void;
  static constexpr int max_field_count = 16;

  exec::Index3 cells; ///< extent of the message, in which the boxes are stacked along z
  exec::Index3 start;
  int levels; ///< z extent of one box
  exec::Layout layout;
  std::array<Real*, max_field_count> fields;
  Real* message;
  bool is_unpacking;

  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    Real& field_value =
        fields[cell.z / levels]
              [layout.offset(start + exec::Index3{cell.x, cell.y, cell.z % levels})];
    Real& message_value = message[exec::get_linear_index(cells, cell)];
    if (is_unpacking) field_value = message_value;
    else message_value = field_value;
  }
};

} // namespace barocline::parallel
