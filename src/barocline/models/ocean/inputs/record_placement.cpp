#include <barocline/models/ocean/inputs/record_placement.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/inputs/coordinates.hpp>
#include <barocline/models/ocean/mesh/face_average.hpp>
#include <barocline/models/ocean/regridding/regridder.hpp>

#include <fmt/format.h>

namespace barocline::ocean {
namespace {

/// Interpolation would not conserve the flow or the load of a river, and would extend a field
/// whose missing values delimit a region.
bool is_interpolated_key(const std::string& key) {
  const std::string name = io::split(key, ".").back();
  if (key.starts_with("tracers.")) return name != "rivers" && name != "nudge_rate";
  return key.starts_with("forcing.") &&
         !std::ranges::contains(io::split("u v w e3t e3u e3v ssh damping", " "), name);
}

Index3 get_expected_shape(const io::RecordData& data, const Mesh& mesh,
                          const Placement& placement) {
  Index3 expected{mesh.topology.nx + placement.skipped_columns, mesh.topology.ny,
                  placement.is_2d ? 1 : mesh.nz};
  // A mesh that was cropped from a wider one may also lack its deepest levels.
  if (placement.skipped_columns > 0 && !placement.is_2d)
    expected.z = std::max(expected.z, data.cells.z);
  return expected;
}

void check_shape(const io::RecordData& data, const Mesh& mesh, const Placement& placement,
                 const std::string& key) {
  if (const Index3 expected = get_expected_shape(data, mesh, placement); data.cells != expected)
    throw InputError(fmt::format(
        "{}: expected the mesh's shape, {} x {} x {}, got {} x {} x {}{}", data.get_label(),
        expected.x, expected.y, expected.z, data.cells.x, data.cells.y, data.cells.z,
        is_interpolated_key(key) ? "; another grid needs 1-D coordinates in the mesh's units, and "
                                   "depths for a 3-D field only"
                                 : ""));
}

/// The grid of `data`, if the mesh can be located in it.
std::optional<RectilinearGrid> find_source_grid(const io::RecordData& data, const Mesh& mesh,
                                                const Placement& placement) {
  // A computed record cannot be reoriented, and the columns of a plane NEMO mesh have no positions.
  if (data.compute_box || placement.skipped_columns > 0 ||
      (mesh.is_plane && mesh.format == MeshFormat::nemo))
    return {};
  auto grid = find_rectilinear_grid(data);
  if (!grid || grid->is_plane() != mesh.is_plane ||
      (placement.is_2d ? data.cells.z > 1 : grid->depths.empty() && mesh.nz > 1))
    return {};
  return grid;
}

void orient_records(std::vector<io::Record>& records, const RectilinearGrid& series_grid) {
  std::optional<RectilinearGrid> grid;
  for (const io::VariableMetadata* previous = nullptr; io::Record& record : records) {
    io::RecordData& data = record.data;
    if (std::exchange(previous, data.metadata.get()) != data.metadata.get())
      grid = find_rectilinear_grid(data);
    if (!grid || !grid->has_same_points(series_grid))
      throw InputError(fmt::format("{}: expected the grid of {}, got another one", data.get_label(),
                                   records.front().data.get_label()));
    grid->orient_record(data);
  }
}

} // namespace

std::shared_ptr<const Regridder> place_records(std::vector<io::Record>& records, const Mesh& mesh,
                                               const Placement& placement, const std::string& key,
                                               bool requests_interpolation) {
  // A mask of columns may be stored for every level, as OGSTM's bfmmask is; its top level applies.
  if (placement.is_2d && key.ends_with(".mask"))
    for (io::Record& record : records)
      record.data = resize_record(record.data, {record.data.cells.x, record.data.cells.y, 1});
  const io::RecordData& first = records.front().data;
  const auto grid =
      is_interpolated_key(key) ? find_source_grid(first, mesh, placement) : std::nullopt;
  // Products on the grid of the currents often have another land mask.
  const bool is_separate_product = mesh.format == MeshFormat::rectilinear &&
                                   key.starts_with("tracers.") &&
                                   first.metadata->longitude_name.empty();
  if (!grid ||
      (first.cells == get_expected_shape(first, mesh, placement) && !is_separate_product)) {
    for (const io::Record& record : records) check_shape(record.data, mesh, placement, key);
    try {
      if (!first.compute_box) match_coordinates(records, mesh, placement);
      return nullptr;
    } catch (const InputError& mismatch) {
      if (!grid) throw;
      // Other coordinates with exactly the mesh's shape usually indicate the wrong file.
      if (!requests_interpolation)
        throw InputError(
            fmt::format(R"({}; to interpolate it, set interpolation = "linear")", mismatch.what()));
    }
  }
  orient_records(records, *grid);
  return std::make_shared<const Regridder>(mesh, *grid, first, placement);
}

io::Record interpolate_to_start(std::vector<io::Record> records,
                                const io::TimeReference& time_reference, bool repeats) {
  const io::Timeline timeline(records, time_reference, repeats, std::nullopt);
  if (timeline.get_coverage().time < 0)
    throw InputError("expected one record, or a series that covers the start of the run, got "
                     "neither: " +
                     timeline.get_coverage().cause);
  const io::Timeline::Interval interval = timeline.find_interval(0);
  io::Record record = records[timeline.get_record_index(interval.first)];
  const double weight = interval.compute_weight(0);
  if (weight <= 0) return record;

  const io::RecordData before = record.data;
  const io::RecordData after = records[timeline.get_record_index(interval.second)].data;
  record.data.conversion = {};
  record.data.compute_box = [=](const Box& box, std::vector<double>& values, int thread_count) {
    std::vector<double> later_values;
    before.read_box(box, values, thread_count);
    after.read_box(box, later_values, thread_count);
    for (std::size_t n = 0; n < values.size(); ++n)
      values[n] = std::lerp(values[n], later_values[n], weight);
  };
  return record;
}

} // namespace barocline::ocean
