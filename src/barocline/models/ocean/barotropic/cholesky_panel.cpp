#include <barocline/models/ocean/barotropic/cholesky_panel.hpp>

#include <array>
#include <cmath>

namespace barocline::ocean {

void CholeskyPanel::subtract_columns(std::span<double> target, int column, int source_end) const {
  const auto get_rows = [&](int source) { return &values[get_offset(source) + column - source]; };
  double* result = target.data();
  const int length = size - column;
  int source = first;
  for (; source + 4 <= source_end; source += 4) {
    const double *a = get_rows(source), *b = get_rows(source + 1), *c = get_rows(source + 2),
                 *d = get_rows(source + 3);
    const double a0 = *a, b0 = *b, c0 = *c, d0 = *d;
#pragma omp simd
    for (int n = 0; n < length; ++n) result[n] -= (a0 * a[n] + b0 * b[n]) + (c0 * c[n] + d0 * d[n]);
  }
  for (; source < source_end; ++source) {
    const double* a = get_rows(source);
    const double a0 = *a;
#pragma omp simd
    for (int n = 0; n < length; ++n) result[n] -= a0 * a[n];
  }
}

bool CholeskyPanel::factorise_columns() {
  for (int column = first; column < end; ++column) {
    const std::span rows = get_column(column);
    subtract_columns(rows, column, column);
    if (!(rows.front() > 0)) return false;
    const double inverse_diagonal = 1 / std::sqrt(rows.front());
    for (double& value : rows) value *= inverse_diagonal;
    rows.front() = inverse_diagonal;
  }
  return true;
}

void CholeskyPanel::update_panel(CholeskyPanel& target) const {
  for (int column = target.first; column < target.end; ++column)
    subtract_columns(target.get_column(column), column, end);
}

void CholeskyPanel::substitute_forward(std::span<double> vector) const {
  const double* factor = values.data();
  for (int column = first; column < end; factor += size - column++) {
    double* rows = &vector[column];
    const double solution = *rows *= *factor;
#pragma omp simd
    for (int n = 1; n < size - column; ++n) rows[n] -= solution * factor[n];
  }
}

void CholeskyPanel::substitute_backward(std::span<double> vector) const {
  for (int column = end - 1; column >= first; --column) {
    const double* factor = &values[get_offset(column)];
    double* rows = &vector[column];
    const int length = size - column;
    std::array<double, 4> sums{};
    int n = 1;
    for (; n + 4 <= length; n += 4)
      for (int lane = 0; lane < 4; ++lane) sums[lane] += factor[n + lane] * rows[n + lane];
    for (; n < length; ++n) sums[0] += factor[n] * rows[n];
    *rows = (*rows - ((sums[0] + sums[2]) + (sums[1] + sums[3]))) * *factor;
  }
}

} // namespace barocline::ocean
