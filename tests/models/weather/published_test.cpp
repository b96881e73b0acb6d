// Comparisons with miniWeather, published benchmarks and linear theory.

#include "support/support.hpp"

#include <fmt/format.h>
#include <iostream>
#include <numbers>

namespace barocline::test {
namespace {

TEST_ON_EVERY_TARGET(MiniWeather);
TEST_ON_BOTH_BACK_ENDS(Published);
TEST_ON(PublishedInFull, "gpu");

void compare_with_miniweather(exec::Device& device, const char* precision, double tolerance) {
  SKIP_WITHOUT_REFERENCE(directory, "weather");
  const std::map<std::string, int> step_counts{{"thermal", 1050},
                                               {"collision", 750},
                                               {"density-current", 900},
                                               {"gravity-waves", 1350},
                                               {"injection", 900}};
  for (const auto& [name, steps] : step_counts) {
    std::string file = fmt::format("{}_100x50_{}steps.nc", name, steps);
    std::ranges::replace(file, '-', '_');
    TestSimulation flow(
        device, "weather/" + name,
        {"grid.nx=100", "grid.nz=50", fmt::format("time.end={}", steps * 2 / 3), precision});
    double max_error = 0;
    for (const std::ptrdiff_t record : {0, 1}) {
      if (record == 1) flow.run_to_end();
      for (const char* field : {"dens", "uwnd", "wwnd", "theta"}) {
        const Values records = read_variable(directory / file, field);
        const Values expected(records.begin() + record * 5000,
                              records.begin() + (record + 1) * 5000);
        const double error =
            compute_max_difference(flow.get_field(field), expected) / compute_max_abs(records);
        EXPECT_LT(error, tolerance) << name << ' ' << field << " record " << record;
        max_error = std::max(max_error, error);
      }
    }
    EXPECT_EQ(flow.get_simulation().get_clock().get_step(), steps);
    std::cout << fmt::format("{}: largest error {:.1e}\n", name, max_error);
  }
}

TEST_P(MiniWeather, IsMatchedInDoublePrecision) {
  compare_with_miniweather(get_device(), "precision=double", 1e-10);
}

// Rounding alone moves miniWeather by 3e-12, which in single precision is 1.6e-3.
TEST_P(MiniWeather, IsMatchedInSinglePrecision) {
  compare_with_miniweather(get_device(), "precision=single", 1e-3);
}

/// The front is where θ′ in the lowest row last crosses −1 K.
void check_straka(exec::Device& device, int spacing, double front_tolerance,
                  double theta_tolerance) {
  const int nx = 25600 / spacing;
  TestSimulation flow(device, "weather/straka",
                      {fmt::format("grid.nx={}", nx), fmt::format("grid.nz={}", nx / 4)});
  const Values theta = flow.run_to_end().get_field("theta");
  int i = nx - 2;
  while (i > 0 && theta[i] > -1) --i;
  const double front = spacing * (i + 0.5 + (-1 - theta[i]) / (theta[i + 1] - theta[i]));
  EXPECT_NEAR(front, 15537, front_tolerance);
  EXPECT_NEAR(flow.get_statistic("theta_min"), -9.77, theta_tolerance);
  std::cout << fmt::format(
      "front {:.0f} m, minimum theta {:.3f} K, u {:.2f} to {:.2f}, w {:.2f} to {:.2f} m/s\n", front,
      flow.get_statistic("theta_min"), flow.get_statistic("uwnd_min"),
      flow.get_statistic("uwnd_max"), flow.get_statistic("wwnd_min"),
      flow.get_statistic("wwnd_max"));
}

TEST_P(PublishedInFull, StrakaAt25Metres) { check_straka(get_device(), 25, 200, 0.1); }

TEST_P(Published, StrakaAt100Metres) { check_straka(get_device(), 100, 400, 0.4); }

/// Linear theory: θ′ in K at mid-height, `distance` metres from the advected centre.
double compute_channel_wave(double distance) {
  constexpr double width = 5000;
  constexpr double buoyancy_phase = 0.01 * 3000;
  constexpr double scale_height = 9800; // of density, at mid-height
  const double vertical = std::hypot(std::numbers::pi / 10000, 1 / (2 * scale_height));
  constexpr double dk = 2 * std::numbers::pi / 300000; // the channel is periodic
  double sum = 0.5;
  for (int n = 1; n < 300; ++n)
    sum += std::exp(-width * n * dk) *
           std::cos(buoyancy_phase * n * dk / std::hypot(n * dk, vertical)) *
           std::cos(n * dk * distance);
  return 0.01 * width * dk * sum;
}

TEST_P(Published, InertiaGravityWaveFollowsLinearTheory) {
  TestSimulation flow(get_device(), "weather/inertia-gravity-wave", {"grid.nx=600", "grid.nz=21"});
  const Values theta = flow.run_to_end().get_field("theta");
  const Values middle(theta.begin() + 6000, theta.begin() + 6600);
  Values theory;
  Values mirrored;
  for (int i = 0; i < 600; ++i) {
    theory.push_back(compute_channel_wave((i + 0.5) * 500 - 160000));
    mirrored.push_back(middle[(1239 - i) % 600]);
  }
  // The theory assumes a constant scale height and neglects sound.
  EXPECT_LT(compute_max_difference(middle, theory), 0.1 * compute_max_abs(theory));
  EXPECT_LT(compute_max_difference(middle, mirrored), 0.02 * compute_max_abs(theory));
  std::cout << fmt::format("theta {:.3e} to {:.3e} K, theory {:.3e} to {:.3e} K; error {:.3f}, "
                           "asymmetry {:.4f} of the peak\n",
                           std::ranges::min(middle), std::ranges::max(middle),
                           std::ranges::min(theory), std::ranges::max(theory),
                           compute_max_difference(middle, theory) / compute_max_abs(theory),
                           compute_max_difference(middle, mirrored) / compute_max_abs(theory));
}

TEST_P(Published, ThermalIn3DRisesAndStaysSymmetric) {
  constexpr std::size_t n = 32;
  TestSimulation flow(get_device(), "weather/thermal-3d",
                      {"grid.nx=32", "grid.ny=32", "grid.nz=32", "time.end=300"});
  const Values theta = flow.run_to_end().get_field("theta");
  Values transposed(theta.size());
  for (std::size_t cell = 0; cell < theta.size(); ++cell)
    transposed[cell / (n * n) * n * n + cell % n * n + cell / n % n] = theta[cell];
  EXPECT_LT(compute_max_difference(theta, transposed), 0.01 * compute_max_abs(theta));
  const auto warmest_level =
      static_cast<std::size_t>(std::ranges::max_element(theta) - theta.begin()) / (n * n);
  EXPECT_GT(static_cast<double>(warmest_level) * 10000 / n, 3000);
}

} // namespace
} // namespace barocline::test
