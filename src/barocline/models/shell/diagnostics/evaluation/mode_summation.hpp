#pragma once

#include <barocline/models/shell/diagnostics/evaluation/series_transform.hpp>

namespace barocline::shell {

/// Integrates products of series in spectral space, with two kernels and one copy to the host.
class ModeSummation {
public:
  /// Integrals over the unit sphere.
  struct Sums {
    std::vector<double> by_degree, by_order; ///< summed over the radii with the product's weights
    std::vector<double> profile;             ///< at each radius, over all modes
  };
  /// Products with the same name are added.
  using NamedProducts = std::vector<std::pair<std::string, ModeProduct>>;

  /// `row_length` is the even number of values in a profile. `state` must outlive the object.
  ModeSummation(const SpectralState& state, int row_length);

  /// Returns a device copy of `values`, padded with zeros to a multiple of the row length, which
  /// lives as long as this object.
  const double* upload_table(std::vector<double> values);
  /// Collective. A name without a product by order has zeros there; only products by degree count
  /// in the profile.
  std::map<std::string, Sums> sum_products(const NamedProducts& products);

private:
  const SpectralState& state_;
  int row_length_, group_count_;
  exec::Buffer<ModeNumbers> modes_;
  exec::Buffer<int> group_starts_, members_;
  std::vector<exec::Buffer<double>> tables_;
  std::size_t product_capacity_ = 0;
  exec::Buffer<ModeProduct> products_;
  exec::Buffer<double> sums_, results_;
};

} // namespace barocline::shell
