#include <barocline/numerics/poisson/slab_solver.hpp>

#include <numbers>

namespace barocline::numerics {
namespace {

/// The elements that `ComputeEdgeValues` may read beyond the end of an array.
constexpr int slab_padding = 2 * exec::SerialTeam::lanes;

} // namespace

template <class Real>
double SlabSolver<Real>::estimate_device_bytes(const exec::Layout& layout, bool has_several_slabs) {
  const auto slab_bytes = static_cast<double>(layout.level_pitch * layout.cells.z) * sizeof(Real);
  if (!has_several_slabs) return slab_bytes / 2;
  // The pivots and the upper factors each have half of a slab's size.
  return 2 * slab_bytes + 3.0 * layout.row_pitch * layout.cells.z * sizeof(Real) +
         InterfaceSystem::estimate_device_bytes(layout.cells);
}

template <class Real>
SlabSolver<Real>::SlabSolver(const parallel::Context& context, const PoissonOperator& poisson,
                             const SlabRing& ring, const exec::Layout& layout, Real* slab)
    : context_(context), layout_(layout), columns_{.layout = layout, .values = slab},
      coupling_(context.device, poisson.couplings) {
  columns_.layout.cells.x = exec::get_spectral_row_length(layout.cells.x);
  if (layout.cells.y > 0) factorise_modes(poisson);
  if (ring.size() > 1) prepare_interfaces(poisson, ring);
}

template <class Real> exec::Layout SlabSolver<Real>::get_pivot_layout(int level_count) const {
  return {{columns_.layout.cells.x / 2, layout_.cells.y, level_count},
          {},
          layout_.row_pitch / 2,
          layout_.level_pitch / 2};
}

template <class Real> void SlabSolver<Real>::factorise_modes(const PoissonOperator& poisson) {
  exec::Device& device = context_.device;
  const exec::Layout pivots = get_pivot_layout(layout_.cells.z);
  const auto [wavenumber_count, row_count, level_count] = pivots.cells;
  inverse_pivots_ = exec::Buffer<Real>(device, pivots.size());
  const auto upload = [&](const std::vector<double>& values) {
    return exec::Buffer<double>(device, values);
  };
  const std::array tables{
      upload(compute_fourier_eigenvalues(wavenumber_count, layout_.cells.x, poisson.dx)),
      upload(compute_fourier_eigenvalues(row_count, row_count, poisson.dy)),
      upload(poisson.weights), upload(poisson.couplings)};
  device.run(FactorModes<Real>{exec::volume({wavenumber_count, row_count, 1}), pivots,
                               inverse_pivots_.data(), tables[0].data(), tables[1].data(),
                               tables[2].data(), tables[3].data()});
  columns_.inverse_pivots = inverse_pivots_.data();
  columns_.coupling = coupling_.data();
  columns_.scale = static_cast<Real>(1.0 / layout_.cells.x / row_count);
}

template <class Real>
void SlabSolver<Real>::prepare_interfaces(const PoissonOperator& poisson, const SlabRing& ring) {
  exec::Device& device = context_.device;
  const auto [column_count, row_count, level_count] = layout_.cells;
  // They convert a difference of the solution along y to an unnormalised right-hand side.
  std::vector<double> source_scales = poisson.weights;
  for (double& scale : source_scales) scale *= column_count / (poisson.dy * poisson.dy);
  interfaces_ = std::make_unique<InterfaceSystem>(context_, poisson, ring, source_scales,
                                                  std::numeric_limits<Real>::epsilon());
  if (row_count == 0) return;
  for (double& scale : source_scales) scale = 1 / scale;
  inverse_source_scales_ = {device, source_scales};

  std::vector<exec::Complex<Real>> phases(row_count);
  for (int row = 0; row < row_count; ++row) {
    const double half_step =
        std::numbers::pi * (2 * row > row_count ? row - row_count : row) / row_count;
    phases[row] = {static_cast<Real>(-2 * std::pow(std::sin(half_step), 2)),
                   static_cast<Real>(std::sin(2 * half_step))};
  }
  phases_ = {device, phases};
  own_solution_ = exec::Buffer<Real>(device, layout_.level_pitch * level_count + slab_padding);
  const std::int64_t plane_size = layout_.row_pitch * level_count;
  source_memory_ = exec::Buffer<Real>(device, 3 * plane_size, exec::InitialContents::zero);
  sources_ = {source_memory_.data(), layout_.row_pitch, plane_size, phases_.data()};
  source_transform_ = exec::plan_fourier(
      device, exec::FourierAxes::rows, sources_.values,
      {{column_count, 2 * level_count, 1}, {}, layout_.row_pitch, 2 * plane_size}, 1);
}

template <class Real> const Real* SlabSolver<Real>::get_upper_factors(int level_count) {
  if (level_count == layout_.cells.z) return nullptr;
  const auto [entry, is_new] = upper_factors_.try_emplace(level_count);
  if (is_new) {
    const exec::Layout layout = get_pivot_layout(layout_.cells.z - level_count);
    entry->second = exec::Buffer<Real>(context_.device, layout.size() + slab_padding);
    context_.device.run(ComputeUpperFactors<Real>{
        exec::volume({layout.cells.x, layout.cells.y, 1}), layout, entry->second.data(),
        inverse_pivots_.data() + level_count * layout.level_pitch, coupling_.data() + level_count});
  }
  return entry->second.data();
}

template <class Real> void SlabSolver<Real>::solve(int level_count) {
  exec::Device& device = context_.device;
  columns_.levels = {0, level_count};
  if (!interfaces_) {
    device.run(columns_);
    return;
  }
  if (layout_.cells.y == 0) {
    interfaces_->solve();
    return;
  }
  const exec::Layout& spectrum = columns_.layout;
  const InterfacePlanes& planes = interfaces_->get_planes();
  const Real* upper_factors = get_upper_factors(level_count);
  SolveColumnsOutOfPlace<Real> own_problem{columns_, columns_.values};
  own_problem.values = own_solution_.data();
  device.run(own_problem);
  const int chunk_size = device.is_gpu() ? 1 : exec::SerialTeam::lanes;
  const int chunk_count = exec::ceil_divide(planes.wavenumber_count, chunk_size);
  device.run(ComputeEdgeValues<Real>{std::int64_t{chunk_count} * spectrum.cells.z, chunk_size,
                                     spectrum, level_count, own_solution_.data(), columns_.values,
                                     upper_factors, phases_.data(), inverse_source_scales_.data(),
                                     planes});
  interfaces_->solve();
  device.run(
      StoreEdgeSources<Real>{{planes.wavenumber_count, 1, spectrum.cells.z}, planes, sources_});
  if (upper_factors != nullptr)
    device.run(AddUpperSources<Real>{
        spectrum, {level_count - 1, level_count}, columns_.values, upper_factors, sources_});
  device.run(SolveColumnsWithSources<Real>{columns_, sources_});
  device.run(StoreSlabMeans<Real>{std::int64_t{planes.mean_count} * level_count, spectrum,
                                  columns_.values, planes, inverse_source_scales_.data()});
}

template <class Real> void SlabSolver<Real>::extend_solution(int level_count) {
  source_transform_->transform_backward();
  context_.device.run(ExtendSolution<Real>{{layout_.cells.x, 1, level_count},
                                           layout_,
                                           columns_.values,
                                           sources_,
                                           inverse_source_scales_.data()});
}

template class SlabSolver<float>;
template class SlabSolver<double>;

} // namespace barocline::numerics
