#pragma once
// Algebra and calculus of scalars, vectors and tensors in spherical coordinates. Each function
// throws InputError for an operand of the wrong rank.

#include <barocline/models/shell/diagnostics/formulas/graph.hpp>

#include <functional>
#include <string_view>

namespace barocline::shell {

/// The components in the order r, theta, phi: 1 for a scalar, 3 for a vector, and 9 for a tensor,
/// whose first index is the slower one.
using Tensor = std::vector<Scalar>;

inline constexpr std::array<std::string_view, 3> component_names{"r", "theta", "phi"};

/// Returns `operand`. Throws InputError unless it has `size` components. `context` names the
/// operation.
Tensor require_size(Tensor operand, std::size_t size, std::string_view context);

Tensor map_components(const Tensor& operand, const std::function<Scalar(Scalar)>& function);
/// A sum or difference of equal ranks, a product with a scalar, or a quotient by a scalar.
Tensor combine_tensors(Primitive primitive, const Tensor& left, const Tensor& right);

/// Contracts the last index of `left` with a vector, or both indices of two tensors.
Tensor compute_dot_product(const Tensor& left, const Tensor& right);
Tensor compute_cross_product(const Tensor& left, const Tensor& right);

/// Appends an index for the direction of the derivative.
Tensor compute_gradient(const Tensor& operand);
/// Of a vector, or over the last index of a tensor.
Tensor compute_divergence(const Tensor& operand);
Tensor compute_curl(const Tensor& operand);
/// The symmetric, traceless part of the gradient of a vector.
Tensor compute_deviatoric_strain(const Tensor& operand);

/// The unit vector along "r", "theta", "phi", "x", "y" or "z", or along the cylindrical radius "s".
Tensor make_unit_vector(Graph& graph, std::string_view direction);

} // namespace barocline::shell
