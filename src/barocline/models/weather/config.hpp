#pragma once

#include <barocline/io/input/forcing_source.hpp>
#include <barocline/models/weather/background.hpp>

namespace barocline::weather {

struct Tracer {
  std::string name;
  io::FieldSource initial;
  io::ForcingSource source;
};

/// A validated weather case: its parameters, and its inputs bound to the grid.
struct Config {
  /// Throws InputError.
  explicit Config(Parameters parsed);

  int count_unknowns() const { return grid.get_dimension_count() + 2; }
  /// In metres.
  double get_min_spacing() const;
  /// 1/Δ in m-1, or 0 for y in 2-D.
  exec::Triple<double> get_inverse_spacing() const;
  /// The rate at which hyperviscosity damps the shortest wave along an axis, in s-1.
  double compute_damping_rate(Axis axis) const;
  bool has_inflow() const { return !parameters.inflow.mask.is_default; }

  /// The inflow of each row, with y varying fastest; empty without inflow.
  std::vector<Jet<double>> sample_jets() const;
  /// Throws InputError if a rate is negative.
  void sample_sponge(const exec::Box& slab, int thread_count, std::vector<double>& rates) const;

  Parameters parameters;
  numerics::BoxGrid grid;
  exec::Triple<Boundary> boundary;
  Background background;
  std::array<io::FieldSource, 5> initial;       ///< θ′, ρ′, u, v and w
  std::map<Unknown, io::ForcingSource> forcing; ///< only the non-zero terms
  io::FieldSource sponge;
  std::vector<Tracer> tracers;
};

} // namespace barocline::weather
