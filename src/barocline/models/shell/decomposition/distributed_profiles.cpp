#include <barocline/models/shell/decomposition/distributed_profiles.hpp>

#include <barocline/numerics/spherical/transform_layout.hpp>

namespace barocline::shell {
namespace {

std::size_t count_values_by_degree(const Config& config, DegreeRange degrees, int slot_count) {
  return std::size_t{2} * degrees.mode_count * slot_count * config.get_padded_nr();
}

/// Returns 0 on a single rank.
std::size_t count_values_by_radius(const Config& config, const parallel::Decomposition& grid,
                                   int slot_count) {
  const auto layout = numerics::TransformLayout::from_decomposition(grid);
  if (!layout.is_distributed()) return 0;
  return std::size_t{2} * layout.orders.count_modes(config.sphere) * slot_count *
         grid.part().cells.z;
}

} // namespace

double DistributedProfiles::estimate_device_bytes(const Config& config,
                                                  const parallel::Decomposition& grid,
                                                  DegreeRange degrees, int slot_count) {
  return 1.0 * sizeof(double) *
         (count_values_by_degree(config, degrees, slot_count) +
          count_values_by_radius(config, grid, slot_count));
}

DistributedProfiles::DistributedProfiles(const Config& config, const parallel::Context& context,
                                         DegreeRange degrees, int slot_count)
    : degree_buffer_(context.device, count_values_by_degree(config, degrees, slot_count),
                     exec::InitialContents::zero), // the padding is never written
      by_radius_{degree_buffer_.data(), slot_count, config.get_padded_nr()} {
  if (context.ranks.size() == 1) return;
  radius_buffer_ = {context.device, count_values_by_radius(config, context.grid, slot_count),
                    exec::InitialContents::zero};
  by_radius_ = {.data = radius_buffer_.data(), .slot_count = slot_count, .is_batched = true};
}

} // namespace barocline::shell
