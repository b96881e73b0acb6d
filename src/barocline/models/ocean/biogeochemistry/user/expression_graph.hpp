#pragma once

#include <barocline/config/expression/tree.hpp>
#include <barocline/models/ocean/biogeochemistry/user/instruction.hpp>

#include <map>
#include <optional>

namespace barocline::ocean {

/// The index of a node of an `ExpressionGraph`.
using NodeId = int;

/// All expressions of an ecosystem as one acyclic graph, in which operands precede their users.
/// Adding a node folds constants, and reuses an equal node if there is one.
class ExpressionGraph {
public:
  enum class Kind : std::uint8_t { constant, tracer, environment, affine, operation };

  struct Node {
    Kind kind;
    Opcode opcode{};
    NodeId a = 0, b = 0; ///< the operands of an operation
    int input_index = 0; ///< of a tracer or an environment variable
    double scale = 0,
           offset = 0; ///< an affine node is scale * a + offset, and a constant is offset
  };

  NodeId add_constant(double value);
  NodeId add_input(Kind kind, int input_index);
  NodeId add_operation(Opcode opcode, NodeId a, NodeId b);
  NodeId add_function(Opcode opcode, NodeId a) { return add_operation(opcode, a, add_constant(0)); }
  NodeId add_scaled(NodeId a, double factor);
  /// Adds an operator or a built-in function of the case syntax. `operands` correspond to
  /// `node.get_operands()`.
  NodeId add_syntax_node(const io::SyntaxNode& node, std::span<const NodeId> operands);

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  int size() const { return static_cast<int>(nodes_.size()); }
  std::optional<double> find_constant(NodeId id) const;

  /// In ascending order, `root` and all nodes on which it depends.
  std::vector<NodeId> list_dependencies(NodeId root) const;

private:
  NodeId insert_node(const Node& node);
  NodeId add_shifted(NodeId a, double offset);
  NodeId add_negation(NodeId a);
  NodeId add_power(NodeId base, NodeId exponent);
  NodeId add_call(std::string_view name, NodeId a);

  std::vector<Node> nodes_;
  /// The key has the bit patterns of the constants, which order NaN too.
  std::map<std::tuple<Kind, Opcode, NodeId, NodeId, int, std::uint64_t, std::uint64_t>, NodeId>
      node_ids_;
};

} // namespace barocline::ocean
