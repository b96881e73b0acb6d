#pragma once

#include <barocline/exec/fourier.hpp>
#include <barocline/numerics/poisson/interface_system.hpp>
#include <barocline/numerics/poisson/slab_kernels.hpp>

#include <map>

namespace barocline::numerics {

/// Solves the Poisson equation for the 2-D spectrum of a slab, which is transformed as if it were
/// periodic along y. With several slabs, a first tridiagonal solve gives the input of
/// `InterfaceSystem`, and a second one includes its sources.
template <class Real> class SlabSolver {
public:
  /// `slab` has `layout` in physical space, with rows long enough for their spectra.
  SlabSolver(const parallel::Context& context, const PoissonOperator& poisson, const SlabRing& ring,
             const exec::Layout& layout, Real* slab);

  static double estimate_device_bytes(const exec::Layout& layout, bool has_several_slabs);

  /// Replaces the unnormalised spectrum of the right-hand side by the normalised one of the
  /// solution. `level_count` is as in `Poisson::solve`. Collective.
  void solve(int level_count);
  /// Fills one halo row on each side without communication, after `solve` and the inverse
  /// transform. Requires several slabs.
  void extend_solution(int level_count);

private:
  exec::Layout get_pivot_layout(int level_count) const;
  void factorise_modes(const PoissonOperator& poisson);
  void prepare_interfaces(const PoissonOperator& poisson, const SlabRing& ring);
  const Real* get_upper_factors(int level_count);

  const parallel::Context& context_;
  exec::Layout layout_;
  SolveColumns<Real> columns_; ///< its layout is that of the spectrum
  exec::Buffer<Real> inverse_pivots_, coupling_;

  std::unique_ptr<InterfaceSystem> interfaces_; ///< null for a single slab
  exec::Buffer<Real> own_solution_, source_memory_;
  exec::Buffer<exec::Complex<Real>> phases_;
  exec::Buffer<double> inverse_source_scales_;
  EdgeSources<Real> sources_{};
  std::unique_ptr<exec::Fourier> source_transform_;
  std::map<int, exec::Buffer<Real>> upper_factors_; ///< by solved level count
};

} // namespace barocline::numerics
