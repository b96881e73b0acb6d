#include <barocline/models/ocean/biogeochemistry/bfm/definition.hpp>

#include <barocline/models/ocean/biogeochemistry/bfm/model.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/variables.hpp>

#include <bit>

namespace barocline::ocean::bfm {
namespace {

Parameters<float> round_parameters(const Parameters<double>& parameters) {
  constexpr std::size_t count = sizeof parameters / sizeof(double);
  std::array<float, count> rounded{};
  std::ranges::transform(std::bit_cast<std::array<double, count>>(parameters), rounded.begin(),
                         [](double value) { return static_cast<float>(value); });
  return std::bit_cast<Parameters<float>>(rounded);
}

bool has_preset_switches(const Parameters<double>& parameters) {
  const auto is_preset = [](const PhytoplanktonParameters<double>& group) {
    return is_selected(group.has_balanced_growth, preset::has_balanced_growth) &&
           is_selected(group.has_lysis, preset::has_lysis) &&
           is_selected(group.colimitation, preset::colimitation) &&
           is_selected(group.exudation_scheme, preset::exudation_scheme) &&
           is_selected(group.chlorophyll_scheme, preset::chlorophyll_scheme);
  };
  return std::ranges::all_of(parameters.phytoplankton, is_preset) &&
         is_selected(parameters.silicon.control, preset::silicate_control) &&
         is_selected(parameters.bacteria.scheme, preset::bacteria_scheme);
}

/// Both kernels give bitwise identical results.
ReactionLauncher<double> make_double_launcher(const Parameters<double>& parameters) {
  return [parameters](exec::Device& device, const ReactionArguments<double>& arguments) {
    bool is_preset = has_preset_switches(parameters);
    for (int index = 0; index < diagnostic::count; ++index)
      is_preset &= is_preset_diagnostic(index) ||
                   arguments.layout.diagnostic_rows.at(index) == arguments.layout.unused_row;
    if (is_preset) device.run(React<Model<double, true>, double>{arguments, {parameters}});
    else device.run(React<Model<double>, double>{arguments, {parameters}});
  };
}

std::string describe_corrections(bool has_corrections) {
  if (!has_corrections)
    return "BFM reproduces OGSTM, with its defects and its coupling, as biology.bfm.corrections is "
           "false";
  return "BFM's known defects are corrected (biology.bfm.corrections = false reproduces OGSTM):\n"
         "  calcite dissolution raises the alkalinity\n"
         "  the solubility of atmospheric CO2 is per kilogram, as is the CO2 in seawater\n"
         "  silicic acid has its own dissociation constant\n"
         "  each flux is limited by its donor, so anoxic cells need no clipping\n"
         "  the bottom flux applies in every column, also in the deepest";
}

EcosystemSpec make_run_spec(const Config& config) {
  using enum ForcingField;
  const bool has_corrections = config.parameters.has_corrections != 0;
  EcosystemSpec spec{.tracers = list_tracers(),
                     .forcing = {temperature, salinity, light, wind, ice},
                     .auxiliary_fields = {{"ph_guess", 8}},
                     .diagnostics = list_diagnostics(),
                     .time_unit = seconds_per_day,
                     .integrator = Integrator::euler,
                     .max_time_step = 1800,
                     .coupling = has_corrections ? Coupling::limited : Coupling::ogstm,
                     .notes = {describe_corrections(has_corrections)}};
  set_initial_values(config, spec.tracers);

  if (!config.has_floor) spec.floor_value.reset();
  // In the order of `RunInput`.
  for (const char* name : {"extinction", "co2_air", "mask", "surface_factor"})
    spec.inputs.push_back({.name = name, .key = std::string(key_prefix) + name, .is_2d = true});
  return spec;
}

/// BFM in independent cells whose conditions are all given, as in a box model.
struct BoxModel {
  static constexpr int par = 0, density = 1, air_co2 = 2, depth_factor = 3;

  Parameters<double> parameters;

  /// The sinking speeds are BFM's own, without the factors that belong to OGSTM's sinking scheme.
  explicit BoxModel(const Parameters<double>& run_parameters) : parameters(run_parameters) {
    parameters.sinking.speed_factor = 1;
  }

  static EcosystemSpec make_spec(EcosystemSpec spec) {
    using enum ForcingField;
    constexpr double derived = std::numeric_limits<double>::quiet_NaN();
    spec.forcing = {temperature, salinity, wind, ice};
    spec.forcing_defaults[wind] = 0;
    // The day length has no effect on instantaneous light.
    spec.inputs = {{.name = "par"},
                   {.name = "density", .fallback = derived},
                   {.name = "co2_air", .fallback = 400},
                   {.name = "depth_factor", .fallback = derived},
                   {.name = "day_length", .fallback = 24}};
    return spec;
  }

  void compute_fluxes(const std::vector<double>& tracers, const Environment<double>& cell,
                      FluxSink<double>& sink) const {
    const auto get_input_or = [&](int index, double derived) {
      return std::isnan(cell.inputs[index]) ? derived : cell.inputs[index];
    };
    const Conditions<double> conditions{
        .temperature = cell.temperature,
        .salinity = cell.salinity,
        .density =
            get_input_or(density, compute_density(cell.temperature, cell.salinity, cell.depth)),
        .par = cell.inputs[par],
        .depth = cell.depth,
        .thickness = cell.thickness,
        .depth_factor = get_input_or(
            depth_factor,
            compute_depth_factor(cell.depth, parameters.chemistry.semirefractory_decay_depth)),
        .wind = cell.wind,
        .ice = cell.ice,
        .air_co2 = cell.inputs[air_co2],
        .ph_guess = cell.auxiliary[stored_ph],
        .activity = 1,
        .bottom_flux = 1,
        .max_transfer_velocity = HUGE_VAL,
        .is_surface = cell.is_surface,
        .is_bottom = cell.is_bottom};
    add_cell_fluxes(parameters, tracers, conditions, sink);
  }
};

Ecosystem configure_ecosystem(const io::Case& settings) {
  const Config config = parse_config(settings);
  const EcosystemSpec spec = make_run_spec(config);
  const Model<double> model{config.parameters};
  const Model<float> single_model{round_parameters(config.parameters)};
  return {spec,
          [model, single_model](exec::Device& /*device*/) {
            return ReactionLaunchers{make_launcher<float>(single_model),
                                     make_double_launcher(model.parameters)};
          },
          [box_spec = BoxModel::make_spec(spec), box_model = BoxModel(config.parameters)](
              const NamedArrays& tracers, const NamedArrays& environment) {
            return evaluate_cells(box_spec, box_model, tracers, environment);
          }};
}

} // namespace

EcosystemDefinition define_ecosystem() { return {"bfm", make_schema(), configure_ecosystem}; }

} // namespace barocline::ocean::bfm
