#include <barocline/io/input/input_table.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numbers>
#include <numeric>

namespace barocline::io {
namespace {

/// Relative to a coordinate's magnitude. It covers the rounding of single precision.
constexpr double coordinate_tolerance = 2e-7;

double Expression::Point::* get_point_member(const std::string& variable) {
  using Point = Expression::Point;
  static const std::map<std::string, double Point::*> members{
      {"t", &Point::t},     {"x", &Point::x},        {"y", &Point::y}, {"z", &Point::z},
      {"lon", &Point::lon}, {"lat", &Point::lat},    {"r", &Point::r}, {"depth", &Point::depth},
      {"phi", &Point::phi}, {"theta", &Point::theta}};
  return members.at(variable);
}

/// 0 unless the variable is a longitude.
double get_period(const std::string& variable) {
  if (variable == "phi") return 2 * std::numbers::pi;
  return variable == "lon" ? 360 : 0;
}

} // namespace

InputTable::InputTable(TableData data, const TableRequest& request)
    : origin_(request.origin), data_(std::move(data)) {
  const InputOptions& options = request.get_options();
  if (data_.is_dated) time_reference_ = request.time_reference;
  validate_axes(request);
  if (options.surface_altitude) {
    const auto heights = std::ranges::find(data_.axes, "z", &TableAxis::variable);
    if (heights == data_.axes.end() || heights->is_grid_aligned)
      origin_.reject(
          fmt::format("{}: expected heights for surface_altitude, got none", data_.label));
    for (double& height : heights->nodes) height -= *options.surface_altitude;
  }
  if (find_axis("t") != nullptr) prepare_time_axis(options);
  else if (options.interpolation == "step")
    origin_.reject(
        fmt::format(R"({}: expected times for interpolation = "step", got none)", data_.label));
  std::ranges::replace_if(data_.values, [](double value) { return std::isinf(value); }, NAN);
  if (!options.missing.empty()) interpolate_missing_values();

  require_time(request.start_time, request.end_time);
  // A missing value in a time series is reported before the run.
  if (data_.axes.size() == 1 && !breakpoints_.empty())
    average_pieces({.t = request.start_time}, request.end_time,
                   [](const Piece& piece) { return piece.mean; });
}

std::size_t InputTable::get_stride(std::size_t axis) const {
  std::size_t stride = 1;
  while (++axis < data_.axes.size()) stride *= data_.axes[axis].nodes.size();
  return stride;
}

void InputTable::validate_axes(const TableRequest& request) {
  for (std::size_t index = 0; index < data_.axes.size(); ++index) {
    auto& [variable, nodes, has_coordinate, is_grid_aligned] = data_.axes[index];
    if (!request.accepts_variable(variable))
      origin_.reject(fmt::format("{}: expected data that depend only on {}, got {} values of {}{}",
                                 data_.label, fmt::join(request.variables, ", "), nodes.size(),
                                 variable,
                                 variable == "t" && request.is_initial_value
                                     ? R"(; interpolation = "linear" selects t = 0)"
                                     : ""));
    if (!has_coordinate)
      origin_.reject(
          fmt::format("{}: expected a coordinate variable for its {} values of {}, got none",
                      data_.label, nodes.size(), variable));
    coordinates_.push_back(get_point_member(variable));

    const bool is_decreasing = nodes.back() < nodes.front();
    for (std::size_t node = 0; node < nodes.size(); ++node)
      if (!std::isfinite(nodes[node]) ||
          (node > 0 &&
           (is_decreasing ? nodes[node] >= nodes[node - 1] : nodes[node] <= nodes[node - 1])))
        origin_.reject(fmt::format(
            "{}: expected finite, strictly monotonic values of {}, got {} as value {}", data_.label,
            variable,
            variable == "t" && std::isfinite(nodes[node]) ? describe_time(nodes[node])
                                                          : fmt::format("{:g}", nodes[node]),
            node + 1));
    if (!is_decreasing) continue;
    std::ranges::reverse(nodes);
    if (variable == "t") std::ranges::reverse(data_.time_bounds);
    const std::size_t stride = get_stride(index), count = nodes.size();
    for (std::size_t block = 0; block < data_.values.size(); block += count * stride)
      for (std::size_t node = 0; node < count / 2; ++node) {
        const std::span values = std::span(data_.values).subspan(block);
        std::ranges::swap_ranges(values.subspan(node * stride, stride),
                                 values.subspan((count - 1 - node) * stride, stride));
      }
  }
}

void InputTable::prepare_time_axis(const InputOptions& options) {
  std::vector<double>& times = data_.axes.front().nodes;
  auto& bounds = data_.time_bounds;
  is_stepwise_ = options.interpolation.empty() ? !bounds.empty() : options.interpolation == "step";
  // A gap between the intervals of two means becomes a record of missing values.
  const auto stride = static_cast<std::ptrdiff_t>(get_stride(0));
  for (std::ptrdiff_t record = 1; record < std::ssize(bounds); ++record) {
    const std::array gap{bounds[record - 1][1], bounds[record][0]};
    if (is_stepwise_ && gap[1] < gap[0] - time_tolerance)
      origin_.reject(fmt::format("{}: expected time intervals that do not overlap, got two at {}",
                                 data_.label, describe_time(gap[1])));
    if (gap[1] <= gap[0] + time_tolerance) continue;
    bounds.insert(bounds.begin() + record, gap);
    times.insert(times.begin() + record, std::midpoint(gap[0], gap[1]));
    data_.values.insert(data_.values.begin() + record * stride, stride, NAN);
  }
  breakpoints_ = times;
  time_range_ = {times.front(), times.back()};
  if (bounds.empty()) return;
  time_range_ = {bounds.front()[0], bounds.back()[1]};
  if (is_stepwise_)
    std::ranges::transform(bounds, breakpoints_.begin(),
                           [](const auto& interval) { return interval[0]; });
}

void InputTable::interpolate_missing_values() {
  std::vector<double>& values = data_.values;
  for (std::size_t axis = 0; axis < data_.axes.size(); ++axis) {
    const std::vector<double>& nodes = data_.axes[axis].nodes;
    const std::size_t stride = get_stride(axis);
    for (std::size_t line = 0; line < values.size() / nodes.size(); ++line) {
      const std::size_t offset = line / stride * stride * nodes.size() + line % stride;
      const auto get_value = [&](std::size_t node) -> double& {
        return values[offset + node * stride];
      };
      std::optional<std::size_t> previous;
      for (std::size_t next = 0; next < nodes.size(); ++next) {
        if (std::isnan(get_value(next))) continue;
        const std::size_t first = previous.value_or(next);
        for (std::size_t node = first + 1; node < next; ++node)
          get_value(node) = std::lerp(get_value(first), get_value(next),
                                      (nodes[node] - nodes[first]) / (nodes[next] - nodes[first]));
        previous = next;
      }
    }
  }
}

const TableAxis* InputTable::find_axis(std::string_view variable) const {
  const auto axis = std::ranges::find(data_.axes, variable, &TableAxis::variable);
  return axis != data_.axes.end() ? &*axis : nullptr;
}

std::string InputTable::describe_time(double time) const {
  return time_reference_ ? time_reference_->format_time(time) : fmt::format("t = {:.9g} s", time);
}

void InputTable::require_time(double start, double end) const {
  // Sums of time steps differ from the last record's time by rounding.
  const double tolerance = 1e-12 * std::max(std::abs(start), std::abs(end));
  if (start < time_range_[0] - tolerance || end > time_range_[1] + tolerance)
    origin_.reject(fmt::format("{}: expected data from {} to {}, got {} to {}", data_.label,
                               describe_time(start), describe_time(end),
                               describe_time(time_range_[0]), describe_time(time_range_[1])));
}

InputTable::Stencil InputTable::locate_point(std::size_t axis, const Point& point) const {
  const std::string& variable = data_.axes[axis].variable;
  const std::vector<double>& nodes = data_.axes[axis].nodes;
  const std::size_t last = nodes.size() - 1;
  const double tolerance =
      coordinate_tolerance * std::max(std::abs(nodes.front()), std::abs(nodes.back()));
  double position = point.*coordinates_[axis];
  if (const double period = get_period(variable); period > 0 && last > 0) {
    position -= period * std::floor((position - nodes.front() + tolerance) / period);
    const double gap = nodes.front() + period - nodes.back();
    if (position > nodes.back() && gap > tolerance && gap < 1.5 * (nodes[1] - nodes[0]))
      return {last, 0, (position - nodes.back()) / gap};
  }
  if (const bool is_covered =
          position >= nodes.front() - tolerance && position <= nodes.back() + tolerance;
      !is_covered)
    origin_.reject(fmt::format("{}: expected data at {} = {:g}, got {} = {:g} to {:g}", data_.label,
                               variable, point.*coordinates_[axis], variable, nodes.front(),
                               nodes.back()));
  if (position <= nodes.front()) return {0, 0, 0};
  if (position >= nodes.back()) return {last, last, 0};
  const std::size_t second = std::ranges::upper_bound(nodes, position) - nodes.begin();
  return {second - 1, second, (position - nodes[second - 1]) / (nodes[second] - nodes[second - 1])};
}

double InputTable::interpolate_block(std::size_t axis, std::size_t offset,
                                     const Point& point) const {
  if (axis == data_.axes.size()) return data_.values[offset];
  const auto [first, second, weight] = locate_point(axis, point);
  offset *= data_.axes[axis].nodes.size();
  const double value = interpolate_block(axis + 1, offset + first, point);
  // A neighbour with the weight 0 may be missing.
  return weight == 0
             ? value
             : std::lerp(value, interpolate_block(axis + 1, offset + second, point), weight);
}

double InputTable::interpolate_record(std::size_t record, const Point& point) const {
  const bool has_time = !breakpoints_.empty();
  const double value = interpolate_block(has_time ? 1 : 0, record, point);
  if (!std::isnan(value)) return value;
  std::vector<std::string> position;
  position.reserve(data_.axes.size());
  for (std::size_t axis = 0; axis < data_.axes.size(); ++axis)
    position.push_back(has_time && axis == 0 ? describe_time(data_.axes[0].nodes[record])
                                             : fmt::format("{} = {:g}", data_.axes[axis].variable,
                                                           point.*coordinates_[axis]));
  origin_.reject(fmt::format(
      R"({}: expected a value at {}, got a missing one; missing = "interpolate" fills interior gaps)",
      data_.label, fmt::join(position, ", ")));
}

InputTable::Piece InputTable::get_piece(const Point& point, double max_end) const {
  Piece piece{point.t, max_end, 0, 0};
  if (breakpoints_.empty()) {
    piece.mean = interpolate_record(0, point);
    return piece;
  }
  require_time(point.t, max_end);
  const std::size_t next = std::ranges::upper_bound(breakpoints_, point.t) - breakpoints_.begin();
  const bool has_next = next < breakpoints_.size();
  if (has_next) piece.end = std::min(max_end, breakpoints_[next]);
  piece.mean = interpolate_record(next > 0 ? next - 1 : 0, point);
  if (is_stepwise_ || next == 0 || !has_next || piece.end == breakpoints_[next - 1]) return piece;

  const double interval = breakpoints_[next] - breakpoints_[next - 1];
  const double next_value = interpolate_record(next, point);
  piece.slope = (next_value - piece.mean) / interval;
  piece.mean =
      std::lerp(piece.mean, next_value, (piece.get_centre() - breakpoints_[next - 1]) / interval);
  return piece;
}

} // namespace barocline::io
