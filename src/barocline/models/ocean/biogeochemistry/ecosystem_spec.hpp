#pragma once
// What an ecosystem declares to the engine: its tracers, inputs and diagnostics.

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace barocline::ocean {

/// What happens to a sinking tracer at the sea floor.
enum class FloorCondition : std::uint8_t { retain, remove };

/// The keys forcing.* that `Environment` has members for. Those from `light` on are 2-D.
enum class ForcingField : std::uint8_t { temperature, salinity, light, wind, ice };
inline constexpr std::array forcing_field_names{"temperature", "salinity", "light", "wind", "ice"};
inline constexpr int forcing_field_count = forcing_field_names.size();

/// A tracer of an ecosystem. A table [tracers.<name>] is optional, and overrides these defaults.
struct TracerSpec {
  std::string name, unit{}, long_name{};
  std::string initial = "0"; ///< an expression, as for tracers.*.initial
  /// The content of each conserved element per tracer unit, such as {"carbon", 1.0 / 12}.
  std::map<std::string, double> elements{};
  bool has_surface_flux = false, has_bottom_flux = false;
  /// The index for `set_sinking_speed`, or -1. Several tracers may share it.
  int sinking_group = -1;
  FloorCondition floor = FloorCondition::retain;
};

/// A further forcing field, which may vary in time.
struct InputSpec {
  std::string name; ///< in the environment of `Ecosystem::evaluate_cells`
  std::string key;  ///< of the case; it has the type `io::Type::field`, and a value
  bool is_2d = false;
  bool repeats = false;             ///< whether the records of its files are a climatology
  std::optional<double> fallback{}; ///< in `Ecosystem::evaluate_cells`
  bool is_in_forcing_files = false; ///< whether forcing.skip_columns applies to it
};

/// A field that the reactions keep between steps, such as the first guess of an iteration. It is
/// checkpointed, but not transported.
struct AuxiliarySpec {
  std::string name;
  double initial = 0;
};

/// A diagnostic is a 3-D field, or the 2-D field of its values in the top or bottom cells.
enum class DiagnosticLocation : std::uint8_t { volume, surface, bottom };

struct DiagnosticSpec {
  std::string name, unit{}, long_name{};
  DiagnosticLocation location = DiagnosticLocation::volume;
  bool is_default = false; ///< whether it is written where a case lists no variables
};

enum class Integrator : std::uint8_t { euler, heun };

enum class Coupling : std::uint8_t {
  /// Reactions and then sinking follow the transport. Each flux is limited by its donor.
  limited,
  /// As in OGSTM: one unlimited Euler step of reactions and upwind sinking from the old field is
  /// added before the vertical diffusion, after which values <= 0 become `floor_value`.
  ogstm
};

struct EcosystemSpec {
  std::vector<TracerSpec> tracers;
  std::set<ForcingField> forcing{}; ///< those that the reactions read
  /// The values of those fields of `forcing` that a case may omit.
  std::map<ForcingField, double> forcing_defaults{{ForcingField::ice, 0}};
  std::vector<InputSpec> inputs{};
  std::vector<AuxiliarySpec> auxiliary_fields{};
  std::vector<DiagnosticSpec> diagnostics{};
  int scratch_count = 0;
  double time_unit = 1;                     ///< of all rates, fluxes and speeds, in s
  Integrator integrator = Integrator::heun; ///< unless biology.integrator is set
  double max_time_step = 86400; ///< in s; bounds the adaptive step, unless time.max_dt is changed
  Coupling coupling = Coupling::limited;
  std::optional<double> floor_value = 1e-11;           ///< of `Coupling::ogstm`, if it has a floor
  std::string element_unit = "mmol";                   ///< of `TracerSpec::elements` times m3
  std::vector<std::string> notes{};                    ///< which the run prints at its start
  std::map<std::size_t, std::string> fault_messages{}; ///< by the value of `Environment::fault`

  std::optional<double> find_forcing_default(ForcingField field) const {
    const auto found = forcing_defaults.find(field);
    return found != forcing_defaults.end() ? std::optional(found->second) : std::nullopt;
  }
  /// Returns its index in `diagnostics`.
  std::optional<int> find_diagnostic(const std::string& name) const {
    for (int index = 0; index < static_cast<int>(diagnostics.size()); ++index)
      if (diagnostics[index].name == name) return index;
    return {};
  }
};

} // namespace barocline::ocean
