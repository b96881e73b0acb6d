#include <barocline/physics/initial_profiles.hpp>

namespace barocline::physics {
namespace {

std::vector<double> compute_input_means(const FlowSetup& setup, const io::FieldSource& source,
                                        int component, double offset,
                                        const parallel::Context& context) {
  const Index3 global_shape = context.grid.get_global_shape();
  const bool is_column = !source.varies_along(Axis::x) && !source.varies_along(Axis::y);
  const exec::Box box = is_column ? exec::Box{{}, {1, 1, global_shape.z}} : context.grid.part();
  const std::int64_t cells_per_level = exec::volume({box.cells.x, box.cells.y, 1});
  std::vector<double> means(global_shape.z);
  std::vector<double> counts(global_shape.z);
  context.ranks.together([&] {
    std::vector<double> values;
    for (const exec::Box& slab : numerics::slabs_of(box)) {
      setup.sample_fluid(source, slab, component, context.device.threads(), values);
      for (std::int64_t n = 0; n < std::ssize(values); ++n) {
        if (std::isnan(values[n])) continue;
        means[slab.start.z + n / cells_per_level] += values[n] - offset;
        ++counts[slab.start.z + n / cells_per_level];
      }
    }
  });
  if (is_column) return means;
  context.ranks.all_reduce(means, parallel::ReduceOp::sum);
  context.ranks.all_reduce(counts, parallel::ReduceOp::sum);
  for (int k = 0; k < global_shape.z; ++k) means[k] /= std::max(1.0, counts[k]);
  return means;
}

} // namespace

InitialProfiles compute_initial_profiles(const FlowSetup& setup, const parallel::Context& context) {
  InitialProfiles profiles;
  for (int c = 0; c < 2; ++c)
    profiles.wind[c] = compute_input_means(setup, setup.initial_wind[c], c, 0, context);
  for (const Scalar& scalar : setup.scalars)
    profiles.scalars.push_back(
        compute_input_means(setup, scalar.initial, centred, scalar.offset, context));
  return profiles;
}

} // namespace barocline::physics
