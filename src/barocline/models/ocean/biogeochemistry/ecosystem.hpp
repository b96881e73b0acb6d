#pragma once
// The host side of an ecosystem: what `biology.model` selects, and how a reaction model becomes
// one.

#include <barocline/config/parameter_group.hpp>
#include <barocline/models/ocean/biogeochemistry/cell_evaluation.hpp>
#include <barocline/models/ocean/biogeochemistry/react.hpp>

#include <fmt/format.h>
#include <functional>
#include <tuple>

namespace barocline::ocean {

/// Launches the kernel `React` of a configured ecosystem.
template <class Real>
using ReactionLauncher = std::function<void(exec::Device&, const ReactionArguments<Real>&)>;
using ReactionLaunchers = std::tuple<ReactionLauncher<float>, ReactionLauncher<double>>;

/// A type-erased ecosystem with its parameter values. It does not refer to the case.
struct Ecosystem {
  EcosystemSpec spec;
  /// Called once for each simulation. The result may own buffers on the device.
  std::function<ReactionLaunchers(exec::Device&)> make_launchers;
  /// Evaluates independent cells on the host, as the function `evaluate_cells` does.
  std::function<CellResults(const NamedArrays& tracers, const NamedArrays& environment)>
      evaluate_cells;
};

/// An ecosystem that `biology.model` can select.
struct EcosystemDefinition {
  std::string name;
  io::Schema keys; ///< which have no effect unless it is selected
  /// Parses `keys`. Throws InputError.
  std::function<Ecosystem(const io::Case& settings)> configure;
};

/// The program must compile the kernel `React<Model, Real>`.
template <class Real, class Model> ReactionLauncher<Real> make_launcher(const Model& model) {
  return [model](exec::Device& device, const ReactionArguments<Real>& arguments) {
    device.run(React<Model, Real>{arguments, model});
  };
}

/// Returns the ecosystem of a reaction model that refers to no device memory. `single_model` is its
/// counterpart for single precision.
template <class Model, class SingleModel>
Ecosystem make_ecosystem(const EcosystemSpec& spec, const Model& model,
                         const SingleModel& single_model) {
  return {spec,
          [model, single_model](exec::Device& /*device*/) {
            return ReactionLaunchers{make_launcher<float>(single_model),
                                     make_launcher<double>(model)};
          },
          [spec, model](const NamedArrays& tracers, const NamedArrays& environment) {
            return evaluate_cells(spec, model, tracers, environment);
          }};
}

/// Returns the definition of a reaction model (reaction_model.hpp) that also has the static members
/// `name`, `describe()`, which returns its `EcosystemSpec`, and `parameters()`, a std::array of
/// `Parameter`. The program must compile the kernels `React<Model, float>` and
/// `React<Model, double>`.
template <class Model> EcosystemDefinition biology_of() {
  io::ParameterGroup<Model> parameters;
  for (const Parameter<Model>& parameter : Model::parameters())
    parameters.add_parameters({{parameter.value,
                                {.name = fmt::format("biology.{}.{}", Model::name, parameter.name),
                                 .unit = parameter.unit,
                                 .fallback = fmt::format("{}", Model{}.*parameter.value),
                                 .range = io::non_negative,
                                 .help = parameter.help}}});
  return {Model::name, parameters.make_schema(), [parameters](const io::Case& settings) {
            const Model model = parameters.parse_config(settings);
            return make_ecosystem(Model::describe(), model, model);
          }};
}

} // namespace barocline::ocean
