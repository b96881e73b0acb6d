#pragma once

#include <barocline/exec/schedules/over_rings/contract.hpp>
#include <barocline/numerics/spherical/kernels.hpp>
#include <barocline/numerics/spherical/legendre_sums.hpp>
#include <barocline/numerics/spherical/ring_tables.hpp>
#include <barocline/numerics/spherical/series_transpose.hpp>

#include <functional>
#include <optional>

namespace barocline::numerics {

/// Spherical harmonic transforms of scalars and tangent vectors, batched over concentric spheres
/// (levels). Grids are indexed (field, level, latitude, longitude). Calls are asynchronous.
/// If the transform is distributed, arrays contain only the local levels, latitudes and modes of
/// its `TransformLayout`, and the transforms are collective.
class SphericalTransform {
public:
  struct Size {
    int levels = 1;
    int inputs = 1, outputs = 1; ///< maximum field counts of a synthesis and of an analysis
    double table_bytes = 4e9;    ///< larger Legendre tables are recomputed in chunks on demand
  };

  /// Called for each batch of levels in order, so that the caller can communicate the coefficients
  /// of one batch while another is transformed.
  struct BatchCallbacks {
    std::function<void(int batch)> before_synthesis, after_analysis;
  };

  /// The number of independent maxima that `select_maximum` chooses from.
  static constexpr int maximum_count = 32;

  /// Throws InputError if the grid of `sphere` does not resolve its truncation.
  SphericalTransform(exec::Device& device, const Sphere& sphere, const Size& size);
  /// A transform that is distributed like `context.grid`; `size.levels` is the local level count.
  SphericalTransform(const parallel::Context& context, const Sphere& sphere, const Size& size);

  /// An upper bound on the device memory that the transform allocates, in bytes.
  static double estimate_bytes(const Sphere& sphere, const Size& size,
                               const TransformLayout& layout = {});

  /// Batches are the ranges of `parallel::partition_range`. All ranks have the same count.
  int get_batch_count() const { return batch_count_; }

  /// Evaluates the fields of `source_spectra` on `grid`, a device array.
  void synthesise(const Spectra& source_spectra, double* grid);
  /// Computes the coefficients of the fields of `target_spectra` from `grid`, a device array.
  void analyse(const double* grid, const Spectra& target_spectra,
               const BatchCallbacks& callbacks = {});

  /// Runs an OverRings kernel between a synthesis and an analysis; either may have no fields.
  template <class Kernel>
  void apply_grid_kernel(const Spectra& source_spectra, Kernel kernel,
                         const Spectra& target_spectra, const BatchCallbacks& callbacks = {}) {
    run_transform({source_spectra, target_spectra, target_spectra.field_count,
                   make_launcher(kernel), callbacks});
  }

  /// Runs an OverRings kernel after a synthesis, and calls `consume(rings)` for each batch. The
  /// device array `rings.outputs` then has only order 0: the zonal mean of each output, times 4 pi
  /// times the Gauss weight of its row.
  template <class Kernel>
  void compute_zonal_means(const Spectra& source_spectra, Kernel kernel, int output_count,
                           const std::function<void(const exec::Rings&)>& consume) {
    const Launch launch = make_launcher(kernel);
    run_transform({source_spectra,
                   {},
                   output_count,
                   [&](const exec::Rings& rings) {
                     launch(rings);
                     consume(rings);
                   },
                   {}});
  }

  /// Later kernels accumulate the values that they return in the maximum with index `index`.
  void select_maximum(int index) { maximum_index_ = index; }
  /// Fetches and resets the first `maxima.size()` maxima. Blocks the host until the last grid
  /// kernel has completed, but does not wait for the analysis that follows it.
  void fetch_and_reset_maxima(std::span<double> maxima);

  /// The latitude of each local ring row. An equator appears twice, with half its weight.
  const std::vector<GaussNode>& get_rows() const { return rows_; }

private:
  using Launch = std::function<void(const exec::Rings&)>;
  using Terms = exec::Buffer<exec::Complex<double>>;

  /// The arguments of one call.
  struct Request {
    const Spectra &source_spectra, &target_spectra;
    int output_count; ///< exceeds the field count of `target_spectra` for zonal means
    const Launch& launch;
    const BatchCallbacks& callbacks;
  };

  SphericalTransform(exec::Device& device, const Sphere& sphere, const Size& size,
                     const TransformLayout& layout);

  template <class Kernel> Launch make_launcher(Kernel& kernel) {
    return [this, &kernel](const exec::Rings& rings) {
      kernel.rings = rings;
      device_.run(kernel);
    };
  }
  void run_transform(const Request& request);
  /// The three stages of a batch.
  void synthesise_series(const Request& request, int batch);
  void transform_rings(const Request& request, int batch);
  void analyse_series(const Request& request, int batch);
  ScalarConversion make_conversion(const Spectra& spectra, int batch, int gpu_team_bits) const;
  void reset_maxima(std::size_t count);
  std::pair<int, int> get_batch_levels(int batch) const {
    return parallel::partition_range(size_.levels, batch_count_, batch);
  }
  std::int64_t get_grid_pitch() const {
    return std::int64_t{size_.levels} * latitude_count_ * sphere_.longitude_count;
  }

  exec::Device& device_;
  Sphere sphere_;
  Size size_;
  int batch_count_; ///< the scalar and Fourier coefficients of one batch are stored at a time
  int latitude_count_, mode_count_, legendre_row_count_; ///< all local
  std::vector<GaussNode> rows_;
  LegendreSums sums_;
  RingTables ring_tables_;
  exec::Buffer<exec::RingRow> ring_rows_;
  exec::Buffer<LegendreRow> legendre_rows_;
  Terms scalars_, series_in_, series_out_, spill_;
  std::optional<SeriesTranspose> transpose_; ///< empty unless the orders are split
  exec::Buffer<std::uint64_t> maxima_;
  int maximum_index_ = 0;
  std::unique_ptr<exec::Event> maxima_ready_;
  std::unique_ptr<exec::Stream> maxima_stream_;
};

} // namespace barocline::numerics
