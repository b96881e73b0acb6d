#include <barocline/numerics/spherical/ring_tables.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/schedules/over_rings/contract.hpp>

#include <fmt/format.h>
#include <numeric>
#include <vector>

namespace barocline::numerics {
namespace {

/// The shortest factorisation of `count` into `radices` with the smallest sum; empty if none
/// exists.
template <int... radices>
std::vector<int> factorise_length(int count,
                                  std::integer_sequence<int, radices...> radix_sequence) {
  const auto compute_cost = [](const std::vector<int>& factors) {
    return std::pair(factors.size(), std::reduce(factors.begin(), factors.end()));
  };
  std::vector<int> best;
  for (const int radix : {radices...}) {
    if (count == radix) return {radix};
    if (count % radix != 0) continue;
    std::vector<int> factors = factorise_length(count / radix, radix_sequence);
    if (factors.empty()) return {};
    factors.insert(factors.begin(), radix);
    if (best.empty() || compute_cost(factors) < compute_cost(best)) best = factors;
  }
  return best;
}

/// exp(2 pi i k / `count`), with the argument reduced to [-pi/4, pi/4] for accuracy.
exec::Complex<double> compute_root_of_unity(int k, int count) {
  const int quarters = (8 * k + count) / (2 * count);
  const double angle = std::numbers::pi / 2 * (4 * k - quarters * count) / count;
  return exec::rotate_phase<double>({std::cos(angle), std::sin(angle)}, 4 * quarters);
}

} // namespace

int round_up_ring_length(int point_count) {
  int pairs = std::max(2, exec::ceil_divide(point_count, 2));
  while (factorise_length(pairs, exec::RingRadices{}).empty()) ++pairs;
  return 2 * pairs;
}

RingTables::RingTables(exec::Device& device, int point_count) {
  if (round_up_ring_length(point_count) != point_count)
    throw InputError(fmt::format(
        "longitudes: expected an even count with no prime factor above 5, such as {}, got {}",
        round_up_ring_length(point_count), point_count));
  plan_.pair_count = point_count / 2;
  for (const int radix : factorise_length(plan_.pair_count, exec::RingRadices{}))
    plan_.radices.at(plan_.pass_count++) = radix;

  std::vector<exec::Complex<double>> roots(point_count);
  for (int k = 0; k < point_count; ++k) roots[k] = compute_root_of_unity(k, point_count);
  std::vector<int> permutation(plan_.pair_count + 1); // the last entry repeats the first
  for (int k = 0; k < plan_.pair_count; ++k)
    for (int pass = plan_.pass_count - 1, digits = k, stride = plan_.pair_count; pass >= 0;
         --pass) {
      stride /= plan_.radices[pass];
      permutation[k] += digits % plan_.radices[pass] * stride;
      digits /= plan_.radices[pass];
    }
  plan_.roots = (roots_ = {device, roots}).data();
  plan_.permutation = (permutation_ = {device, permutation}).data();
}

} // namespace barocline::numerics
