#pragma once

#include <barocline/models/shell/equations/spectral_state.hpp>
#include <barocline/models/shell/kernels/walls.hpp>

namespace barocline::shell {

class SteadyState;

/// Linear constraints on each row of some degrees, which determine the coefficients of as many
/// boundary functions. A step leaves those constant, and is then corrected.
class WallConstraints {
public:
  /// A step so long that the correction is a steady solution of diffusion.
  static constexpr double steady_dt = 1e100;

  struct Definition {
    std::vector<std::pair<Unknown, bool>> walls; ///< the unknown of each, and whether it is outer
    DegreeRange degrees;                         ///< local, and not empty
    int row_count;                               ///< from the first row of `degrees`
    /// The weight of each coefficient of `unknown` in constraint `index`; empty for zeros.
    std::function<std::vector<double>(int index, const Unknown& unknown, int degree)>
        compute_weights;
    std::vector<double> values; ///< the right-hand sides, indexed (row, constraint)
  };

  WallConstraints(const SpectralState& state, const Definition& definition);

  /// Corrects the device array `coefficients` after a step of length `dt`.
  void enforce_on_state(double* coefficients, double dt) const {
    launch_kernel(coefficients, values_.data(), dt);
  }
  /// Adds the time derivatives of the wall values, and their effect, to the device array
  /// `tendency`.
  void enforce_on_tendency(double* tendency) const { launch_kernel(tendency, nullptr, 0); }

private:
  void launch_kernel(double* coefficients, const double* values, double dt) const;

  exec::Device* device_;
  std::size_t offset_; ///< of the first row in the coefficients
  EnforceWallConstraints kernel_;
  exec::Buffer<EnforceWallConstraints::Constraint> constraints_;
  exec::Buffer<int> degrees_;
  exec::Buffer<double> weights_, overlaps_, values_;
};

/// The coupled boundary conditions of the scalars, or nothing if there are none on this rank.
std::optional<WallConstraints> make_coupled_walls(const SpectralState& state,
                                                  const SteadyState& steady_state);

} // namespace barocline::shell
