#pragma once

#include <barocline/models/ocean/biogeochemistry/user/scope.hpp>

namespace barocline::ocean {

/// A custom ecosystem with all names resolved. Its nodes number the tracers as `tracer_names` does.
struct ReactionNetwork {
  struct Flux {
    io::KeyOrigin origin;
    NodeId rate; ///< per area if it crosses a boundary, and otherwise per volume
    CellLocation location;
    std::vector<StoichiometricTerm> terms; ///< one for each tracer; negative for a donor

    /// Whether it exchanges one tracer with the atmosphere or the sediment.
    bool crosses_boundary() const { return location != CellLocation::volume && terms.size() == 1; }
  };
  struct Sinking {
    io::KeyOrigin origin;
    int tracer;
    NodeId speed;
  };

  ExpressionGraph graph;
  std::vector<std::string> tracer_names; ///< those that the formulas use
  std::vector<Flux> fluxes;
  std::vector<Sinking> sinking;
  std::optional<NodeId> attenuation;
  io::KeyOrigin attenuation_origin;
  std::vector<NodeId> diagnostics;

  /// Throws InputError.
  ReactionNetwork(const CustomConfig& config, const std::vector<std::string>& declared_tracers);

  bool uses_variable(Variable variable) const;
};

} // namespace barocline::ocean
