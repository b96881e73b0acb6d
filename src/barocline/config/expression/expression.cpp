// Evaluation of an expression at a point and along a line.

#include <barocline/config/expression/expression.hpp>

#include <barocline/config/expression/tree.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <fmt/format.h>

namespace barocline::io {
namespace {

/// `get_value(index)` returns the value of an earlier node.
template <class GetValue>
double evaluate_node(const SyntaxNode& node, const Expression::Point& point,
                     const GetValue& get_value) {
  const auto [a, b, c] = node.operands;
  switch (node.operation) {
  case Operation::constant: return node.constant;
  case Operation::variable: return point.*node.variable;
  case Operation::call: return node.function->evaluate(get_value(a));
  case Operation::select: return get_value(get_value(a) != 0 ? b : c);
  default: return apply_binary_operation(node.operation, get_value(a), get_value(b));
  }
}

/// Evaluates a tree node by node on blocks of points, so that the inner loops vectorise.
class LineEvaluator {
public:
  void evaluate_line(const SyntaxTree& tree, const Expression::Point& base_point,
                     std::initializer_list<Expression::Varying> varying,
                     std::span<double> results) {
    if (operands_.size() < tree.nodes.size()) {
      operands_.resize(tree.nodes.size());
      blocks_.resize(tree.nodes.size());
    }
    for (std::size_t first = 0; first < results.size(); first += block_size) {
      point_count_ = std::min(block_size, results.size() - first);
      for (int index = 0; index <= tree.root; ++index) {
        Operand& operand = operands_[index];
        if (first > 0 && operand.is_uniform()) continue;
        const SyntaxNode& node = tree.nodes[index];
        if (node.operation == Operation::variable) {
          const auto* line =
              std::ranges::find(varying, node.variable, &Expression::Varying::variable);
          operand.values = line == varying.end() ? nullptr : &line->values[first];
        } else {
          operand.values = has_uniform_operands(node) ? nullptr : evaluate_block(node, index);
        }
        if (operand.is_uniform())
          operand.uniform_value =
              evaluate_node(node, base_point, [&](int n) { return operands_[n].uniform_value; });
      }
      visit_operand(tree.root, [&](auto root) { fill_block(&results[first], root); });
    }
  }

private:
  static constexpr std::size_t block_size = 256;

  struct Operand {
    const double* values; ///< null if the node has `uniform_value` along the entire line
    double uniform_value;
    bool is_uniform() const { return values == nullptr; }
  };

  bool has_uniform_operands(const SyntaxNode& node) const {
    return std::ranges::all_of(node.get_operands(),
                               [&](int n) { return operands_[n].is_uniform(); });
  }

  /// Calls `visitor` with a function from a point's index in the block to the node's value.
  template <class Visitor> void visit_operand(int index, const Visitor& visitor) const {
    const Operand operand = operands_[index];
    if (operand.is_uniform()) visitor([operand](std::size_t) { return operand.uniform_value; });
    else visitor([operand](std::size_t n) { return operand.values[n]; });
  }

  template <class GetValue> void fill_block(double* block, GetValue get_value) const {
    const std::size_t count = point_count_;
#pragma omp simd
    for (std::size_t n = 0; n < count; ++n) block[n] = get_value(n);
  }

  const double* evaluate_block(const SyntaxNode& node, int index) {
    double* block = blocks_[index].data();
    const auto [a, b, c] = node.operands;
    const auto fill_binary = [&](int left_index, int right_index, auto function) {
      visit_operand(left_index, [&](auto left) {
        visit_operand(right_index, [&](auto right) {
          fill_block(block, [=](std::size_t n) { return function(left(n), right(n), n); });
        });
      });
    };
    if (node.operation == Operation::call) {
      std::transform(operands_[a].values, operands_[a].values + point_count_, block,
                     node.function->evaluate);
    } else if (node.operation == Operation::select) {
      visit_operand(a, [&](auto condition) {
        fill_binary(b, c, [=](double if_true, double if_false, std::size_t n) {
          return condition(n) != 0 ? if_true : if_false;
        });
      });
    } else {
      visit_binary_operation(node.operation, [&](auto function) {
        fill_binary(a, b, [=](double left, double right, std::size_t) -> double {
          return function(left, right);
        });
      });
    }
    return block;
  }

  std::vector<Operand> operands_;
  std::vector<std::array<double, block_size>> blocks_;
  std::size_t point_count_ = 0;
};

} // namespace

Expression::Expression(std::string_view text, std::string_view variables) {
  check_expression_length(text);
  try {
    tree_ = std::make_shared<const SyntaxTree>(parse_expression(text));
    const std::vector<std::string> allowed = split(variables, ", ");
    for (const SyntaxNode& node : tree_->nodes)
      if (node.operation == Operation::variable &&
          !std::ranges::contains(allowed, node.variable_name))
        throw InputError(
            fmt::format("expected only the variables {}, got {}", variables, node.variable_name));
  } catch (const InputError& error) {
    throw InputError(fmt::format("in the expression \"{}\": {}", text, error.what()));
  }
}

Expression::Expression(SyntaxTree tree)
    : tree_(std::make_shared<const SyntaxTree>(std::move(tree))) {}

bool Expression::uses_variable(const std::string& variable) const {
  return std::ranges::contains(tree_->nodes, variable, &SyntaxNode::variable_name);
}

double Expression::operator()(Point point) const {
  thread_local std::vector<double> storage;
  if (storage.size() < tree_->nodes.size()) storage.resize(tree_->nodes.size());
  const std::span values(storage);
  for (int index = 0; index <= tree_->root; ++index)
    values[index] = evaluate_node(tree_->nodes[index], point, [&](int n) { return values[n]; });
  return values[tree_->root];
}

void Expression::evaluate_line(Point base_point, std::initializer_list<Varying> varying,
                               std::span<double> results) const {
  thread_local LineEvaluator evaluator;
  evaluator.evaluate_line(*tree_, base_point, varying, results);
}

} // namespace barocline::io
