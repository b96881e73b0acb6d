// Instruction selection and linear-scan register allocation. A result that only the next
// instruction reads needs no register.

#include <barocline/models/ocean/biogeochemistry/user/code_generator.hpp>

#include <set>

namespace barocline::ocean {
namespace {

class CodeGenerator {
public:
  CodeGenerator(const ExpressionGraph& graph, std::map<NodeId, int> input_registers,
                int first_temporary)
      : graph_(graph), registers_(std::move(input_registers)), first_temporary_(first_temporary),
        next_temporary_(first_temporary) {
    registers_[zero_source] = zero_register;
  }

  void add_action(const NodeAction& action) {
    // Each node has an instruction of its own, unless the instructions that read it absorb it.
    for (const NodeId id : graph_.list_dependencies(action.node)) {
      const ExpressionGraph::Node& node = graph_[id];
      if (node.kind == Kind::operation && id != action.node) add_node_step(id);
      else if (node.kind == Kind::affine && graph_[node.a].kind == Kind::affine)
        add_node_step(node.a);
    }
    if (graph_[action.node].kind != Kind::operation || !add_node_step(action.node))
      steps_.push_back({no_result, Opcode::load, make_operand(action.node)});
    steps_.back().action = action;
  }

  GeneratedCode allocate_registers() {
    for (std::size_t index = 0; index < steps_.size(); ++index)
      for (const NodeId source : {steps_[index].a.source, steps_[index].b.source})
        if (!is_previous_result(index, source)) ++read_counts_[source];
    std::vector<Instruction<double>> instructions;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const auto& [result, opcode, a, b, action] = steps_[index];
      instructions.push_back({a.scale, a.offset, b.scale, b.offset, read_register(index, a.source),
                              read_register(index, b.source), write_register(result), opcode,
                              action.action, static_cast<std::int16_t>(action.first),
                              static_cast<std::int16_t>(action.second)});
    }
    return {std::move(instructions), next_temporary_};
  }

private:
  using Kind = ExpressionGraph::Kind;
  static constexpr NodeId zero_source = -1, no_result = -2;

  struct Operand {
    NodeId source = zero_source;
    double scale = 0, offset = 0;
  };
  /// An instruction whose operands are nodes rather than registers.
  struct Step {
    NodeId result;
    Opcode opcode;
    Operand a, b{};
    NodeAction action{};
  };

  Operand make_operand(NodeId id) const {
    const ExpressionGraph::Node& node = graph_[id];
    if (node.kind == Kind::constant) return {.offset = node.offset};
    return node.kind == Kind::affine ? Operand{node.a, node.scale, node.offset} : Operand{id, 1};
  }

  /// Returns false if the node has been computed before.
  bool add_node_step(NodeId id) {
    if (!computed_nodes_.insert(id).second) return false;
    const ExpressionGraph::Node& node = graph_[id];
    steps_.push_back(node.kind == Kind::affine
                         ? Step{id, Opcode::load, make_operand(id)}
                         : Step{id, node.opcode, make_operand(node.a), make_operand(node.b)});
    return true;
  }

  bool is_previous_result(std::size_t index, NodeId source) const {
    return index > 0 && steps_[index - 1].result == source;
  }

  /// Frees a temporary register at its last read.
  std::int16_t read_register(std::size_t index, NodeId source) {
    if (is_previous_result(index, source)) return no_register;
    const int source_register = registers_.at(source);
    if (--read_counts_[source] == 0 && source_register >= first_temporary_)
      free_temporaries_.insert(source_register);
    return static_cast<std::int16_t>(source_register);
  }

  std::int16_t write_register(NodeId result) {
    if (read_counts_[result] == 0) return no_register;
    registers_[result] = free_temporaries_.empty()
                             ? next_temporary_++
                             : free_temporaries_.extract(free_temporaries_.begin()).value();
    return static_cast<std::int16_t>(registers_[result]);
  }

  const ExpressionGraph& graph_;
  std::vector<Step> steps_;
  std::set<NodeId> computed_nodes_;
  std::map<NodeId, int> registers_;
  std::map<NodeId, int> read_counts_; ///< the remaining reads from a register
  std::set<int> free_temporaries_;
  int first_temporary_, next_temporary_;
};

} // namespace

GeneratedCode generate_code(const ExpressionGraph& graph, const std::vector<NodeAction>& actions,
                            const std::map<NodeId, int>& input_registers, int first_temporary) {
  CodeGenerator generator(graph, input_registers, first_temporary);
  for (const NodeAction& action : actions) generator.add_action(action);
  return generator.allocate_registers();
}

} // namespace barocline::ocean
