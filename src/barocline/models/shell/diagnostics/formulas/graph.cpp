#include <barocline/models/shell/diagnostics/formulas/graph.hpp>

#include <barocline/core/errors.hpp>

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <optional>
#include <utility>

namespace barocline::shell {

using exec::Axis;

Scalar Graph::add_node(const Node& node) {
  if (const auto found = indices_.find(node); found != indices_.end()) return {this, found->second};
  constexpr int max_operation_count = 50000, max_depth = 1000;
  const NodeProperties properties = derive_properties(node);
  if (properties.operation_count > max_operation_count || properties.depth > max_depth)
    throw InputError(
        fmt::format("expected at most {} operations in {} levels once derivatives and names are "
                    "expanded, got {} in {}",
                    max_operation_count, max_depth, properties.operation_count, properties.depth));
  nodes_.push_back(node);
  properties_.push_back(properties);
  return {this, indices_[node] = static_cast<int>(nodes_.size()) - 1};
}

NodeProperties Graph::derive_properties(const Node& node) const {
  using enum Primitive;
  switch (node.primitive) {
  case constant: return {};
  case radius:
  case profile: return {{.z = true}};
  case cos_theta:
  case sin_theta: return {{.y = true}, node.primitive == sin_theta};
  case cos_phi:
  case sin_phi: return {{.x = true}, true};
  case series: {
    const int potential = node.series.source.potential;
    return {{true, true, true},
            node.series.component != numerics::Component::scalar,
            potential == SeriesSource::none ? 0 : 1U << potential};
  }
  default: break;
  }
  NodeProperties result = properties_[node.left];
  if (node.right != Node::none) {
    const NodeProperties& right = properties_[node.right];
    for (const Axis axis : exec::all_axes) result.varies_along[axis] |= right.varies_along[axis];
    if (node.primitive == multiply || node.primitive == divide) result.is_odd ^= right.is_odd;
    result.potential_mask |= right.potential_mask;
    result.operation_count += right.operation_count;
    result.depth = std::max(result.depth, right.depth);
    result.array_count = result.array_count == right.array_count
                             ? right.array_count + 1
                             : std::max(result.array_count, right.array_count);
  } else {
    result.varies_along.x &= node.primitive != zonal_mean && node.primitive != sphere_mean;
    result.varies_along.y &= node.primitive != sphere_mean;
    result.is_odd &= node.primitive == zonal_mean;
  }
  ++result.operation_count;
  ++result.depth;
  return result;
}

Scalar Graph::make_constant(double value) {
  if (!std::isfinite(value))
    throw InputError(fmt::format("expected finite constants, got {}", value));
  return add_node({.primitive = Primitive::constant, .constant = value});
}

Scalar Graph::make_profile(std::vector<double> values) {
  if (std::ranges::count(values, values.front()) == std::ssize(values))
    return make_constant(values.front());
  profiles_.push_back(std::move(values));
  return add_node(
      {.primitive = Primitive::profile, .profile = static_cast<int>(profiles_.size()) - 1});
}

Scalar Graph::make_series(const Series& series) {
  if (series.source.is_zero() && series.toroidal.is_zero()) return make_constant(0);
  return add_node({.primitive = Primitive::series, .series = series});
}

Scalar Graph::make_potential(const Force& force) {
  const auto index = static_cast<int>(std::ranges::find(potentials_, force) - potentials_.begin());
  if (index == max_potential_count)
    throw InputError(fmt::format("expected at most {} different potentials in a case, got more",
                                 max_potential_count));
  if (index == std::ssize(potentials_)) potentials_.push_back(force);
  return make_series({.source = {.potential = index}});
}

Scalar Graph::apply_unary(Primitive primitive, Scalar operand) {
  const exec::Triple<bool> varies_along = properties_[operand.index].varies_along;
  if (!varies_along.x && (primitive == Primitive::zonal_mean ||
                          (primitive == Primitive::sphere_mean && !varies_along.y)))
    return operand;
  if (const Node& node = nodes_[operand.index]; node.primitive == Primitive::constant)
    return make_constant(primitive == Primitive::absolute ? std::abs(node.constant)
                                                          : std::sqrt(node.constant));
  return add_node({primitive, operand.index});
}

Scalar Graph::apply_binary(Primitive primitive, Scalar left, Scalar right) {
  const auto find_constant = [&](Scalar operand) {
    const Node& node = nodes_[operand.index];
    return node.primitive == Primitive::constant ? std::optional(node.constant) : std::nullopt;
  };
  const std::optional<double> a = find_constant(left), b = find_constant(right);
  switch (primitive) {
  case Primitive::add:
    if (a && b) return make_constant(*a + *b);
    if (a == 0 || b == 0) return a == 0 ? right : left;
    break;
  case Primitive::subtract:
    if (a && b) return make_constant(*a - *b);
    if (b == 0) return left;
    if (a == 0) return -1 * right;
    if (left.index == right.index) return make_constant(0);
    break;
  case Primitive::multiply:
    if (a && b) return make_constant(*a * *b);
    if (a == 0 || b == 1) return left;
    if (b == 0 || a == 1) return right;
    break;
  default:
    if (b) return 1 / *b * left;
    if (a == 0) return left;
  }
  return add_node({primitive, left.index, right.index});
}

Scalar Graph::differentiate(Scalar operand, Axis axis) {
  if (!properties_[operand.index].varies_along[axis]) return make_constant(0);
  const std::pair key{operand.index, axis};
  if (!derivatives_.contains(key))
    derivatives_[key] = compute_derivative(operand.index, axis).index;
  return {this, derivatives_.at(key)};
}

Scalar Graph::compute_derivative(int index, Axis axis) {
  using enum Primitive;
  Node node = nodes_[index];
  const Scalar value{this, index}, left{this, node.left}, right{this, node.right};
  const Scalar d_left = node.left == Node::none ? left : differentiate(left, axis);
  const Scalar d_right = node.right == Node::none ? right : differentiate(right, axis);
  switch (node.primitive) {
  case constant: return make_constant(0);
  case radius: return make_constant(1);
  case profile: ++node.profile_order; return add_node(node);
  case cos_theta: return -1 * make_coordinate(sin_theta);
  case sin_theta: return make_coordinate(cos_theta);
  case cos_phi: return -1 * make_coordinate(sin_phi);
  case sin_phi: return make_coordinate(cos_phi);
  case series: return differentiate_series(node.series, axis);
  case add:
  case subtract: return apply_binary(node.primitive, d_left, d_right);
  case multiply: return d_left * right + left * d_right;
  case divide: return (d_left - value * d_right) / right;
  case square_root: return 0.5 * d_left / value;
  case absolute: return d_left * left / value;
  case zonal_mean:
  case sphere_mean: return apply_unary(node.primitive, d_left);
  }
  std::unreachable();
}

/// The theta derivatives of a tangent vector follow from its divergence and curl, which are the
/// Laplacians of its potentials. No component is thus expanded as a scalar, which would be singular
/// at the poles.
Scalar Graph::differentiate_series(Series series, Axis axis) {
  using numerics::Component;
  if (axis != Axis::y) {
    ++(axis == Axis::x ? series.phi_order : series.radial_order);
    return make_series(series);
  }
  if (series.component == Component::scalar) {
    series.component = Component::theta;
    return make_series(series);
  }
  const bool is_theta = series.component == Component::theta;
  Series laplacian = series, other_component = series;
  laplacian.source = is_theta ? series.source : series.toroidal;
  laplacian.toroidal = {};
  laplacian.component = Component::scalar;
  ++laplacian.laplacian_power;
  other_component.component = is_theta ? Component::phi : Component::theta;
  ++other_component.phi_order;
  const Scalar sine = make_coordinate(Primitive::sin_theta),
               cotangent = make_coordinate(Primitive::cos_theta) / sine,
               laplacian_term = make_series(laplacian),
               phi_term = make_series(other_component) / sine;
  return (is_theta ? laplacian_term - phi_term : phi_term - laplacian_term) -
         cotangent * make_series(series);
}

Scalar Graph::apply_hyperdiffusion(Scalar operand) {
  Node node = nodes_[operand.index];
  node.series.has_hyperdiffusion = node.primitive == Primitive::series;
  for (int* index : {&node.left, &node.right})
    if (*index != Node::none) *index = apply_hyperdiffusion({this, *index}).index;
  return add_node(node);
}

} // namespace barocline::shell
