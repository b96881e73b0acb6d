#include <barocline/models/shell/sphere_sampler.hpp>

#include <barocline/io/input/input_table.hpp>
#include <barocline/models/shell/host_work.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <ranges>

namespace barocline::shell {
namespace {

/// Whether `field` consists of data that end within the first sector, of `sector_width` radians.
bool is_confined_to_sector(const io::FieldInput& field, double sector_width) {
  if (field.find_expression() != nullptr) return false;
  const io::TableAxis* longitudes = field.get_table().find_axis("phi");
  return longitudes != nullptr && std::ranges::max(longitudes->nodes) <= sector_width * (1 + 1e-6);
}

} // namespace

std::vector<double> compute_latitudes(const numerics::Sphere& sphere) {
  std::vector<double> latitudes;
  for (const numerics::GaussNode& node : numerics::compute_gauss_nodes(sphere.latitude_count))
    latitudes.push_back(std::atan2(0 - node.colatitude.cosine.high, node.colatitude.sine.high));
  return latitudes;
}

double compute_longitude(const numerics::Sphere& sphere, int index) {
  return 2 * std::numbers::pi * index / (1.0 * sphere.longitude_count * sphere.symmetry);
}

SphereSampler::SphereSampler(const Config& config, std::span<const double> radii)
    : config_(config), radii_(radii),
      nodes_(numerics::compute_gauss_nodes(config.sphere.latitude_count)) {
  std::ranges::reverse(nodes_);
}

void SphereSampler::sample_rings(const io::FieldInput& field, int level, int first_latitude,
                                 int latitude_count, const RingVisitor& visit) const {
  const numerics::Sphere& sphere = config_.sphere;
  const double r = radii_[level], sector_width = compute_longitude(sphere, sphere.longitude_count);
  std::vector<double> longitudes(sphere.longitude_count), values(sphere.longitude_count),
      other_sector(sphere.longitude_count);
  const bool checks_symmetry = sphere.symmetry > 1 && !is_confined_to_sector(field, sector_width);
  double max_magnitude = 0, max_mismatch = 0;
  for (int latitude = first_latitude; latitude < first_latitude + latitude_count; ++latitude) {
    const double theta = nodes_[latitude].colatitude.compute_angle();
    const auto sample_ring = [&](std::span<double> ring, const auto& get_sector_index) {
      for (int i = 0; i < sphere.longitude_count; ++i)
        longitudes[i] = compute_longitude(sphere, i) + sector_width * get_sector_index(i);
      field.evaluate_line({.r = r, .theta = theta}, {{&io::FieldInput::Point::phi, longitudes}},
                          ring);
      for (int i = 0; i < sphere.longitude_count; ++i) {
        if (!std::isfinite(ring[i]))
          field.reject(
              fmt::format("expected a finite value, got {} at r = {:g}, theta = {:g}, phi = {:g}",
                          ring[i], r, theta, longitudes[i]));
        max_magnitude = std::max(max_magnitude, std::abs(ring[i]));
      }
    };
    sample_ring(values, [](int) { return 0; });
    if (checks_symmetry) {
      const std::int64_t first = std::int64_t{latitude} * sphere.longitude_count;
      sample_ring(other_sector,
                  [&](int i) { return 1 + (first + i + level) % (sphere.symmetry - 1); });
      for (int i = 0; i < sphere.longitude_count; ++i)
        max_mismatch = std::max(max_mismatch, std::abs(other_sector[i] - values[i]));
    }
    visit(latitude, values);
  }
  if (max_mismatch <= 1e-9 * max_magnitude) return;
  if (latitude_count == sphere.latitude_count)
    field.reject(fmt::format("expected a field that repeats {} times in longitude (grid.symmetry), "
                             "got a difference of {:g} between sectors at r = {:g}",
                             sphere.symmetry, max_mismatch, r));
  // The tolerance is relative to the maximum over the whole sphere, on any decomposition.
  sample_rings(field, level, 0, sphere.latitude_count, [](int, std::span<const double>) {});
}

double SphereSampler::compute_level_mean(const io::FieldInput& field, int level) const {
  double sum = 0;
  sample_rings(field, level, 0, config_.sphere.latitude_count,
               [&](int latitude, std::span<const double> values) {
                 for (const double value : values) sum += nodes_[latitude].weight * value;
               });
  return sum / (2 * config_.sphere.longitude_count);
}

std::vector<double> compute_harmonics(SpectralState& state,
                                      const std::vector<InputSelector>& components,
                                      std::span<const double> radii) {
  exec::Device& device = state.context.device;
  const exec::Box& box = state.context.grid.part();
  const std::size_t point_count = std::size_t{1} * box.cells.x * box.cells.y,
                    component_count = components.size();
  exec::Buffer<double> grid;
  state.context.ranks.together([&] {
    const SphereSampler sampler(state.config, radii.empty() ? state.config.radii.points : radii);
    const int plane_count = static_cast<int>(component_count) * state.level_count;
    grid = {device, plane_count * point_count, exec::InitialContents::zero};
    const auto find_field = [&](int plane) {
      return components[plane / state.level_count](state.first_level + plane % state.level_count);
    };
    std::vector<int> planes;
    std::ranges::copy_if(std::views::iota(0, plane_count), std::back_inserter(planes), find_field);
    const UploadPipeline pipeline{device.threads(), static_cast<int>(planes.size())};
    std::vector<std::vector<double>> buffers(pipeline.count_buffers());
    pipeline.run_items(
        [&](int n, int, int buffer) {
          std::vector<double>& values = buffers[buffer];
          values.clear();
          values.reserve(point_count);
          sampler.sample_rings(
              *find_field(planes[n]), state.first_level + planes[n] % state.level_count,
              box.start.y, box.cells.y,
              [&](int, std::span<const double> ring) { values.append_range(ring); });
        },
        [&](int n, int buffer) {
          exec::upload(device, grid.data() + planes[n] * point_count, buffers[buffer]);
        });
  });
  return compute_harmonics(state, grid.data(), component_count);
}

std::vector<double> compute_harmonics(SpectralState& state, const double* grid,
                                      std::size_t component_count) {
  numerics::Spectra spectra = state.projection_profiles.get_by_radius().scalar(0);
  state.transform.analyse(grid, component_count == 1 ? spectra : spectra.tangent(1, 2),
                          state.transpose.get_callbacks());
  state.transpose.finish_to_degrees();

  const std::size_t profile_bytes = state.config.get_padded_nr() * sizeof(double);
  std::vector<double> profiles =
      allocate_zeros(2 * component_count * state.degrees.mode_count * state.config.get_padded_nr(),
                     state.context.device.threads());
  if (!profiles.empty())
    state.context.device.copy(
        exec::Direction::to_host, profiles.data(), component_count * profile_bytes,
        state.projection_profiles.get_by_degree(),
        state.projection_profiles.get_slot_count() * profile_bytes, component_count * profile_bytes,
        std::size_t{2} * state.degrees.mode_count);
  return profiles;
}

std::vector<double> project_harmonics(const SpectralState& state, const Unknown& unknown,
                                      const std::vector<double>& profiles,
                                      const std::vector<double>& core_profiles) {
  std::vector<double> coefficients =
      allocate_zeros(state.count_unknown_coefficients(), state.context.device.threads());
  if (profiles.empty()) return coefficients;
  state.radial.for_each_degree([&](int degree) {
    const auto select_degree = [&](const std::vector<double>& values) {
      const std::size_t row_size = values.size() / (std::size_t{2} * state.degrees.mode_count);
      return std::span(values).subspan(state.get_first_row(degree) * row_size,
                                       2 * row_size * state.config.sphere.count_orders(degree));
    };
    state.radial.get_solver().project_profiles(
        unknown, degree, state.radial.get_eigenfunctions(unknown, degree), select_degree(profiles),
        select_degree(core_profiles), state.get_degree_rows(degree, coefficients));
  });
  return coefficients;
}

std::vector<double> evaluate_harmonic_rows(const numerics::Sphere& sphere,
                                           const HarmonicField& field, int degree,
                                           std::span<const double> radii) {
  const std::vector<std::complex<double>> terms = field(degree, radii);
  const std::size_t count = radii.size();
  std::vector<double> rows(2 * count * sphere.count_orders(degree));
  for (int order = 0; order <= degree && !terms.empty(); order += sphere.symmetry)
    for (std::size_t k = 0; k < count; ++k) {
      const std::complex<double> term = terms.at(order * count + k);
      const std::size_t index = 2 * count * (order / sphere.symmetry) + k;
      rows[index] = term.real();
      rows[index + count] = order == 0 ? 0 : term.imag();
    }
  return rows;
}

} // namespace barocline::shell
