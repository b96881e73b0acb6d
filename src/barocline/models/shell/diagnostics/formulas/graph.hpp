#pragma once
// Scalar expressions of the state, as a graph of a few primitive operations. Derivatives are
// symbolic: they propagate to the spherical harmonic series, where they are exact.

#include <barocline/core/layout.hpp>
#include <barocline/numerics/spherical/spectra.hpp>

#include <algorithm>
#include <compare>
#include <map>
#include <vector>

namespace barocline::shell {

/// The radial profiles of all harmonics of one scalar.
struct SeriesSource {
  static constexpr int none = -1;

  int slot = none;      ///< in `SpectralState::synthesis_profiles`
  int potential = none; ///< an index of `Graph::get_potentials`, instead of `slot`
  int radius_power = 0; ///< the profile times this power of r is what the radial basis interpolates

  bool is_zero() const { return slot == none && potential == none; }
  auto operator<=>(const SeriesSource&) const = default;
};

/// A scalar, or a component of a tangent vector, that one spherical transform synthesises.
struct Series {
  SeriesSource source{}; ///< the scalar, or the spheroidal potential
  SeriesSource toroidal{};
  numerics::Component component = numerics::Component::scalar;
  int radial_order = 0, phi_order = 0; ///< orders of the derivatives along r and phi
  int laplacian_power = 0;             ///< of the Laplacian on the unit sphere; may be negative
  bool has_hyperdiffusion = false;

  auto operator<=>(const Series&) const = default;
};

enum class Primitive : std::uint8_t {
  constant,
  radius,
  profile,
  cos_theta,
  sin_theta,
  cos_phi,
  sin_phi,
  series,
  add,
  subtract,
  multiply,
  divide,
  square_root,
  absolute,
  zonal_mean,
  sphere_mean
};

struct Node {
  static constexpr int none = -1;

  Primitive primitive;
  int left = none, right = none; ///< indices of earlier nodes
  double constant = 0;
  int profile = 0, profile_order = 0; ///< an index for `Graph::get_profile`, and its derivative
  Series series{};

  auto operator<=>(const Node&) const = default;
};

/// What follows from the operands of a node.
struct NodeProperties {
  exec::Triple<bool> varies_along{}; ///< longitude, latitude and radius
  bool is_odd = false; ///< whether it changes sign across a pole, as a tangential component does
  std::uint32_t potential_mask = 0; ///< bit n is set if it depends on potential n
  int operation_count = 1, depth = 1;
  int array_count = 1; ///< the number of arrays that its evaluation needs at a time
};

class Graph;

/// A handle to a node.
struct Scalar {
  Graph* graph;
  int index;
};

/// Identical expressions share a node. Functions that add nodes throw InputError if an expression
/// becomes too large.
class Graph {
public:
  static constexpr int max_potential_count = 8;
  /// The `SeriesSource::potential` of `heating.relaxation_target`, which is not computed.
  static constexpr int relaxation_target = max_potential_count;
  /// The nodes of the r, theta and phi components of a force.
  using Force = std::array<int, 3>;

  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  const Node& get_node(int index) const { return nodes_[index]; }
  const NodeProperties& get_properties(int index) const { return properties_[index]; }
  const std::vector<double>& get_profile(int profile) const { return profiles_[profile]; }
  const std::vector<Force>& get_potentials() const { return potentials_; }
  int get_max_array_count() const {
    return std::ranges::max(properties_, {}, &NodeProperties::array_count).array_count;
  }

  Scalar make_constant(double value);
  /// `coordinate` is the radius, or a sine or cosine.
  Scalar make_coordinate(Primitive coordinate) { return add_node({coordinate}); }
  /// A function of the radius, from its `values` at the grid radii.
  Scalar make_profile(std::vector<double> values);
  Scalar make_series(const Series& series);
  /// The scalar p that leaves `force` - density grad p solenoidal and tangential at the walls. Its
  /// mean over the outer wall is 0.
  Scalar make_potential(const Force& force);

  Scalar apply_unary(Primitive primitive, Scalar operand);
  Scalar apply_binary(Primitive primitive, Scalar left, Scalar right);
  /// The partial derivative along phi (x), theta (y) or r (z).
  Scalar differentiate(Scalar operand, exec::Axis axis);
  /// Makes `differentiate` return `derivative`, which is more accurate than that of the series.
  void set_radial_derivative(Scalar operand, Scalar derivative) {
    derivatives_[{operand.index, exec::Axis::z}] = derivative.index;
  }
  /// Multiplies each harmonic of each series in `operand` by the hyperdiffusion factor.
  Scalar apply_hyperdiffusion(Scalar operand);

private:
  Scalar add_node(const Node& node);
  NodeProperties derive_properties(const Node& node) const;
  Scalar compute_derivative(int index, exec::Axis axis);
  Scalar differentiate_series(Series series, exec::Axis axis);

  std::vector<Node> nodes_;
  std::vector<NodeProperties> properties_;
  std::map<Node, int> indices_;
  std::map<std::pair<int, exec::Axis>, int> derivatives_;
  std::vector<std::vector<double>> profiles_;
  std::vector<Force> potentials_;
};

inline Scalar operator+(Scalar a, Scalar b) { return a.graph->apply_binary(Primitive::add, a, b); }
inline Scalar operator-(Scalar a, Scalar b) {
  return a.graph->apply_binary(Primitive::subtract, a, b);
}
inline Scalar operator*(Scalar a, Scalar b) {
  return a.graph->apply_binary(Primitive::multiply, a, b);
}
inline Scalar operator/(Scalar a, Scalar b) {
  return a.graph->apply_binary(Primitive::divide, a, b);
}
inline Scalar operator*(double a, Scalar b) { return b.graph->make_constant(a) * b; }

} // namespace barocline::shell
