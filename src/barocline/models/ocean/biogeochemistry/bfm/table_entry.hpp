#pragma once
// One parameter of BFM in the parameter table, and the builder of that table.

#include <barocline/config/schema.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/parameters.hpp>

namespace barocline::ocean::bfm {

inline constexpr std::string_view key_prefix = "biology.bfm.";

enum class ParameterKind : std::uint8_t {
  number,
  q10, ///< stored as ln(Q10) / 10
  option,
  flag,      ///< 0 or 1; a logical in a namelist
  preference ///< a matrix with one row for each predator
};

struct TableEntry {
  std::string key;
  std::string_view namelist_group; ///< in lower case
  std::string_view namelist_entry; ///< empty if there is none
  std::string_view unit, help;
  io::Range range;
  ParameterKind kind;
  std::vector<double> preset;   ///< the values of the preset OGS_PELAGIC
  double omitted_value;         ///< that BFM takes if its namelist omits the entry
  int row_count;                ///< the extent of the first dimension in the namelist
  std::vector<double*> targets; ///< one for each value of `preset`

  /// Assigns `values`, which have the units of the key, to the targets.
  void assign_values(const std::vector<double>& values) const;
  /// Returns the constraint on `value`, such as "a number > 0", if it is violated.
  std::optional<std::string> find_violation(double value) const;
  /// The key has no default of its own, as an unset key leaves the value of the namelist.
  io::Key make_key() const;
};

class TableBuilder {
public:
  /// `row_count` is the number of living groups in each array of `namelist_group`.
  void begin_section(std::string_view name, std::string_view namelist_group, int row_count = 1);

  /// Adds the key `name` of the current section. A repeated key gets one more target.
  void add_parameter(double& target, std::string_view name, std::string_view namelist_entry,
                     std::string_view unit, io::Range range, const std::vector<double>& preset,
                     std::string_view help, ParameterKind kind = ParameterKind::number,
                     double omitted_value = 0);

  /// Adds one predator's row of a matrix, for `prey_count` groups from `first_prey`.
  void add_preferences(ZooplanktonParameters<double>& predator, int first_prey, int prey_count,
                       std::string_view name, std::string_view namelist_entry,
                       const std::vector<double>& preset);

  std::vector<TableEntry> entries;

private:
  std::string_view section_, namelist_group_;
  int row_count_ = 1;
};

} // namespace barocline::ocean::bfm
