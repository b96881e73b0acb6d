// Separation of variables, so that the time mean of a field needs one quadrature for each term
// instead of one for each point.

#include <barocline/config/expression/tree.hpp>

namespace barocline::io {
namespace {

/// Expands each node into a sum of products. The factors are added to a copy of the tree.
class TimeSeparator {
public:
  struct Term {
    int spatial, temporal; ///< node indices
  };
  using Terms = std::vector<Term>; ///< empty if the node is not separable

  explicit TimeSeparator(const SyntaxTree& tree)
      : tree_(tree), one_(tree_.add_node({.constant = 1})) {
    for (int index = 0; index <= tree.root; ++index) expansions_.push_back(expand_node(index));
  }

  const Terms& get_terms() const { return expansions_.back().terms; }

  /// The nodes that `root` depends on, as a tree of their own.
  SyntaxTree extract_subtree(int root) const {
    std::vector<bool> is_needed(root + 1);
    is_needed[root] = true;
    for (int index = root; index >= 0; --index)
      if (is_needed[index])
        for (const int operand : tree_.nodes[index].get_operands()) is_needed[operand] = true;
    SyntaxTree subtree;
    std::vector<int> new_indices(root + 1);
    for (int index = 0; index <= root; ++index) {
      if (!is_needed[index]) continue;
      SyntaxNode node = tree_.nodes[index];
      for (int& operand : node.operands) operand = new_indices[operand];
      subtree.root = new_indices[index] = subtree.add_node(node);
    }
    return subtree;
  }

private:
  static constexpr std::size_t max_term_count = 8;

  struct Expansion {
    bool uses_space = false, uses_time = false;
    bool is_boolean = false; ///< its values are 0 and 1
    Terms terms;
  };

  Expansion expand_node(int index) {
    const SyntaxNode node = tree_.nodes[index];
    Expansion result;
    result.uses_time = node.variable == &Expression::Point::t;
    result.uses_space = node.variable != nullptr && !result.uses_time;
    result.is_boolean =
        node.operation == Operation::minimum || node.operation == Operation::maximum;
    for (const int operand : node.get_operands()) {
      result.uses_space |= expansions_[operand].uses_space;
      result.uses_time |= expansions_[operand].uses_time;
      result.is_boolean &= expansions_[operand].is_boolean;
    }
    result.is_boolean |= is_comparison(node.operation);
    if (!result.uses_time) result.terms = {{index, one_}};
    else if (!result.uses_space) result.terms = {{one_, index}};
    else result.terms = expand_operation(node, result.is_boolean);
    if (result.terms.size() > max_term_count) result.terms.clear();
    return result;
  }

  Terms expand_operation(const SyntaxNode& node, bool is_boolean) {
    const auto [a, b, c] = node.operands;
    const Terms &left = expansions_[a].terms, &right = expansions_[b].terms;
    switch (node.operation) {
    case Operation::add: return add_terms(left, right);
    case Operation::subtract: return add_terms(left, negate_terms(right));
    case Operation::multiply: return distribute_operation(Operation::multiply, left, right);
    case Operation::divide:
      return right.size() == 1 ? distribute_operation(Operation::divide, left, right) : Terms();
    case Operation::call: return node.function->name == "-" ? negate_terms(left) : Terms();
    case Operation::minimum: // of booleans, it is the logical "and"
      return is_boolean ? distribute_operation(Operation::multiply, left, right) : Terms();
    case Operation::not_equal: return expansions_[a].is_boolean && is_zero(b) ? left : Terms();
    case Operation::select: {
      Terms if_true = distribute_operation(Operation::multiply, left, right);
      if (is_zero(c)) return if_true;
      if (expansions_[a].uses_space && expansions_[a].uses_time) return {};
      const int complement = tree_.add_node({Operation::subtract, {one_, a}});
      const Term negation =
          expansions_[a].uses_time ? Term{one_, complement} : Term{complement, one_};
      return add_terms(if_true,
                       distribute_operation(Operation::multiply, {negation}, expansions_[c].terms));
    }
    default: return {};
    }
  }

  bool is_zero(int index) const {
    return tree_.nodes[index].operation == Operation::constant && tree_.nodes[index].constant == 0;
  }

  static Terms add_terms(Terms left, const Terms& right) {
    if (left.empty() || right.empty()) return {};
    left.append_range(right);
    return left;
  }

  Terms negate_terms(const Terms& terms) {
    return distribute_operation(Operation::multiply, terms,
                                {{tree_.add_node({.constant = -1}), one_}});
  }

  Terms distribute_operation(Operation operation, const Terms& left, const Terms& right) {
    const auto combine_factors = [&](int a, int b) {
      return b == one_ ? a : tree_.add_node({operation, {a, b}});
    };
    Terms terms;
    for (const Term& a : left)
      for (const Term& b : right)
        terms.push_back(
            {combine_factors(a.spatial, b.spatial), combine_factors(a.temporal, b.temporal)});
    return terms;
  }

  SyntaxTree tree_;
  int one_; ///< the index of the constant 1
  std::vector<Expansion> expansions_;
};

} // namespace

std::vector<SeparableTerm> Expression::separate_time() const {
  const TimeSeparator separator(*tree_);
  std::vector<SeparableTerm> terms;
  for (const auto& [spatial, temporal] : separator.get_terms())
    terms.push_back({Expression(separator.extract_subtree(spatial)),
                     Expression(separator.extract_subtree(temporal))});
  return terms;
}

} // namespace barocline::io
