#include <barocline/models/shell/diagnostics/formulas/quantities.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/shell/diagnostics/formulas/functions.hpp>
#include <barocline/models/shell/diagnostics/formulas/parser.hpp>
#include <barocline/models/shell/rayleigh/quantity_codes.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>

namespace barocline::shell {
namespace {

void check_argument_count(const std::string& name, std::size_t expected, std::size_t actual) {
  if (expected != actual)
    throw InputError(fmt::format("expected {} argument{} for {}, got {}", expected,
                                 expected == 1 ? "" : "s", name, actual));
}

[[noreturn]] void reject_duplicate_name(const std::string& name) {
  throw InputError("expected a name that no other diagnostic or function has, got " + name);
}

} // namespace

std::vector<Quantity> Quantity::split_components() const {
  if (value.size() == 1) return {*this};
  constexpr std::array directions{"radial ", "southward ", "eastward "};
  std::vector<Quantity> components;
  for (const auto& [suffix, direction, component] :
       std::views::zip(component_names, directions, value))
    components.push_back(
        {fmt::format("{}_{}", name, suffix), unit, direction + long_name, {component}});
  return components;
}

Quantities::Quantities(const Config& config, const DiagnosticParameters& parameters)
    : config_(config) {
  define_coefficients(parameters);
  define_vector("u", "vorticity", config.unknowns.get_flow_slots(),
                values_.at("log_density_gradient")[0]);
  if (config.reference_state.is_magnetic)
    define_vector("b", "curl_b", config.unknowns.get_field_slots(), graph_.make_constant(0));
  const std::vector<QuantityDefinition> built_in = list_built_in_definitions(config);
  try { // only the name of a scalar can be in use already
    for (int n = 0; n < config.unknowns.count_scalars(); ++n) define_scalar(n);
    for (QuantityDefinition definition : built_in) {
      if (!config.reference_state.is_cgs) definition.unit = "1";
      add_definition(std::move(definition));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("scalars: {}", error.what()));
  }
  for (const QuantityDefinition& definition : built_in)
    if (!definition.long_name.empty()) outputs_.push_back(resolve_quantity(definition.name));

  const auto for_each_user_quantity = [&](const auto& visit) {
    for (const QuantityParameters& quantity : parameters.quantities) try {
        visit(quantity);
      } catch (const InputError& error) {
        quantity.formula.reject(error.what());
      }
  };
  for_each_user_quantity([&](const QuantityParameters& quantity) {
    if (io::trim(*quantity.formula).empty()) throw InputError("expected a formula, got none");
    add_definition({quantity.name, "", quantity.formula, quantity.unit, quantity.formula});
  });
  for_each_user_quantity([&](const QuantityParameters& quantity) {
    outputs_.push_back(resolve_quantity(quantity.name));
  });
}

void Quantities::define_coefficients(const DiagnosticParameters& parameters) {
  const ReferenceState& reference = config_.reference_state;
  const bool is_boussinesq = *config_.physics.equations == Approximation::boussinesq,
             has_viscous_units = is_boussinesq && reference.coriolis > 0;
  for (const auto& [name, value] :
       {std::pair{"pi", std::numbers::pi},
        {"coriolis", reference.coriolis},
        {"lorentz", reference.lorentz},
        {"dissipation", reference.dissipation},
        {"relaxation_rate", config_.heating.relaxation_rate},
        {"enthalpy_coefficient", is_boussinesq ? 1 : reference.dissipation}, // Rayleigh's c_8
        {"ohmic_coefficient", reference.ohmic_dissipation},
        {"pressure_coefficient",
         parameters.pressure_coefficient.value_or(has_viscous_units ? reference.coriolis / 2 : 1)}})
    add_value(name, {graph_.make_constant(value)});
  add_value("r", {graph_.make_coordinate(Primitive::radius)});
  add_value("sin_theta", {graph_.make_coordinate(Primitive::sin_theta)});
  add_value("cos_theta", {graph_.make_coordinate(Primitive::cos_theta)});
  // The equatorial unit vectors do not have the symmetry of a sector.
  for (const std::string& direction :
       io::split(config_.sphere.symmetry > 1 ? "r theta phi s z" : "r theta phi s z x y", " "))
    add_value("e_" + direction, make_unit_vector(graph_, direction));

  add_value("relaxation_target",
            {graph_.make_series({{.potential = config_.heating.relaxation_target.is_zero()
                                                   ? SeriesSource::none
                                                   : Graph::relaxation_target}})});
  add_profile("density", &ReferenceLevel::density);
  add_profile("log_density_gradient", &ReferenceLevel::log_density_gradient);
  add_profile("reference_temperature", &ReferenceLevel::temperature);
  add_profile("viscosity", &ReferenceLevel::viscosity);
  add_profile("magnetic_diffusivity", &ReferenceLevel::resistivity);
  add_profile("heating_flux", [&](const ReferenceLevel& level) {
    return reference.integrate_heating_above(level.r) / (4 * std::numbers::pi * level.r * level.r);
  });
}

void Quantities::define_vector(const std::string& name, const std::string& curl_name,
                               VectorSlots slots, Scalar log_density_gradient) {
  using numerics::Component;
  const SeriesSource q{.slot = slots.q, .radius_power = 2}, s{.slot = slots.s, .radius_power = 1},
      t{.slot = slots.t, .radius_power = 1}, curl_s{.slot = slots.curl_s, .radius_power = 1},
      curl_t{.slot = slots.curl_t, .radius_power = 3};
  const Scalar r = graph_.make_coordinate(Primitive::radius);
  add_value(name, {graph_.make_series({q}), graph_.make_series({s, t, Component::theta}),
                   graph_.make_series({s, t, Component::phi})});
  add_value(curl_name, {graph_.make_series({.source = t, .laplacian_power = 1}) / (-1 * r),
                        graph_.make_series({curl_s, curl_t, Component::theta}),
                        graph_.make_series({curl_s, curl_t, Component::phi})});
  add_value(name + "_poloidal",
            {-1 * r * r * graph_.make_series({.source = q, .laplacian_power = -1})});
  add_value(name + "_toroidal", {r * graph_.make_series({t})});

  // The divergence and the curl give the radial derivatives without a numerical differentiation.
  const Tensor &v = values_.at(name), &curl = values_.at(curl_name);
  graph_.set_radial_derivative(
      v[0], -1 * (log_density_gradient * v[0] +
                  (2 * v[0] + graph_.make_series({.source = s, .laplacian_power = 1})) / r));
  graph_.set_radial_derivative(v[1], (graph_.make_series({q, {}, Component::theta}) - v[1]) / r +
                                         curl[2]);
  graph_.set_radial_derivative(v[2],
                               (graph_.make_series({q, {}, Component::phi}) - v[2]) / r - curl[1]);
}

void Quantities::define_scalar(int scalar_index) {
  const std::string name = get_scalar_name(config_, scalar_index);
  const int slot = config_.unknowns.get_scalar(scalar_index).synthesis_slot;
  add_value(name, {graph_.make_series({{.slot = slot}})});
  add_value(name + "_slope", {graph_.make_series({{.slot = slot + 1}})});
  for (const auto& [suffix, member] : {std::pair{"_capacity", &ScalarLevel::capacity},
                                       {"_diffusivity", &ScalarLevel::diffusivity},
                                       {"_buoyancy", &ScalarLevel::buoyancy},
                                       {"_stratification", &ScalarLevel::stratification},
                                       {"_source", &ScalarLevel::source}})
    add_profile(get_equation_name(config_, scalar_index) + suffix,
                [&](const ReferenceLevel& level) { return level.scalars[scalar_index].*member; });
}

void Quantities::add_value(const std::string& name, Tensor value) {
  if (!values_.emplace(io::to_lower_case(name), std::move(value)).second)
    reject_duplicate_name(name);
}

void Quantities::add_profile(const std::string& name,
                             const std::function<double(const ReferenceLevel&)>& compute_value) {
  add_value(name, {graph_.make_profile(
                      {std::from_range, config_.levels | std::views::transform(compute_value)})});
}

void Quantities::add_definition(QuantityDefinition definition) {
  const std::string name = io::to_lower_case(definition.name);
  if (get_formula_functions().contains(name) || definitions_.contains(name) ||
      (!definition.formula.empty() && values_.contains(name)))
    reject_duplicate_name(name);
  definitions_[name] = std::move(definition);
}

const QuantityDefinition* Quantities::find_definition(const std::string& name) {
  if (!definitions_.contains(name))
    if (const std::optional<std::string> formula = rayleigh::find_quantity_formula(name))
      add_definition({name, "", *formula, config_.reference_state.is_cgs ? "" : "1", *formula});
  const auto found = definitions_.find(name);
  return found == definitions_.end() ? nullptr : &found->second;
}

Quantity Quantities::resolve_quantity(const std::string& name) {
  const std::string lower_name = io::to_lower_case(name);
  const Tensor value = resolve_name(lower_name, {});
  if (value.size() > component_names.size())
    throw InputError(fmt::format("expected a scalar or a vector, got the tensor {}", name));
  if (const QuantityDefinition* definition = find_definition(lower_name))
    return {definition->name, definition->unit,
            definition->long_name.empty() ? name : definition->long_name, value};
  for (const Quantity& output : outputs_)
    for (const Quantity& component : output.split_components())
      if (io::to_lower_case(component.name) == lower_name) return component;
  return {lower_name, config_.reference_state.is_cgs ? "" : "1", lower_name, value};
}

Tensor Quantities::resolve_name(const std::string& name, const std::vector<Tensor>& arguments) {
  if (name == "hyperdiffusion" && arguments.size() == 1 && config_.hyperdiffusion.factor == 0)
    return arguments[0];
  if (const auto found = get_formula_functions().find(name);
      found != get_formula_functions().end()) {
    check_argument_count(name, found->second.argument_count, arguments.size());
    return found->second.apply(arguments);
  }
  if (arguments.empty() && values_.contains(name)) return values_.at(name);
  if (const QuantityDefinition* definition = find_definition(name)) {
    Tensor value = expand_definition(*definition, arguments);
    if (arguments.empty()) values_[name] = value;
    return value;
  }
  if (values_.contains(name)) check_argument_count(name, 0, arguments.size());
  // A component, such as u_r.
  const std::size_t separator = std::min(name.rfind('_'), name.size());
  const std::string vector_name = name.substr(0, separator),
                    unit_vector = 'e' + name.substr(separator);
  if (!values_.contains(unit_vector) ||
      (!values_.contains(vector_name) && find_definition(vector_name) == nullptr))
    reject_name(name);
  return compute_dot_product(require_size(resolve_name(vector_name, arguments), 3, name),
                             values_.at(unit_vector));
}

Tensor Quantities::expand_definition(const QuantityDefinition& definition,
                                     const std::vector<Tensor>& arguments) {
  constexpr std::size_t max_expansion_depth = 32;
  const std::vector<std::string> parameters =
      io::split(io::to_lower_case(definition.parameters), ", ");
  if (!arguments.empty())
    check_argument_count(definition.name, parameters.size(), arguments.size());
  const bool is_circular = std::ranges::contains(expansion_stack_, definition.name);
  expansion_stack_.push_back(definition.name);
  if (is_circular || expansion_stack_.size() > max_expansion_depth)
    throw InputError(fmt::format("expected at most {} nested definitions without a cycle, got {}",
                                 max_expansion_depth, fmt::join(expansion_stack_, " -> ")));
  const Scope scope(std::from_range, std::views::zip(parameters, arguments));
  Tensor value = parse_formula(
      definition.formula, graph_, [&](const std::string& name, const std::vector<Tensor>& inner) {
        return scope.contains(name) ? scope.at(name) : resolve_name(name, inner);
      });
  expansion_stack_.pop_back();
  return value;
}

void Quantities::reject_name(const std::string& name) const {
  if (name == "e_x" || name == "e_y")
    throw InputError(fmt::format("expected grid.symmetry = 1 for a component along {}, got {}",
                                 name.back(), config_.sphere.symmetry));
  std::vector<std::string> names(std::from_range, values_ | std::views::keys);
  names.append_range(definitions_ | std::views::keys);
  names.append_range(get_formula_functions() | std::views::keys);
  for (const Quantity& output : outputs_)
    names.append_range(output.split_components() | std::views::transform(&Quantity::name));
  throw InputError(fmt::format("expected a quantity or function of this case, got {}; the nearest "
                               "is {}",
                               name, io::find_closest_match(name, names)));
}

} // namespace barocline::shell
