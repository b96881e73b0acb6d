// Reads NEMO's mesh_mask and domain_cfg files, version 3.4 and later, and OGSTM's meshmask.

#include <barocline/models/ocean/mesh/nemo.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/row_bands.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/mesh/nemo_columns.hpp>
#include <barocline/models/ocean/mesh/nemo_topology.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::ocean {
namespace {

using Names = std::vector<std::string>;

const Names mesh_variables =
    io::split("e1t e2t e1u e2u e1v e2v glamt gphit glamu gphiu glamv gphiv tmask umask vmask "
              "mbathy misf top_level bottom_level jperio jpiglo "
              "e3t_0 e3t e3t_1d e3t_ps e3u_0 e3u e3v_0 e3v e3w_0 e3w e3w_1d gdept_0 gdept gdept_1d",
              " ");

/// Converts lengths to metres, and longitudes and latitudes in radians to degrees.
io::RecordData convert_mesh_units(io::RecordData data) {
  if (data.name.starts_with('e') || data.name.starts_with("gdep")) data.convert_to({.unit = "m"});
  else if (data.metadata->units.starts_with("rad")) data.convert_to({.unit = "degree"});
  return data;
}

class MeshReader {
public:
  MeshReader(const std::vector<std::filesystem::path>& files, bool applies_metadata, Mesh& mesh)
      : files_(files), dataset_(files, mesh_variables, applies_metadata),
        applies_metadata_(applies_metadata), mesh_(mesh) {
    if (!files.empty())
      mesh_.name += fmt::format(" in {}{}", files.front().string(),
                                files.size() > 1 ? " and the other files" : "");
  }

  /// Sets up the mesh, except for the source of its columns, which it returns.
  NemoColumns read_mesh(bool needs_topology) && {
    const io::RecordData widths = require_variable(find_first_variable({"e1t"}), "e1t");
    mesh_.topology = {widths.cells.x, widths.cells.y};
    const Names thickness{"e3t_0", "e3t", "e3t_1d", "e3t_ps"};
    for (const std::string& name : thickness)
      if (const auto data = find_first_variable({name}))
        mesh_.nz = std::max(mesh_.nz, data->cells.z);
    require_variable(find_first_variable(thickness), "e3t_0 or e3t_1d");
    check_mesh_size(mesh_.get_shape());
    find_points();
    find_wet_levels();
    read_levels();
    for (const std::optional<io::RecordData>& mask : {mesh_.umask, mesh_.vmask})
      if (mask && !mask->has_valid_value())
        throw InputError(mask->get_label() + ": expected a mask, got only missing values");
    if (needs_topology)
      read_nemo_topology(
          files_, dataset_, applies_metadata_, [&](const Box& box) { return read_centres(box); },
          mesh_);
    return std::move(columns_);
  }

private:
  io::RecordData require_variable(std::optional<io::RecordData> data,
                                  const std::string& variable_name) const {
    if (!data)
      throw InputError(
          fmt::format("{}: expected a variable {}, got none", mesh_.name, variable_name));
    return std::move(*data);
  }

  std::optional<io::RecordData> find_first_variable(const Names& names) const {
    const std::vector<io::Record> records = dataset_.find_records(names);
    return records.empty() ? std::nullopt : std::optional(records.front().data);
  }

  /// Selects by shape, because one name is a 1-D profile or a 3-D field depending on the NEMO
  /// version.
  std::optional<io::RecordData> find_variable(const Names& names, Index3 cells) const {
    for (const std::string& name : names)
      for (const io::Record& record : dataset_.find_records({name})) {
        const Index3 found = record.data.cells;
        if (found == cells) return convert_mesh_units(record.data);
        // No NEMO version has a 2-D e3t_0 or other *_0 variable, so that shape is an error.
        const bool is_valid_2d = found == get_horizontal_shape() && !name.ends_with("_0");
        if (found != mesh_.get_shape() && !is_valid_2d && found != Index3{1, 1, mesh_.nz})
          throw InputError(fmt::format("{}: expected the mesh shape {} x {} x {}, got {} x {} x {}",
                                       record.data.get_label(), mesh_.topology.nx,
                                       mesh_.topology.ny, mesh_.nz, found.x, found.y, found.z));
      }
    return {};
  }
  Index3 get_horizontal_shape() const { return {mesh_.topology.nx, mesh_.topology.ny, 1}; }
  std::vector<double> read_values(const Names& names, Index3 cells) const {
    const auto data = find_variable(names, cells);
    return data ? data->read_all() : std::vector<double>{};
  }

  void find_points() {
    const Index3 shape = get_horizontal_shape();
    for (std::size_t n = 0; n < columns_.points.size(); ++n) {
      const std::string point(1, "tuv"[n]);
      columns_.points.at(n) = {
          find_variable({"glam" + point, "glamt"}, shape),
          find_variable({"gphi" + point, "gphit"}, shape),
          require_variable(find_variable({"e1" + point}, shape), "e1" + point),
          require_variable(find_variable({"e2" + point}, shape), "e2" + point)};
    }
    mesh_.is_plane = !columns_.points.front().lon || !columns_.points.front().lat;
  }

