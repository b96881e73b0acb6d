#include <barocline/models/shell/decomposition/profile_transpose.hpp>

namespace barocline::shell {

/// Computes the routes and messages of one rank.
class ProfileTranspose::Planner {
public:
  Planner(const Config& config, const parallel::Context& context, int batch_count)
      : config_(config), device_(context.device), rank_(context.ranks.get_rank()),
        rank_count_(context.ranks.size()), batch_count_(batch_count),
        orders_(numerics::TransformLayout::from_decomposition(context.grid).orders),
        boxes_(context.grid.get_local_boxes()), block_mode_counts_(orders_.count) {
    const std::vector<DegreeRange> ranges =
        partition_degrees(config.sphere, config.nr, rank_count_);
    for (const DegreeRange& degrees : ranges)
      first_modes_.push_back(orders_.count_modes_below(config.sphere, degrees.begin));
    first_modes_.push_back(orders_.count_modes(config.sphere));
    for (int degree = ranges[rank_].begin; degree < ranges[rank_].end; ++degree)
      for (int n = 0; n < config.sphere.count_orders(degree); ++n)
        modes_.push_back({orders_.find_part(n), block_mode_counts_[orders_.find_part(n)]++});
  }

  const std::vector<PackProfiles::ModeRoute>& get_mode_routes() const { return modes_; }

  std::vector<PackProfiles::RadiusRoute> list_radius_routes(int batch) const {
    std::vector<PackProfiles::RadiusRoute> routes;
    for (int rank = 0; rank < rank_count_; rank += orders_.count) {
      const auto [first, count] = get_batch_levels(rank, batch);
      const int length = device_.is_gpu() ? 1 : count;
      for (int n = 0; n < count; n += length)
        routes.push_back({boxes_[rank].start.z + first + n, length, rank, n, count});
    }
    return routes;
  }

  /// The values in the blocks of all other ranks.
  std::size_t count_packed_values(int batch, int slot_count) const {
    std::size_t count = 0;
    for (int peer = 0; peer < rank_count_; ++peer)
      if (peer != rank_) count += count_block_values(peer, batch, slot_count);
    return count;
  }

  /// Sets everything except the kernel's routes.
  Transfer plan_transfer(int batch, const DistributedProfiles& profiles, double* packed_values,
                         bool is_to_degrees) const {
    constexpr int tag = 2;
    const int slot_count = profiles.get_slot_count();
    const auto [first_level, level_count] = get_batch_levels(rank_, batch);
    const std::size_t mode_pitch = std::size_t{2} * slot_count * level_count;
    double* by_radius =
        profiles.get_by_radius().select_batch(first_level, level_count, first_modes_.back()).data;

    Transfer transfer{};
    std::vector<double*> blocks(rank_count_);
    blocks[rank_] = by_radius + first_modes_[rank_] * mode_pitch;
    // Each rank starts with its neighbours, so that the first messages have different receivers.
    for (int distance = 1; distance < rank_count_; ++distance) {
      const int radius_owner = (rank_ + distance) % rank_count_,
                degree_owner = (rank_ + rank_count_ - distance) % rank_count_;
      blocks[radius_owner] = packed_values;
      if (const std::size_t count = count_block_values(radius_owner, batch, slot_count);
          count > 0) {
        transfer.by_degree.push_back({radius_owner, tag, packed_values, count * sizeof(double)});
        packed_values += count;
      }
      if (const std::size_t count =
              (first_modes_[degree_owner + 1] - first_modes_[degree_owner]) * mode_pitch;
          count > 0)
        transfer.by_radius.push_back({degree_owner, tag,
                                      by_radius + first_modes_[degree_owner] * mode_pitch,
                                      count * sizeof(double)});
    }
    transfer.blocks = {device_, blocks};
    transfer.kernel = {.row_count = 2 * slot_count,
                       .padded_nr = config_.get_padded_nr(),
                       .profiles = profiles.get_by_degree(),
                       .blocks = transfer.blocks.data(),
                       .is_unpacking = is_to_degrees};
    return transfer;
  }

private:
  std::pair<int, int> get_batch_levels(int rank, int batch) const {
    return parallel::partition_range(boxes_[rank].cells.z, batch_count_, batch);
  }
  std::size_t count_block_values(int peer, int batch, int slot_count) const {
    return std::size_t{2} * slot_count * block_mode_counts_[peer % orders_.count] *
           get_batch_levels(peer, batch).second;
  }

