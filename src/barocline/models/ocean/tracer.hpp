#pragma once

#include <barocline/io/netcdf/record_file.hpp>
#include <barocline/models/ocean/inputs/mesh_input.hpp>
#include <barocline/models/ocean/tracer_config.hpp>

#include <memory>
#include <set>

namespace barocline::ocean {

/// The terms of a tracer's budget. `initial` is the content at time 0.
enum class BudgetTerm : std::uint8_t {
  initial,
  surface,
  rivers,
  releases,
  source,
  nudging,
  decay,
  ageing,
  sinking,
  biology,
  bottom,
  boundary
};

/// Returns the enumerator's name, which identifies the term in checkpoints and statistics.
std::string_view get_term_name(BudgetTerm term);

/// A tracer and its inputs on the mesh. An input is null if it is not set, or if it is an
/// expression in t. The copies of a tracer share their inputs and their `config`.
struct Tracer {
  using Input = std::shared_ptr<const MeshInput>;

  std::string name; ///< with the suffix of its copy, if any
  const TracerConfig* config;
  Input initial{}, boundary{}, surface_flux{}, rivers{}, source{}, nudge_to{}, nudge_rate{};
  std::set<BudgetTerm> terms{};
  bool has_time_expression = false;

  /// Returns the name, CF unit and long name for output files.
  io::Variable make_metadata() const;
};

/// Opens the inputs of a tracer table. `config` and `mesh` must outlive the result. Throws
/// InputError.
Tracer make_tracer(const io::Case& settings, const TracerConfig& config, const Mesh& mesh,
                   const io::TimeReference& time_reference);

} // namespace barocline::ocean
