#include <barocline/models/weather/background_tables.hpp>

namespace barocline::weather {
namespace {

template <class Real> Level<Real> round_level(const Level<double>& level) {
  return {Real(level.dens),     Real(level.rho_theta), Real(level.theta),
          Real(level.pressure), Real(level.u),         Real(level.v)};
}

template <class Real> FaceBackground<Real> make_face_background(const Level<double>& level) {
  return {Real(face_scale * level.dens), Real(face_scale * level.rho_theta),
          Real(1 / (face_scale * level.rho_theta)), Real(face_scale * level.pressure)};
}

/// Uploads `make_row(index)` for `begin` <= index < `end`.
template <class MakeRow>
auto upload_table(exec::Device& device, int begin, int end, const MakeRow& make_row) {
  std::vector<decltype(make_row(0))> rows;
  rows.reserve(end - begin);
  for (int index = begin; index < end; ++index) rows.push_back(make_row(index));
  return exec::Buffer<decltype(make_row(0))>(device, rows);
}

} // namespace

template <class Real>
BackgroundTables<Real>::BackgroundTables(const Config& config, const parallel::Context& context)
    : first_level_(context.grid.part().start.z) {
  exec::Device& device = context.device;
  const numerics::BoxGrid& grid = config.grid;
  const int nz = grid.cells.z;
  const auto compute_centre = [&](int k) {
    return config.background.compute_level(grid.get_centre(Axis::z, k));
  };
  levels_ = upload_table(device, -ghost_level_count, nz + ghost_level_count,
                         [&](int k) { return round_level<Real>(compute_centre(k)); });
  side_faces_ = upload_table(device, 0, nz,
                             [&](int k) { return make_face_background<Real>(compute_centre(k)); });
  z_faces_ = upload_table(device, 0, nz + 1, [&](int k) {
    return make_face_background<Real>(config.background.compute_level(grid.get_face(Axis::z, k)));
  });
  const exec::Box box = context.grid.part();
  if (const auto jets = config.sample_jets(); !jets.empty())
    jets_ = upload_table(device, 0, box.cells.y * box.cells.z, [&](int row) {
      const Jet<double>& jet =
          jets[box.start.y + row % box.cells.y + grid.cells.y * (box.start.z + row / box.cells.y)];
      return Jet<Real>{Real(jet.u), Real(jet.theta)};
    });
}

template <class Real>
double BackgroundTables<Real>::estimate_device_bytes(const Config& config,
                                                     const parallel::Decomposition& grid) {
  const double level_bytes = sizeof(Level<Real>) + 2 * sizeof(FaceBackground<Real>) +
                             (config.has_inflow() ? sizeof(Jet<Real>) * grid.part().cells.y : 0);
  return level_bytes * config.grid.cells.z;
}

template class BackgroundTables<float>;
template class BackgroundTables<double>;

} // namespace barocline::weather
