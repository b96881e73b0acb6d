#pragma once

#include <barocline/models/ocean/biogeochemistry/user/custom_config.hpp>
#include <barocline/models/ocean/biogeochemistry/user/expression_graph.hpp>
#include <barocline/models/ocean/biogeochemistry/user/variables.hpp>

namespace barocline::ocean {

/// One term of `from` or `to`.
struct StoichiometricTerm {
  int tracer; ///< index into `Scope::get_used_tracers`
  NodeId coefficient;
};

/// Resolves the names in the formulas of a custom ecosystem, and adds the formulas to a graph. All
/// members throw InputError for the key that is at fault.
class Scope {
public:
  /// `config` and `graph` must outlive this object.
  Scope(const CustomConfig& config, const std::vector<std::string>& tracer_names,
        ExpressionGraph& graph);

  NodeId add_formula(const Formula& formula);
  /// The rate of `flux`, which is 0 outside the cells of its location.
  NodeId add_rate(const FluxConfig& flux);
  /// Splits a sum such as "a + 2 * b" into its tracers and their coefficients.
  std::vector<StoichiometricTerm> add_terms(const Formula& formula);
  NodeId add_variable(Variable variable);
  int get_tracer_index(const std::string& name, const io::KeyOrigin& referrer);

  /// In the order of their first use, which defines their indices.
  const std::vector<std::string>& get_used_tracers() const { return used_tracers_; }
  /// Rejects a parameter or definition that no formula has used, such as a misspelt override.
  void require_all_used();

private:
  enum class Kind : std::uint8_t { variable, pi, tracer, parameter, definition, flux };

  struct Entry {
    Kind kind;
    int index = 0; ///< of a variable
    const Formula* formula = nullptr;
    CellLocation location = CellLocation::volume;
    std::optional<NodeId> node{}; ///< set at the first use
  };
  using Entries = std::map<std::string, Entry>;

  void declare_name(const std::string& name, const Entry& entry);
  Entries::value_type& find_entry(const std::string& name, const io::KeyOrigin& referrer);
  NodeId resolve_name(const std::string& name, const io::KeyOrigin& referrer);
  NodeId add_named_formula(const Entry& entry);
  NodeId add_function_call(const io::Symbol& symbol, const std::vector<NodeId>& tree_nodes,
                           const Formula& formula);
  /// The graph node of each node of `tree`.
  std::vector<NodeId> add_tree(const io::SyntaxTree& tree, const Formula& formula);

  ExpressionGraph& graph_;
  double time_unit_;
  Entries entries_;
  std::vector<std::string> used_tracers_;
  std::vector<std::string> resolution_stack_; ///< the names whose formulas are being added
};

} // namespace barocline::ocean
