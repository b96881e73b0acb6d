#include <barocline/models/shell/equations/equation_set.hpp>

#include <algorithm>

namespace barocline::shell {

EquationSet::EquationSet(bool is_magnetic, const std::vector<std::string>& scalar_names) {
  add_unknown("poloidal_flow", UnknownKind::poloidal_flow);
  add_unknown("toroidal_flow", UnknownKind::toroidal_flow);
  add_unknown("thermal", UnknownKind::scalar);
  if (is_magnetic) {
    add_unknown("poloidal_field", UnknownKind::poloidal_field);
    add_unknown("toroidal_field", UnknownKind::toroidal_field);
  }
  for (const std::string& name : scalar_names) add_unknown(name, UnknownKind::scalar);
}

void EquationSet::add_unknown(const std::string& name, UnknownKind kind) {
  const Unknown unknown{name,
                        kind,
                        size(),
                        kind == UnknownKind::scalar ? count_scalars() : -1,
                        synthesis_slot_count_,
                        projection_slot_count_};
  if (unknown.is_scalar()) scalars_.push_back(unknown.index);
  synthesis_slot_count_ += unknown.count_synthesis_slots();
  projection_slot_count_ += unknown.count_projection_slots();
  unknowns_.push_back(unknown);
}

const Unknown& EquationSet::get_potential(UnknownKind kind) const {
  return unknowns_.at(std::ranges::find(unknowns_, kind, &Unknown::kind) - unknowns_.begin());
}

VectorSlots EquationSet::get_vector_slots(UnknownKind poloidal, UnknownKind toroidal) const {
  const int q = get_potential(poloidal).synthesis_slot, t = get_potential(toroidal).synthesis_slot;
  return {.q = q, .s = q + 1, .t = t, .curl_s = t + 1, .curl_t = q + 2};
}

} // namespace barocline::shell
