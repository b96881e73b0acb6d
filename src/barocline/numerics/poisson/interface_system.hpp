#pragma once

#include <barocline/exec/schedules/matrix_products/contract.hpp>
#include <barocline/numerics/poisson/interface_kernels.hpp>
#include <barocline/numerics/poisson/operator.hpp>
#include <barocline/parallel/exchange_backend.hpp>

namespace barocline::numerics {

/// The ranks that have a slab, a range of whole x-z planes, in the order of y.
struct SlabRing {
  std::vector<int> ranks, row_counts;
  int index = -1; ///< of this rank's slab; -1 if it has none

  int size() const { return static_cast<int>(ranks.size()); }
  /// The index of the slab `offset` slabs after this rank's.
  int get_neighbour(int offset) const { return ((index + offset) % size() + size()) % size(); }
  int get_local_row_count() const { return index < 0 ? 0 : row_counts[index]; }
};

/// Finds the sources in the first and last rows of each slab with which its own periodic problem
/// has the global solution. The system is diagonal in the wavenumbers along x and the vertical
/// modes. In each of them it is a cyclic prefix sum over the slabs in both directions, which takes
/// ceil(log2(slab count)) exchanges. An exchange omits the modes that decay below the rounding
/// error on their way, so the bytes per rank are bounded for any slab count.
class InterfaceSystem {
public:
  /// `source_scales` multiplies the results on each level. `epsilon` is the relative rounding error
  /// of the solution. All ranks construct and solve the system, also those without a slab.
  InterfaceSystem(const parallel::Context& context, const PoissonOperator& poisson, SlabRing ring,
                  const std::vector<double>& source_scales, double epsilon);

  /// An upper bound on the device memory of one object, in bytes.
  static double estimate_device_bytes(Index3 global_shape);

  /// By level: the input that `ModeKernel::planes` describes, and after `solve` the output of
  /// `ComputeEdgeSources`.
  const InterfacePlanes& get_planes() const { return planes_; }
  void solve();

private:
  /// One exchange. It extends the sums over `window` slabs on each side to twice as many, and to
  /// one more if `includes_own_slab`.
  struct Round {
    int window = 0;
    bool includes_own_slab = false;
    int width = 0; ///< wavenumbers in a message
    std::int64_t mode_count = 0;
    double receiver_distance = 0;
    exec::Buffer<double> decay{};

    int get_offset() const { return window + (includes_own_slab ? 1 : 0); }
  };
  struct Spectrum;

  void upload_transforms(const PoissonOperator& poisson, const VerticalModes& modes,
                         const std::vector<double>& source_scales);
  void upload_coefficients(const Spectrum& spectrum);
  void plan_round(Round& round, const Spectrum& spectrum, double epsilon) const;
  MessagePair get_messages(int pair_index) const;
  void transform_planes(int product_index, const ModeValue* source, ModeValue* destination);
  void run_round(const Round& round);

  const parallel::Context& context_;
  SlabRing ring_;
  int level_count_;
  std::int64_t message_size_;
  parallel::ExchangeBackend backend_;
  std::vector<Round> rounds_;
  exec::Buffer<double> matrices_;
  exec::Buffer<exec::Product> products_; ///< from levels to vertical modes, and back
  exec::Buffer<ModeCoefficients> coefficients_;
  exec::Buffer<ModeValue> plane_memory_, message_memory_;
  InterfacePlanes planes_{};
  ModeKernel all_modes_{};
};

} // namespace barocline::numerics
