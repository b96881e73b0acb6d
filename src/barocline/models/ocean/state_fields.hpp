#pragma once
// The declaration of the model's state. Allocation, the memory estimate, checkpoints, output and
// Python access all follow from the list that `StateFields` builds.

#include <barocline/diagnostics/registry.hpp>
#include <barocline/fields/field_registry.hpp>
#include <barocline/models/ocean/model_setup.hpp>

namespace barocline::ocean {

/// The wet-cell allocations. The components of one array are interleaved.
enum class WetCellArray : std::uint8_t {
  volume,    ///< owned by `Circulation`, which alternates between two buffers
  values,    ///< the concentrations of all tracers
  residuals, ///< their rounding residuals, in single precision only
  auxiliary  ///< the auxiliary fields of the ecosystem
};

/// A checkpointed field with one value for each wet cell.
struct WetCellField {
  std::string checkpoint_name;
  WetCellArray array;
  int component = 0; ///< the index of the tracer or the auxiliary field
  /// If present, the field is a diagnostic. Python can also edit those in `WetCellArray::values`.
  std::optional<io::Variable> metadata{};
  fields::ExternalFieldId id{};
};

/// A checkpointed budget term, with one value for each column.
struct BudgetField {
  int tracer_index;
  BudgetTerm term;
  fields::ExternalFieldId id;
};

class StateFields {
public:
  /// The diagnostic group of the fields that have metadata.
  static constexpr const char* group_name = "state";

  /// Adds all fields and their device memory to `registry`. `setup` must outlive `registry`.
  void declare_fields(const ModelSetup& setup, fields::FieldRegistry& registry);
  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const;

  const std::vector<WetCellField>& get_cell_fields() const { return cell_fields_; }
  const std::vector<BudgetField>& get_budget_fields() const { return budget_fields_; }
  bool has_diagnostic_field(const std::string& name) const {
    return diagnostic_indices_.contains(name);
  }
  /// Returns the field whose metadata have `name`. Throws std::out_of_range if there is none.
  const WetCellField& get_diagnostic_field(const std::string& name) const {
    return cell_fields_[diagnostic_indices_.at(name)];
  }
  int count_components(WetCellArray array) const;

private:
  void add_cell_field(WetCellField field, fields::FieldRegistry& registry);

  std::vector<WetCellField> cell_fields_;
  std::vector<BudgetField> budget_fields_;
  std::map<std::string, std::size_t> diagnostic_indices_; ///< in `cell_fields_`
};

} // namespace barocline::ocean
