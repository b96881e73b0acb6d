// A recursive-descent parser for this grammar, in order of increasing precedence:
//
//   conditional = disjunction ["?" conditional ":" conditional]
//   disjunction = conjunction {"||" conjunction}
//   conjunction = comparison {"&&" comparison}
//   comparison  = sum {("<" | "<=" | ">" | ">=" | "==" | "!=") sum}
//   sum         = product {("+" | "-") product}
//   product     = factor {("*" | "/") factor}
//   factor      = ("+" | "-") factor | primary ["^" factor]
//   primary     = number | name | [name] "(" conditional {"," conditional} ")"

#include <barocline/config/expression/tree.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <cctype>
#include <charconv>
#include <fmt/format.h>
#include <map>
#include <numbers>
#include <optional>
#include <set>

namespace barocline::io {
namespace {

class ExpressionParser {
public:
  ExpressionParser(std::string_view text, bool allows_symbols)
      : original_text_(text), text_(to_lower_case(text)), allows_symbols_(allows_symbols) {
    read_token();
  }

  SyntaxTree parse_text() && {
    tree_.root = parse_conditional();
    if (!token_.empty()) reject_token("an operator");
    return std::move(tree_);
  }

private:
  static constexpr int max_nesting_depth = 256;
  using Point = Expression::Point;

  static bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }
  static bool starts_number(unsigned char c) { return std::isdigit(c) != 0 || c == '.'; }

  /// Advances `token_`, which is empty at the end of the text.
  void read_token() {
    token_start_ += token_.size();
    while (token_start_ < text_.size() && static_cast<unsigned char>(text_[token_start_]) <= ' ')
      ++token_start_;
    const std::string_view rest = std::string_view(text_).substr(token_start_);
    token_ = rest.substr(0, measure_token(rest));
  }

  static std::size_t measure_token(std::string_view rest) {
    if (rest.empty()) return 0;
    const auto count_while = [&](auto predicate) -> std::size_t {
      return std::ranges::find_if_not(rest, predicate) - rest.begin();
    };
    if (double value = 0; starts_number(rest.front()))
      return std::max<std::size_t>(
          1, std::from_chars(rest.data(), rest.data() + rest.size(), value).ptr - rest.data());
    if (is_name_character(rest.front())) return count_while(is_name_character);
    for (const std::string_view symbol : {"<=", ">=", "==", "!=", "&&", "||", "**"})
      if (rest.starts_with(symbol)) return symbol.size();
    // A multibyte character stays complete, for the error message.
    return std::max<std::size_t>(1, count_while([](unsigned char c) { return c >= 0x80; }));
  }

  bool accept_token(std::string_view symbol) {
    if (token_ != symbol) return false;
    read_token();
    return true;
  }

  [[noreturn]] void reject_token(std::string_view expected) const {
    static const std::map<std::string_view, std::string_view> hints{
        {"=", "; compare with '=='"},
        {"**", "; write a power as a^b"},
        {"%", "; write a remainder as mod(a, b)"},
        {",", "; write decimals with a point"},
        {"and", "; write a && b"},
        {"or", "; write a || b"},
        {"rnd", "; random values would not be reproducible"}};
    if (token_.empty())
      throw InputError(fmt::format("expected {}, got the end of the expression", expected));
    throw InputError(fmt::format("expected {}, got \"{}\" at character {}{}", expected, token_,
                                 token_start_ + 1, hints.contains(token_) ? hints.at(token_) : ""));
  }

  int add_constant(double value) { return tree_.add_node({.constant = value}); }
  int add_binary(Operation operation, int a, int b) { return tree_.add_node({operation, {a, b}}); }
  int add_call(std::string_view name, int argument) {
    return tree_.add_node({Operation::call, {argument}, 0, nullptr, find_unary_function(name)});
  }

