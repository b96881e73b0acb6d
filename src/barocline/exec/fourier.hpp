#pragma once
// Unnormalised in-place FFTs, with FFTW on the CPU and cuFFT on a GPU.

#include <barocline/exec/device.hpp>

namespace barocline::exec {

/// The transformed axes. A complex number occupies two cells along x, so a row of n reals becomes
/// `get_spectral_row_length(n)` cells. The layout's pitches must be even and large enough for that.
enum class FourierAxes : std::uint8_t {
  rows,   ///< real to complex, along x; rows must be evenly spaced across levels
  planes, ///< real to complex, along x and y
};

inline int get_spectral_row_length(int cells) { return 2 * (cells / 2 + 1); }

/// A plan for transforming the lowest `level_count` levels of one field.
class Fourier {
public:
  virtual ~Fourier() = default;
  virtual void transform_forward() = 0;
  virtual void transform_backward() = 0;
};

/// Planning does not use timings, so results are bitwise reproducible.
template <class Real>
std::unique_ptr<Fourier> plan_fourier(Device& device, FourierAxes axes, Real* field,
                                      const Layout& layout, int level_count);

/// The GPU implementation of `plan_fourier`; defined only in a build with CUDA.
template <class Real>
std::unique_ptr<Fourier> plan_with_cufft(Device& device, FourierAxes axes, Real* field,
                                         const Layout& layout, int level_count);

} // namespace barocline::exec
