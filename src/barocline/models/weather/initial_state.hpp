#pragma once

#include <barocline/models/weather/config.hpp>

namespace barocline::weather {

/// Computes cell means of the initial unknowns and tracers on the host, one slab at a time.
/// Both functions throw InputError for unphysical values.
class InitialState {
public:
  using Unknowns = std::array<std::vector<double>, max_unknown_count>;

  /// `config` must outlive the object.
  explicit InitialState(const Config& config) : config_(config) {}

  /// The result is valid until the next call.
  const Unknowns& compute_unknowns(const exec::Box& slab, int thread_count);
  std::vector<double> compute_tracer(const Tracer& tracer, const exec::Box& slab,
                                     int thread_count) const;

private:
  /// Indices into `Config::initial`.
  enum Input : std::uint8_t { input_theta, input_dens, input_u, input_v, input_w, input_count };

  /// Adds `samples_`, taken `z_shift` cells above the centres, to `means_`.
  void add_samples(const exec::Box& slab, double z_shift, double weight, int thread_count);

  const Config& config_;
  // Reused for each slab, because page faults cost more than the arithmetic.
  std::array<std::vector<double>, input_count> samples_;
  Unknowns means_;
};

} // namespace barocline::weather
