#include <barocline/models/ocean/mesh/nemo_topology.hpp>

#include <barocline/core/box.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/row_bands.hpp>
#include <barocline/io/netcdf/netcdf.hpp>

#include <fmt/format.h>

namespace barocline::ocean {
namespace {

using Fold = Topology::Fold;

class TopologyReader {
public:
  TopologyReader(const std::vector<std::filesystem::path>& files, const io::Dataset& dataset,
                 bool applies_metadata, const CentreReader& read_centres, Mesh& mesh)
      : files_(files), dataset_(dataset), applies_metadata_(applies_metadata),
        read_centres_(read_centres), mesh_(mesh) {}

  /// As in NEMO 4.2, the global attributes take precedence over jperio.
  void read_topology() {
    const auto code = find_variable("jperio");
    if ((applies_metadata_ || !code) && read_topology_attributes()) return;
    if (!code) return infer_topology();
    if (code->cells != Index3{1, 1, 1} || !code->has_valid_value())
      throw InputError(code->get_label() +
                       ": expected a scalar, got an array or a missing value; set mesh.topology");
    decode_jperio(code->read_all().front());
    if (applies_metadata_ && mesh_.topology.has_halos) mesh_.topology.has_halos = detect_halos();
  }

private:
  std::optional<io::RecordData> find_variable(const std::string& name) const {
    const std::vector<io::Record> records = dataset_.find_records({name});
    return records.empty() ? std::nullopt : std::optional(records.front().data);
  }

  /// Returns whether any file has the attribute Iperio. Such files have no halos.
  bool read_topology_attributes() {
    for (const std::filesystem::path& path : files_) {
      const io::NetcdfFile file(path, io::NetcdfFile::Mode::read);
      const auto is_set = [&](const char* name) {
        return file.find_number_attribute(io::NetcdfFile::global, name).value_or(0) != 0;
      };
      if (!file.has_attribute(io::NetcdfFile::global, "Iperio")) continue;
      mesh_.topology.periodic_x = is_set("Iperio");
      mesh_.topology.periodic_y = is_set("Jperio");
      if (is_set("NFold"))
        mesh_.topology.fold =
            file.get_text_attribute(io::NetcdfFile::global, "NFtype").starts_with('F')
                ? Fold::f_pivot
                : Fold::t_pivot;
      return true;
    }
    return false;
  }

  /// Returns a column near an edge, as all duplicates and their originals are.
  const MeshColumn& get_edge_column(int i, int j) {
    const int nx = mesh_.topology.nx, ny = mesh_.topology.ny;
    if (edges_.empty()) {
      const Box global_box = mesh_.get_horizontal_box();
      std::vector<Box> boxes{{{}, {2, ny, 1}},
                             {{nx - 2, 0, 0}, {2, ny, 1}},
                             {{}, {nx, 3, 1}},
                             {{0, ny - 4, 0}, {nx, 4, 1}}};
      // Each read may decompress the whole mask, so a mesh of one band is read at once.
      if (exec::split_into_row_bands(global_box).size() == 1) boxes = {global_box};
      for (const Box& box : boxes)
        edges_.push_back(read_centres_(exec::intersect_boxes(box, global_box)));
    }
    return std::ranges::find_if(
               edges_, [&](const MeshRegion& edge) { return contains_column(edge.box, i, j); })
        ->get_column(i, j);
  }

  /// Calls `visit(i, j, column, original)` for each column that duplicates another in `topology`.
  void for_each_duplicate(const Topology& topology, const auto& visit) {
    const int nx = topology.nx, ny = topology.ny;
    for (int j = 0; j < ny; ++j)
      for (int i = 0; i < nx; i += j == 0 || j >= ny - 2 ? 1 : std::max(1, nx - 1))
        if (const auto original = topology.find_original_point(Point::t, i, j);
            original && !topology.is_original(i, j))
          visit(i, j, get_edge_column(i, j), get_edge_column(original->i, original->j));
  }

