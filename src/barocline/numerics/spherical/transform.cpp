#include <barocline/numerics/spherical/transform.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/schedules/over_rings/contract.hpp>

#include <algorithm>
#include <bit>
#include <fmt/format.h>

namespace barocline::numerics {
namespace {

using Size = SphericalTransform::Size;
constexpr std::size_t term_bytes = sizeof(exec::Complex<double>);

Sphere validate_sphere(const Sphere& sphere, const Size& size) {
  if (sphere.latitude_count <= sphere.degree || sphere.longitude_count < 2 * sphere.count_orders())
    throw InputError(fmt::format(
        "grid: expected at least {} latitudes and {} longitudes for degree {}, got {} and {}",
        sphere.degree + 1, 2 * sphere.count_orders(), sphere.degree, sphere.latitude_count,
        sphere.longitude_count));
  if (const std::int64_t count = std::int64_t{LegendreSums::count_rows(sphere)} * size.levels;
      count > INT32_MAX)
    throw InputError(
        fmt::format("levels: expected fewer than 2^31 coefficients per field, got {}", count));
  return sphere;
}

/// The maximum number of Fourier coefficients of one field on one level, by order or by latitude.
std::size_t count_series_terms(const Sphere& sphere, const TransformLayout& layout) {
  return std::max(std::size_t{1} * layout.orders.count_orders(sphere) * sphere.count_rows(),
                  sphere.count_orders() * layout.list_rows(sphere, layout.orders.index).size());
}

/// On one rank, a batch has as many levels as fit on a GPU, and on a CPU enough to amortise reading
/// the table. On several, messages overlap the work on other batches, so there are at least two if
/// their matrix products remain wide enough. A GPU has fewer, because each costs a synchronisation.
int count_level_batches(const Sphere& sphere, const Size& size, const TransformLayout& layout,
                        bool is_gpu) {
  constexpr double max_bytes = 8e9, cpu_field_count = 512;
  constexpr int min_pipelined_levels = 4;
  const int max_pipelined_levels = is_gpu ? 32 : 8;
  const double field_count = size.inputs + size.outputs;
  double max_levels =
      max_bytes / (field_count * term_bytes * sphere.count_rows() * sphere.count_orders());
  int levels = std::max(1, size.levels);
  if (layout.is_distributed()) {
    levels = layout.max_level_count;
    // Split orders divide the series among the group, but add two message buffers per batch in
    // flight.
    if (layout.has_split_orders())
      max_levels *= layout.orders.count / (2.0 * SeriesTranspose::max_batches_in_flight);
    max_levels = std::min<double>(
        max_levels, levels < 2 * min_pipelined_levels
                        ? levels
                        : std::min(exec::ceil_divide(levels, 2), max_pipelined_levels));
  } else if (!is_gpu) {
    max_levels = std::min(max_levels, cpu_field_count / field_count);
  }
  return exec::ceil_divide(levels, static_cast<int>(std::clamp<double>(max_levels, 1, levels)));
}

/// The maximum number of complex columns of a batch in the Legendre sums.
int count_batch_columns(const Size& size, int batch_count) {
  return exec::ceil_divide(size.levels, batch_count) * std::max(size.inputs, size.outputs);
}

std::size_t count_spill_terms(const Sphere& sphere) {
  const std::size_t bytes =
      exec::Rings::get_field_bytes(sphere.longitude_count / 2) * Spectra::max_field_count;
  return bytes > exec::Rings::max_on_chip_bytes
             ? bytes / term_bytes * exec::Rings::spilled_ring_count
             : 0;
}

std::vector<GaussNode> make_ring_rows(const Sphere& sphere) {
  std::vector<GaussNode> rows = compute_gauss_nodes(sphere.latitude_count);
  rows.resize(sphere.count_hemisphere_nodes());
  if (sphere.latitude_count % 2 == 1) rows.back().weight /= 2;
  for (int node = 0; node < sphere.count_hemisphere_nodes(); ++node)
    rows.push_back(
        {{-rows[node].colatitude.cosine, rows[node].colatitude.sine}, rows[node].weight});
  return rows;
}

std::vector<LegendreRow> make_legendre_rows(const Sphere& sphere, OrderPartition orders) {
  std::vector<int> first_modes{0};
  for (int l = 0; l < sphere.degree; ++l)
    first_modes.push_back(first_modes.back() + orders.count_orders(sphere, l));
  std::vector<LegendreRow> rows;
  for (int n = 0; n < orders.count_orders(sphere); ++n) {
    const int m = orders.get_order_index(n) * sphere.symmetry;
    const auto find_mode = [&](int l) {
      return l < m || l > sphere.degree ? -1 : first_modes[l] + n;
    };
    for (int l = m; l <= sphere.degree + 1; ++l)
      rows.push_back({find_mode(l - 1), find_mode(l), find_mode(l + 1), l, m,
                      compute_legendre_coupling(l, m).high,
                      compute_legendre_coupling(l + 1, m).high, l == 0 ? 0 : 1 / (l * (l + 1.0))});
  }
  return rows;
}

exec::RingSeries make_ring_series(exec::Complex<double>* terms, const Spectra& spectra,
                                  int field_count) {
  exec::RingSeries series{terms, field_count};
  for (int n = 0; n < spectra.field_count; ++n)
    if (spectra.list[n].component != Component::scalar) series.tangential |= 1U << n;
  return series;
}

LegendreSums::Matrix view_as_matrix(const exec::Buffer<exec::Complex<double>>& terms,
                                    int column_count) {
  return {&terms.data()->re, std::int64_t{2} * column_count};
}

} // namespace

Sphere Sphere::dealiased(int degree, int symmetry) {
  return {degree, symmetry, (3 * degree + 4) / 4 * 2,
          round_up_ring_length(3 * (degree / symmetry) + 1)};
}

double SphericalTransform::estimate_bytes(const Sphere& sphere, const Size& size,
                                          const TransformLayout& layout) {
  const int batch_count = count_level_batches(sphere, size, layout, true),
            max_column_count = count_batch_columns(size, batch_count);
  const double rows = LegendreSums::count_rows(sphere, layout.orders);
  const double terms = rows * max_column_count + 1.0 * count_series_terms(sphere, layout) *
                                                     exec::ceil_divide(size.levels, batch_count) *
                                                     (size.inputs + size.outputs);
  return (terms + 1.0 * count_spill_terms(sphere)) * term_bytes + rows * sizeof(LegendreRow) +
         LegendreSums::estimate_bytes(sphere, layout.orders, size.table_bytes) +
         (layout.has_split_orders()
              ? SeriesTranspose::estimate_bytes(sphere, layout, batch_count, max_column_count)
              : 0);
}

SphericalTransform::SphericalTransform(exec::Device& device, const Sphere& sphere, const Size& size)
    : SphericalTransform(device, sphere, size, {}) {}

SphericalTransform::SphericalTransform(const parallel::Context& context, const Sphere& sphere,
                                       const Size& size)
    : SphericalTransform(context.device, sphere, size,
                         TransformLayout::from_decomposition(context.grid)) {
  if (const auto layout = TransformLayout::from_decomposition(context.grid);
      layout.has_split_orders())
    transpose_.emplace(context, sphere, layout, sums_, batch_count_,
                       count_batch_columns(size, batch_count_));
}

SphericalTransform::SphericalTransform(exec::Device& device, const Sphere& sphere, const Size& size,
                                       const TransformLayout& layout)
    : device_(device), sphere_(validate_sphere(sphere, size)), size_(size),
      batch_count_(count_level_batches(sphere, size, layout, device.is_gpu())),
      latitude_count_(layout.get_latitudes(sphere, layout.orders.index).second),
      mode_count_(layout.orders.count_modes(sphere)),
      legendre_row_count_(LegendreSums::count_rows(sphere, layout.orders)),
      rows_(make_ring_rows(sphere)), sums_(device, sphere, layout.orders, rows_, size.table_bytes),
      ring_tables_(device, sphere.longitude_count),
      legendre_rows_(device, make_legendre_rows(sphere, layout.orders)),
      maxima_(device, maximum_count), maxima_ready_(device.make_event()),
      maxima_stream_(device.make_stream()) {
  const std::vector<GaussNode> global_rows = std::exchange(rows_, {});
  const int first_latitude = layout.get_latitudes(sphere, layout.orders.index).first;
  std::vector<exec::RingRow> ring_rows;
  for (const int index : layout.list_rows(sphere, layout.orders.index)) {
    const GaussNode& row = rows_.emplace_back(global_rows[index]);
    ring_rows.push_back({sphere.get_latitude_index(index) - first_latitude,
                         sums_.count_orders_at(index % sphere.count_hemisphere_nodes()),
                         1 / row.colatitude.sine.high,
                         2 * std::numbers::pi * row.weight / sphere.longitude_count});
  }
  ring_rows_ = {device, ring_rows};
  const int batch_size = get_batch_levels(0).second;
  const std::size_t series = count_series_terms(sphere, layout) * batch_size;
  scalars_ = {device,
              std::size_t{1} * legendre_row_count_ * count_batch_columns(size, batch_count_)};
  series_in_ = {device, series * size.inputs + exec::Rings::overrun};
  // Zonal means have one order, but may have more fields.
  series_out_ = {device, std::max(series * size.outputs,
                                  rows_.size() * batch_size * Spectra::max_field_count)};
  if (device.is_gpu()) spill_ = {device, count_spill_terms(sphere)};
  reset_maxima(maximum_count);
}

void SphericalTransform::synthesise(const Spectra& source_spectra, double* grid) {
  apply_grid_kernel(source_spectra,
                    exec::TransformRings<exec::TransformTarget::points>{{}, grid, get_grid_pitch()},
                    {});
}

void SphericalTransform::analyse(const double* grid, const Spectra& target_spectra,
                                 const BatchCallbacks& callbacks) {
  apply_grid_kernel({},
                    exec::TransformRings<exec::TransformTarget::series>{
                        {}, const_cast<double*>(grid), get_grid_pitch()},
                    target_spectra, callbacks);
}

void SphericalTransform::run_transform(const Request& request) {
  if (request.source_spectra.field_count > size_.inputs ||
      request.target_spectra.field_count > size_.outputs ||
      request.output_count > Spectra::max_field_count)
    throw std::logic_error(
        "SphericalTransform: the field count exceeds Size::inputs or Size::outputs");
  // With split orders, each stage lags the previous one by a batch, which hides the transposes.
  const int lag = transpose_ ? 1 : 0;
  const auto is_batch = [&](int batch) { return batch >= 0 && batch < batch_count_; };
  for (int n = 0; n < batch_count_ + 2 * lag; ++n) {
    if (is_batch(n) && request.source_spectra.field_count > 0) synthesise_series(request, n);
    if (is_batch(n - lag)) transform_rings(request, n - lag);
    if (is_batch(n - 2 * lag) && request.target_spectra.field_count > 0)
      analyse_series(request, n - 2 * lag);
  }
}

ScalarConversion SphericalTransform::make_conversion(const Spectra& spectra, int batch,
                                                     int gpu_team_bits) const {
  const auto [first_level, level_count] = get_batch_levels(batch);
  const int team_bits = device_.is_gpu() && spectra.field_count > 2 ? gpu_team_bits : 0;
  return {std::int64_t{legendre_row_count_} * level_count << team_bits,
          level_count,
          team_bits,
          legendre_rows_.data(),
          spectra.select_batch(first_level, level_count, mode_count_),
          scalars_.data()};
}

void SphericalTransform::synthesise_series(const Request& request, int batch) {
  const int column_count = get_batch_levels(batch).second * request.source_spectra.field_count;
  if (request.callbacks.before_synthesis) request.callbacks.before_synthesis(batch);
  device_.run(ConvertToScalars{make_conversion(request.source_spectra, batch, 3)});
  sums_.synthesise_values(view_as_matrix(scalars_, column_count),
                          view_as_matrix(series_in_, column_count), 2 * column_count);
  if (transpose_)
    transpose_->start_batch(batch, SeriesTranspose::Side::by_order, series_in_.data(),
                            column_count);
}

void SphericalTransform::transform_rings(const Request& request, int batch) {
  const int input_count = request.source_spectra.field_count;
  const bool is_analysed = request.target_spectra.field_count > 0;
  const auto [first_level, level_count] = get_batch_levels(batch);
  const exec::Rings rings{
      .plan = ring_tables_.get_plan(),
      .rows = ring_rows_.data(),
      .row_count = static_cast<int>(rows_.size()),
      .latitudes = latitude_count_,
      .first_level = first_level,
      .levels = level_count,
      .inputs = make_ring_series(series_in_.data(), request.source_spectra, input_count),
      .outputs = make_ring_series(series_out_.data(), request.target_spectra, request.output_count),
      .output_orders = is_analysed ? sphere_.count_orders() : 1,
      .spill = spill_.data(),
      .maximum_bits = maxima_.data() + maximum_index_};
  if (transpose_ && input_count > 0) transpose_->finish_batch(batch, series_in_.data());
  if (rings.count() > 0) {
    request.launch(rings);
    device_.get_default_stream().record_event(*maxima_ready_);
  }
  if (transpose_ && is_analysed)
    transpose_->start_batch(batch, SeriesTranspose::Side::by_latitude, series_out_.data(),
                            level_count * request.output_count);
}

void SphericalTransform::analyse_series(const Request& request, int batch) {
  const int column_count = get_batch_levels(batch).second * request.output_count;
  if (transpose_) transpose_->finish_batch(batch, series_out_.data());
  sums_.analyse_values(view_as_matrix(series_out_, column_count),
                       view_as_matrix(scalars_, column_count), 2 * column_count);
  device_.run(ConvertFromScalars{make_conversion(request.target_spectra, batch, 2)});
  if (request.callbacks.after_analysis) request.callbacks.after_analysis(batch);
}

void SphericalTransform::fetch_and_reset_maxima(std::span<double> maxima) {
  maxima_stream_->wait_for_event(*maxima_ready_);
  device_.copy(exec::Direction::to_host, maxima.data(), maxima_.data(), maxima.size_bytes(),
               *maxima_stream_);
  for (double& maximum : maxima)
    maximum = std::bit_cast<double>(~std::bit_cast<std::uint64_t>(maximum));
  reset_maxima(maxima.size());
}

void SphericalTransform::reset_maxima(std::size_t count) {
  device_.fill(maxima_.data(), 0xff, count * sizeof(std::uint64_t));
  device_.get_default_stream().record_event(*maxima_ready_);
}

} // namespace barocline::numerics
