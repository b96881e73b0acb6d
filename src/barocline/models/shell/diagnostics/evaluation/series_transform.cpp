#include <barocline/models/shell/diagnostics/evaluation/series_transform.hpp>

#include <Eigen/Core>

namespace barocline::shell {
namespace {

/// The matrix, indexed (grid radius, radius), that gives the value or the first derivative at
/// `radii` of a profile whose product with r^`power` is interpolated.
Eigen::MatrixXd make_interpolation_matrix(const Config& config, const std::vector<double>& radii,
                                          bool is_derivative, int power) {
  Eigen::MatrixXd matrix(config.nr, std::ssize(radii));
  for (Eigen::Index column = 0; const double r : radii) {
    const std::vector<double> values = config.basis.compute_interpolation_weights(r, 0),
                              slopes = config.basis.compute_interpolation_weights(r, 1);
    for (int k = 0; k < config.nr; ++k)
      matrix(k, column) = std::pow(config.radii.points[k] / r, power) *
                          (is_derivative ? slopes[k] - power / r * values[k] : values[k]);
    ++column;
  }
  return matrix;
}

} // namespace

std::vector<ModeNumbers> list_local_modes(const SpectralState& state) {
  std::vector<ModeNumbers> modes;
  for (int degree = state.degrees.begin; degree < state.degrees.end; ++degree)
    for (int order = 0; order <= degree; order += state.config.sphere.symmetry)
      modes.push_back({degree, order});
  return modes;
}

SlotView get_slot_view(const Config& config, const DistributedProfiles& profiles, int slot) {
  const std::int64_t padded_nr = config.get_padded_nr();
  return {profiles.get_by_degree() + slot * padded_nr, profiles.get_slot_count() * padded_nr};
}

SeriesTransform::Workspace::Workspace(SpectralState& state)
    : profiles(state.config, state.context, state.degrees, slot_count),
      transpose(state.config, state.context, state.transform.get_batch_count(), profiles, profiles),
      modes(state.context.device, list_local_modes(state)) {}

SeriesTransform::SeriesTransform(SpectralState& state)
    : state_(state), radii_(state.config.radii.points) {}

SeriesTransform::Workspace& SeriesTransform::get_workspace() {
  if (!workspace_) workspace_ = std::make_unique<Workspace>(state_);
  return *workspace_;
}

SlotView SeriesTransform::get_result(int slot) {
  return get_slot_view(state_.config, get_workspace().profiles, slot);
}

void SeriesTransform::select_radii(std::vector<double> radii) {
  radii_ = std::move(radii);
  radial_matrices_.clear();
}

std::vector<double> SeriesTransform::make_radial_matrix(int order, int radius_power) const {
  using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Config& config = state_.config;
  Eigen::MatrixXd matrix = make_interpolation_matrix(config, radii_, order > 0, radius_power);
  for (int n = 1; n < order; ++n)
    matrix = make_interpolation_matrix(config, config.radii.points, true, radius_power) * matrix;
  const Eigen::Index padded_nr = config.get_padded_nr();
  std::vector<double> padded(padded_nr * padded_nr);
  Eigen::Map<RowMajorMatrix>(padded.data(), padded_nr, padded_nr)
      .topLeftCorner(matrix.rows(), matrix.cols()) = matrix;
  return padded;
}

BroadcastView SeriesTransform::get_degree_factors(const Series& series) {
  exec::Buffer<double>& table =
      degree_factors_[{series.laplacian_power, series.has_hyperdiffusion}];
  if (table.data() == nullptr) {
    std::vector<double> factors{series.laplacian_power == 0 ? 1.0 : 0.0};
    for (int l = 1; l <= state_.config.sphere.degree; ++l)
      factors.push_back(
          std::pow(-l * (l + 1.0), series.laplacian_power) *
          (series.has_hyperdiffusion ? state_.config.compute_hyperdiffusion_factor(l) : 1));
    table = {state_.context.device, factors};
  }
  return {table.data(), {.y = 1}};
}

void SeriesTransform::multiply_profiles(SlotView source, int depth, const double* matrix,
                                        SlotView target) {
  const DegreeRange& degrees = state_.degrees;
  const numerics::Sphere& sphere = state_.config.sphere;
  if (degrees.size() == 0) return;
  exec::Buffer<exec::Product>& products = products_[{source.pitch, depth}];
  if (products.data() == nullptr) {
    std::vector<exec::Product> list;
    for (int degree = degrees.end - 1; degree >= degrees.begin; --degree) {
      const std::int64_t row =
          std::int64_t{2} * (sphere.count_modes_below(degree) - degrees.first_mode);
      list.push_back({row * source.pitch, 0, row, 2 * sphere.count_orders(degree), depth});
    }
    products = {state_.context.device, list};
  }
  const int padded_nr = state_.config.get_padded_nr();
  state_.context.device.run(exec::Multiply<exec::Fold::none>{
      products.data(), degrees.size(), 2 * sphere.count_orders(degrees.end - 1), padded_nr,
      source.values, source.pitch, matrix, padded_nr, target.values, target.pitch});
}

void SeriesTransform::scale_profiles(SlotView profiles, BroadcastView factors, int phi_order) {
  state_.context.device.run(ScaleModes{{state_.config.nr, state_.degrees.mode_count, 1},
                                       get_workspace().modes.data(),
                                       factors,
                                       phi_order,
                                       profiles});
}

void SeriesTransform::prepare_profiles(const Series& series, const SeriesSource& source,
                                       SlotView potential, int slot) {
  if (source.is_zero()) return;
  exec::Buffer<double>& matrix = radial_matrices_[{series.radial_order, source.radius_power}];
  if (matrix.data() == nullptr)
    matrix = {state_.context.device, make_radial_matrix(series.radial_order, source.radius_power)};
  multiply_profiles(source.slot == SeriesSource::none
                        ? potential
                        : get_slot_view(state_.config, state_.synthesis_profiles, source.slot),
                    state_.config.get_padded_nr(), matrix.data(), get_result(slot));
  scale_profiles(get_result(slot), get_degree_factors(series), series.phi_order);
}

void SeriesTransform::synthesise_series(const Series& series, SlotView potential, double* grid) {
  const auto select_component = [&](numerics::Spectra spectra, int slot, int toroidal_slot) {
    if (series.component == numerics::Component::scalar) return spectra.scalar(slot);
    return spectra
        .tangent(slot, series.toroidal.is_zero() ? numerics::Spectra::none : toroidal_slot)
        .select_field(series.component == numerics::Component::theta ? 0 : 1);
  };
  // The state's own profiles are already distributed by radius.
  if (series.source.slot != SeriesSource::none && radii_ == state_.config.radii.points &&
      series == Series{series.source, series.toroidal, series.component})
    return state_.transform.synthesise(select_component(state_.synthesis_profiles.get_by_radius(),
                                                        series.source.slot, series.toroidal.slot),
                                       grid);
  Workspace& workspace = get_workspace();
  prepare_profiles(series, series.source, potential, 0);
  prepare_profiles(series, series.toroidal, potential, 1);
  workspace.transpose.start_to_radii();
  state_.transform.apply_grid_kernel(
      select_component(workspace.profiles.get_by_radius(), 0, 1),
      exec::TransformRings<exec::TransformTarget::points>{{}, grid, 0}, {},
      workspace.transpose.get_callbacks());
}

void SeriesTransform::analyse_components(const double* grids, int component_count) {
  Workspace& workspace = get_workspace();
  numerics::Spectra spectra = workspace.profiles.get_by_radius().scalar(0);
  if (component_count > 1) spectra.tangent(1, 2);
  state_.transform.analyse(grids, spectra, workspace.transpose.get_callbacks());
  workspace.transpose.finish_to_degrees();
}

} // namespace barocline::shell
