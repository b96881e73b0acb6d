#pragma once
// The decompositions of the shell. For the radial operators, every rank owns a range of degrees at
// all radii. For the spherical transform, the ranks along z split the radii, and those along y
// split first the orders and then the latitudes. Any of these parts may be empty.

#include <barocline/models/shell/config.hpp>
#include <barocline/parallel/decomposition.hpp>

namespace barocline::shell {

/// The half-open range of degrees [`begin`, `end`), and the modes that it contains.
struct DegreeRange {
  int begin, end;
  int first_mode, mode_count;

  static DegreeRange from_bounds(const numerics::Sphere& sphere, int begin, int end);

  int size() const { return end - begin; }
  bool contains(int degree) const { return degree >= begin && degree < end; }
};

/// The range of each rank, in the partition that minimises the maximum cost of the radial
/// operators.
std::vector<DegreeRange> partition_degrees(const numerics::Sphere& sphere, int nr, int rank_count);

/// The maximum of `estimate_bytes` over the ranges of all ranks of `grid`.
double estimate_max_bytes(const Config& config, const parallel::Decomposition& grid,
                          const std::function<double(DegreeRange)>& estimate_bytes);

/// The constraints and costs from which the engine chooses the rank counts along y and z.
parallel::Splitting make_splitting(const Config& config);

} // namespace barocline::shell
