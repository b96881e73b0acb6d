#include <barocline/models/shell/diagnostics/formulas/tensor.hpp>

#include <barocline/core/errors.hpp>

#include <fmt/format.h>
#include <numeric>

namespace barocline::shell {
namespace {

constexpr std::size_t vector_component_count = 3, tensor_component_count = 9;

std::string_view describe_rank(std::size_t size) {
  return size == 1 ? "a scalar" : size == vector_component_count ? "a vector" : "a tensor";
}

/// The reciprocal lengths and curvatures of the coordinate lines.
struct Metric {
  Scalar inverse_r, inverse_s, cotangent_over_r;

  explicit Metric(Graph& graph)
      : inverse_r(graph.make_constant(1) / graph.make_coordinate(Primitive::radius)),
        inverse_s(inverse_r / graph.make_coordinate(Primitive::sin_theta)),
        cotangent_over_r(inverse_s * graph.make_coordinate(Primitive::cos_theta)) {}
};

Tensor compute_scalar_gradient(Scalar f) {
  Graph& graph = *f.graph;
  const Metric metric(graph);
  return {graph.differentiate(f, exec::Axis::z),
          metric.inverse_r * graph.differentiate(f, exec::Axis::y),
          metric.inverse_s * graph.differentiate(f, exec::Axis::x)};
}

/// The part of the gradient of `v` that is due to the rotation of the unit vectors.
Tensor compute_curvature_terms(const Tensor& v) {
  const Metric metric(*v[0].graph);
  const Scalar zero = v[0].graph->make_constant(0), minus_inverse_r = -1 * metric.inverse_r;
  return {zero,
          minus_inverse_r * v[1],
          minus_inverse_r * v[2],
          zero,
          metric.inverse_r * v[0],
          -1 * metric.cotangent_over_r * v[2],
          zero,
          zero,
          metric.inverse_r * v[0] + metric.cotangent_over_r * v[1]};
}

Tensor get_row(const Tensor& tensor, std::size_t row) {
  return {tensor[3 * row], tensor[3 * row + 1], tensor[3 * row + 2]};
}

Scalar compute_trace(const Tensor& tensor) { return tensor[0] + tensor[4] + tensor[8]; }

} // namespace

Tensor require_size(Tensor operand, std::size_t size, std::string_view context) {
  if (operand.size() != size)
    throw InputError(fmt::format("expected {} for {}, got {}", describe_rank(size), context,
                                 describe_rank(operand.size())));
  return operand;
}

Tensor map_components(const Tensor& operand, const std::function<Scalar(Scalar)>& function) {
  Tensor result;
  for (const Scalar component : operand) result.push_back(function(component));
  return result;
}

Tensor combine_tensors(Primitive primitive, const Tensor& left, const Tensor& right) {
  if (primitive == Primitive::add || primitive == Primitive::subtract)
    require_size(right, left.size(), "the second term of a sum");
  else if (primitive == Primitive::divide) require_size(right, 1, "a divisor");
  else if (left.size() > 1) require_size(right, 1, "one factor of * (see dot and cross)");
  Tensor result;
  for (std::size_t n = 0; n < std::max(left.size(), right.size()); ++n)
    result.push_back(
        left[0].graph->apply_binary(primitive, left[n % left.size()], right[n % right.size()]));
  return result;
}

Tensor compute_dot_product(const Tensor& left, const Tensor& right) {
  if (left.size() != tensor_component_count) require_size(left, vector_component_count, "dot");
  if (right.size() != left.size()) require_size(right, vector_component_count, "dot");
  Tensor result;
  for (auto first = left.begin(); first != left.end(); first += std::ssize(right))
    result.push_back(
        std::inner_product(right.begin(), right.end(), first, left[0].graph->make_constant(0)));
  return result;
}

Tensor compute_cross_product(const Tensor& left, const Tensor& right) {
  const Tensor a = require_size(left, vector_component_count, "cross"),
               b = require_size(right, vector_component_count, "cross");
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Tensor compute_gradient(const Tensor& operand) {
  if (operand.size() == 1) return compute_scalar_gradient(operand[0]);
  Tensor gradient;
  for (const Scalar component : require_size(operand, vector_component_count, "grad"))
    gradient.append_range(compute_scalar_gradient(component));
  return combine_tensors(Primitive::add, gradient, compute_curvature_terms(operand));
}

Tensor compute_divergence(const Tensor& operand) {
  if (operand.size() != tensor_component_count)
    return {compute_trace(compute_gradient(require_size(operand, vector_component_count, "div")))};
  Tensor divergence;
  for (std::size_t row = 0; row < vector_component_count; ++row)
    divergence.append_range(compute_divergence(get_row(operand, row)));
  for (std::size_t column = 0; column < vector_component_count; ++column) {
    const Tensor terms =
        compute_curvature_terms({operand[column], operand[3 + column], operand[6 + column]});
    for (std::size_t row = 0; row < vector_component_count; ++row)
      divergence[row] = divergence[row] + terms[3 * row + column];
  }
  return divergence;
}

Tensor compute_curl(const Tensor& operand) {
  const Tensor g = compute_gradient(require_size(operand, vector_component_count, "curl"));
  return {g[7] - g[5], g[2] - g[6], g[3] - g[1]};
}

Tensor compute_deviatoric_strain(const Tensor& operand) {
  const Tensor g = compute_gradient(require_size(operand, vector_component_count, "strain"));
  const Scalar dilatation = 1.0 / 3 * compute_trace(g), r_theta = 0.5 * (g[1] + g[3]),
               r_phi = 0.5 * (g[2] + g[6]), theta_phi = 0.5 * (g[5] + g[7]);
  return {g[0] - dilatation, r_theta, r_phi,     r_theta,          g[4] - dilatation,
          theta_phi,         r_phi,   theta_phi, g[8] - dilatation};
}

Tensor make_unit_vector(Graph& graph, std::string_view direction) {
  const Scalar zero = graph.make_constant(0), one = graph.make_constant(1),
               cos_theta = graph.make_coordinate(Primitive::cos_theta),
               sin_theta = graph.make_coordinate(Primitive::sin_theta),
               cos_phi = graph.make_coordinate(Primitive::cos_phi),
               sin_phi = graph.make_coordinate(Primitive::sin_phi);
  if (direction == "r") return {one, zero, zero};
  if (direction == "theta") return {zero, one, zero};
  if (direction == "phi") return {zero, zero, one};
  if (direction == "s") return {sin_theta, cos_theta, zero};
  if (direction == "z") return {cos_theta, -1 * sin_theta, zero};
  if (direction == "x") return {sin_theta * cos_phi, cos_theta * cos_phi, -1 * sin_phi};
  return {sin_theta * sin_phi, cos_theta * sin_phi, cos_phi};
}

} // namespace barocline::shell
