#include <barocline/models/ocean/biogeochemistry/user/expression_graph.hpp>

#include <barocline/models/ocean/biogeochemistry/user/interpreter.hpp>

#include <bit>
#include <numbers>

namespace barocline::ocean {

NodeId ExpressionGraph::insert_node(const Node& node) {
  const auto [entry, is_new] = node_ids_.try_emplace(
      {node.kind, node.opcode, node.a, node.b, node.input_index,
       std::bit_cast<std::uint64_t>(node.scale), std::bit_cast<std::uint64_t>(node.offset)},
      size());
  if (is_new) nodes_.push_back(node);
  return entry->second;
}

NodeId ExpressionGraph::add_constant(double value) {
  return insert_node({.kind = Kind::constant, .offset = value});
}

NodeId ExpressionGraph::add_input(Kind kind, int input_index) {
  return insert_node({.kind = kind, .input_index = input_index});
}

std::optional<double> ExpressionGraph::find_constant(NodeId id) const {
  return nodes_[id].kind == Kind::constant ? std::optional(nodes_[id].offset) : std::nullopt;
}

// A factor is not distributed over a sum, which would lose its exact zeros.
NodeId ExpressionGraph::add_scaled(NodeId a, double factor) {
  const Node node = nodes_[a];
  if (factor == 1) return a;
  if (node.kind == Kind::constant) return add_constant(node.offset * factor);
  if (node.kind == Kind::affine && (node.offset == 0 || factor == -1))
    return insert_node({.kind = Kind::affine,
                        .a = node.a,
                        .scale = node.scale * factor,
                        .offset = node.offset == 0 ? 0 : -node.offset});
  if (node.kind == Kind::operation && node.opcode == Opcode::multiply &&
      nodes_[node.a].offset == 0 && nodes_[node.a].kind != Kind::operation)
    return add_operation(Opcode::multiply, add_scaled(node.a, factor), node.b);
  return insert_node({.kind = Kind::affine, .a = a, .scale = factor});
}

NodeId ExpressionGraph::add_shifted(NodeId a, double offset) {
  Node node = nodes_[a];
  if (offset == 0) return a;
  if (node.kind != Kind::affine || node.offset != 0)
    node = {.kind = Kind::affine, .a = a, .scale = 1};
  node.offset = offset;
  return insert_node(node);
}

// No simplification removes an input, so the forcing that a case needs does not depend on the
// values of its parameters.
NodeId ExpressionGraph::add_operation(Opcode opcode, NodeId a, NodeId b) {
  const auto left = find_constant(a), right = find_constant(b);
  if (left && right) return add_constant(apply_opcode(opcode, *left, *right));
  if (opcode == Opcode::add || opcode == Opcode::multiply) {
    if (left || (!right && b < a)) return add_operation(opcode, b, a);
    if (right) return opcode == Opcode::add ? add_shifted(a, *right) : add_scaled(a, *right);
  }
  return insert_node({.kind = Kind::operation, .opcode = opcode, .a = a, .b = b});
}

NodeId ExpressionGraph::add_negation(NodeId a) { return add_function(Opcode::equal, a); }

NodeId ExpressionGraph::add_power(NodeId base, NodeId exponent) {
  const auto constant_base = find_constant(base), power = find_constant(exponent);
  if (power == 1) return base;
  if (power == 0.5) return add_function(Opcode::sqrt, base);
  if (power == 2 || power == 3 || power == 4)
    return add_operation(Opcode::multiply, add_power(base, add_constant(power.value() - 1)), base);
  if (!power && constant_base > 0)
    return add_function(Opcode::exp, add_scaled(exponent, std::log(constant_base.value())));
  return add_operation(Opcode::power, base, exponent);
}

NodeId ExpressionGraph::add_call(std::string_view name, NodeId a) {
  using enum Opcode;
  static const std::map<std::string_view, Opcode> opcodes{
      {"exp", exp},     {"log", log},    {"sqrt", sqrt}, {"abs", abs},   {"floor", floor},
      {"sin", sin},     {"cos", cos},    {"tan", tan},   {"asin", asin}, {"acos", acos},
      {"sinh", sinh},   {"cosh", cosh},  {"tanh", tanh}, {"erf", erf},   {"asinh", asinh},
      {"acosh", acosh}, {"atanh", atanh}};
  if (name == "-") return add_scaled(a, -1);
  if (name == "log2") return add_scaled(add_function(log, a), std::numbers::log2e);
  if (name == "log10") return add_scaled(add_function(log, a), std::numbers::log10e);
  if (name == "atan") return add_operation(atan2, a, add_constant(1));
  if (name == "rint") return add_function(floor, add_shifted(a, 0.5));
  if (name == "sign") {
    const NodeId is_positive = add_operation(less, add_constant(0), a);
    return add_operation(add, is_positive, add_scaled(add_function(less, a), -1));
  }
  if (name == "bump") {
    const NodeId is_inside = add_operation(less, add_function(abs, a), add_constant(1));
    const NodeId root = add_function(cos, add_scaled(a, std::numbers::pi / 2));
    return add_operation(mask, add_operation(multiply, root, root), is_inside);
  }
  return add_function(opcodes.at(name), a);
}

NodeId ExpressionGraph::add_syntax_node(const io::SyntaxNode& node,
                                        std::span<const NodeId> operands) {
  using io::Operation;
  static const std::map<Operation, Opcode> opcodes{
      {Operation::add, Opcode::add},         {Operation::multiply, Opcode::multiply},
      {Operation::divide, Opcode::divide},   {Operation::minimum, Opcode::minimum},
      {Operation::maximum, Opcode::maximum}, {Operation::atan2, Opcode::atan2},
      {Operation::less, Opcode::less},       {Operation::less_equal, Opcode::less_equal},
      {Operation::equal, Opcode::equal}};
  switch (node.operation) {
  case Operation::constant: return add_constant(node.constant);
  case Operation::call:
    if (const auto argument = find_constant(operands[0]))
      return add_constant(node.function->evaluate(*argument));
    return add_call(node.function->name, operands[0]);
  case Operation::subtract:
    return add_operation(Opcode::add, operands[0], add_scaled(operands[1], -1));
  case Operation::power: return add_power(operands[0], operands[1]);
  case Operation::not_equal:
    return add_negation(add_operation(Opcode::equal, operands[0], operands[1]));
  case Operation::select: {
    const NodeId if_true = add_operation(Opcode::mask, operands[1], operands[0]);
    return add_operation(Opcode::add, if_true,
                         add_operation(Opcode::mask, operands[2], add_negation(operands[0])));
  }
  default: return add_operation(opcodes.at(node.operation), operands[0], operands[1]);
  }
}

std::vector<NodeId> ExpressionGraph::list_dependencies(NodeId root) const {
  std::vector<bool> is_needed(nodes_.size());
  is_needed[root] = true;
  std::vector<NodeId> dependencies;
  for (NodeId id = root; id >= 0; --id) {
    if (!is_needed[id]) continue;
    dependencies.push_back(id);
    const Node& node = nodes_[id];
    if (node.kind == Kind::operation) is_needed[node.b] = true;
    if (node.kind == Kind::operation || node.kind == Kind::affine) is_needed[node.a] = true;
  }
  std::ranges::reverse(dependencies);
  return dependencies;
}

} // namespace barocline::ocean
