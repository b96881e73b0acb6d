#pragma once
// The prognostic unknowns, and the slots of their radial profiles in the spherical transform.

#include <cstdint>
#include <string>
#include <vector>

namespace barocline::shell {

/// With the radial unit vector e, the mass flux is curl curl(rho f e) + curl(rho g e) for the
/// poloidal and toroidal potentials f and g. The magnetic field has the same form without rho.
enum class UnknownKind : std::uint8_t {
  poloidal_flow,
  toroidal_flow,
  scalar,
  poloidal_field,
  toroidal_field
};

/// The harmonics of a vector are q Y e + s grad Y - t e x grad Y. An unknown has consecutive slots
/// in the profiles that are synthesised, and in the explicit terms that are projected:
///
///   kind           synthesis           projection
///   poloidal flow  q, s, t of the curl q and s of the force
///   toroidal flow  t, s of the curl    t of the force
///   scalar         value, d/dr         advection
///   poloidal field q, s, t of the curl t of u x B
///   toroidal field t, s of the curl    q and s of u x B
struct Unknown {
  std::string name;
  UnknownKind kind;
  int index;        ///< position in the coefficient arrays
  int scalar_index; ///< position among the scalars, or -1
  int synthesis_slot, projection_slot;

  bool is_scalar() const { return kind == UnknownKind::scalar; }
  bool is_flow() const {
    return kind == UnknownKind::poloidal_flow || kind == UnknownKind::toroidal_flow;
  }
  bool is_magnetic() const { return !is_scalar() && !is_flow(); }
  bool is_poloidal() const {
    return kind == UnknownKind::poloidal_flow || kind == UnknownKind::poloidal_field;
  }
  bool is_thermal() const { return scalar_index == 0; }
  int count_synthesis_slots() const { return is_poloidal() ? 3 : 2; }
  int count_projection_slots() const { return !is_scalar() && is_poloidal() == is_flow() ? 2 : 1; }
};

/// The synthesis slots of a solenoidal vector and of the horizontal components of its curl.
struct VectorSlots {
  int q, s, t, curl_s, curl_t;
};

/// The unknowns of a case, in the order of their coefficients.
class EquationSet {
public:
  /// Scalar 0 is the temperature or entropy; `scalar_names` are those of the others.
  EquationSet(bool is_magnetic, const std::vector<std::string>& scalar_names);

  auto begin() const { return unknowns_.begin(); }
  auto end() const { return unknowns_.end(); }
  int size() const { return static_cast<int>(unknowns_.size()); }

  /// Those of the magnetic field exist only in a magnetic case.
  const Unknown& get_potential(UnknownKind kind) const;
  const Unknown& get_scalar(int scalar_index) const { return unknowns_[scalars_.at(scalar_index)]; }
  int count_scalars() const { return static_cast<int>(scalars_.size()); }

  int count_synthesis_slots() const { return synthesis_slot_count_; }
  int count_projection_slots() const { return projection_slot_count_; }
  VectorSlots get_flow_slots() const {
    return get_vector_slots(UnknownKind::poloidal_flow, UnknownKind::toroidal_flow);
  }
  VectorSlots get_field_slots() const {
    return get_vector_slots(UnknownKind::poloidal_field, UnknownKind::toroidal_field);
  }

private:
  void add_unknown(const std::string& name, UnknownKind kind);
  VectorSlots get_vector_slots(UnknownKind poloidal, UnknownKind toroidal) const;

  std::vector<Unknown> unknowns_;
  std::vector<int> scalars_; ///< indices into `unknowns_`
  int synthesis_slot_count_ = 0, projection_slot_count_ = 0;
};

} // namespace barocline::shell
