#include <barocline/models/ocean/biogeochemistry/user/network.hpp>

namespace barocline::ocean {
namespace {

bool is_variable_node(const ExpressionGraph::Node& node, Variable variable) {
  return node.kind == ExpressionGraph::Kind::environment &&
         node.input_index == std::to_underlying(variable);
}

/// Adds the coefficients of a tracer that occurs several times.
std::vector<StoichiometricTerm> collect_terms(const FluxConfig& config, Scope& scope,
                                              ExpressionGraph& graph) {
  std::vector<StoichiometricTerm> terms;
  for (const auto& [formula, sign] : {std::pair{&config.from, -1}, std::pair{&config.to, 1}})
    for (const auto& [tracer, coefficient] : scope.add_terms(*formula)) {
      if (graph.find_constant(coefficient).value_or(0) < 0)
        formula->reject_value("coefficients >= 0");
      const NodeId signed_coefficient = graph.add_scaled(coefficient, sign);
      const auto same = std::ranges::find(terms, tracer, &StoichiometricTerm::tracer);
      if (same == terms.end()) terms.push_back({tracer, signed_coefficient});
      else
        same->coefficient = graph.add_operation(Opcode::add, same->coefficient, signed_coefficient);
    }
  if (terms.empty()) config.to.reject("expected a tracer in from or in to, got neither");
  return terms;
}

ReactionNetwork::Flux make_flux(const FluxConfig& config, Scope& scope, ExpressionGraph& graph) {
  ReactionNetwork::Flux flux{config.rate, scope.add_rate(config), config.location,
                             collect_terms(config, scope, graph)};
  if (flux.location == CellLocation::volume) return flux;
  if (flux.crosses_boundary()) {
    NodeId& coefficient = flux.terms.front().coefficient;
    flux.rate = graph.add_operation(Opcode::multiply, flux.rate, coefficient);
    coefficient = graph.add_constant(1);
  } else {
    // Only a reaction limits all its tracers by the same factor.
    flux.rate =
        graph.add_operation(Opcode::divide, flux.rate, scope.add_variable(Variable::thickness));
  }
  return flux;
}

} // namespace

ReactionNetwork::ReactionNetwork(const CustomConfig& config,
                                 const std::vector<std::string>& declared_tracers)
    : attenuation_origin(config.attenuation) {
  Scope scope(config, declared_tracers, graph);
  for (const FluxConfig& flux : config.fluxes) fluxes.push_back(make_flux(flux, scope, graph));
  for (const auto& [name, formula] : config.sinking_speeds.entries) {
    const int tracer = scope.get_tracer_index(name, formula);
    if (std::ranges::contains(sinking, tracer, &Sinking::tracer))
      formula.reject("expected one sinking speed for the tracer, got two");
    sinking.push_back({formula, tracer, scope.add_formula(formula)});
    if (graph.find_constant(sinking.back().speed).value_or(0) < 0)
      formula.reject_value("a downward speed >= 0");
  }
  for (const CustomDiagnosticConfig& diagnostic : config.diagnostics)
    diagnostics.push_back(scope.add_formula(diagnostic.value));

  if (!config.attenuation.text.empty()) {
    config.attenuation.require_default_unless(uses_variable(Variable::light),
                                              "unless an expression uses light");
    attenuation = scope.add_formula(config.attenuation);
    for (const NodeId id : graph.list_dependencies(*attenuation))
      if (is_variable_node(graph[id], Variable::light))
        config.attenuation.reject_value("an expression that does not depend on light");
    if (graph.find_constant(*attenuation).value_or(0) < 0)
      config.attenuation.reject_value("a coefficient >= 0");
  } else if (uses_variable(Variable::light)) {
    config.attenuation.reject_value("a coefficient such as 0.04, since an expression uses light");
  }
  scope.require_all_used();
  tracer_names = scope.get_used_tracers();
}

bool ReactionNetwork::uses_variable(Variable variable) const {
  for (NodeId id = 0; id < graph.size(); ++id)
    if (is_variable_node(graph[id], variable)) return true;
  return false;
}

} // namespace barocline::ocean
