#pragma once
// Kernels that add to their output, so that a cell that is visited twice or never is detected.

#include <barocline/exec/schedules/over_cells/contract.hpp>
#include <barocline/exec/schedules/over_faces/contract.hpp>
#include <barocline/exec/schedules/over_sites/contract.hpp>

namespace barocline::test {

template <class RealType, class ScheduleType> struct StencilArguments {
  using Real = RealType;
  using Schedule = ScheduleType;
  using Result = void;

  exec::Index3 cells;
  exec::Layout layout;
  exec::LevelRange levels, extra_levels;
  const Real* input;
  Real* output;
};

struct AddCellStencil : StencilArguments<double, exec::OverCells> {
  BAROCLINE_INLINE void operator()(exec::Index3 cell) const {
    output[layout.offset(cell)] += input[layout.offset(cell + exec::Index3{1, -1, 1})] / 3;
  }
};

template <class Real> struct AddSiteStencil : StencilArguments<Real, exec::OverSites> {
  template <class Site> BAROCLINE_INLINE void operator()(const Site& site) const {
    const auto term = site(this->input, {-2, 1, 0}) * site(this->input, {3, 0, -1});
    site.shift_by({}).store(this->output, site.reload(this->output) + term);
  }
};

template <class Real> struct AddFluxDivergence : StencilArguments<Real, exec::OverFaces> {
  static constexpr int input_count = 1, extra_count = 1;

  BAROCLINE_INLINE static constexpr int get_stencil_radius(int /*slot*/) { return 3; }
  BAROCLINE_INLINE exec::Input<Real> get_input(int slot) const { return {this->input, slot}; }
  BAROCLINE_INLINE const Real* get_extra_field(int /*n*/) const { return this->output; }

  template <exec::Axis axis, class Site>
  BAROCLINE_INLINE auto compute_flux(const Site& site) const {
    const exec::Index3 step = exec::make_unit_offset(axis);
    return std::array{site(get_input(0), step * -3) * site(get_input(0), step * 2)};
  }
  template <class Site, class Values>
  BAROCLINE_INLINE void update_state(const Site& site, const Values& extras, const Values& x,
                                     const Values& y, const Values& z) const {
    site.store(this->output, extras[0] + x[0] + y[0] * Real(2) + z[0] * Real(3));
  }
};

} // namespace barocline::test
