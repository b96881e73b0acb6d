#pragma once
// BFM's five namelist files.

#include <barocline/config/namelist.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/parameter_table.hpp>

#include <filesystem>

namespace barocline::ocean::bfm {

/// The namelists of a directory. The functions throw InputError.
class Namelists {
public:
  /// Rejects each entry that is unknown, or that selects an option which is not implemented.
  explicit Namelists(const std::filesystem::path& directory);

  /// Returns the values of a parameter that has a namelist entry, in the order of its targets.
  std::vector<double> read_values(const TableEntry& parameter) const;

  /// Returns the value of `<tracer>0` in &bfm_init_nml, if it is there.
  std::optional<double> find_initial_value(const std::string& tracer) const;

private:
  const io::NamelistGroup& get_group(std::string_view name) const;
  void reject_other_versions() const;
  void reject_unknown_entries() const;
  void reject_unsupported_options() const;

  std::vector<io::NamelistGroup> groups_;
};

} // namespace barocline::ocean::bfm
