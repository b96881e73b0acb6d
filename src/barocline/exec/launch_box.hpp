#pragma once
// Launches of a kernel on a subset of its cells, such as the boxes from `split_interior`.

#include <barocline/core/box.hpp>

#include <concepts>

namespace barocline::exec {

struct OverCells;
struct OverSites;
struct OverFaces;

template <class Kernel, class Schedule>
concept HasSchedule = std::same_as<typename Kernel::Schedule, Schedule>;

/// `Kernel`, restricted to those of its cells that lie in `launch_box`:
/// `device.run(InBox{kernel, box}, stream)`. Each cell gets bitwise the same result as in an
/// unrestricted launch, and no other cell is written. It is a kernel type of its own, listed as
/// BAROCLINE_KERNEL(InBox<Kernel>), so unrestricted launches contain no code for it.
template <class Kernel>
  requires HasSchedule<Kernel, OverCells> || HasSchedule<Kernel, OverSites> ||
           HasSchedule<Kernel, OverFaces>
struct InBox : Kernel {
  Box launch_box; ///< in the kernel's local cell indices; may be empty
};
template <class Kernel> InBox(Kernel, Box) -> InBox<Kernel>;

template <class Kernel>
concept HasLaunchBox = requires(const Kernel& kernel) { kernel.launch_box; };

/// The cells of `domain` that a launch of `kernel` visits.
template <class Kernel>
BAROCLINE_INLINE Box clip_to_launch_box(const Kernel& kernel, const Box& domain) {
  if constexpr (HasLaunchBox<Kernel>) return intersect_boxes(domain, kernel.launch_box);
  else return domain;
}

} // namespace barocline::exec
