#include <barocline/models/shell/diagnostics/formulas/functions.hpp>

namespace barocline::shell {
namespace {

using TensorList = std::vector<Tensor>;

FormulaFunction wrap_unary(Tensor (*function)(const Tensor&)) {
  return {1, [function](const TensorList& arguments) { return function(arguments[0]); }};
}

FormulaFunction wrap_binary(Tensor (*function)(const Tensor&, const Tensor&)) {
  return {2, [function](const TensorList& operands) { return function(operands[0], operands[1]); }};
}

FormulaFunction wrap_componentwise(const std::function<Scalar(Scalar)>& function) {
  return {1,
          [function](const TensorList& operands) { return map_components(operands[0], function); }};
}

FormulaFunction wrap_primitive(Primitive primitive) {
  return wrap_componentwise([primitive](Scalar f) { return f.graph->apply_unary(primitive, f); });
}

FormulaFunction wrap_derivative(exec::Axis axis) {
  return wrap_componentwise([axis](Scalar f) { return f.graph->differentiate(f, axis); });
}

Tensor compute_advection(const Tensor& velocity, const Tensor& operand) {
  return compute_dot_product(compute_gradient(operand), require_size(velocity, 3, "advect"));
}

Tensor compute_laplacian(const Tensor& operand) {
  return compute_divergence(compute_gradient(operand));
}

Tensor compute_potential(const Tensor& force) {
  require_size(force, 3, "potential");
  return {force[0].graph->make_potential({force[0].index, force[1].index, force[2].index})};
}

Tensor assemble_vector(const TensorList& components) {
  Tensor vector;
  for (const Tensor& component : components)
    vector.append_range(require_size(component, 1, "a component of vector"));
  return vector;
}

} // namespace

const std::map<std::string, FormulaFunction>& get_formula_functions() {
  static const std::map<std::string, FormulaFunction> functions{
      {"abs", wrap_primitive(Primitive::absolute)},
      {"sqrt", wrap_primitive(Primitive::square_root)},
      {"zonal", wrap_primitive(Primitive::zonal_mean)},
      {"fluctuation", wrap_componentwise([](Scalar f) {
         return f - f.graph->apply_unary(Primitive::zonal_mean, f);
       })},
      {"sphere_mean", wrap_primitive(Primitive::sphere_mean)},
      {"dr", wrap_derivative(exec::Axis::z)},
      {"dtheta", wrap_derivative(exec::Axis::y)},
      {"dphi", wrap_derivative(exec::Axis::x)},
      {"hyperdiffusion",
       wrap_componentwise([](Scalar f) { return f.graph->apply_hyperdiffusion(f); })},
      {"vector", {3, assemble_vector}},
      {"dot", wrap_binary(compute_dot_product)},
      {"cross", wrap_binary(compute_cross_product)},
      {"advect", wrap_binary(compute_advection)},
      {"grad", wrap_unary(compute_gradient)},
      {"div", wrap_unary(compute_divergence)},
      {"curl", wrap_unary(compute_curl)},
      {"laplacian", wrap_unary(compute_laplacian)},
      {"strain", wrap_unary(compute_deviatoric_strain)},
      {"potential", wrap_unary(compute_potential)}};
  return functions;
}

} // namespace barocline::shell