  const Config& config_;
  exec::Device& device_;
  int rank_, rank_count_, batch_count_;
  numerics::OrderPartition orders_;
  std::vector<exec::Box> boxes_;
  std::vector<int> block_mode_counts_; ///< modes of the local degrees in each part of the orders
  std::vector<int> first_modes_; ///< where each rank's degrees begin in the local arrays by radius
  std::vector<PackProfiles::ModeRoute> modes_;
};

double ProfileTranspose::estimate_device_bytes(const Config& config,
                                               const parallel::Decomposition& grid,
                                               DegreeRange degrees, int slot_count) {
  const double remote_fraction =
      1 - 1.0 / static_cast<double>(exec::volume(grid.get_rank_counts()));
  // The packed values, and a back end's buffer for the messages in both directions.
  return 3 * remote_fraction * 2 * slot_count * degrees.mode_count * config.nr * sizeof(double);
}

ProfileTranspose::ProfileTranspose(const Config& config, const parallel::Context& context,
                                   int batch_count, const DistributedProfiles& synthesis_profiles,
                                   const DistributedProfiles& projection_profiles)
    : device_(context.device) {
  if (context.ranks.size() == 1) return;
  const Planner planner(config, context, batch_count);
  modes_ = {device_, planner.get_mode_routes()};
  for (int n = 0; n < batch_count; ++n) {
    const std::vector<PackProfiles::RadiusRoute> radii = planner.list_radius_routes(n);
    // The synthesis has more slots than the projection, so it determines all capacities.
    const std::size_t value_count =
        planner.count_packed_values(n, synthesis_profiles.get_slot_count());
    Batch& batch = batches_.emplace_back();
    batch.radii = {device_, radii};
    batch.packed_values = {device_, value_count};
    batch.synthesis =
        planner.plan_transfer(n, synthesis_profiles, batch.packed_values.data(), false);
    batch.projection =
        planner.plan_transfer(n, projection_profiles, batch.packed_values.data(), true);
    for (PackProfiles* kernel : {&batch.synthesis.kernel, &batch.projection.kernel}) {
      kernel->count = std::ssize(planner.get_mode_routes()) * std::ssize(radii);
      kernel->route_count = static_cast<int>(radii.size());
      kernel->modes = modes_.data();
      kernel->radii = batch.radii.data();
    }
    std::size_t capacity_bytes = value_count * sizeof(double);
    for (const parallel::Message& message : batch.synthesis.by_radius)
      capacity_bytes += message.bytes;
    batch.backend = std::make_unique<parallel::ExchangeBackend>(context, capacity_bytes);
  }
  callbacks_.before_synthesis = [this](int n) { batches_[n].backend->finish_exchange(); };
  callbacks_.after_analysis = [this](int n) {
    const Transfer& transfer = batches_[n].projection;
    batches_[n].backend->start_exchange(transfer.by_radius, transfer.by_degree);
  };
}

void ProfileTranspose::start_to_radii() {
  for (const Batch& batch : batches_) {
    device_.run(batch.synthesis.kernel);
    batch.backend->start_exchange(batch.synthesis.by_degree, batch.synthesis.by_radius);
  }
}

void ProfileTranspose::finish_to_degrees() {
  for (const Batch& batch : batches_) {
    batch.backend->finish_exchange();
    device_.run(batch.projection.kernel);
  }
}

} // namespace barocline::shell
