#pragma once

#include <barocline/models/les/namespace.hpp>

namespace barocline::les {

/// Restricts `kernel` to the rows from `begin` to `end` by moving its origin. `fields` are all its
/// pointers to volumes, and may be null. Unlike `exec::InBox`, this needs no second instantiation
/// of the kernel.
template <class Real, class Schedule, class... Element>
void restrict_to_rows(MeshKernel<Real, Schedule>& kernel, int begin, int end, Element*&... fields) {
  const std::int64_t offset = begin * kernel.layout.row_pitch;
  kernel.layout.cells.y = end - begin;
  kernel.mesh.flags += offset;
  ((fields += fields != nullptr ? offset : 0), ...);
}

} // namespace barocline::les
