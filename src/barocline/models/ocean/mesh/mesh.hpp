#pragma once

#include <barocline/config/case.hpp>
#include <barocline/exec/devices.hpp>
#include <barocline/models/ocean/mesh/cell_subset.hpp>
#include <barocline/models/ocean/mesh/column_positions.hpp>
#include <barocline/models/ocean/mesh/mesh_summary.hpp>
#include <barocline/parallel/execution_resources.hpp>

#include <atomic>
#include <functional>
#include <set>

namespace barocline::ocean {

inline constexpr double earth_radius = 6371229; // in m, as in NEMO

/// The source of a mesh. `rectilinear` files have velocities on 1-D longitudes and latitudes.
enum class MeshFormat : std::uint8_t { generated, nemo, roms, rectilinear };

/// The global C grid. It holds no global field: regions of its 2-D fields are read or generated on
/// demand, as are its 3-D fields. Functions that do so throw InputError. Those that cache their
/// result are for the thread that sets up a run.
class Mesh {
public:
  /// The columns around a subdomain that `load_subdomain` adds on each side.
  static constexpr int margin = 2;
  /// Each band of rows may inflate a whole 3-D variable again, so bands are large.
  static constexpr int columns_per_band = 1 << 19;
  /// Sets or changes fields of the columns of a region, which lies inside the mesh.
  using ColumnUpdate = std::function<void(MeshRegion&)>;

  /// With `resources`, which must outlive it, the ranks share the scans of the whole mesh, and use
  /// all their threads.
  explicit Mesh(const parallel::ExecutionResources* resources = nullptr);
  Mesh(const Mesh&) = delete;
  Mesh& operator=(const Mesh&) = delete;

  std::string name = "the mesh"; ///< for error messages
  MeshFormat format = MeshFormat::generated;
  Topology topology;
  /// Whether water crosses the lower and the upper edge along x and y, unless they are connected.
  exec::Triple<std::array<bool, 2>> is_edge_open{{true, true}, {true, true}, {}};
  int nz = 0;
  bool is_plane = false;
  /// The number of full-resolution columns per column along x and y, if this mesh is a coarse
  /// sample.
  std::array<double, 2> coarsening_factor{1, 1};

  /// For each level, in m: the thickness, the distance from the centre above, and the centre depth.
  std::vector<double> level_thickness, level_spacing, level_depth;
  bool has_reference_levels = true; ///< false if they are estimated from 3-D thicknesses
  bool has_partial_steps = false;   ///< whether `MeshColumn::last_thickness` is set
  std::optional<io::RecordData> e3t, e3u, e3v, e3w, gdept, umask, vmask;
  double top_depth = 0;                      ///< of the top face of level 0, in m
  std::optional<io::RecordData> floor_depth; ///< in m, if the levels follow the terrain

  /// If set, it rearranges records that have the layout of the mesh's own model for `placement`.
  /// Returns whether they have that layout.
  std::function<bool(std::vector<io::Record>&, const Placement&)> convert_records;
  mutable ColumnPositionCache column_positions;

  /// The source of the columns: `read_points` for each kind of point, and then `read_wet_levels`.
  std::function<void(MeshRegion&, Point)> read_points;
  ColumnUpdate read_wet_levels;
  /// Appends an update, which is applied to all columns that are read from now on.
  void add_update(ColumnUpdate update);
  /// Makes the wet columns at `positions`, which are closed so far, open boundaries.
  void open_columns(std::set<std::pair<int, int>> positions);

  /// Adds a remark on the mesh or its inputs to the run's log, once.
  void add_note(const std::string& note) const { notes_.insert(note); }
  const std::set<std::string>& get_notes() const { return notes_; }

  /// Whether column (i, j) lies on an unconnected edge whose `is_edge_open` equals `is_open`.
  bool is_at_edge(int i, int j, bool is_open) const;

  /// The ranks that construct this mesh together, and the threads of each.
  parallel::Communicator& get_ranks() const { return *ranks_; }
  int get_thread_count() const { return thread_count_; }

  Index3 get_shape() const { return {topology.nx, topology.ny, nz}; }
  Box get_horizontal_box() const { return {{}, {topology.nx, topology.ny, 1}}; }

  /// Returns the columns of `box`, which has one level and lies inside the mesh.
  MeshRegion read_columns(const Box& box) const;
  /// Calls `visit` for consecutive bands of rows of such a box. The last band is cached.
  void for_each_band(const Box& box, const std::function<void(const MeshRegion&)>& visit) const;
  /// Returns the columns of `local_box` and its margin. A point that duplicates another, inside or
  /// outside the mesh, has the values of its original. The last result is cached.
  std::shared_ptr<const MeshRegion> load_subdomain(const Box& local_box) const;

  /// The totals over the whole mesh, which are cached. The first call after an update is
  /// collective.
  const MeshSummary& get_summary() const;
  /// Whether any column is open, laterally or below.
  bool has_open_boundary() const;
  /// As `MeshSummary::count_wet_cells`.
  std::int64_t count_wet_cells(const Box& box) const { return get_summary().count_wet_cells(box); }

private:
  void copy_originals(MeshRegion& region, const Box& stored_box) const;

  std::unique_ptr<parallel::Communicator> serial_communicator_ =
      parallel::make_serial_communicator();
  parallel::Communicator* ranks_;
  int thread_count_;
  std::vector<ColumnUpdate> updates_;
  mutable std::set<std::string> notes_;
  mutable std::optional<MeshSummary> summary_;
  mutable std::shared_ptr<const MeshRegion> subdomain_;
  mutable std::atomic<std::shared_ptr<MeshRegion>> band_; ///< the reader thread uses it too
};

/// Throws InputError if `shape` exceeds the supported column or level count.
void check_mesh_size(Index3 shape);

/// Throws InputError if the 2-D fields of a subdomain of `shape` need more than `free_bytes` of
/// host memory.
void check_subdomain_size(Index3 shape,
                          std::uint64_t free_bytes = exec::open_cpu(1)->get_free_memory());

} // namespace barocline::ocean
