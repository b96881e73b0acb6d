#pragma once

#include <barocline/exec/buffer.hpp>
#include <barocline/exec/schedules/over_rings/contract.hpp>

namespace barocline::numerics {

/// The smallest supported ring length >= `point_count`: even, with no prime factor above 5.
int round_up_ring_length(int point_count);

/// The twiddle factors, radices and digit-reversal permutation of the FFT along a latitude ring.
class RingTables {
public:
  /// Throws InputError unless `point_count` is a supported ring length.
  RingTables(exec::Device& device, int point_count);

  const exec::RingPlan& get_plan() const { return plan_; }

private:
  exec::Buffer<exec::Complex<double>> roots_;
  exec::Buffer<int> permutation_;
  exec::RingPlan plan_;
};

} // namespace barocline::numerics
