#pragma once

#include <barocline/models/ocean/biogeochemistry/user/expression_graph.hpp>

namespace barocline::ocean {

/// An action on the value of a node; see `Action`.
struct NodeAction {
  NodeId node;
  Action action;
  int first = 0, second = 0;
};

struct GeneratedCode {
  std::vector<Instruction<double>> instructions;
  int register_count;
};

/// Returns instructions that perform `actions` in order. `input_registers` has an entry for each
/// tracer and variable. The registers from `first_temporary` hold intermediate results.
GeneratedCode generate_code(const ExpressionGraph& graph, const std::vector<NodeAction>& actions,
                            const std::map<NodeId, int>& input_registers, int first_temporary);

} // namespace barocline::ocean
