#include <barocline/numerics/spherical/legendre_sums.hpp>

#include <barocline/exec/schedules/matrix_products/contract.hpp>
#include <barocline/numerics/spherical/kernels.hpp>

#include <algorithm>
#include <utility>

namespace barocline::numerics {
namespace {

int get_table_pitch(const Sphere& sphere) {
  return exec::ceil_divide(sphere.count_hemisphere_nodes(), 4) * 4;
}

/// The rows in a table chunk of `bytes` bytes; at least those of one order.
int count_chunk_rows(const Sphere& sphere, OrderPartition orders, double bytes) {
  return static_cast<int>(std::min<double>(
      std::max(bytes / sizeof(double) / get_table_pitch(sphere), sphere.degree + 2.0),
      LegendreSums::count_rows(sphere, orders)));
}

/// Beyond its last zero, |P(l, m)| increases with l, so the highest degree bounds all others.
bool is_negligible(const std::vector<LegendreCoefficients>& coefficients, int order,
                   const Colatitude& colatitude) {
  LegendreRecurrence recurrence(colatitude, order, coefficients[0]);
  const double sectoral_value = std::abs(recurrence.get_value().high);
  for (std::size_t n = 1; n < coefficients.size(); ++n) recurrence.advance_degree(coefficients[n]);
  return std::max(sectoral_value, std::abs(recurrence.get_value().high)) < 1e-19;
}

} // namespace

int LegendreSums::count_rows(const Sphere& sphere, OrderPartition orders) {
  return orders.count_modes(sphere) + orders.count_orders(sphere);
}

double LegendreSums::estimate_bytes(const Sphere& sphere, OrderPartition orders, double max_bytes) {
  return 1.0 * count_chunk_rows(sphere, orders, max_bytes) * get_table_pitch(sphere) *
             sizeof(double) +
         1.0 * count_rows(sphere, orders) * sizeof(LegendreCoefficients);
}

LegendreSums::LegendreSums(exec::Device& device, const Sphere& sphere, OrderPartition orders,
                           const std::vector<GaussNode>& nodes, double max_bytes)
    : device_(device), sphere_(sphere), orders_(orders), chunks_{0} {
  const int pitch = get_table_pitch(sphere), half = sphere.count_hemisphere_nodes(),
            row_capacity = count_chunk_rows(sphere, orders, max_bytes);
  std::vector<Colatitude> colatitudes(pitch);
  for (int node = 0; node < half; ++node) colatitudes[node] = nodes[node].colatitude;

  std::vector<int> first_rows;
  std::vector<LegendreCoefficients> all_coefficients;
  std::vector<exec::Product> syntheses, analyses;
  for (int order_index = 0, node = 0; order_index < sphere.count_orders(); ++order_index) {
    const int order = order_index * sphere.symmetry, degree_count = sphere.degree + 2 - order;
    const std::vector<LegendreCoefficients> coefficients =
        compute_recurrence_coefficients(sphere.degree + 1, order);
    while (node + 2 < half && is_negligible(coefficients, order, colatitudes[node + 1])) node += 2;
    first_nodes_.push_back(node);
    if (orders.find_part(order_index) != orders.index) continue;
    const int n = orders.get_local_index(order_index);
    const int row = first_rows.emplace_back(static_cast<int>(all_coefficients.size()));
    all_coefficients.insert(all_coefficients.end(), coefficients.begin(), coefficients.end());
    if (row + degree_count - first_rows[chunks_.back()] > row_capacity) chunks_.push_back(n);

    const std::int64_t entry = std::int64_t{row - first_rows[chunks_.back()]} * pitch + node;
    const std::int64_t value_row = std::int64_t{2} * half * n + node;
    syntheses.push_back({entry, row, value_row, half - node, degree_count});
    analyses.push_back({entry, value_row, row, degree_count, half - node});
  }
  first_rows.push_back(static_cast<int>(all_coefficients.size()));
  chunks_.push_back(orders.count_orders(sphere));

  first_rows_ = {device, first_rows};
  nodes_ = {device, colatitudes};
  coefficients_ = {device, all_coefficients};
  syntheses_ = {device, syntheses};
  analyses_ = {device, analyses};
  table_ = {device, static_cast<std::size_t>(row_capacity) * pitch};
}

int LegendreSums::count_orders_at(int node) const {
  return static_cast<int>(std::ranges::upper_bound(first_nodes_, node) - first_nodes_.begin());
}

void LegendreSums::tabulate_chunk(std::size_t chunk) {
  if (std::exchange(cached_chunk_, chunk) == chunk) return;
  const int pitch = get_table_pitch(sphere_);
  device_.run(TabulateLegendre{std::int64_t{chunks_[chunk + 1] - chunks_[chunk]} * pitch, orders_,
                               chunks_[chunk], sphere_.symmetry, pitch, first_rows_.data(),
                               nodes_.data(), coefficients_.data(), table_.data()});
}

template <exec::Fold fold>
void LegendreSums::multiply_by_table(const exec::Product* products, int row_count, Matrix source,
                                     Matrix destination, int column_count) {
  for (std::size_t chunk = 0; chunk + 1 < chunks_.size(); ++chunk) {
    tabulate_chunk(chunk);
    device_.run(exec::Multiply<fold>{
        products + chunks_[chunk], chunks_[chunk + 1] - chunks_[chunk], row_count, column_count,
        table_.data(), get_table_pitch(sphere_), source.data, source.pitch, destination.data,
        destination.pitch, sphere_.count_hemisphere_nodes()});
  }
}

void LegendreSums::synthesise_values(Matrix series, Matrix values, int column_count) {
  multiply_by_table<exec::Fold::spread>(syntheses_.data(), sphere_.count_hemisphere_nodes(), series,
                                        values, column_count);
}

void LegendreSums::analyse_values(Matrix values, Matrix series, int column_count) {
  multiply_by_table<exec::Fold::gather>(analyses_.data(), sphere_.degree + 2, values, series,
                                        column_count);
}

} // namespace barocline::numerics
