#pragma once

#include <barocline/models/shell/harmonic_inputs.hpp>

namespace barocline::shell::rayleigh {

enum class GridKind : std::uint8_t { chebyshev, finite_difference, table };

/// The ascending radii of one Chebyshev domain: the zeros of a polynomial, stretched to include
/// both bounds.
std::vector<double> compute_domain_radii(double inner_radius, double outer_radius, int count);

/// Returns the stored numbers of a degree, indexed (order from 0 to `degree`, radial index), or an
/// empty vector if all are zero.
using DegreeReader = std::function<std::vector<std::complex<double>>(int degree)>;

/// The descending radii on which Rayleigh stores data. A repeated radius separates two domains.
class RadialGrid {
public:
  /// Throws InputError, with `source` as its prefix, unless the radii form a grid of that kind.
  RadialGrid(std::vector<double> radii, GridKind kind, const std::string& source);

  const std::vector<double>& get_radii() const { return radii_; }
  int count_radii() const { return static_cast<int>(radii_.size()); }

  /// Interpolates `values` at the radii to `r`. The result is constant beyond the grid.
  double interpolate_values(std::span<const double> values, double r) const;
  /// The weights of Rayleigh's volume mean, whose error is of second order in the spacing.
  std::vector<double> compute_volume_weights() const;
  /// The stored numbers are a series in each Chebyshev domain, and otherwise values at the radii.
  HarmonicField make_harmonic_field(DegreeReader read_degree) const;

private:
  struct Domain {
    int first, count;
  };
  /// The weights of consecutive stored numbers, from the radial index `first`.
  struct Stencil {
    int first;
    std::vector<double> weights;
  };

  std::span<const double> get_domain_radii(Domain domain) const {
    return std::span(radii_).subspan(domain.first, domain.count);
  }
  Domain find_domain(double r) const;
  Stencil compute_value_stencil(double r) const;
  Stencil compute_series_stencil(double r) const;

  std::vector<double> radii_;
  GridKind kind_;
  std::vector<Domain> domains_; ///< from the outermost
};

} // namespace barocline::shell::rayleigh
