#pragma once

#include <barocline/config/expression/expression.hpp>
#include <barocline/models/ocean/mesh/cell_subset.hpp>
#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

/// Averages an expression in space and t over a time interval, in each cell of a subset.
class ExpressionMean {
public:
  /// `mesh` and `subset` must outlive it.
  ExpressionMean(io::Expression expression, const Mesh& mesh, const CellSubset& subset,
                 int threads);

  /// Returns the means divided by `divisor`, with NaN where there is no finite mean. The result is
  /// valid until the next call.
  const std::vector<double>& compute_means(double start, double end, double divisor);

private:
  /// A term of a sum of products, whose time mean needs one quadrature for all cells.
  struct Term {
    std::vector<double> spatial;
    io::Expression temporal;
  };

  io::Expression::Point locate_cell(const ColumnSegment& segment, int level) const;

  io::Expression expression_;
  const Mesh& mesh_;
  const CellSubset& subset_;
  int threads_;
  std::vector<Term> terms_;     ///< empty if the expression is not separable
  std::vector<double> weights_; ///< the time mean of each term's temporal factor
  std::vector<double> means_;
};

} // namespace barocline::ocean