  /// A mesh converted for NEMO 4.2 keeps its jperio but has no halos. In that case the edge columns
  /// differ from the columns that halos would duplicate.
  bool detect_halos() {
    const Topology& with_halos = mesh_.topology;
    Topology without_halos = with_halos;
    without_halos.has_halos = false;
    std::size_t pair_count = 0, distinct_count = 0;
    for_each_duplicate(
        with_halos, [&](int i, int j, const MeshColumn& column, const MeshColumn& original) {
          if (!without_halos.is_original(i, j) || column.bottom + original.bottom == 0) return;
          ++pair_count;
          const bool is_distinct = mesh_.is_plane
                                       ? column.bottom != 0 && column.bottom != original.bottom
                                       : !is_same_position(column, original, 1);
          if (is_distinct) ++distinct_count;
        });
    // The idealised meshes of NEMO 4.0 extrapolate their coordinates into the halos, and store
    // jpiglo.
    const auto width = find_variable("jpiglo");
    return 2 * distinct_count <= pair_count ||
           (width && width->read_all().front() == with_halos.nx);
  }

  static bool is_same_position(const MeshColumn& column, const MeshColumn& other,
                               double latitude_sign) {
    constexpr double tolerance_degrees = 1e-3;
    return std::abs(std::remainder(column.get_centre().lon - other.get_centre().lon, 360)) +
               std::abs(column.get_centre().lat - latitude_sign * other.get_centre().lat) <
           tolerance_degrees;
  }

  void decode_jperio(double code) {
    Topology& topology = mesh_.topology;
    topology.periodic_x = code == 1 || code == 4 || code == 6 || code == 7;
    topology.periodic_y = code == 2 || code == 7;
    if (code >= 3 && code <= 6) topology.fold = code < 5 ? Fold::t_pivot : Fold::f_pivot;
    topology.has_halos = code >= 1 && code <= 7;
    if (topology.has_halos || code == 0) return;
    topology.is_mirrored = true;
    if (!is_consistent_topology(topology))
      throw InputError(fmt::format(
          "jperio: expected a NEMO boundary code from 0 to 7, got {}; set mesh.topology", code));
  }

  /// Infers the topology from the coordinates, since files before NEMO 4.0 do not store it.
  void infer_topology() {
    Topology& topology = mesh_.topology;
    if (mesh_.is_plane || topology.nx < 4 || topology.ny < 4) return;
    const auto try_topology = [&](const Topology& candidate) {
      if (is_consistent_topology(candidate)) topology = candidate;
    };
    try_topology({topology.nx, topology.ny, true, false, Fold::none, true});
    for (const Fold fold : {Fold::t_pivot, Fold::f_pivot})
      if (topology.nx % 2 == 0 && topology.fold == Fold::none)
        try_topology({topology.nx, topology.ny, topology.periodic_x, false, fold, true});
    if (topology.fold == Fold::none)
      try_topology({topology.nx, topology.ny, topology.periodic_x, false, Fold::none,
                    topology.has_halos, true});
  }

  /// Whether `candidate` identifies more wet columns as duplicates than the current topology does,
  /// and each duplicate has the position and depth of its original.
  bool is_consistent_topology(const Topology& candidate) {
    bool adds_duplicates = &candidate == &mesh_.topology;
    bool is_consistent = true;
    for_each_duplicate(candidate, [&](int i, int j, const MeshColumn& column,
                                      const MeshColumn& original) {
      if (column.bottom == 0) return;
      is_consistent = is_consistent && column.bottom == original.bottom &&
                      is_same_position(column, original, candidate.is_mirrored && j == 0 ? -1 : 1);
      adds_duplicates = adds_duplicates || mesh_.topology.is_original(i, j);
    });
    return is_consistent && adds_duplicates;
  }

  const std::vector<std::filesystem::path>& files_;
  const io::Dataset& dataset_;
  bool applies_metadata_;
  const CentreReader& read_centres_;
  Mesh& mesh_;
  std::vector<MeshRegion> edges_; ///< read on first use
};

} // namespace

void read_nemo_topology(const std::vector<std::filesystem::path>& files, const io::Dataset& dataset,
                        bool applies_metadata, const CentreReader& read_centres, Mesh& mesh) {
  TopologyReader(files, dataset, applies_metadata, read_centres, mesh).read_topology();
}

} // namespace barocline::ocean
