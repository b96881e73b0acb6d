#include <barocline/models/ocean/mesh/nemo_columns.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/row_bands.hpp>
#include <barocline/exec/run_in_parallel.hpp>

#include <climits>
#include <fmt/format.h>

namespace barocline::ocean {
namespace {

/// Returns no values if the variable is absent.
std::vector<double> read_optional(const NemoColumns::Variable& variable, const Box& box) {
  std::vector<double> values;
  if (variable) variable->read_box(box, values);
  return values;
}

} // namespace

void NemoColumns::read_points(MeshRegion& region, Point point) const {
  const PointVariables& variables = points.at(std::to_underlying(point));
  const bool has_coordinates = variables.lon && variables.lat;
  std::vector<std::pair<const io::RecordData*, double MeshPoint::*>> members{
      {&variables.e1, &MeshPoint::e1}, {&variables.e2, &MeshPoint::e2}};
  if (has_coordinates)
    members.insert(members.end(),
                   {{&*variables.lon, &MeshPoint::lon}, {&*variables.lat, &MeshPoint::lat}});
  // A 2-D variable is often a single chunk, so the variables are inflated concurrently.
  exec::run_in_parallel(region.mesh->get_thread_count(), static_cast<int>(members.size()),
                        [&](int index) {
                          const auto [data, member] = members[index];
                          std::vector<double> values;
                          data->read_box(region.box, values);
                          for (std::size_t n = 0; n < values.size(); ++n)
                            region.columns[n].get_point(point).*member = values[n];
                        });
  if (has_coordinates) return;
  for (const Axis axis : {Axis::x, Axis::y}) accumulate_distances(region, point, axis);
}

/// Sets the coordinate along `axis` to the sum of the grid spacings from the edge of the mesh.
void NemoColumns::accumulate_distances(MeshRegion& region, Point point, Axis axis) const {
  const Axis across = axis == Axis::x ? Axis::y : Axis::x;
  const bool is_on_face = point == (axis == Axis::x ? Point::u : Point::v);
  Box box = region.box;
  box.cells[axis] += std::exchange(box.start[axis], 0);
  std::vector<double> distances(box.cells[across]), spacings;
  for (const Box& band : exec::split_into_row_bands(box)) {
    (axis == Axis::x ? points.front().e1 : points.front().e2).read_box(band, spacings);
    for (std::int64_t n = 0; n < std::ssize(spacings); ++n) {
      const Index3 position = band.get_cell(n);
      const double face = distances[position[across] - box.start[across]] += spacings[n];
      if (!contains_column(region.box, position.x, position.y)) continue;
      MeshPoint& result = region.get_column(position.x, position.y).get_point(point);
      (axis == Axis::x ? result.lon : result.lat) = face - (is_on_face ? 0 : spacings[n] / 2);
    }
  }
}

void NemoColumns::read_mask(MeshRegion& region, const io::RecordData& tmask) const {
  struct WetRange {
    int top = INT_MAX, bottom = 0, cell_count = 0;
  };
  const Box box{region.box.start, {region.box.cells.x, region.box.cells.y, region.mesh->nz}};
  std::vector<WetRange> ranges(region.columns.size());
  std::vector<std::mutex> row_mutexes(box.cells.y);
  tmask.visit_blocks(box, region.mesh->get_thread_count(), [&](const io::ValueBlock& block) {
    const Index3 start = block.box.start, end = start + block.box.cells;
    std::vector<double> wet(block.box.cells.x);
    for (int j = start.y; j < end.y; ++j)
      for (int k = start.z; k < end.z; ++k) {
        block.decode_row(j, k, wet.data());
        const std::scoped_lock lock(row_mutexes[j - box.start.y]);
        for (WetRange* range = &ranges[region.get_index(start.x, j)]; const double value : wet) {
          if (value > 0)
            *range = {std::min(range->top, k), std::max(range->bottom, k + 1),
                      range->cell_count + 1};
          ++range;
        }
      }
  });
  region.for_each_column([&](int i, int j, MeshColumn& column) {
    const WetRange& range = ranges[region.get_index(i, j)];
    if (range.cell_count == 0) return;
    if (range.cell_count != range.bottom - range.top)
      throw InputError(fmt::format(
          "{}: expected contiguous wet levels, got a wet cell below the sea floor at {}",
          tmask.get_label(), region.describe_cell(i, j, range.bottom - 1)));
    column.top = range.top;
    column.bottom = range.bottom;
  });
}

void NemoColumns::read_wet_levels(MeshRegion& region) const {
  const Mesh& mesh = *region.mesh;
  if (mask) read_mask(region, *mask);
  const std::vector<double> bottom = read_optional(bottom_level, region.box);
  const std::vector<double> top = read_optional(top_level, region.box);
  const std::vector<double> thickness = read_optional(last_thickness, region.box);
  const auto missing_depth =
      std::ranges::find_if(mesh.level_depth, [](double depth) { return std::isnan(depth); });
  const auto missing_level = missing_depth - mesh.level_depth.begin();
  region.for_each_column([&](int i, int j, MeshColumn& column) {
    const std::size_t n = region.get_index(i, j);
    if (!thickness.empty()) column.last_thickness = thickness[n];
    if (!bottom.empty() && bottom[n] > 0 && (top.empty() || top[n] > 0)) {
      column.top = top.empty() ? 0 : static_cast<int>(std::min<double>(top[n], mesh.nz + 1)) - 1;
      column.bottom = static_cast<int>(std::min<double>(bottom[n], mesh.nz));
      // The sea floor is below the last level, which is therefore a full cell.
      if (!thickness.empty() && bottom[n] > mesh.nz)
        column.last_thickness = mesh.level_thickness.back();
    }
    if (!mesh.is_plane && column.is_wet() &&
        std::isnan(column.get_centre().lon + column.get_centre().lat))
      throw InputError(fmt::format(
          "{}: expected glamt and gphit, got a missing value in the wet column at i = {}, j = {}",
          mesh.name, i, j));
    if (missing_depth != mesh.level_depth.end() && missing_level < column.bottom)
      throw InputError(fmt::format("{}: expected a depth for the wet level {}, got a missing value",
                                   mesh.name, missing_level));
  });
}

} // namespace barocline::ocean
