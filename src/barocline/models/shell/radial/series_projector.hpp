#pragma once

#include <barocline/models/shell/radial/eigenfunctions.hpp>

namespace barocline::shell {

/// Projects radial series of any resolution onto the eigenfunctions of a case. A series that ends
/// at the inner wall is continued into a conducting core as a potential field. It is thread-safe.
class SeriesProjector {
public:
  /// The series have the terms of `basis`, which must span the shell, followed by `core_term_count`
  /// terms in the core. `config` must outlive the projector.
  SeriesProjector(const Config& config, const numerics::PiecewiseChebyshev& basis,
                  int core_term_count);
  ~SeriesProjector();

  /// A field with `rows` times `functions` as its series; both are row-major.
  struct Expansion {
    std::span<const double> rows;      ///< indexed (row, function)
    std::span<const double> functions; ///< indexed (function, term)
  };

  /// Sets the eigenfunction coefficients in the rows `coefficients` to the Galerkin projection of
  /// `field`. Returns the value of each row on the inner and the outer wall.
  std::vector<std::array<double, 2>> project_expansion(const Unknown& unknown, int degree,
                                                       const Eigenfunctions& functions,
                                                       Expansion field,
                                                       std::span<double> coefficients) const;

private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

} // namespace barocline::shell
