#pragma once

#include <barocline/diagnostics/registry.hpp>
#include <barocline/models/shell/decomposition/partition.hpp>
#include <barocline/models/shell/diagnostics/numbers.hpp>
#include <barocline/models/shell/diagnostics/reductions.hpp>

namespace barocline::shell {

/// All diagnostics that a case can write. It allocates nothing that grows with the grid.
class DiagnosticCatalog {
public:
  /// `config` must outlive the catalog. Throws InputError.
  DiagnosticCatalog(const Config& config, const io::Case& settings);

  void declare_diagnostics(diagnostics::DiagnosticRegistry& registry) const;
  std::vector<io::Coordinate> list_coordinates(int stride) const;
  /// The device memory that the requested diagnostics need on one rank, beyond three grids.
  double estimate_device_bytes(const parallel::Decomposition& grid, DegreeRange degrees) const;

  const Graph& get_graph() const { return quantities_.get_graph(); }
  /// The node of a declared field.
  int get_field_node(const std::string& name) const;
  const std::vector<Reduction>& get_reductions() const { return reductions_; }
  GaussSettings get_gauss_settings() const;

private:
  void add_fields();
  void add_built_in_reductions();
  void add_code_field(const std::string& name, const io::KeyOrigin& origin);
  void read_requests(const io::Case& settings);

  const Config& config_;
  DiagnosticParameters parameters_;
  Quantities quantities_;
  std::vector<Quantity> fields_;
  std::set<std::string> default_fields_;
  /// The user's, then the force balance, and then the means and profiles of all fields.
  std::vector<Reduction> reductions_;
  std::set<std::string> streamed_statistics_; ///< in lower case; those that a user's stream lists
  bool has_composed_output_ = false; ///< whether more than the default diagnostics may be requested
};

} // namespace barocline::shell
