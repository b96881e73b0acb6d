#include <barocline/io/input/forcing_source.hpp>

#include <barocline/io/input/input_table.hpp>

#include <fmt/format.h>

namespace barocline::io {
namespace {

/// The mean over `point.t` <= t <= `end` of the data at `point` times `factor`.
double compute_product_mean(const InputTable& table, const Expression::Point& point, double end,
                            const FieldInput& factor) {
  const bool is_factor_steady = factor.is_constant();
  return table.average_pieces(point, end, [&](const InputTable::Piece& piece) {
    const double mean = piece.mean * factor.compute_time_mean(piece.start, piece.end);
    if (is_factor_steady || piece.slope == 0 || piece.start == piece.end) return mean;
    return mean +
           piece.slope * factor.compute_time_moment(piece.start, piece.end, piece.get_centre());
  });
}

} // namespace

ForcingSource::ForcingSource(const ForcingInput& input, const numerics::BoxGrid& grid,
                             bool can_resample)
    : field_(input.field, grid, FieldSource::TimeDependence::allowed), factor_(input.factor) {
  if (!field_.table_ || field_.table_->find_axis("t") == nullptr) return;
  series_ = field_.table_;
  if (!needs_resampling()) {
    field_ = FieldSource(FieldInput(input.field, "1"), grid);
  } else if (!can_resample) {
    input.field.reject(fmt::format(
        "{}: expected data that vary in space or in time, got both; give the time series as {}",
        series_->get_data().label, input.factor.key));
  }
}

double ForcingSource::compute_mean_factor(double start, double end) const {
  if (!series_ || needs_resampling()) return factor_.compute_time_mean(start, end);
  return compute_product_mean(*series_, {.t = start}, end, factor_);
}

bool ForcingSource::is_time_dependent() const { return series_ || factor_.uses_variable("t"); }

bool ForcingSource::needs_resampling() const {
  return series_ && series_->get_data().axes.size() > 1;
}

void ForcingSource::sample_time_mean(const exec::Box& slab, double start, double end,
                                     std::vector<double>& values) const {
  field_.sample_table(slab, {}, values, [&](Expression::Point point) {
    point.t = start;
    return compute_product_mean(*series_, point, end, factor_);
  });
}

} // namespace barocline::io
