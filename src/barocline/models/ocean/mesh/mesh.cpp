#include <barocline/models/ocean/mesh/mesh.hpp>

#include <barocline/core/box.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/row_bands.hpp>
#include <barocline/core/text.hpp>
#include <barocline/exec/host_array.hpp>
#include <barocline/exec/ragged_columns.hpp>

#include <fmt/format.h>

namespace barocline::ocean {
namespace {

/// A point of a region that duplicates the point at `original`.
struct DuplicatePoint {
  Point point;
  Index3 position, original;

  /// The wet levels and the boundary flags belong to the T point.
  void copy_values(const MeshRegion& source, MeshRegion& destination) const {
    const MeshColumn& from = source.get_column(original.x, original.y);
    MeshColumn& to = destination.get_column(position.x, position.y);
    std::array points = to.points;
    points.at(std::to_underlying(point)) = from.get_point(point);
    if (point == Point::t) to = from;
    to.points = points;
  }
};

Box find_bounding_box(const std::vector<DuplicatePoint>& duplicates) {
  Index3 low = duplicates.front().original, high = low;
  for (const DuplicatePoint& duplicate : duplicates)
    for (const Axis axis : {Axis::x, Axis::y}) {
      low[axis] = std::min(low[axis], duplicate.original[axis]);
      high[axis] = std::max(high[axis], duplicate.original[axis]);
    }
  return {low, high - low + Index3{1, 1, 1}};
}

bool is_same_box(const Box& a, const Box& b) { return a.start == b.start && a.cells == b.cells; }

/// Copies the columns that both regions have.
void copy_overlap(const MeshRegion& source, MeshRegion& destination) {
  const auto [start, cells] = exec::intersect_boxes(source.box, destination.box);
  for (int j = start.y; j < start.y + cells.y && cells.x > 0; ++j)
    std::copy_n(&source.get_column(start.x, j), cells.x, &destination.get_column(start.x, j));
}

bool contains_columns(const MeshRegion* region, const Box& box) {
  return region != nullptr && exec::intersect_boxes(region->box, box).size() == box.size();
}

} // namespace

MeshRegion::MeshRegion(const Mesh& global_mesh, const Box& rectangle)
    : mesh(&global_mesh), box(rectangle) {
  exec::resize_in_parallel(columns, rectangle.size(), global_mesh.get_thread_count());
}

std::string MeshRegion::describe_cell(int i, int j, int k) const {
  const OriginalPoint original =
      mesh->topology.find_original_point(Point::t, i, j).value_or(OriginalPoint{i, j});
  const MeshPoint& centre = get_column(i, j).get_centre();
  return fmt::format("i = {}, j = {}, k = {} ({} {:g}, {} {:g})", original.i, original.j, k,
                     mesh->is_plane ? "x" : "lon", centre.lon, mesh->is_plane ? "y" : "lat",
                     centre.lat);
}

Mesh::Mesh(const parallel::ExecutionResources* resources)
    : ranks_(resources != nullptr ? &resources->ranks : serial_communicator_.get()),
      thread_count_(resources != nullptr ? resources->device->threads() : 1) {}

bool Mesh::is_at_edge(int i, int j, bool is_open) const {
  const Index3 position{i, j, 0};
  return std::ranges::any_of(std::array{Axis::x, Axis::y}, [&](Axis axis) {
    return topology.is_at_edge(axis, position[axis]) &&
           is_edge_open[axis].at(position[axis] == 0 ? 0 : 1) == is_open;
  });
}

void Mesh::add_update(ColumnUpdate update) {
  if (const std::shared_ptr band = band_.load()) update(*band);
  updates_.push_back(std::move(update));
  summary_.reset();
  subdomain_.reset();
}

void Mesh::open_columns(std::set<std::pair<int, int>> positions) {
  MeshSummary summary = get_summary(); // updated here, which saves a pass over the mesh
  summary.open_column_count += std::ssize(positions);
  add_update([opened = std::move(positions)](MeshRegion& region) {
    for (const auto& [i, j] : opened)
      if (contains_column(region.box, i, j)) region.get_column(i, j).is_open = true;
  });
  summary_ = std::move(summary);
}

MeshRegion Mesh::read_columns(const Box& box) const {
  MeshRegion region(*this, box);
  if (const std::shared_ptr band = band_.load(); contains_columns(band.get(), box)) {
    copy_overlap(*band, region);
    return region;
  }
  for (const Point point : all_points) read_points(region, point);
  read_wet_levels(region);
  for (const ColumnUpdate& update : updates_) update(region);
  return region;
}

void Mesh::for_each_band(const Box& box,
                         const std::function<void(const MeshRegion&)>& visit) const {
  for (const Box& band : exec::split_into_row_bands(box, columns_per_band)) {
    std::shared_ptr region = band_.load();
    if (!contains_columns(region.get(), band))
      band_ = region = std::make_shared<MeshRegion>(read_columns(band));
    if (is_same_box(region->box, band)) visit(*region);
    else visit(read_columns(band));
  }
}

/// `region` already has the columns of `stored_box`.
void Mesh::copy_originals(MeshRegion& region, const Box& stored_box) const {
  // Each edge of the mesh is read separately, because a common bounding box would span the mesh.
  std::map<std::tuple<bool, bool, bool>, std::vector<DuplicatePoint>> groups;
  region.for_each_column([&](int i, int j, const MeshColumn& /*column*/) {
    for (const Point point : all_points) {
      const auto original = topology.find_original_point(point, i, j);
      if (!original || (original->i == i && original->j == j)) continue;
      const DuplicatePoint duplicate{point, {i, j, 0}, {original->i, original->j, 0}};
      if (contains_column(stored_box, original->i, original->j))
        duplicate.copy_values(region, region);
      else
        groups[{2 * original->i < topology.nx, original->j < 2 * margin,
                original->j >= topology.ny - 3 * margin}]
            .push_back(duplicate);
    }
  });
  for (const auto& [edge, duplicates] : groups) {
    const MeshRegion originals = read_columns(find_bounding_box(duplicates));
    for (const DuplicatePoint& duplicate : duplicates) duplicate.copy_values(originals, region);
  }
}

std::shared_ptr<const MeshRegion> Mesh::load_subdomain(const Box& local_box) const {
  const Box box{{local_box.start.x - margin, local_box.start.y - margin, 0},
                {local_box.cells.x + 2 * margin, local_box.cells.y + 2 * margin, 1}};
  if (subdomain_ && is_same_box(subdomain_->box, box)) return subdomain_;
  subdomain_.reset();
  check_subdomain_size(local_box.cells);
  const auto region = std::make_shared<MeshRegion>(*this, box);
  const Box stored_box = exec::intersect_boxes(box, get_horizontal_box());
  for_each_band(stored_box, [&](const MeshRegion& band) { copy_overlap(band, *region); });
  copy_originals(*region, stored_box);
  return subdomain_ = region;
}

const MeshSummary& Mesh::get_summary() const {
  return summary_ ? *summary_ : summary_.emplace(*this, get_horizontal_box(), *ranks_);
}

bool Mesh::has_open_boundary() const {
  return get_summary().open_column_count + get_summary().open_below_column_count > 0;
}

void check_mesh_size(Index3 shape) {
  constexpr std::int64_t max_column_count = 100000000;
  if (exec::volume(shape) == 0 || exec::volume({shape.x, shape.y, 1}) > max_column_count ||
      shape.z > exec::Tiling::max_levels)
    throw InputError(
        fmt::format("mesh: expected 1 to {} columns and 1 to {} levels, got {} x {} x {}",
                    max_column_count, exec::Tiling::max_levels, shape.x, shape.y, shape.z));
}

void check_subdomain_size(Index3 shape, std::uint64_t free_bytes) {
  const double required_bytes = static_cast<double>(sizeof(MeshColumn)) * shape.x * shape.y;
  if (const auto available_bytes = static_cast<double>(free_bytes);
      required_bytes > available_bytes)
    throw InputError(fmt::format(
        "mesh: expected {} of free host memory for the 2-D fields of {} x {} columns, got {}",
        io::format_bytes(required_bytes), shape.x, shape.y, io::format_bytes(available_bytes)));
}

} // namespace barocline::ocean
