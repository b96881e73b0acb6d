#include <barocline/models/ocean/biogeochemistry/user/program.hpp>

#include <barocline/models/ocean/biogeochemistry/user/code_generator.hpp>

namespace barocline::ocean {
namespace {

/// Turns the fluxes, speeds and diagnostics of a network into actions, and those into sections.
class NetworkCompiler {
public:
  explicit NetworkCompiler(const ReactionNetwork& network)
      : network_(network), graph_(network.graph) {
    first_free_register_ =
        ProgramLayout::first_tracer_register + static_cast<int>(network.tracer_names.size());
    for (NodeId id = 0; id < graph_.size(); ++id)
      if (const ExpressionGraph::Node& node = graph_[id]; node.kind == Kind::tracer)
        input_registers_[id] = ProgramLayout::first_tracer_register + node.input_index;
      else if (node.kind == Kind::environment)
        input_registers_[id] = program_.layout.variable_registers.at(node.input_index) =
            first_free_register_++;
  }

  ReactionProgram compile_program() && {
    ProgramLayout& layout = program_.layout;
    std::array<ActionList, ProgramLayout::section_count> sections;
    for (const ReactionNetwork::Flux& flux : network_.fluxes)
      add_flux(flux, sections.at(std::to_underlying(flux.location)));
    for (int group = 0; const ReactionNetwork::Sinking& sinking : network_.sinking)
      sections[ProgramLayout::volume].add_action(sinking.origin,
                                                 {sinking.speed, Action::sinking_speed, group++});
    for (const NodeId node : network_.diagnostics)
      sections[ProgramLayout::diagnostics].add_action(
          {}, {node, Action::diagnostic, layout.diagnostic_count++});
    for (std::size_t index = 0; index < sections.size(); ++index)
      layout.sections.at(index) = add_section(sections.at(index), layout.inputs);

    ActionList attenuation;
    if (network_.attenuation)
      attenuation.add_action(network_.attenuation_origin, {*network_.attenuation, Action::store});
    layout.attenuation = add_section(attenuation, layout.attenuation_inputs);
    return std::move(program_);
  }

private:
  using Kind = ExpressionGraph::Kind;

  struct ActionList {
    std::vector<NodeAction> actions;
    std::vector<io::KeyOrigin> keys;
    int coefficient_count = 0; ///< the maximum number of variable coefficients in a reaction

    void add_action(const io::KeyOrigin& key, const NodeAction& action) {
      keys.push_back(key);
      actions.push_back(action);
    }
  };

  /// The tracer of the term with this coefficient, or `external`.
  int find_tracer(const ReactionNetwork::Flux& flux, double coefficient) const {
    for (const StoichiometricTerm& term : flux.terms)
      if (graph_.find_constant(term.coefficient) == coefficient) return term.tracer;
    return external;
  }

  void add_flux(const ReactionNetwork::Flux& flux, ActionList& list) {
    const int donor = find_tracer(flux, -1), product = find_tracer(flux, 1);
    const auto term_count = static_cast<int>(flux.terms.size());
    if (flux.crosses_boundary()) {
      const bool is_surface = flux.location == CellLocation::surface;
      list.add_action(
          flux.origin,
          {flux.rate, is_surface ? Action::surface_flux : Action::bottom_flux, product});
    } else if (term_count == int{donor != external} + int{product != external}) {
      list.add_action(flux.origin, {flux.rate, Action::flux, donor, product});
    } else {
      add_reaction(flux, list);
    }
  }

  void add_reaction(const ReactionNetwork::Flux& flux, ActionList& list) {
    const auto first_term = static_cast<int>(program_.terms.size());
    int coefficient_count = 0;
    for (const auto& [tracer, coefficient] : flux.terms) {
      const auto constant = graph_.find_constant(coefficient);
      const int source = constant ? no_register : first_free_register_ + coefficient_count++;
      if (!constant) list.add_action(flux.origin, {coefficient, Action::store, source});
      program_.terms.push_back({tracer, source, constant.value_or(0)});
    }
    list.coefficient_count = std::max(list.coefficient_count, coefficient_count);
    list.add_action(flux.origin,
                    {flux.rate, Action::reaction, first_term, static_cast<int>(flux.terms.size())});
  }

  void add_inputs(NodeId root, ProgramInputs& inputs) const {
    for (const NodeId id : graph_.list_dependencies(root)) {
      const int index = graph_[id].input_index;
      if (graph_[id].kind == Kind::environment) inputs.variables |= 1U << index;
      if (graph_[id].kind != Kind::tracer) continue;
      inputs.first_tracer = inputs.end_tracer == 0 ? index : std::min(inputs.first_tracer, index);
      inputs.end_tracer = std::max(inputs.end_tracer, index + 1);
    }
  }

  Section add_section(const ActionList& list, ProgramInputs& inputs) {
    for (const NodeAction& action : list.actions) add_inputs(action.node, inputs);
    const GeneratedCode code = generate_code(graph_, list.actions, input_registers_,
                                             first_free_register_ + list.coefficient_count);
    program_.register_count = std::max(program_.register_count, code.register_count);
    const auto first = static_cast<int>(program_.instructions.size());
    for (auto key = list.keys.begin(); const Instruction<double>& instruction : code.instructions) {
      if (instruction.action != Action::none)
        program_.action_keys[program_.instructions.size()] = *key++;
      program_.instructions.push_back(instruction);
    }
    return {first, static_cast<int>(program_.instructions.size())};
  }

  const ReactionNetwork& network_;
  const ExpressionGraph& graph_;
  int first_free_register_ = 0; ///< after those of the inputs
  std::map<NodeId, int> input_registers_;
  ReactionProgram program_;
};

} // namespace

ReactionProgram compile_network(const ReactionNetwork& network) {
  return NetworkCompiler(network).compile_program();
}

} // namespace barocline::ocean
