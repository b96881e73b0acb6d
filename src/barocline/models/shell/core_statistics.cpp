#include <barocline/models/shell/core_statistics.hpp>

namespace barocline::shell {
namespace {

constexpr const char* core_group_name = "core";

} // namespace

void declare_core_statistics(const Config& config, diagnostics::DiagnosticRegistry& registry) {
  const diagnostics::DiagnosticGroup group = registry.add_group(core_group_name);
  const auto add_statistic = [&](const char* name, const char* cgs_unit, const char* long_name) {
    group.add_scalar(name, config.reference_state.is_cgs ? cgs_unit : "1", long_name);
  };
  if (config.has_rotating_core()) {
    add_statistic("core_angular_velocity", "s-1", "angular velocity of the inner core");
    add_statistic("core_viscous_torque", "erg", "viscous torque on the inner core");
  }
  if (config.has_rotating_core() && config.has_conducting_core())
    add_statistic("core_magnetic_torque", "erg", "magnetic torque on the inner core");
  if (config.has_conducting_core())
    add_statistic("core_magnetic_energy", "erg cm-3", "mean magnetic energy in the inner core");
}

void compute_core_statistics(const InnerCore* core, diagnostics::DiagnosticSink& sink) {
  if (core == nullptr || !sink.is_requested(core_group_name)) return;
  const InnerCore::Statistics statistics = core->compute_statistics();
  sink.set_scalar("core_angular_velocity", statistics.angular_velocity);
  sink.set_scalar("core_viscous_torque", statistics.viscous_torque);
  sink.set_scalar("core_magnetic_torque", statistics.magnetic_torque);
  sink.set_scalar("core_magnetic_energy", statistics.magnetic_energy);
}

} // namespace barocline::shell
