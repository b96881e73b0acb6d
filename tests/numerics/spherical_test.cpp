#include "support/support.hpp"
#include <barocline/core/text.hpp>
#include <barocline/numerics/piecewise_chebyshev.hpp>
#include <barocline/numerics/spherical/transform.hpp>

#include <complex>
#include <random>

namespace barocline::test {
namespace {

using numerics::Spectra, numerics::Sphere, numerics::SphericalTransform;

TEST_ON_EVERY_TARGET(Harmonics);
TEST_ON_BOTH_BACK_ENDS(LargeHarmonics);

/// The numeric rows of a CSV file. Non-numeric and underflowing entries read as 0.
std::vector<Values> read_csv_rows(const std::filesystem::path& file) {
  std::vector<Values> rows;
  for (const std::string& line : io::split(io::read_text_file(file), "\n")) {
    if (std::isdigit(line[0]) == 0) continue;
    Values& row = rows.emplace_back();
    for (const std::string& entry : io::split(line, ","))
      row.push_back(std::strtod(entry.c_str(), nullptr));
  }
  return rows;
}

TEST(Legendre, MatchesMpmathUpToDegree8191AndAtThePoles) {
  SKIP_WITHOUT_REFERENCE(file, "shell/legendre.csv");
  const auto rows = read_csv_rows(file);
  ASSERT_EQ(rows.size(), 271);
  for (const Values& row : rows) {
    const int l = static_cast<int>(row[0]), m = static_cast<int>(row[1]);
    const auto colatitude = numerics::Colatitude::from_cosine({row[2]});
    EXPECT_NEAR(numerics::compute_legendre(l, m, colatitude)[l], row[4],
                1e-15 * std::max(1.0, std::abs(row[4])))
        << l << ' ' << m << ' ' << row[2];
    EXPECT_NEAR(numerics::compute_legendre_derivatives(l, m, colatitude)[l], row[5],
                1e-12 * std::max(1.0, std::abs(row[5])))
        << l << ' ' << m << ' ' << row[2];
  }
}

TEST(Legendre, GaussNodesMatchMpmath) {
  SKIP_WITHOUT_REFERENCE(file, "shell/gauss.csv");
  const auto rows = read_csv_rows(file);
  ASSERT_EQ(rows.size(), 72);
  std::vector<numerics::GaussNode> nodes;
  for (const Values& row : rows) {
    if (nodes.size() != static_cast<std::size_t>(row[0]))
      nodes = numerics::compute_gauss_nodes(static_cast<int>(row[0]));
    const auto& [colatitude, weight] = nodes.at(static_cast<std::size_t>(row[1]) - 1);
    EXPECT_DOUBLE_EQ(colatitude.cosine.high, row[2]);
    EXPECT_DOUBLE_EQ(colatitude.compute_angle(), row[3]);
    EXPECT_DOUBLE_EQ(colatitude.sine.high, row[4]);
    EXPECT_DOUBLE_EQ(weight, row[5]);
  }
}

TEST(Quadrature, LobattoIntegratesAndInterpolatesPolynomials) {
  for (const int count : {6, 7, 64, 301}) {
    const auto rule = numerics::Quadrature::make_lobatto(count, 1, 3);
    const Values midpoint_weights =
        numerics::PiecewiseChebyshev({1, 3}, {count}).compute_interpolation_weights(2);
    double integral = 0, midpoint_value = 0;
    for (int k = 0; k < count; ++k) {
      integral += rule.weights[k] * std::pow(rule.points[k] - 2, 2 * count - 4);
      midpoint_value += midpoint_weights[k] * std::pow(rule.points[k], 5);
    }
    EXPECT_NEAR(integral * (2 * count - 3), 2, 1e-11);
    EXPECT_NEAR(midpoint_value, 32, 1e-12);
    EXPECT_EQ(rule.points.front(), 1);
    EXPECT_EQ(rule.points.back(), 3);
  }
}

/// A random scalar and tangent vector on each level, in slots 0, 1 and 2.
struct RandomFields {
  RandomFields(exec::Device& target_device, const Sphere& truncation, int requested_levels,
               std::mt19937& random)
      : device(target_device), sphere(truncation), level_count(requested_levels),
        values(std::size_t{6} * truncation.count_modes() * level_count) {
    std::uniform_real_distribution<double> distribution(-1, 1);
    for (double& value : values) value = distribution(random);
    for (int l = 0; l <= sphere.degree; ++l)
      std::fill_n(&values[get_index(l, 0, 0, 0) + std::size_t{3} * level_count], 3 * level_count,
                  0);
    std::fill_n(&values[level_count], 2 * level_count, 0);
    buffer = {device, values};
  }

  std::size_t get_index(int l, int m, int slot, int level) const {
    return (std::size_t{6} * sphere.get_mode_index(l, m) + slot) * level_count + level;
  }
  std::complex<double> get_coefficient(int l, int m, int slot, int level) const {
    return {values[get_index(l, m, slot, level)], values[get_index(l, m, slot + 3, level)]};
  }
  Spectra make_spectra() const {
    return Spectra{buffer.data(), 3, level_count}.scalar(0).tangent(1, 2);
  }

