#pragma once
// Declares the diagnostics of a model. The registry lives on the host, and is filled before any
// field is allocated. diagnostics/sink.hpp has the interface that computes them.

#include <barocline/io/netcdf/record_file.hpp>

#include <string_view>

namespace barocline::diagnostics {

/// Each kind has its own names, so `u` can be both a field and its mean profile.
enum class Kind : std::uint8_t {
  statistic, ///< a scalar, profile or array, in double precision on the host, equal on all ranks
  field      ///< a volume or a surface, on the device, distributed over the ranks
};

struct DiagnosticOptions {
  /// If false, it is written only where a case lists it, and is not in fields.nc or stats.nc.
  bool is_default = true;
  /// For a field that allows missing values: the same cells are missing at all times (land or
  /// obstacles), so that its time mean needs no weight for each cell.
  bool has_fixed_mask = false;
};

/// For a diagnostic that is written only where a case lists it.
inline constexpr DiagnosticOptions on_request{.is_default = false};

struct DiagnosticSpec {
  /// `dimensions` name coordinates of the experiment, slowest first: none for a scalar, one for a
  /// profile, and for example {"y", "x"} for a surface. With `allows_missing_values`, NaN marks a
  /// missing value; any other statistic that is not finite ends the run.
  io::Variable metadata;
  Kind kind;
  std::string group;
  DiagnosticOptions options{};
};

class DiagnosticRegistry;

/// A handle that adds members to a group; calls can be chained. Files list their variables in the
/// order of these calls. Each function throws InputError if the name is in use, ignoring case.
class DiagnosticGroup {
public:
  /// `unit` is in UDUNITS syntax, such as "m s-1".
  DiagnosticGroup add_scalar(std::string name, std::string unit, std::string long_name) const;
  /// One value for each point of the coordinate `dimension`.
  DiagnosticGroup add_profile(std::string name, std::string unit, std::string long_name,
                              std::string dimension) const;
  /// The scalars `<name>_min` and `<name>_max` of a variable.
  DiagnosticGroup add_extremes(const io::Variable& variable) const;
  /// A statistic of up to three dimensions with full metadata, such as one that allows missing
  /// values.
  DiagnosticGroup add_statistic(io::Variable metadata, DiagnosticOptions options = {}) const;
  DiagnosticGroup add_field(io::Variable metadata, DiagnosticOptions options = {}) const;

private:
  friend class DiagnosticRegistry;
  DiagnosticGroup(DiagnosticRegistry& registry, std::string name)
      : registry_(&registry), name_(std::move(name)) {}

  DiagnosticRegistry* registry_;
  std::string name_;
};

/// The diagnostics to compute in one evaluation, from `DiagnosticRegistry::plan_evaluation`.
struct DiagnosticPlan {
  std::vector<DiagnosticSpec> requested;
  /// The groups of the requested diagnostics, and the groups that those depend on.
  std::vector<std::string> groups;
};

class DiagnosticRegistry {
public:
  /// The members of a group share a kernel or a transform, which runs only if one is requested.
  /// A request for the group also requests its `dependencies`, which are earlier groups whose
  /// statistics it reads. Throws std::logic_error if `name` is in use or a dependency is unknown.
  DiagnosticGroup add_group(const std::string& name,
                            const std::vector<std::string>& dependencies = {});

  /// Ignores case. Returns null if there is no such diagnostic.
  const DiagnosticSpec* find_diagnostic(Kind kind, std::string_view name) const;
  /// In the order of declaration.
  std::vector<DiagnosticSpec> list_diagnostics(Kind kind) const;

  DiagnosticPlan plan_evaluation(std::vector<DiagnosticSpec> requested) const;

private:
  friend class DiagnosticGroup;
  void add_diagnostic(DiagnosticSpec spec);

  std::vector<DiagnosticSpec> diagnostics_;
  std::map<std::pair<Kind, std::string>, std::size_t> indices_; ///< by lower-case name
  /// By group: the group itself and its direct and indirect dependencies.
  std::map<std::string, std::vector<std::string>> required_groups_;
};

} // namespace barocline::diagnostics
