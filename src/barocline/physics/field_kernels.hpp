#pragma once
// Reductions and masks of fields, for processes and models.

#include <barocline/physics/constants.hpp>

namespace barocline::physics {

/// Sums the first `field_count` of `fields` over each level.
template <class Real> struct SumFields : LevelReduction<Real, 4, 0> {
  std::array<const Real*, 4> fields;
  int field_count;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    typename SumFields::template Totals<Site> totals;
    BAROCLINE_UNROLL
    for (int n = 0; n < 4; ++n) totals.sums[n] = n < field_count ? site(fields[n]) : Real(0);
    return totals;
  }
};

/// Over the fluid cells of each level: the sum, the maximum and the negated minimum of `field`.
template <class Real> struct SummarizeField : LevelReduction<Real, 1, 2> {
  const Real* field;

  template <class Site> BAROCLINE_INLINE auto operator()(const Site& site) const {
    using Value = typename Site::Value;
    const auto is_fluid = has_bit(site(this->mesh.flags), flag::get_open_bit(centred));
    const Value minus_infinity = -std::numeric_limits<Real>::infinity();
    return typename SummarizeField::template Totals<Site>{
        {select(is_fluid, site(field), Value(0))},
        {select(is_fluid, site(field), minus_infinity),
         select(is_fluid, -site(field), minus_infinity)}};
  }
};

/// Stores factor * field + offsets[level] in `output`, and NaN inside obstacles.
template <class Real> struct MaskOutputField : MeshKernel<Real> {
  const Real* field;
  const Real* offsets;
  Real factor;
  int component;
  Real* output;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    using Value = typename Site::Value;
    const auto is_fluid = [&](Index3 cell) BAROCLINE_LAMBDA {
      return has_bit(site(this->mesh.flags, cell), flag::get_open_bit(centred));
    };
    const Value value = fma(site(field), Value(factor), Value(offsets[site.level]));
    const Value missing_value = std::numeric_limits<Real>::quiet_NaN();
    // A velocity on a wall is zero, not missing.
    site.store(output, select(is_fluid({}), value,
                              select(is_fluid(-get_unit_offset(component)), value, missing_value)));
  }
};

/// Sets `field` to 0 at the points that are not open, which is an invariant of prognostic fields.
template <class Real> struct ZeroSolidPoints : MeshKernel<Real> {
  int component;
  Real* field;

  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    site.store(field, select(has_bit(site(this->mesh.flags), flag::get_open_bit(component)),
                             site(field), typename Site::Value(0)));
  }
};

} // namespace barocline::physics
