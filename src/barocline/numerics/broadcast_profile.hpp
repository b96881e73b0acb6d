#pragma once

#include <barocline/exec/buffer.hpp>
#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/numerics/field.hpp>

namespace barocline::numerics {

template <class Real> struct BroadcastProfile {
  using Schedule = exec::OverCells;
  using Result = void;

  Index3 cells;
  exec::Layout layout;
  const double* profile;
  Real* field;

  BAROCLINE_INLINE void operator()(Index3 cell) const {
    field[layout.offset(cell)] = Real(profile[cell.z]);
  }
};

/// Sets each local level of `field`, without its halo, to its entry of `profile`. `device_profile`
/// is scratch memory for those entries.
template <class Real>
void broadcast_profile(const std::vector<double>& profile, exec::Buffer<double>& device_profile,
                       const FieldView<Real>& field) {
  exec::upload(*field.device, device_profile.data(), profile);
  field.device->run(BroadcastProfile<Real>{field.layout.cells, field.layout, device_profile.data(),
                                           field.origin});
}

} // namespace barocline::numerics
