#pragma once

#include <barocline/models/shell/decomposition/profile_transpose.hpp>
#include <barocline/models/shell/kernels/grid_point.hpp>
#include <barocline/models/shell/radial/operators.hpp>
#include <barocline/numerics/field.hpp>
#include <barocline/numerics/spherical/transform.hpp>

namespace barocline::shell {

/// The spectral coefficients of one rank, with the operators that transform them to and from the
/// grid.
struct SpectralState {
  /// Not collective. Throws InputError.
  SpectralState(const Config& shell_config, const parallel::Context& parallel_context);

  static double estimate_device_bytes(const Config& config, const parallel::Decomposition& grid,
                                      DegreeRange degrees);

  /// The number of local coefficients of one unknown.
  std::size_t count_unknown_coefficients() const {
    return std::size_t{2} * degrees.mode_count * config.get_coefficient_pitch();
  }
  std::size_t count_coefficients() const {
    return count_unknown_coefficients() * config.unknowns.size();
  }
  /// The offset of the rows of `degree` in an array with the layout of `coefficients`.
  std::size_t get_offset(const Unknown& unknown, int degree) const {
    return unknown.index * count_unknown_coefficients() +
           get_first_row(degree) * config.get_coefficient_pitch();
  }
  /// A mode has two rows: its real and its imaginary part.
  std::size_t get_first_row(int degree) const {
    return std::size_t{2} * (config.sphere.count_modes_below(degree) - degrees.first_mode);
  }
  /// The rows of degree `degree` in `unknown_coefficients`, a host array of one unknown's
  /// coefficients.
  std::span<double> get_degree_rows(int degree, std::vector<double>& unknown_coefficients) const;

  /// Both copy the `count_unknown_coefficients` local coefficients of `unknown`.
  void upload_unknown(const Unknown& unknown, const std::vector<double>& values);
  std::vector<double> download_unknown(const Unknown& unknown) const;

  const Config& config;
  const parallel::Context& context;
  const DegreeRange degrees;
  const int first_level, level_count; ///< the local range of radii
  RadialOperators radial;
  DistributedProfiles synthesis_profiles, projection_profiles;
  numerics::SphericalTransform transform;
  ProfileTranspose transpose;
  exec::Buffer<double> coefficients; ///< indexed (unknown, mode, real or imaginary, function)
  Equations equations;

private:
  void upload_equation_tables();

  std::vector<exec::Buffer<double>> equation_tables_;
};

} // namespace barocline::shell
