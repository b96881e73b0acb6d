#pragma once

#include <barocline/config/expression/expression.hpp>
#include <barocline/io/input/table_data.hpp>

#include <span>

namespace barocline::io {

/// Interpolates a key's data: linearly in space, and linearly or stepwise in time. It never
/// extrapolates. A point outside the data, or beside a missing value, throws an InputError that
/// names the key. It is immutable, and evaluation allocates nothing.
class InputTable {
public:
  using Point = Expression::Point;

  /// Checks the axes against the key's variables, and the times against the run's.
  InputTable(TableData data, const TableRequest& request);

  /// Null if the data do not depend on `variable`.
  const TableAxis* find_axis(std::string_view variable) const;
  const TableData& get_data() const { return data_; }

  double operator()(const Point& point) const { return get_piece(point, point.t).mean; }

  /// A time interval within which the data at one position are linear.
  struct Piece {
    double start, end; ///< s
    double mean;       ///< the value at the centre
    double slope;      ///< per second
    double get_centre() const { return start + (end - start) / 2; }
  };
  /// The longest piece that starts at `point.t` and ends no later than `max_end`.
  Piece get_piece(const Point& point, double max_end) const;

  /// The mean over `point.t` <= t <= `end` of a function whose mean over each piece is
  /// `compute_piece_mean(piece)`.
  template <class ComputePieceMean>
  double average_pieces(Point point, double end, const ComputePieceMean& compute_piece_mean) const {
    const double start = point.t;
    double integral = 0;
    while (true) {
      const Piece piece = get_piece(point, end);
      const double mean = compute_piece_mean(piece);
      if (piece.start == start && piece.end >= end) return mean;
      integral += mean * (piece.end - piece.start);
      if (piece.end >= end) return integral / (end - start);
      point.t = piece.end;
    }
  }

  /// The first and last time that the data cover, in seconds; infinite if they are steady.
  std::array<double, 2> get_time_range() const { return time_range_; }

private:
  /// A position between two nodes of an axis.
  struct Stencil {
    std::size_t first, second;
    double weight; ///< of the second node
  };

  void validate_axes(const TableRequest& request);
  void prepare_time_axis(const InputOptions& options);
  void interpolate_missing_values();
  std::size_t get_stride(std::size_t axis) const;
  void require_time(double start, double end) const;
  std::string describe_time(double time) const;

  Stencil locate_point(std::size_t axis, const Point& point) const;
  /// Interpolates along `axis` and all faster ones, in the block whose index is `offset`.
  double interpolate_block(std::size_t axis, std::size_t offset, const Point& point) const;
  double interpolate_record(std::size_t record, const Point& point) const;

  KeyOrigin origin_;
  TableData data_;
  std::vector<double Point::*> coordinates_;    ///< for each axis
  std::optional<TimeReference> time_reference_; ///< if the data are dated
  /// Where a piece starts, for each record; empty if the data are steady.
  std::vector<double> breakpoints_;
  std::array<double, 2> time_range_{-HUGE_VAL, HUGE_VAL};
  bool is_stepwise_ = false;
};

} // namespace barocline::io
