#pragma once

#include <barocline/exec/buffer.hpp>
#include <barocline/models/shell/decomposition/partition.hpp>
#include <barocline/numerics/spherical/spectra.hpp>
#include <barocline/parallel/context.hpp>

namespace barocline::shell {

/// Radial profiles indexed (mode, real or imaginary, slot, radius), stored in two decompositions.
/// By degree, a rank has all orders and radii of its degrees. By radius, it has all degrees of its
/// orders, in an array for each batch of its radii. On a single rank, the two are the same array.
class DistributedProfiles {
public:
  DistributedProfiles(const Config& config, const parallel::Context& context, DegreeRange degrees,
                      int slot_count);

  static double estimate_device_bytes(const Config& config, const parallel::Decomposition& grid,
                                      DegreeRange degrees, int slot_count);

  int get_slot_count() const { return by_radius_.slot_count; }
  /// The device array decomposed by degree, with `Config::get_padded_nr()` values per profile.
  double* get_by_degree() const { return degree_buffer_.data(); }
  /// A view of the array decomposed by radius, with an empty field list.
  numerics::Spectra get_by_radius() const { return by_radius_; }

private:
  exec::Buffer<double> degree_buffer_, radius_buffer_;
  numerics::Spectra by_radius_;
};

} // namespace barocline::shell
