#include <barocline/models/ocean/biogeochemistry/user/custom_ecosystem.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/buffer.hpp>
#include <barocline/models/ocean/biogeochemistry/user/program.hpp>

namespace barocline::ocean {
namespace {

/// The registers of a warp must fit in shared memory, beside the rows of the reaction kernel.
constexpr int max_register_count = 400;

EcosystemSpec describe_network(const io::Case& settings, const CustomConfig& config,
                               const ReactionNetwork& network) {
  EcosystemSpec spec{.time_unit = config.time_unit};
  for (const std::string& name : network.tracer_names)
    spec.tracers.push_back(
        {.name = name,
         .unit = settings.find<std::string>("tracers." + name + ".unit").value_or("1")});
  for (const ReactionNetwork::Flux& flux : network.fluxes) {
    if (!flux.crosses_boundary()) continue;
    TracerSpec& tracer = spec.tracers[flux.terms.front().tracer];
    (flux.location == CellLocation::surface ? tracer.has_surface_flux : tracer.has_bottom_flux) =
        true;
  }
  for (int group = 0; const ReactionNetwork::Sinking& sinking : network.sinking)
    spec.tracers[sinking.tracer].sinking_group = group++;
  for (int index = 0; index < forcing_field_count; ++index)
    if (network.uses_variable(static_cast<Variable>(index)))
      spec.forcing.insert(static_cast<ForcingField>(index));
  if (network.uses_variable(Variable::surface_light)) spec.forcing.insert(ForcingField::light);
  for (const CustomDiagnosticConfig& diagnostic : config.diagnostics)
    spec.diagnostics.push_back(
        {diagnostic.name, diagnostic.unit.empty() ? "1" : diagnostic.unit,
         diagnostic.long_name.empty() ? diagnostic.name : diagnostic.long_name,
         diagnostic.location});
  return spec;
}

void check_network_size(const io::Case& settings, const ReactionNetwork& network,
                        const ReactionProgram& program) {
  const auto check_count = [&](const char* key, const char* items, std::size_t count, int limit) {
    if (std::cmp_greater(count, limit))
      settings.reject(key, fmt::format("expected at most {} {}, got {}", limit, items, count));
  };
  if (network.tracer_names.empty())
    settings.reject("biology.model", "expected a table [biology.fluxes.<name>] for the custom "
                                     "ecosystem, got no expression that uses a tracer");
  check_count("biology.fluxes", "terms in from and to", program.terms.size(),
              std::numeric_limits<std::int16_t>::max());
  check_count("biology.definitions", "values in use at the same time", program.register_count,
              max_register_count);
}

void check_diagnostic_names(const io::Case& settings, const CustomConfig& config) {
  const std::vector<std::string> tracers = settings.list_members("tracers");
  for (const CustomDiagnosticConfig& diagnostic : config.diagnostics)
    if (std::ranges::contains(tracers, diagnostic.name))
      diagnostic.value.reject(
          fmt::format("expected a new name, got {}, which is already a tracer", diagnostic.name));
}

/// The instructions and terms of a program in device memory, in one precision.
template <class Real> class DeviceProgram {
public:
  DeviceProgram(exec::Device& device, const ReactionProgram& program) : layout_(program.layout) {
    std::vector<Instruction<Real>> instructions;
    instructions.reserve(program.instructions.size());
    for (const Instruction<double>& source : program.instructions)
      instructions.push_back({static_cast<Real>(source.a_scale), static_cast<Real>(source.a_offset),
                              static_cast<Real>(source.b_scale), static_cast<Real>(source.b_offset),
                              source.a, source.b, source.destination, source.opcode, source.action,
                              source.first, source.second});
    std::vector<ProgramTerm<Real>> terms;
    terms.reserve(program.terms.size());
    for (const auto& [tracer, source, constant] : program.terms)
      terms.push_back({tracer, source, static_cast<Real>(constant)});
    instructions_ = exec::Buffer(device, instructions);
    terms_ = exec::Buffer(device, terms);
  }

  CustomModel<Real> get_model() const { return {layout_, instructions_.data(), terms_.data()}; }

private:
  ProgramLayout layout_;
  exec::Buffer<Instruction<Real>> instructions_;
  exec::Buffer<ProgramTerm<Real>> terms_;
};

template <class Real>
ReactionLauncher<Real> make_program_launcher(exec::Device& device, const ReactionProgram& program) {
  const auto memory = std::make_shared<const DeviceProgram<Real>>(device, program);
  return [memory, launch = make_launcher<Real>(memory->get_model())](
             exec::Device& target, const ReactionArguments<Real>& arguments) {
    launch(target, arguments);
  };
}

Ecosystem configure_custom_ecosystem(const io::Case& settings) {
  const CustomConfig config = make_custom_parameters().parse_config(settings);
  const ReactionNetwork network(config, settings.list_members("tracers"));
  const auto program = std::make_shared<const ReactionProgram>(compile_network(network));
  check_network_size(settings, network, *program);
  check_diagnostic_names(settings, config);
  EcosystemSpec spec = describe_network(settings, config, network);
  spec.scratch_count = program->register_count;
  for (const auto& [index, key] : program->action_keys)
    spec.fault_messages[index] = fmt::format(
        "{}: expected a finite value, got NaN or infinity from {}", key.key, key.value_text);

  std::vector<std::string> required_names;
  for (const Variable variable : {Variable::depth, Variable::time, Variable::time_of_day})
    if (network.uses_variable(variable))
      required_names.emplace_back(variable_names.at(std::to_underlying(variable)));
  return {
      spec,
      [program](exec::Device& device) {
        return ReactionLaunchers{make_program_launcher<float>(device, *program),
                                 make_program_launcher<double>(device, *program)};
      },
      [spec, program, required_names](const NamedArrays& tracers, const NamedArrays& environment) {
        for (const std::string& name : required_names)
          if (!environment.contains(name))
            throw InputError(fmt::format("environment: expected values of {}, got none", name));
        const CustomModel<double> model{program->layout, program->instructions.data(),
                                        program->terms.data()};
        return evaluate_cells(spec, model, tracers, environment);
      }};
}

} // namespace

EcosystemDefinition define_custom_ecosystem() {
  return {"custom", make_custom_parameters().make_schema(), configure_custom_ecosystem};
}

} // namespace barocline::ocean
