#include <barocline/models/ocean/biogeochemistry/user/scope.hpp>

#include <barocline/core/text.hpp>
#include <barocline/models/ocean/biogeochemistry/reaction_model.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numbers>
#include <ranges>

namespace barocline::ocean {
namespace {

constexpr int max_node_count = 20000;
constexpr std::size_t max_definition_depth = 200;

struct GasFunction {
  Opcode opcode;
  std::size_t argument_count;
  const char* arguments;
};

const std::map<std::string, GasFunction>& get_gas_functions() {
  static const std::map<std::string, GasFunction> functions{
      {"oxygen_saturation", {Opcode::oxygen_saturation, 2, "temperature, salinity"}},
      {"piston_velocity", {Opcode::piston_velocity, 2, "wind, schmidt_number"}},
      {"schmidt_co2", {Opcode::schmidt_co2, 1, "temperature"}},
      {"schmidt_oxygen", {Opcode::schmidt_oxygen, 1, "temperature"}}};
  return functions;
}

bool is_variable_name(const std::string& name) {
  return std::ranges::contains(variable_names, io::to_lower_case(name));
}

} // namespace

Scope::Scope(const CustomConfig& config, const std::vector<std::string>& tracer_names,
             ExpressionGraph& graph)
    : graph_(graph), time_unit_(config.time_unit), entries_{{"pi", {Kind::pi}}} {
  for (int index = 0; index < variable_count; ++index)
    entries_[variable_names.at(index)] = {Kind::variable, index};
  for (const std::string& name : tracer_names) entries_[name] = {Kind::tracer};
  for (const auto& [name, formula] : config.parameters.entries)
    declare_name(name, {.kind = Kind::parameter, .formula = &formula});
  for (const auto& [name, formula] : config.definitions.entries)
    declare_name(name, {.kind = Kind::definition, .formula = &formula});
  for (const FluxConfig& flux : config.fluxes)
    declare_name(flux.name, {.kind = Kind::flux, .formula = &flux.rate, .location = flux.location});
}

void Scope::declare_name(const std::string& name, const Entry& entry) {
  constexpr std::array kind_names{"a built-in variable", "a built-in constant", "a tracer",
                                  "a parameter",         "a definition",        "a flux"};
  const auto [previous, is_new] =
      entries_.try_emplace(is_variable_name(name) ? io::to_lower_case(name) : name, entry);
  if (!is_new)
    entry.formula->reject(fmt::format("expected a new name, got {}, which is already {}", name,
                                      kind_names.at(std::to_underlying(previous->second.kind))));
}

auto Scope::find_entry(const std::string& name, const io::KeyOrigin& referrer)
    -> Entries::value_type& {
  if (const auto exact = entries_.find(name); exact != entries_.end()) {
    if (exact->second.kind == Kind::tracer && is_variable_name(name))
      referrer.reject(fmt::format("expected an unambiguous name, got {}, which is both a tracer "
                                  "and a built-in variable; rename the tracer",
                                  name));
    return *exact;
  }
  const auto has_same_letters = [&](const Entries::value_type& entry) {
    return io::to_lower_case(entry.first) == io::to_lower_case(name);
  };
  if (std::ranges::count_if(entries_, has_same_letters) == 1)
    return *std::ranges::find_if(entries_, has_same_letters);
  if (io::to_lower_case(name) == "t")
    referrer.reject(
        fmt::format("expected temperature or time, got {}, which is not defined", name));
  referrer.reject(fmt::format(
      "expected a tracer, parameter, definition, flux or built-in variable, got {}; the nearest "
      "is {}, and a new tracer needs a table [tracers.{}]",
      name,
      io::find_closest_match(name, std::views::keys(entries_) | std::ranges::to<std::vector>()),
      name));
}

int Scope::get_tracer_index(const std::string& name, const io::KeyOrigin& referrer) {
  const auto& [declared_name, entry] = find_entry(name, referrer);
  if (entry.kind != Kind::tracer)
    referrer.reject(fmt::format("expected the name of a tracer, got {}", name));
  if (!std::ranges::contains(used_tracers_, declared_name)) used_tracers_.push_back(declared_name);
  return static_cast<int>(std::ranges::find(used_tracers_, declared_name) - used_tracers_.begin());
}

NodeId Scope::add_variable(Variable variable) {
  return graph_.add_input(ExpressionGraph::Kind::environment, std::to_underlying(variable));
}

NodeId Scope::resolve_name(const std::string& name, const io::KeyOrigin& referrer) {
  auto& [declared_name, entry] = find_entry(name, referrer);
  if (entry.kind == Kind::pi) return graph_.add_constant(std::numbers::pi);
  if (entry.kind == Kind::variable) return add_variable(static_cast<Variable>(entry.index));
  if (entry.kind == Kind::tracer)
    return graph_.add_input(ExpressionGraph::Kind::tracer, get_tracer_index(name, referrer));
  if (entry.node) return *entry.node;

  if (const auto start = std::ranges::find(resolution_stack_, declared_name);
      start != resolution_stack_.end())
    referrer.reject(fmt::format("expected no circular definition, got {} -> {}",
                                fmt::join(start, resolution_stack_.end(), " -> "), declared_name));
  if (resolution_stack_.size() == max_definition_depth)
    referrer.reject(
        fmt::format("expected at most {} nested definitions, got more", max_definition_depth));
  resolution_stack_.push_back(declared_name);
  const NodeId node = add_named_formula(entry);
  resolution_stack_.pop_back();
  entry.node = node;
  return node;
}

NodeId Scope::add_named_formula(const Entry& entry) {
  const NodeId node = add_formula(*entry.formula);
  if (entry.kind == Kind::parameter && !graph_.find_constant(node))
    entry.formula->reject(
        fmt::format("expected a constant, got {}; an expression that varies belongs in "
                    "[biology.definitions]",
                    entry.formula->value_text));
  if (entry.location == CellLocation::volume) return node;
  const bool is_surface = entry.location == CellLocation::surface;
  return graph_.add_operation(
      Opcode::mask, node, add_variable(is_surface ? Variable::is_surface : Variable::is_bottom));
}

NodeId Scope::add_function_call(const io::Symbol& symbol, const std::vector<NodeId>& tree_nodes,
                                const Formula& formula) {
  const std::string name = io::to_lower_case(symbol.name);
  const auto found = get_gas_functions().find(name);
  if (found == get_gas_functions().end())
    formula.reject(fmt::format(
        "expected a mathematical function such as exp, or one of {}, got {}; write a power as a^b "
        "and a product as a * (b)",
        fmt::join(std::views::keys(get_gas_functions()), ", "), symbol.name));
  const auto& [opcode, argument_count, arguments] = found->second;
  if (symbol.arguments.size() != argument_count)
    formula.reject(fmt::format("expected {}({}), got an argument count of {}", name, arguments,
                               symbol.arguments.size()));
  const NodeId result = graph_.add_operation(opcode, tree_nodes[symbol.arguments.front()],
                                             tree_nodes[symbol.arguments.back()]);
  return opcode == Opcode::piston_velocity ? graph_.add_scaled(result, time_unit_ / seconds_per_day)
                                           : result;
}

std::vector<NodeId> Scope::add_tree(const io::SyntaxTree& tree, const Formula& formula) {
  std::vector<NodeId> tree_nodes;
  for (const io::SyntaxNode& node : tree.nodes) {
    if (node.operation == io::Operation::symbol) {
      const io::Symbol& symbol = tree.symbols[node.symbol_index];
      tree_nodes.push_back(symbol.arguments.empty()
                               ? resolve_name(symbol.name, formula)
                               : add_function_call(symbol, tree_nodes, formula));
      continue;
    }
    std::vector<NodeId> operands;
    for (const int operand : node.get_operands()) operands.push_back(tree_nodes[operand]);
    tree_nodes.push_back(graph_.add_syntax_node(node, operands));
  }
  if (graph_.size() > max_node_count)
    formula.reject(
        fmt::format("expected at most {} operations in the ecosystem, got more", max_node_count));
  if (const auto value = graph_.find_constant(tree_nodes[tree.root]);
      value && !std::isfinite(*value))
    formula.reject(
        fmt::format("expected a finite value, got {} from {}", *value, formula.value_text));
  return tree_nodes;
}

NodeId Scope::add_formula(const Formula& formula) {
  const io::SyntaxTree tree = io::parse_formula(formula.text);
  return add_tree(tree, formula)[tree.root];
}

NodeId Scope::add_rate(const FluxConfig& flux) { return resolve_name(flux.name, flux.rate); }

std::vector<StoichiometricTerm> Scope::add_terms(const Formula& formula) {
  if (formula.text.empty()) return {};
  const io::SyntaxTree tree = io::parse_formula(formula.text);
  const std::vector<NodeId> tree_nodes = add_tree(tree, formula);
  const auto reject_sum = [&] {
    formula.reject_value(R"(a tracer, or a sum of tracers with coefficients such as "a + 2 * b")");
  };
  // The terms of each node of the tree. A node without any is a coefficient.
  std::vector<std::vector<StoichiometricTerm>> node_terms;
  for (const io::SyntaxNode& node : tree.nodes) {
    std::vector<StoichiometricTerm> terms;
    const auto [a, b, c] = node.operands;
    const auto append_scaled = [&](int sum, Opcode opcode, int factor) {
      for (const auto& [tracer, coefficient] : node_terms[sum])
        terms.push_back({tracer, graph_.add_operation(opcode, coefficient, tree_nodes[factor])});
    };
    const auto has_terms = [&](int operand) { return !node_terms[operand].empty(); };
    using enum io::Operation;
    if (node.operation == symbol) {
      const io::Symbol& name = tree.symbols[node.symbol_index];
      if (std::ranges::any_of(name.arguments, has_terms)) reject_sum();
      if (name.arguments.empty() && find_entry(name.name, formula).second.kind == Kind::tracer)
        terms.push_back({get_tracer_index(name.name, formula), graph_.add_constant(1)});
    } else if (node.operation == add && has_terms(a) && has_terms(b)) {
      terms = node_terms[a];
      terms.append_range(node_terms[b]);
    } else if (node.operation == multiply && !has_terms(a)) {
      append_scaled(b, Opcode::multiply, a);
    } else if ((node.operation == multiply || node.operation == divide) && !has_terms(b)) {
      append_scaled(a, node.operation == multiply ? Opcode::multiply : Opcode::divide, b);
    } else if (std::ranges::any_of(node.get_operands(), has_terms)) {
      reject_sum();
    }
    node_terms.push_back(std::move(terms));
  }
  if (node_terms[tree.root].empty()) reject_sum();
  return node_terms[tree.root];
}

void Scope::require_all_used() {
  std::vector<std::string> used_names{variable_names.begin(), variable_names.end()};
  for (const auto& [name, entry] : entries_)
    if (entry.node) used_names.push_back(name);
  for (const auto& [name, entry] : entries_)
    if (entry.formula != nullptr && !entry.node)
      entry.formula->reject(fmt::format(
          "expected a name that a flux, sinking speed, attenuation or diagnostic uses, got {}, "
          "which has no effect; the nearest name in use is {}",
          name, io::find_closest_match(name, used_names)));
}

} // namespace barocline::ocean