  /// Direct sums for the scalar, the vector, the scalar's Laplacian and the vector's phi
  /// derivative.
  std::array<double, 6> compute_direct_sums(const numerics::Colatitude& colatitude, double phi,
                                            int level) const {
    std::array<double, 6> sums{};
    for (int m = 0; m <= sphere.degree; m += sphere.symmetry) {
      const Values p = numerics::compute_legendre(sphere.degree, m, colatitude),
                   theta_derivative =
                       numerics::compute_legendre_derivatives(sphere.degree, m, colatitude);
      const std::complex<double> phi_derivative(0, m);
      for (int l = m; l <= sphere.degree; ++l) {
        const auto get_term = [&](int slot) {
          return get_coefficient(l, m, slot, level) * std::polar(1.0, m * phi);
        };
        const auto phi_gradient = phi_derivative * p[l] / colatitude.sine.high;
        const auto south = theta_derivative[l] * get_term(1) + phi_gradient * get_term(2),
                   east = phi_gradient * get_term(1) - theta_derivative[l] * get_term(2);
        for (int n = 0;
             const auto term : {p[l] * get_term(0), south, east, -l * (l + 1) * p[l] * get_term(0),
                                phi_derivative * south, phi_derivative * east})
          sums[n++] += term.real();
      }
    }
    return sums;
  }

  Values download_values(const double* from, std::size_t count) const {
    Values host(count);
    device.copy(exec::Direction::to_host, host.data(), from, count * sizeof(double));
    return host;
  }

  double compute_round_trip_error(SphericalTransform& transform, const double* grid) const {
    device.fill(buffer.data(), 0xff, values.size() * sizeof(double));
    transform.analyse(grid, make_spectra());
    return compute_max_difference(download_values(buffer.data(), values.size()), values);
  }

  exec::Device& device;
  Sphere sphere;
  int level_count;
  Values values;
  exec::Buffer<double> buffer;
};

TEST_P(Harmonics, RandomGridsMatchDirectSumsAndRoundTrip) {
  std::mt19937 random(6);
  const auto draw_up_to = [&](int maximum) { return static_cast<int>(random() % (maximum + 1)); };
  for (int trial = 0; trial < 40; ++trial) {
    Sphere sphere{draw_up_to(trial % 8 == 0 ? 110 : 24), 1 + draw_up_to(1) * draw_up_to(4)};
    sphere.latitude_count = sphere.degree + 2 + draw_up_to(20);
    // Trial 1 uses rings that exceed the shared memory of a GPU.
    sphere.longitude_count = numerics::round_up_ring_length(
        trial == 1 ? 12000 : 2 * sphere.count_orders() + draw_up_to(200));
    const int level_count = 1 + draw_up_to(trial % 8 == 3 ? 90 : 4);
    SCOPED_TRACE(
        testing::PrintToString(std::array{sphere.degree, sphere.symmetry, sphere.latitude_count,
                                          sphere.longitude_count, level_count}));
    const RandomFields fields(get_device(), sphere, level_count, random);
    SphericalTransform transform(get_device(), sphere,
                                 {level_count, 6, 3, trial % 2 == 0 ? 2e4 : 1e9});
    const std::size_t size = sphere.count_points() * level_count;
    const exec::Buffer<double> grid(get_device(), 6 * size);
    transform.synthesise(fields.make_spectra()
                             .scalar(0, numerics::Derivative::laplacian)
                             .tangent(1, 2, numerics::Derivative::by_longitude),
                         grid.data());

    const Values actual = fields.download_values(grid.data(), 6 * size);
    const auto nodes = numerics::compute_gauss_nodes(sphere.latitude_count);
    for (const int j : {0, sphere.latitude_count / 2, draw_up_to(sphere.latitude_count - 1),
                        sphere.latitude_count - 1}) {
      const int i = draw_up_to(sphere.longitude_count - 1), level = draw_up_to(level_count - 1);
      const auto sums = fields.compute_direct_sums(
          nodes[sphere.latitude_count - 1 - j].colatitude,
          2 * std::numbers::pi * i / sphere.longitude_count / sphere.symmetry, level);
      for (std::size_t n = 0; n < 6; ++n)
        EXPECT_NEAR(
            actual[n * size +
                   (std::int64_t{level} * sphere.latitude_count + j) * sphere.longitude_count + i],
            sums[n], 1e-13 * std::pow(sphere.degree + 2, n == 0 ? 1.5 : 3))
            << n;
    }
    EXPECT_LT(fields.compute_round_trip_error(transform, grid.data()), 1e-12);
  }
}

TEST_P(LargeHarmonics, RoundTripAtDegree1023WithChunkedTables) {
  std::mt19937 random(7);
  const Sphere sphere = Sphere::dealiased(1023);
  const RandomFields fields(get_device(), sphere, 1, random);
  const SphericalTransform::Size size{1, 3, 3, 2e7};
  EXPECT_LT(numerics::LegendreSums::estimate_bytes(sphere, {}, size.table_bytes), 4e7);
  SphericalTransform transform(get_device(), sphere, size);
  const exec::Buffer<double> grid(get_device(), 3 * sphere.count_points());
  transform.synthesise(fields.make_spectra(), grid.data());
  const double error = fields.compute_round_trip_error(transform, grid.data());
  RecordProperty("error", testing::PrintToString(error));
  EXPECT_LT(error, 1e-11);
}

TEST(Sphere, RejectsUnderresolvedAndUnsupportedGrids) {
  const auto cpu = exec::open_cpu();
  EXPECT_THAT(capture_input_error([&] { SphericalTransform(*cpu, {8, 1, 8, 20}, {}); }),
              HasSubstr("expected at least 9 latitudes"));
  EXPECT_THAT(capture_input_error([&] { SphericalTransform(*cpu, {8, 1, 12, 22}, {}); }),
              HasSubstr("such as 24, got 22"));
}

} // namespace
} // namespace barocline::test
