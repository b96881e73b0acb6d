#pragma once

#include <barocline/models/shell/diagnostics/formulas/definitions.hpp>
#include <barocline/models/shell/diagnostics/formulas/tensor.hpp>
#include <barocline/models/shell/diagnostics/keys.hpp>

namespace barocline::shell {

/// A scalar or a vector that can be written.
struct Quantity {
  std::string name, unit, long_name;
  Tensor value;

  /// The quantity itself if it is a scalar, and otherwise `<name>_r`, `_theta` and `_phi`.
  std::vector<Quantity> split_components() const;
};

/// Resolves names to expressions: those of the state, the built-in and user-defined formulas, and
/// Rayleigh's quantity codes. Names are not case-sensitive.
class Quantities {
public:
  /// `config` must outlive the object. Throws InputError for an invalid user-defined quantity.
  Quantities(const Config& config, const DiagnosticParameters& parameters);

  const Graph& get_graph() const { return graph_; }
  /// The built-in quantities and then the user-defined ones, without Rayleigh's.
  const std::vector<Quantity>& get_outputs() const { return outputs_; }
  /// Throws InputError if `name` is unknown, or is that of a tensor.
  Quantity resolve_quantity(const std::string& name);

private:
  using Scope = std::map<std::string, Tensor>;

  void define_coefficients(const DiagnosticParameters& parameters);
  void define_vector(const std::string& name, const std::string& curl_name, VectorSlots slots,
                     Scalar log_density_gradient);
  void define_scalar(int scalar_index);
  void add_value(const std::string& name, Tensor value);
  void add_profile(const std::string& name,
                   const std::function<double(const ReferenceLevel&)>& compute_value);
  void add_definition(QuantityDefinition definition);

  Tensor resolve_name(const std::string& name, const std::vector<Tensor>& arguments);
  Tensor expand_definition(const QuantityDefinition& definition,
                           const std::vector<Tensor>& arguments);
  /// Returns null if there is none. Adds that of a quantity code when it is first requested.
  const QuantityDefinition* find_definition(const std::string& name);
  [[noreturn]] void reject_name(const std::string& name) const;

  const Config& config_;
  Graph graph_;
  std::map<std::string, QuantityDefinition> definitions_; ///< by lower-case name, as is `values_`
  Scope values_;
  std::vector<std::string> expansion_stack_;
  std::vector<Quantity> outputs_;
};

} // namespace barocline::shell