  /// A node that is 0 where `operand` is 0, and 1 elsewhere. On such nodes, "and" is the minimum
  /// and "or" is the maximum.
  int add_truth_value(int operand) {
    if (is_comparison(tree_.nodes[operand].operation)) return operand;
    return add_binary(Operation::not_equal, operand, add_constant(0));
  }
  int add_logical(Operation operation, int a, int b) {
    const int left = add_truth_value(a);
    return add_binary(operation, left, add_truth_value(b));
  }

  int parse_conditional() {
    const int condition = parse_disjunction();
    if (!accept_token("?")) return condition;
    const int if_true = parse_conditional();
    if (!accept_token(":")) reject_token("the ':' of a conditional");
    const int if_false = parse_conditional();
    return tree_.add_node({Operation::select, {add_truth_value(condition), if_true, if_false}});
  }

  int parse_disjunction() {
    int result = parse_conjunction();
    while (accept_token("||"))
      result = add_logical(Operation::maximum, result, parse_conjunction());
    return result;
  }

  int parse_conjunction() {
    int result = parse_comparison();
    while (accept_token("&&")) result = add_logical(Operation::minimum, result, parse_comparison());
    return result;
  }

  /// a < b < c means a < b && b < c.
  int parse_comparison() {
    static const std::map<std::string_view, Operation> comparisons{
        {"<", Operation::less},        {">", Operation::less},   {"<=", Operation::less_equal},
        {">=", Operation::less_equal}, {"==", Operation::equal}, {"!=", Operation::not_equal}};
    int left = parse_sum();
    std::optional<int> chain;
    while (comparisons.contains(token_)) {
      const Operation operation = comparisons.at(token_);
      const bool is_reversed = token_.starts_with('>');
      read_token();
      const int right = parse_sum();
      const int comparison =
          is_reversed ? add_binary(operation, right, left) : add_binary(operation, left, right);
      chain = chain ? add_binary(Operation::minimum, *chain, comparison) : comparison;
      left = right;
    }
    return chain.value_or(left);
  }

  int parse_sum() {
    for (int result = parse_product();;)
      if (accept_token("+")) result = add_binary(Operation::add, result, parse_product());
      else if (accept_token("-")) result = add_binary(Operation::subtract, result, parse_product());
      else return result;
  }

  int parse_product() {
    for (int result = parse_factor();;)
      if (accept_token("*")) result = add_binary(Operation::multiply, result, parse_factor());
      else if (accept_token("/")) result = add_binary(Operation::divide, result, parse_factor());
      else return result;
  }

  int parse_factor() {
    if (accept_token("+")) return parse_factor();
    if (accept_token("-")) return add_call("-", parse_factor());
    const int base = parse_primary();
    return accept_token("^") ? add_binary(Operation::power, base, parse_factor()) : base;
  }

  int parse_primary() {
    static const std::map<std::string_view, double Point::*> variables{
        {"x", &Point::x},
        {"y", &Point::y},
        {"z", &Point::z},
        {"t", &Point::t},
        {"lon", &Point::lon},
        {"lat", &Point::lat},
        {"depth", &Point::depth},
        {"i", &Point::i},
        {"j", &Point::j},
        {"k", &Point::k},
        {"r", &Point::r},
        {"theta", &Point::theta},
        {"phi", &Point::phi},
        {"density", &Point::density},
        {"temperature", &Point::temperature}};
    if (token_ == "(") return parse_arguments(1).front();
    if (allows_symbols_ && is_symbol()) return parse_symbol();
    if (accept_token("pi")) return add_constant(std::numbers::pi);
    if (const auto variable = variables.find(token_); variable != variables.end()) {
      read_token();
      return tree_.add_node({.operation = Operation::variable,
                             .variable = variable->second,
                             .variable_name = variable->first});
    }
    if (token_.empty() || !starts_number(token_.front())) return parse_call();
    const std::optional<double> number = parse_number<double>(token_);
    if (!number) reject_token("a number in the range of double precision");
    read_token();
    return add_constant(*number);
  }

