#include <barocline/models/ocean/sources/release_rate.hpp>

#include <barocline/io/input/input_keys.hpp>
#include <barocline/io/input/input_table.hpp>

#include <fmt/format.h>

namespace barocline::ocean {

ReleaseRate::ReleaseRate(const io::Case& settings, const ReleaseConfig& config,
                         const std::string& tracer_table, const io::TimeReference& time_reference)
    : start_(config.start), end_(config.end->value_or(HUGE_VAL)) {
  // The key's unit is the tracer's times `unit_factor`, or the declared one if that is null.
  const auto read_function = [&](const SeriesKey& key, const char* unit_factor) {
    if (std::holds_alternative<std::string>(*settings.find_value(key.key)))
      return io::FieldInput(settings, key.key);
    io::TableRequest request(settings, key.key);
    if (unit_factor != nullptr)
      request.unit = io::get_tracer_unit(settings, "tracers." + tracer_table + '.', unit_factor);
    request.time_reference = time_reference;
    request.start_time = start_;
    request.end_time = std::clamp(request.end_time, start_, end_);
    const io::FieldInput series(request);
    if (const double last_time = series.get_table().get_time_range()[1];
        last_time < std::min(end_, coverage_.time))
      coverage_ = {last_time, fmt::format("the data of {} end on {}", key.key,
                                          time_reference.format_time(last_time))};
    return series;
  };
  if (!config.rate.is_default) function_ = read_function(config.rate, "m3/s");
  if (config.discharge.is_default) return;

  function_ = read_function(config.discharge, nullptr);
  io::FieldInput second = read_function(config.concentration, "");
  if (second.find_expression() != nullptr) std::swap(function_, second);
  if (second.find_expression() == nullptr) series_ = second;
  else
    function_ = {config.discharge, fmt::format("({}) * ({})", function_.get_expression_text(),
                                               second.get_expression_text())
                                       .c_str()};
}

double ReleaseRate::integrate_rate(double start, double end) const {
  start = std::max(start, start_);
  end = std::min(end, end_);
  if (end <= start) return 0;
  if (!series_) return function_.compute_time_mean(start, end) * (end - start);
  const auto compute_piece_mean = [&](const io::InputTable::Piece& piece) {
    return piece.mean * function_.compute_time_mean(piece.start, piece.end) +
           piece.slope * function_.compute_time_moment(piece.start, piece.end, piece.get_centre());
  };
  return series_->get_table().average_pieces({.t = start}, end, compute_piece_mean) * (end - start);
}

} // namespace barocline::ocean