  void find_wet_levels() {
    // NEMO 4.2 also writes mbathy on land, so tmask takes precedence.
    columns_.mask = find_variable({"tmask"}, mesh_.get_shape());
    if (columns_.mask) return;
    columns_.bottom_level =
        require_variable(find_variable({"bottom_level", "mbathy"}, get_horizontal_shape()),
                         "tmask, bottom_level or mbathy");
    columns_.top_level = find_variable({"top_level", "misf"}, get_horizontal_shape());
  }

  /// Returns the T points and the wet levels of `box`.
  MeshRegion read_centres(const Box& box) const {
    MeshRegion region(mesh_, box);
    columns_.read_points(region, Point::t);
    columns_.read_wet_levels(region);
    return region;
  }

  void read_levels() {
    const Index3 all = mesh_.get_shape();
    const Index3 profile{1, 1, mesh_.nz};
    mesh_.e3t = find_variable({"e3t_0", "e3t", "e3t_ps"}, all);
    mesh_.e3u = find_variable({"e3u_0", "e3u"}, all);
    mesh_.e3v = find_variable({"e3v_0", "e3v"}, all);
    mesh_.e3w = find_variable({"e3w_0", "e3w"}, all);
    mesh_.gdept = find_variable({"gdept_0", "gdept"}, all);
    mesh_.umask = find_variable({"umask"}, all);
    mesh_.vmask = find_variable({"vmask"}, all);
    std::vector<double>& thickness = mesh_.level_thickness =
        read_values({"e3t_1d", "e3t_0", "e3t"}, profile);
    std::vector<double>& spacing = mesh_.level_spacing =
        read_values({"e3w_1d", "e3w_0", "e3w"}, profile);
    std::vector<double>& depth = mesh_.level_depth =
        read_values({"gdept_1d", "gdept_0", "gdept"}, profile);
    mesh_.has_reference_levels = !thickness.empty() || !depth.empty();
    if (thickness.empty()) thickness = compute_max_thicknesses();
    const bool is_spacing_missing = spacing.empty();
    const bool is_depth_missing = depth.empty();
    for (int k = 0; k < mesh_.nz; ++k) {
      if (is_spacing_missing) spacing.push_back((thickness[k] + thickness[std::max(0, k - 1)]) / 2);
      if (is_depth_missing) depth.push_back(k == 0 ? spacing[0] / 2 : depth.back() + spacing[k]);
    }
    if (!mesh_.e3t) columns_.last_thickness = find_variable({"e3t_ps"}, get_horizontal_shape());
    mesh_.has_partial_steps = columns_.last_thickness.has_value();
  }

  std::vector<double> compute_max_thicknesses() const {
    const io::RecordData data = require_variable(mesh_.e3t, "e3t_0 or e3t_1d");
    std::vector<double> max_thicknesses(mesh_.nz);
    std::mutex mutex;
    const auto scan_band = [&](const Box& band) {
      const MeshRegion centres = read_centres(band);
      data.visit_blocks({band.start, {band.cells.x, band.cells.y, mesh_.nz}},
                        mesh_.get_thread_count(), [&](const io::ValueBlock& block) {
                          const Index3 start = block.box.start, end = start + block.box.cells;
                          std::vector<double> row(block.box.cells.x);
                          for (int k = start.z; k < end.z; ++k) {
                            double max_thickness = 0;
                            for (int j = start.y; j < end.y; ++j) {
                              block.decode_row(j, k, row.data());
                              for (int i = start.x; i < end.x; ++i)
                                if (const MeshColumn& column = centres.get_column(i, j);
                                    k >= column.top && k < column.bottom)
                                  max_thickness = std::max(max_thickness, row[i - start.x]);
                            }
                            const std::scoped_lock lock(mutex);
                            max_thicknesses[k] = std::max(max_thicknesses[k], max_thickness);
                          }
                        });
    };
    parallel::Communicator& ranks = mesh_.get_ranks();
    ranks.together([&] {
      std::ranges::for_each(
          exec::split_into_row_bands(get_rank_rows(mesh_.get_horizontal_box(), ranks),
                                     Mesh::columns_per_band),
          scan_band);
    });
    ranks.all_reduce(max_thicknesses, parallel::ReduceOp::max);
    for (int k = 0; k < mesh_.nz; ++k)
      if (max_thicknesses[k] == 0) max_thicknesses[k] = k > 0 ? max_thicknesses[k - 1] : 1;
    return max_thicknesses;
  }

  std::vector<std::filesystem::path> files_;
  io::Dataset dataset_;
  bool applies_metadata_;
  Mesh& mesh_;
  NemoColumns columns_;
};

} // namespace

void read_nemo_mesh(const std::vector<std::filesystem::path>& files, bool applies_metadata,
                    bool needs_topology, Mesh& mesh) {
  const auto columns = std::make_shared<const NemoColumns>(
      MeshReader(files, applies_metadata, mesh).read_mesh(needs_topology));
  mesh.read_points = std::bind_front(&NemoColumns::read_points, columns);
  mesh.read_wet_levels = std::bind_front(&NemoColumns::read_wet_levels, columns);
}

} // namespace barocline::ocean