  static bool is_binary_function(std::string_view name) { return name == "atan2" || name == "mod"; }
  static bool is_built_in_function(std::string_view name) {
    static const std::set<std::string_view> variadic{"min", "max", "sum", "avg", "hypot"};
    return find_unary_function(name) != nullptr || is_binary_function(name) ||
           variadic.contains(name);
  }

  bool is_symbol() const {
    if (token_.empty() || starts_number(token_.front()) || !is_name_character(token_.front()))
      return false;
    return !is_built_in_function(token_) ||
           !trim(original_text_.substr(token_start_ + token_.size())).starts_with('(');
  }

  int parse_symbol() {
    Symbol symbol{.name = std::string(original_text_.substr(token_start_, token_.size()))};
    read_token();
    if (token_ == "(") symbol.arguments = parse_arguments(text_.size());
    tree_.symbols.push_back(std::move(symbol));
    return tree_.add_node({.operation = Operation::symbol,
                           .symbol_index = static_cast<int>(tree_.symbols.size()) - 1});
  }

  /// Parses a list in parentheses, and stops with an error after `max_count` items.
  std::vector<int> parse_arguments(std::size_t max_count) {
    if (!accept_token("(")) reject_token("an opening parenthesis");
    if (++nesting_depth_ > max_nesting_depth)
      throw InputError(fmt::format("expected at most {} nested parentheses, got {}",
                                   max_nesting_depth, nesting_depth_));
    std::vector<int> arguments{parse_conditional()};
    while (arguments.size() < max_count && accept_token(","))
      arguments.push_back(parse_conditional());
    if (!accept_token(")")) reject_token("an operator or a closing parenthesis");
    --nesting_depth_;
    return arguments;
  }

  int parse_call() {
    const std::string_view name = token_;
    const bool is_unary = find_unary_function(name) != nullptr;
    const bool is_binary = is_binary_function(name);
    if (!is_built_in_function(name)) reject_token("a number, a variable or a function");
    read_token();
    const std::vector<int> arguments = parse_arguments(text_.size());
    if (!is_unary && !is_binary) return add_reduction(name, arguments);
    if (arguments.size() != (is_unary ? 1 : 2))
      throw InputError(fmt::format("expected {} for {}, got {}",
                                   is_unary ? "1 argument" : "2 arguments", name,
                                   arguments.size()));
    const int a = arguments.front(), b = arguments.back();
    if (is_unary) return add_call(name, a);
    if (name == "atan2") return add_binary(Operation::atan2, a, b);
    const int quotient = add_call("floor", add_binary(Operation::divide, a, b));
    return add_binary(Operation::subtract, a, add_binary(Operation::multiply, b, quotient));
  }

  int add_reduction(std::string_view name, std::vector<int> terms) {
    if (name == "hypot")
      for (int& term : terms) term = add_binary(Operation::power, term, add_constant(2));
    const Operation operation = name == "min"   ? Operation::minimum
                                : name == "max" ? Operation::maximum
                                                : Operation::add;
    int result = terms.front();
    for (const int term : std::span(terms).subspan(1)) result = add_binary(operation, result, term);
    if (name == "avg") return add_binary(Operation::divide, result, add_constant(terms.size()));
    return name == "hypot" ? add_call("sqrt", result) : result;
  }

  std::string_view original_text_;
  std::string text_; ///< in lower case
  bool allows_symbols_;
  std::string_view token_;
  std::size_t token_start_ = 0;
  int nesting_depth_ = 0;
  SyntaxTree tree_;
};

} // namespace

SyntaxTree parse_expression(std::string_view text) {
  return ExpressionParser(text, false).parse_text();
}

SyntaxTree parse_formula(std::string_view text) {
  return ExpressionParser(text, true).parse_text();
}

void check_expression_length(std::string_view text) {
  constexpr std::size_t max_length = 4000;
  if (text.size() > max_length)
    throw InputError(fmt::format("expected an expression of at most {} characters, got {}",
                                 max_length, text.size()));
}

} // namespace barocline::io
