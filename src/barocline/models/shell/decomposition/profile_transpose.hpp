#pragma once

#include <barocline/models/shell/decomposition/distributed_profiles.hpp>
#include <barocline/models/shell/kernels/pack_profiles.hpp>
#include <barocline/numerics/spherical/transform.hpp>

namespace barocline::shell {

/// Moves the synthesis profiles from degrees to radii, and the projection profiles back, with one
/// exchange for each batch of the spherical transform. Messages are received in, and sent from, the
/// arrays by radius, so only those by degree are packed. On a single rank, nothing is copied.
///
/// All ranks call `start_to_radii` if the transform has inputs, then the transform with
/// `get_callbacks`, and then `finish_to_degrees`.
class ProfileTranspose {
public:
  ProfileTranspose(const Config& config, const parallel::Context& context, int batch_count,
                   const DistributedProfiles& synthesis_profiles,
                   const DistributedProfiles& projection_profiles);
  ProfileTranspose(const ProfileTranspose&) = delete;
  ProfileTranspose& operator=(const ProfileTranspose&) = delete;

  /// `slot_count` is that of the synthesis profiles.
  static double estimate_device_bytes(const Config& config, const parallel::Decomposition& grid,
                                      DegreeRange degrees, int slot_count);

  void start_to_radii();
  /// These wait for a batch of the synthesis profiles, and send one of the projection profiles.
  const numerics::SphericalTransform::BatchCallbacks& get_callbacks() const { return callbacks_; }
  void finish_to_degrees();

private:
  /// The transfer of one batch of one array.
  struct Transfer {
    PackProfiles kernel;
    exec::Buffer<double*> blocks;
    std::vector<parallel::Message> by_degree, by_radius;
  };
  struct Batch {
    exec::Buffer<PackProfiles::RadiusRoute> radii;
    exec::Buffer<double> packed_values; ///< shared by the two transfers
    Transfer synthesis, projection;
    std::unique_ptr<parallel::ExchangeBackend> backend;
  };
  class Planner;

  exec::Device& device_;
  exec::Buffer<PackProfiles::ModeRoute> modes_;
  std::vector<Batch> batches_;
  numerics::SphericalTransform::BatchCallbacks callbacks_;
};

} // namespace barocline::shell
