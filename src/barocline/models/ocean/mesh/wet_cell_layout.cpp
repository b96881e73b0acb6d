#include <barocline/models/ocean/mesh/wet_cell_layout.hpp>

#include <barocline/core/errors.hpp>

#include <climits>
#include <ranges>

namespace barocline::ocean {
namespace {

bool owns_column(const MeshRegion& region, const Box& local_box, int i, int j) {
  return contains_column(local_box, i, j) && region.get_column(i, j).is_wet() &&
         region.mesh->topology.is_original(i, j);
}

std::vector<GhostColumn> list_ghost_columns(const MeshRegion& region, const Box& local_box,
                                            int halo_width) {
  std::vector<GhostColumn> ghosts;
  region.for_each_column([&](int i, int j, const MeshColumn& column) {
    if (!column.is_wet() || owns_column(region, local_box, i, j)) return;
    const auto is_near_owned = [&](int di, int dj) {
      return owns_column(region, local_box, i + di, j + dj) ||
             owns_column(region, local_box, i - di, j - dj);
    };
    const auto make_flag = [](bool is_set, GhostRole role) {
      return is_set ? static_cast<unsigned>(role) : 0U;
    };
    const unsigned roles =
        make_flag(is_near_owned(1, 0) || is_near_owned(halo_width, 0), GhostRole::x_stencil) |
        make_flag(is_near_owned(0, 1) || is_near_owned(0, halo_width), GhostRole::y_stencil) |
        make_flag(is_near_owned(1, 0) || is_near_owned(0, 1), GhostRole::adjacent) |
        make_flag(contains_column(local_box, i, j), GhostRole::output);
    if (const auto original = region.mesh->topology.find_original_point(Point::t, i, j);
        original && roles != 0)
      ghosts.push_back({i, j, {original->i, original->j, 0}, roles});
  });
  return ghosts;
}

/// A sort key that runs anticlockwise along the edges of `box`. Both the owner's boundary columns
/// and the ghost copies have this order, so the columns of most messages are contiguous.
std::array<int, 3> get_perimeter_position(const Box& box, Index3 column) {
  const Index3 low = column - box.start, high = box.cells - low - Index3{1, 1, 0};
  const std::array distances{low.y, high.x, high.y, low.x};
  const auto side = std::ranges::min_element(distances) - distances.begin();
  return {static_cast<int>(side), distances.at((side + 3) % 4), distances.at(side)};
}

/// Returns the ghost columns in storage order, with their owners.
std::vector<GhostColumn> arrange_ghost_columns(const MeshRegion& region,
                                               const Subdomain& subdomain) {
  const std::vector<Box>& boxes = subdomain.boxes;
  std::vector<GhostColumn> ghosts =
      list_ghost_columns(region, boxes[subdomain.rank], subdomain.halo_width);
  for (GhostColumn& ghost : ghosts) {
    const auto box = std::ranges::find_if(boxes, [&](const Box& candidate) {
      return contains_column(candidate, ghost.original.x, ghost.original.y);
    });
    // The boxes need not cover the mesh if ghost columns are never exchanged.
    ghost.owner = box != boxes.end() ? static_cast<int>(box - boxes.begin()) : subdomain.rank;
  }
  std::ranges::stable_sort(ghosts, {}, [&](const GhostColumn& ghost) {
    return std::tuple(ghost.owner, !ghost.has_role(GhostRole::adjacent),
                      get_perimeter_position(boxes[ghost.owner], ghost.original));
  });
  return ghosts;
}

} // namespace

SubdomainSize::SubdomainSize(const Mesh& mesh, const Box& local_box, int halo_width) {
  const std::shared_ptr region = mesh.load_subdomain(local_box);
  for (const GhostColumn& ghost : list_ghost_columns(*region, local_box, halo_width)) {
    ++column_count;
    ghost_cell_count += region->get_column(ghost.i, ghost.j).count_wet_cells();
  }
  cell_count = ghost_cell_count;
  region->for_each_column([&](int i, int j, const MeshColumn& column) {
    if (!owns_column(*region, local_box, i, j)) return;
    ++column_count;
    cell_count += column.count_wet_cells();
  });
}

WetCellLayout::WetCellLayout(const Mesh& global_mesh, const Subdomain& subdomain,
                             exec::CellPacking cell_packing)
    : mesh(global_mesh), local_box(subdomain.boxes[subdomain.rank]),
      region(mesh.load_subdomain(local_box)), packing(cell_packing), all{.region = region.get()},
      ghosts(arrange_ghost_columns(*region, subdomain)),
      column_lookup_(region->columns.size(), -1) {
  std::vector<bool> is_boundary(region->columns.size());
  std::vector<Index3> boundary_columns;
  for (const GhostColumn& ghost : ghosts)
    for (int offset = -subdomain.halo_width; offset <= subdomain.halo_width; ++offset)
      for (const auto& [i, j] : {std::pair{ghost.i + offset, ghost.j}, {ghost.i, ghost.j + offset}})
        if (ghost.owner != subdomain.rank && owns_column(*region, local_box, i, j))
          is_boundary[region->get_index(i, j)] = true;

  // The vertical stencil reads two cells beyond each end of a column.
  const int padding = std::max(packing.chunk, 2);
  all.size = padding;
  // Columns are ordered in strips along y, so that adjacent rows are still in the cache.
  constexpr int strip_width = 32;
  const Index3 end = local_box.start + local_box.cells;
  for (int west = local_box.start.x; west < end.x; west += strip_width)
    for (int j = local_box.start.y; j < end.y; ++j)
      for (int i = west; i < std::min(end.x, west + strip_width); ++i)
        if (is_boundary[region->get_index(i, j)]) boundary_columns.push_back({i, j, 0});
        else if (owns_column(*region, local_box, i, j)) add_column(i, j);
  interior_cells = {padding, all.size - padding};

  std::ranges::sort(boundary_columns, {},
                    [&](Index3 column) { return get_perimeter_position(local_box, column); });
  for (const Index3 column : boundary_columns) add_column(column.x, column.y);
  owned = all;
  owned_cells = {padding, all.size - padding};
  boundary_cells = {padding + interior_cells.count, owned_cells.count - interior_cells.count};

  for (const GhostColumn& ghost : ghosts) add_column(ghost.i, ghost.j);
  all_cells = {padding, all.size - padding};
  owned.size = all.size = (exec::ceil_divide(all.size, padding) + 1) * padding;
}

void WetCellLayout::add_column(int i, int j) {
  if (all.size > INT_MAX - 4 * exec::Tiling::max_levels)
    throw InputError(
        "mesh: expected fewer than 2^31 wet cells on each rank, got more; use more ranks");
  const MeshColumn& column = region->get_column(i, j);
  const int count = column.count_wet_cells();
  const int cell = all.size + column.top % packing.slot;
  const int index = column_lookup_[region->get_index(i, j)] = static_cast<int>(all.segments.size());
  all.segments.push_back({i, j, column.top, count, index, cell, cell});
  all.size = exec::ceil_divide(cell + count, packing.slot) * packing.slot;
}

const ColumnSegment* WetCellLayout::find_column(int i, int j) const {
  if (!contains_column(region->box, i, j)) return nullptr;
  const int index = column_lookup_[region->get_index(i, j)];
  return index >= 0 ? &all.segments[index] : nullptr;
}

} // namespace barocline::ocean
