#include <barocline/io/input/field_input.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/input/input_table.hpp>

#include <atomic>
#include <fmt/format.h>
#include <mutex>
#include <stdexcept>

namespace barocline::io {

/// A value that is built on first use, by one thread.
template <class T> class LazyValue {
public:
  template <class Build> const T& get_or_build(const Build& build) {
    if (!is_built_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex_);
      if (!value_) value_ = std::make_unique<const T>(build());
      is_built_.store(true, std::memory_order_release);
    }
    return *value_;
  }

private:
  std::atomic<bool> is_built_ = false;
  std::mutex mutex_;
  std::unique_ptr<const T> value_;
};

namespace {

constexpr const char* point_variables =
    "x, y, z, t, lon, lat, depth, i, j, k, r, theta, phi, density, temperature";

} // namespace

/// It has either an expression or a request.
struct FieldInput::State {
  std::string text;
  std::unique_ptr<const Expression> expression;
  std::unique_ptr<const TableRequest> request;
  LazyValue<InputTable> table;
  LazyValue<Expression> moment_integrand; ///< the expression times (t - x)
};

FieldInput::FieldInput() : FieldInput({}, "0") {}

FieldInput::FieldInput(KeyOrigin key_origin, const char* expression)
    : KeyOrigin(std::move(key_origin)), state_(std::make_shared<State>()) {
  state_->text = expression;
  state_->expression = std::make_unique<Expression>(expression, point_variables);
}

FieldInput::FieldInput(const Case& settings, const std::string& name)
    : FieldInput(settings.get_origin(name), "0") {
  const Value* value = settings.find_value(name);
  if (value == nullptr) return;
  if (const auto* text = std::get_if<std::string>(value)) {
    state_->text = *text;
    state_->expression = std::make_unique<Expression>(*text, point_variables);
  } else {
    state_ = std::make_shared<State>();
    state_->request = std::make_unique<TableRequest>(settings, name);
  }
  if (settings.get_key(name).variables != "t") return;
  if (const double initial = (*this)({}); !std::isfinite(initial))
    reject(fmt::format("expected a finite number at t = 0, got {}", initial));
}

FieldInput::FieldInput(const TableRequest& request)
    : KeyOrigin(request.origin), state_(std::make_shared<State>()) {
  state_->request = std::make_unique<TableRequest>(request);
}

void FieldInput::append_keys(Schema& schema, Key key) {
  key.type = Type::field;
  schema.push_back(std::move(key));
}

bool FieldInput::is_zero() const { return state_->expression && is_constant() && (*this)({}) == 0; }

bool FieldInput::is_constant() const {
  if (!state_->expression) return get_table().get_data().axes.empty();
  static const std::vector<std::string> variables = split(point_variables, ", ");
  return std::ranges::none_of(variables, [&](const auto& name) { return uses_variable(name); });
}

bool FieldInput::uses_variable(const std::string& variable) const {
  return state_->expression ? state_->expression->uses_variable(variable)
                            : get_table().find_axis(variable) != nullptr;
}

double FieldInput::operator()(const Point& point) const {
  return state_->expression ? (*state_->expression)(point) : get_table()(point);
}

void FieldInput::evaluate_line(const Point& base_point,
                               std::initializer_list<Expression::Varying> varying,
                               std::span<double> results) const {
  if (state_->expression) return state_->expression->evaluate_line(base_point, varying, results);
  const InputTable& table = get_table();
  Point point = base_point;
  for (std::size_t index = 0; index < results.size(); ++index) {
    for (const auto& [variable, values] : varying)
      if (!values.empty()) point.*variable = values[index];
    results[index] = table(point);
  }
}

double FieldInput::compute_time_mean_at(Point point, double start, double end) const {
  point.t = start;
  if (!state_->expression)
    return get_table().average_pieces(point, end,
                                      [](const InputTable::Piece& piece) { return piece.mean; });
  if (start == end) {
    const double value = (*state_->expression)(point);
    if (!std::isfinite(value))
      throw std::runtime_error(
          fmt::format("{}: expected a finite number at t = {:g} s, got {}", key, start, value));
    return value;
  }
  try {
    return state_->expression->compute_time_mean(point, start, end);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", key, error.what()));
  }
}

double FieldInput::compute_time_moment(double start, double end, double centre) const {
  if (state_->expression)
    return state_->moment_integrand
        .get_or_build([&] { return Expression(fmt::format("({}) * (t - x)", state_->text)); })
        .compute_time_mean({.x = centre}, start, end);
  return get_table().average_pieces({.t = start}, end, [&](const InputTable::Piece& piece) {
    const double length = piece.end - piece.start;
    return piece.mean * (piece.get_centre() - centre) + piece.slope * length * length / 12;
  });
}

const Expression* FieldInput::find_expression() const { return state_->expression.get(); }

const std::string& FieldInput::get_expression_text() const { return state_->text; }

const TableRequest& FieldInput::get_request() const { return *state_->request; }

const InputTable& FieldInput::get_table() const {
  return state_->table.get_or_build([&] {
    const TableRequest& request = get_request();
    return InputTable(read_table_data(request), request);
  });
}

ForcingInput::ForcingInput(const Case& settings, const std::string& name)
    : field(settings, name), factor(settings, name + "_factor") {
  factor.require_default_unless(!field.is_default, "without " + name);
}

void ForcingInput::append_keys(Schema& schema, Key key) {
  key.fallback = "0";
  FieldInput::append_keys(schema, key);
  FieldInput::append_keys(
      schema, {.name = key.name + "_factor",
               .fallback = "1",
               .variables = "t",
               .help = fmt::format("Time-dependent factor by which {} is multiplied.", key.name)});
}

Key declare_time_sampling() {
  return {.name = "forcing.time_sampling",
          .type = Type::choice,
          .fallback = "mean",
          .choices = {"mean", "instant"},
          .format_1_value = "instant",
          .help =
              "How time-dependent forcing is sampled: mean averages it over each step or stage; "
              "instant evaluates it at one time, and can miss a pulse shorter than a step."};
}

} // namespace barocline::io
