#pragma once

#include <barocline/models/les/config.hpp>
#include <barocline/models/les/dynamics/mean_force.hpp>
#include <barocline/physics/process.hpp>

namespace barocline::les {

/// A validated case: the configuration of the dynamical core, and the process definitions. The
/// definitions refer to it, so it cannot be copied or moved.
struct Setup : FlowSetup {
  /// Throws InputError.
  Setup(const io::Case& settings, const std::vector<ProcessType>& process_types);
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;

  /// Declares the fields of the core and of all processes. Throws InputError if a scalar's name is
  /// in use.
  void declare_fields(fields::FieldRegistry& registry);

  Config config;
  AdvectionScheme momentum_scheme, scalar_scheme;
  std::array<double, 3> rotation; ///< twice the planetary angular velocity, in s-1
  MeanForce mean_force;
  std::vector<std::unique_ptr<ProcessDefinition>> processes;
  /// The fluxes and outflow factors of one positive scalar at a time; absent if there is none.
  std::array<fields::FieldId, 4> limiter_fields;
};

/// Throws an InputError for a scalar whose name, or a name derived from it, is in use.
[[noreturn]] void reject_scalar_name(const Scalar& scalar, const std::string& duplicate_name);

} // namespace barocline::les
