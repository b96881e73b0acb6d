#include <barocline/models/ocean/inputs/expression_mean.hpp>

#include <cmath>
#include <limits>
#include <stdexcept>

namespace barocline::ocean {
namespace {

/// Returns NaN on failure, since an exception must not leave a parallel region.
double compute_mean_or_nan(const io::Expression& expression, const io::Expression::Point& point,
                           double start, double end) try {
  return expression.compute_time_mean(point, start, end);
} catch (const std::runtime_error&) {
  return std::numeric_limits<double>::quiet_NaN();
}

} // namespace

ExpressionMean::ExpressionMean(io::Expression expression, const Mesh& mesh,
                               const CellSubset& subset, int threads)
    : expression_(std::move(expression)), mesh_(mesh), subset_(subset), threads_(threads),
      means_(subset.size) {
  for (const io::SeparableTerm& term : expression_.separate_time()) {
    std::vector<double>& spatial = terms_.emplace_back(Term{means_, term.temporal}).spatial;
#pragma omp parallel for num_threads(threads)
    for (const ColumnSegment& segment : subset.segments)
      for (int level = 0; level < segment.level_count; ++level)
        spatial[segment.first_value + level] = term.spatial(locate_cell(segment, level));
  }
}

io::Expression::Point ExpressionMean::locate_cell(const ColumnSegment& segment, int level) const {
  const auto [lon, lat, e1, e2] = subset_.region->get_column(segment.i, segment.j).get_centre();
  const double depth = subset_.depths[segment.first_cell + level];
  return {.x = lon,
          .y = lat,
          .z = -depth,
          .lon = lon,
          .lat = lat,
          .depth = depth,
          .i = std::floor(segment.i * mesh_.coarsening_factor[0]),
          .j = std::floor(segment.j * mesh_.coarsening_factor[1]),
          .k = static_cast<double>(segment.top_level + level)};
}

const std::vector<double>& ExpressionMean::compute_means(double start, double end, double divisor) {
  weights_.clear();
  for (const Term& term : terms_)
    weights_.push_back(compute_mean_or_nan(term.temporal, {}, start, end));
  const bool varies_vertically = expression_.uses_variable("depth") ||
                                 expression_.uses_variable("z") || expression_.uses_variable("k");
#pragma omp parallel for num_threads(threads_) schedule(dynamic, 64)
  for (const ColumnSegment& segment : subset_.segments) {
    double mean = 0;
    for (int level = 0; level < segment.level_count; ++level) {
      if (level == 0 || varies_vertically) {
        mean = 0;
        for (std::size_t term = 0; term < terms_.size(); ++term)
          mean += weights_[term] * terms_[term].spatial[segment.first_value + level];
        // A factor may be undefined where a condition excludes it from the expression.
        if (terms_.empty() || !std::isfinite(mean))
          mean = compute_mean_or_nan(expression_, locate_cell(segment, level), start, end);
      }
      means_[segment.first_value + level] = mean / divisor;
    }
  }
  return means_;
}

} // namespace barocline::ocean
