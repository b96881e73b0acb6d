#include <barocline/models/ocean/inputs/step_input.hpp>

#include <barocline/io/input/input_table.hpp>

#include <fmt/format.h>

namespace barocline::ocean {

template <class Real>
StepInput<Real>::StepInput(const DeviceMesh& mesh, const CellSubset& subset,
                           TimeDependentField<Real>* records, const io::FieldInput& input,
                           io::FieldInput factor)
    : mesh_(mesh), subset_(subset), records_(records), origin_(input), factor_(std::move(factor)),
      has_factor_(factor_.get_expression_text() != "1") {
  if (records != nullptr) {
    needs_moment_ = !records->is_steady() && factor_.uses_variable("t");
    return;
  }
  const auto make_mean = [&](const std::string& text) {
    return std::make_unique<ExpressionMean>(io::Expression(text, io::Expression::all_variables),
                                            mesh.layout.mesh, subset, mesh.device.threads());
  };
  const std::string& text = input.get_expression_text();
  if (factor_.find_expression() != nullptr) {
    expression_mean_ = make_mean(
        has_factor_ ? fmt::format("({}) * ({})", factor_.get_expression_text(), text) : text);
  } else {
    expression_mean_ = make_mean(text);
    expression_moment_ = make_mean(fmt::format("t * ({})", text));
  }
  device_values_ = exec::Buffer<Real>(mesh.device, static_cast<std::size_t>(subset.size));
}

template <class Real>
const std::vector<double>& StepInput<Real>::compute_tabulated_means(double start, double end,
                                                                    double scale) {
  tabulated_means_.assign(subset_.size, 0);
  for (double time = start; time < end;) {
    const io::InputTable::Piece piece = factor_.get_table().get_piece({.t = time}, end);
    const std::vector<double>& means = expression_mean_->compute_means(time, piece.end, scale);
    const std::vector<double>& moments = expression_moment_->compute_means(time, piece.end, scale);
    const double fraction = (piece.end - time) / (end - start);
    for (std::size_t index = 0; index < means.size(); ++index)
      tabulated_means_[index] +=
          fraction * (piece.mean * means[index] +
                      piece.slope * (moments[index] - piece.get_centre() * means[index]));
    time = piece.end;
  }
  return tabulated_means_;
}

template <class Real>
void StepInput<Real>::integrate_expression(double start, double end, double scale) {
  const std::vector<double>& means = expression_moment_
                                         ? compute_tabulated_means(start, end, scale)
                                         : expression_mean_->compute_means(start, end, scale);
  for (const ColumnSegment& segment : subset_.segments)
    for (int level = 0; level < segment.level_count; ++level)
      if (const double value = means[segment.first_value + level]; !std::isfinite(value))
        origin_.reject(fmt::format(
            "expected a finite mean from t = {} s to {} s, got {} at {}", start, end, value,
            subset_.region->describe_cell(segment.i, segment.j, segment.top_level + level)));
  exec::upload(mesh_.device, device_values_.data(), means);
}

template <class Real>
auto StepInput<Real>::compute_mean(double start, double dt, double record_time) -> Mean {
  if (const std::pair step{start, dt}; std::exchange(cached_step_, step) == step)
    return cached_mean_;
  const double end = start + dt;
  const double factor = has_factor_ ? factor_.compute_time_mean(start, end) : 1;
  if (expression_mean_) {
    const double scale = factor != 0 ? factor : 1;
    mesh_.context.ranks.together([&] { integrate_expression(start, end, scale); });
    return cached_mean_ = {{device_values_.data(), device_values_.data()}, factor, scale};
  }
  // Records are linear in time, so the weighted mean is their value at the factor's centroid.
  const double first_moment =
      needs_moment_ ? factor_.compute_time_moment(start, end, start + dt / 2) : 0;
  // A factor that changes sign can have a mean of 0, and its centroid then lies at infinity.
  const double min_scale = 1e-15 * std::abs(first_moment) / dt;
  const double scale = std::abs(factor) < min_scale ? min_scale : factor;
  const double offset = scale != 0 ? first_moment / scale : 0;
  return cached_mean_ = {records_->interpolate_to(record_time, offset), factor, scale};
}

template class StepInput<float>;
template class StepInput<double>;

} // namespace barocline::ocean
