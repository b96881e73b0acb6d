#pragma once

#include <barocline/exec/buffer.hpp>
#include <barocline/exec/schedules/matrix_products/contract.hpp>
#include <barocline/numerics/spherical/legendre.hpp>
#include <barocline/numerics/spherical/order_partition.hpp>

namespace barocline::numerics {

/// The Legendre transform between spectral coefficients and values at the Gauss nodes: one matrix
/// product per local order, using the equatorial symmetry. `series` has one row per local order and
/// degree, up to `Sphere::degree` + 1. `values` has rows indexed (local order, ring row);
/// negligible values of high orders near the poles are neither written nor read.
class LegendreSums {
public:
  struct Matrix {
    double* data;
    std::int64_t pitch;
  };

  /// Tabulates only the functions of `orders`. A table larger than `max_bytes` is recomputed in
  /// chunks on every use.
  LegendreSums(exec::Device& device, const Sphere& sphere, OrderPartition orders,
               const std::vector<GaussNode>& nodes, double max_bytes);

  static int count_rows(const Sphere& sphere, OrderPartition orders = {});
  static double estimate_bytes(const Sphere& sphere, OrderPartition orders, double max_bytes);

  /// The number of orders, local or not, whose functions are not negligible at node index `node`.
  int count_orders_at(int node) const;

  void synthesise_values(Matrix series, Matrix values, int column_count);
  void analyse_values(Matrix values, Matrix series, int column_count);

private:
  template <exec::Fold fold>
  void multiply_by_table(const exec::Product* products, int row_count, Matrix source,
                         Matrix destination, int column_count);
  void tabulate_chunk(std::size_t chunk);

  exec::Device& device_;
  Sphere sphere_;
  OrderPartition orders_;
  std::vector<int> first_nodes_; ///< first non-negligible node of each order, local or not
  std::vector<int> chunks_;      ///< first local order of each chunk, followed by their count
  std::size_t cached_chunk_ = SIZE_MAX;
  exec::Buffer<int> first_rows_;
  exec::Buffer<Colatitude> nodes_;
  exec::Buffer<LegendreCoefficients> coefficients_;
  exec::Buffer<exec::Product> syntheses_, analyses_;
  exec::Buffer<double> table_;
};

} // namespace barocline::numerics
