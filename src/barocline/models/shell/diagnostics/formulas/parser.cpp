#include <barocline/models/shell/diagnostics/formulas/parser.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <cctype>
#include <fmt/format.h>

namespace barocline::shell {
namespace {

/// A recursive descent parser, which builds the graph as it reads.
class FormulaParser {
public:
  FormulaParser(std::string_view text, Graph& graph, const NameResolver& resolve_name)
      : text_(text), graph_(graph), resolve_name_(resolve_name) {}

  Tensor parse_text() {
    Tensor value = parse_sum();
    peek_character();
    if (position_ < text_.size()) reject_token("an operator");
    return value;
  }

private:
  Tensor parse_sum() {
    Tensor value = parse_product();
    while (peek_character() == '+' || peek_character() == '-') {
      const Primitive primitive = text_[position_++] == '+' ? Primitive::add : Primitive::subtract;
      value = combine_tensors(primitive, value, parse_product());
    }
    return value;
  }

  Tensor parse_product() {
    Tensor value = parse_factor();
    while (peek_character() == '*' || peek_character() == '/') {
      const Primitive primitive =
          text_[position_++] == '*' ? Primitive::multiply : Primitive::divide;
      value = combine_tensors(primitive, value, parse_factor());
    }
    return value;
  }

  Tensor parse_factor() {
    constexpr int max_nesting_depth = 64;
    if (++nesting_depth_ > max_nesting_depth)
      reject_token(fmt::format("at most {} levels of nesting", max_nesting_depth));
    Tensor value;
    if (consume_token("-")) {
      value = map_components(parse_factor(), [](Scalar component) { return -1 * component; });
    } else if (consume_token("+")) {
      value = parse_factor();
    } else {
      value = parse_operand();
      while (consume_token("."))
        value = resolve_name_("dot", {value, resolve_name_("e_" + parse_name(), {})});
      if (consume_token("^") || consume_token("**"))
        value = {raise_to_power(value, parse_factor())};
    }
    --nesting_depth_;
    return value;
  }

  Tensor parse_operand() {
    if (consume_token("(")) {
      Tensor value = parse_sum();
      if (!consume_token(")")) reject_token("\")\"");
      return value;
    }
    if (std::isalpha(peek_character()) == 0) return {graph_.make_constant(parse_constant())};
    const std::string name = parse_name();
    std::vector<Tensor> arguments;
    if (consume_token("(")) {
      arguments.push_back(parse_sum());
      while (consume_token(",")) arguments.push_back(parse_sum());
      if (!consume_token(")")) reject_token("\",\" or \")\"");
    }
    return resolve_name_(name, arguments);
  }

  double parse_constant() {
    double value = 0;
    const auto [end, error] = std::from_chars(text_.begin() + position_, text_.end(), value);
    if (error != std::errc{}) reject_token("a finite number, a name or \"(\"");
    position_ = end - text_.begin();
    return value;
  }

  std::string parse_name() {
    if (std::isalpha(peek_character()) == 0) reject_token("a name");
    const std::size_t start = position_;
    while (std::isalnum(get_character()) != 0 || get_character() == '_') ++position_;
    return io::to_lower_case(text_.substr(start, position_ - start));
  }

  Scalar raise_to_power(const Tensor& base, const Tensor& exponent) {
    constexpr double max_exponent = 16;
    const Scalar factor = require_size(base, 1, "the base of ^")[0];
    const Node node = graph_.get_node(require_size(exponent, 1, "an exponent")[0].index);
    const double power = std::abs(node.constant);
    if (node.primitive != Primitive::constant || power > max_exponent || std::fmod(power, 0.5) != 0)
      throw InputError(fmt::format(
          "expected an exponent that is a multiple of 0.5 from -{0} to {0}, got {1}", max_exponent,
          node.primitive == Primitive::constant ? fmt::format("{}", node.constant) : "a variable"));
    Scalar result = std::fmod(power, 1) == 0 ? graph_.make_constant(1)
                                             : graph_.apply_unary(Primitive::square_root, factor);
    for (int n = 1; n <= power; ++n) result = result * factor;
    return node.constant < 0 ? graph_.make_constant(1) / result : result;
  }

  /// Returns 0 at the end of the text.
  unsigned char get_character() const { return position_ < text_.size() ? text_[position_] : 0; }
  unsigned char peek_character() {
    while (std::isspace(get_character()) != 0) ++position_;
    return get_character();
  }
  bool consume_token(std::string_view token) {
    peek_character();
    if (!text_.substr(position_).starts_with(token)) return false;
    position_ += token.size();
    return true;
  }
  [[noreturn]] void reject_token(std::string_view expected) const {
    constexpr std::size_t excerpt_length = 12;
    throw InputError(fmt::format("expected {} at character {}, got {}", expected, position_ + 1,
                                 position_ < text_.size()
                                     ? fmt::format("{:?}", text_.substr(position_, excerpt_length))
                                     : "the end of the formula"));
  }

  std::string_view text_;
  Graph& graph_;
  const NameResolver& resolve_name_;
  std::size_t position_ = 0;
  int nesting_depth_ = 0;
};

} // namespace

Tensor parse_formula(std::string_view text, Graph& graph, const NameResolver& resolve_name) {
  return FormulaParser(text, graph, resolve_name).parse_text();
}

} // namespace barocline::shell
