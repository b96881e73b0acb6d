#pragma once
// The value of a key that takes a field, a profile or a factor, in any model.

#include <barocline/config/case.hpp>
#include <barocline/config/expression/expression.hpp>

#include <memory>

namespace barocline::io {

class InputTable;
struct TableRequest;

/// A function of position and time, given as an expression, an inline table, a column of a text
/// file or a NetCDF variable. It is independent of the grid and of the case, and is cheap to copy.
/// Threads may share it.
///
/// Data are converted to the key's unit, and interpolated along each of their coordinates. Where
/// they do not cover a point, or have a missing value, the functions throw an InputError that names
/// the key. A variable on the model's own grid is read through an adapter, such as `FieldSource`.
class FieldInput : public KeyOrigin {
public:
  using Point = Expression::Point;

  /// The constant 0.
  FieldInput();
  /// A key without a value gives the constant 0. If the key depends on t alone, its data
  /// are read here, and must cover the run's times. Throws InputError.
  FieldInput(const Case& settings, const std::string& name);
  /// The data of a request that a model has adapted. They are read on first use.
  explicit FieldInput(const TableRequest& request);
  /// An expression that substitutes for a key's value.
  FieldInput(KeyOrigin key_origin, const char* expression);

  /// Declares `key`, for `ParameterGroup`. `Key::variables` lists the coordinates that it takes.
  static void append_keys(Schema& schema, Key key);

  /// Whether it is an expression without variables whose value is 0.
  bool is_zero() const;
  /// Whether it depends on no variable.
  bool is_constant() const;
  /// Whether it depends on a variable such as "z" or "t". Data must fit into a table.
  bool uses_variable(const std::string& variable) const;

  /// An expression may give a value that is not finite.
  double operator()(const Point& point) const;
  /// As `Expression::evaluate_line`.
  void evaluate_line(const Point& base_point, std::initializer_list<Expression::Varying> varying,
                     std::span<double> results) const;

  /// The mean over `start` <= t <= `end`, in seconds, or the value if both are equal. It is exact
  /// for data, and allocates nothing. Throws std::runtime_error if the result is not finite.
  double compute_time_mean(double start, double end) const {
    return compute_time_mean_at({}, start, end);
  }
  /// The same at `point`, for an input that also varies in space.
  double compute_time_mean_at(Point point, double start, double end) const;
  /// The mean of (t - `centre`) times a function of t alone.
  double compute_time_moment(double start, double end, double centre) const;

  // The functions below serve the geometry adapters.

  /// Null unless it is an expression.
  const Expression* find_expression() const;
  /// Empty unless it is an expression.
  const std::string& get_expression_text() const;
  /// The key's value and constraints. It must not be an expression.
  const TableRequest& get_request() const;
  /// Reads the data on first use. It must not be an expression.
  const InputTable& get_table() const;

private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A field and the function of time that multiplies it: the keys `<name>` and `<name>_factor`.
struct ForcingInput {
  ForcingInput() = default;
  /// Rejects a factor without a field.
  ForcingInput(const Case& settings, const std::string& name);

  /// Declares both keys, with the defaults 0 and 1.
  static void append_keys(Schema& schema, Key key);

  FieldInput field, factor{{}, "1"};
};

/// `forcing.time_sampling`, for a model that sampled its factors at an instant in version 0.5.0.
/// Bind it to a `TimeSampling` member.
Key declare_time_sampling();
enum class TimeSampling : std::uint8_t { mean, instant };

} // namespace barocline::io
