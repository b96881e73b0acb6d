// The syntax tree of an expression, and the one definition of each operation's value.
#pragma once

#include <barocline/config/expression/expression.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace barocline::io {

/// A function of one argument, with the properties that interval arithmetic needs.
struct UnaryFunction {
  /// An `even` function is monotonic in the magnitude of its argument.
  enum class Shape : std::uint8_t { monotonic, even, sine, cosine, tangent };

  std::string_view name;
  double (*evaluate)(double);
  Shape shape;
  /// The widest range of arguments, with magnitudes between the two given, over which the function
  /// is analytic and close to a polynomial of low degree.
  double (*compute_smooth_width)(double min_magnitude, double max_magnitude);
  double min_argument = -HUGE_VAL, max_argument = HUGE_VAL;
};

/// Returns null if there is no such function.
const UnaryFunction* find_unary_function(std::string_view name);

enum class Operation : std::uint8_t {
  constant,
  variable,
  symbol, ///< only in the result of `parse_formula`
  call,   ///< of a UnaryFunction
  select, ///< condition, value if it is 1, value if it is 0
  add,
  subtract,
  multiply,
  divide,
  power,
  minimum,
  maximum,
  atan2,
  less,
  less_equal,
  equal,
  not_equal
};

inline bool is_comparison(Operation operation) {
  using enum Operation;
  return operation == less || operation == less_equal || operation == equal ||
         operation == not_equal;
}

struct SyntaxNode {
  Operation operation = Operation::constant;
  std::array<int, 3> operands{}; ///< indices of earlier nodes; 0 where unused
  double constant = 0;
  double Expression::Point::* variable = nullptr;
  const UnaryFunction* function = nullptr;
  std::string_view variable_name;
  int symbol_index = 0; ///< into `SyntaxTree::symbols`

  std::span<const int> get_operands() const {
    switch (operation) {
    case Operation::constant:
    case Operation::variable:
    case Operation::symbol: return {};
    case Operation::call: return std::span(operands).first(1);
    case Operation::select: return operands;
    default: return std::span(operands).first(2);
    }
  }
};

/// A name, or a call of a function, whose meaning the caller of `parse_formula` defines.
struct Symbol {
  std::string name;           ///< in its original letter case
  std::vector<int> arguments; ///< indices of earlier nodes; empty unless it is a call
};

/// Nodes are in evaluation order, and may have several parents. Nothing is folded or reassociated.
struct SyntaxTree {
  std::vector<SyntaxNode> nodes;
  int root = 0;
  std::vector<Symbol> symbols{};

  /// Returns the index of the new node.
  int add_node(const SyntaxNode& node) {
    nodes.push_back(node);
    return static_cast<int>(nodes.size()) - 1;
  }
};

/// Throws InputError, with a message that does not repeat `text`.
SyntaxTree parse_expression(std::string_view text);
/// As `parse_expression`, but each name other than that of a called built-in function is a Symbol.
SyntaxTree parse_formula(std::string_view text);

/// Throws InputError if `text` is too long for an expression.
void check_expression_length(std::string_view text);

/// The exponents 2, 3 and 4 are repeated multiplication, which is much faster than std::pow.
inline double compute_power(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 3) return base * base * base;
  if (exponent == 4) return base * base * base * base;
  return std::pow(base, exponent);
}

/// Calls `visitor` with the function object of a binary `operation`.
template <class Visitor> auto visit_binary_operation(Operation operation, const Visitor& visitor) {
  switch (operation) {
  case Operation::add: return visitor(std::plus{});
  case Operation::subtract: return visitor(std::minus{});
  case Operation::multiply: return visitor(std::multiplies{});
  case Operation::divide: return visitor(std::divides{});
  case Operation::power: return visitor([](double a, double b) { return compute_power(a, b); });
  case Operation::minimum: return visitor([](double a, double b) { return std::min(a, b); });
  case Operation::maximum: return visitor([](double a, double b) { return std::max(a, b); });
  case Operation::atan2: return visitor([](double a, double b) { return std::atan2(a, b); });
  case Operation::less: return visitor(std::less{});
  case Operation::less_equal: return visitor(std::less_equal{});
  case Operation::equal: return visitor(std::equal_to{});
  case Operation::not_equal: return visitor(std::not_equal_to{});
  default: std::unreachable();
  }
}

inline double apply_binary_operation(Operation operation, double a, double b) {
  return visit_binary_operation(operation,
                                [&](const auto& function) -> double { return function(a, b); });
}

} // namespace barocline::io
