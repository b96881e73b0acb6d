#include <barocline/models/ocean/mesh/roms_levels.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/row_bands.hpp>
#include <barocline/models/ocean/mesh/face_average.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::ocean {
namespace {

/// The first of `names` that is a variable or a global attribute; CROCO writes either.
std::vector<double> find_parameter(const io::NetcdfFile& file,
                                   const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (const auto id = file.find_variable(name)) return file.decode_all(*id);
    if (file.has_attribute(io::NetcdfFile::global, name))
      return file.get_numbers_attribute(io::NetcdfFile::global, name);
  }
  return {};
}

/// The terrain-following coordinate, with the top level first.
class SCoordinate {
public:
  explicit SCoordinate(const io::NetcdfFile& file)
      : centres_(read_curve(file, {"sc_r", "s_rho"}, {"Cs_r", "Cs_rho"})),
        faces_(read_curve(file, {"sc_w", "s_w"}, {"Cs_w"})),
        critical_depth_(require_parameter(file, {"hc"}).front()) {
    const std::vector<double> transform = find_parameter(file, {"Vtransform"});
    const bool is_new = file.find_text(io::NetcdfFile::global, "VertCoordType") == "NEW";
    transform_ = transform.empty() ? (is_new ? 2 : 1) : transform.front();
    if (transform_ != 1 && transform_ != 2)
      throw InputError(fmt::format("Vtransform in {}: expected 1 or 2, got {}",
                                   file.path().string(), transform_));
    if (faces_.size() != centres_.size() + 1 || !(std::abs(faces_.front().stretching) < 1e-5) ||
        !(std::abs(faces_.back().stretching + 1) < 1e-5))
      throw InputError(fmt::format(
          "Cs_w in {}: expected {} values from -1 to 0, for all levels of the model, got {} from "
          "{:g} to {:g}",
          file.path().string(), centres_.size() + 1, faces_.size(), faces_.back().stretching,
          faces_.front().stretching));
  }

  int get_level_count() const { return static_cast<int>(centres_.size()); }
  // The functions below take the depth of the sea floor `h` and the level `k`, and return metres.
  double compute_centre_depth(double h, int k) const { return compute_depth(h, centres_[k]); }
  double compute_thickness(double h, int k) const {
    return compute_depth(h, faces_[k + 1]) - compute_depth(h, faces_[k]);
  }
  double compute_centre_spacing(double h, int k) const {
    return compute_centre_depth(h, k) - (k > 0 ? compute_centre_depth(h, k - 1) : 0);
  }

private:
  struct Level {
    double s, stretching;
  };

  static std::vector<double> require_parameter(const io::NetcdfFile& file,
                                               const std::vector<std::string>& names) {
    std::vector<double> values = find_parameter(file, names);
    if (values.empty())
      throw InputError(fmt::format("{}: expected a variable or attribute {}, got none",
                                   file.path().string(), fmt::join(names, " or ")));
    return values;
  }

  static std::vector<Level> read_curve(const io::NetcdfFile& file,
                                       const std::vector<std::string>& s_names,
                                       const std::vector<std::string>& stretching_names) {
    const std::vector<double> s = require_parameter(file, s_names);
    const std::vector<double> stretching = require_parameter(file, stretching_names);
    if (s.size() != stretching.size())
      throw InputError(fmt::format("{} in {}: expected {} values, as {} has, got {}",
                                   stretching_names.front(), file.path().string(), s.size(),
                                   s_names.back(), stretching.size()));
    std::vector<Level> levels;
    for (std::size_t k = s.size(); k-- > 0;) levels.push_back({s[k], stretching[k]});
    return levels;
  }

  double compute_depth(double h, Level level) const {
    const double hc = critical_depth_;
    return transform_ == 1 ? -(hc * level.s + (h - hc) * level.stretching)
                           : -h * (hc * level.s + h * level.stretching) / (hc + h);
  }

  std::vector<Level> centres_, faces_;
  double critical_depth_; ///< hc, in m
  double transform_ = 1;
};

using LevelMetric = double (SCoordinate::*)(double h, int k) const;

io::RecordData make_level_field(const SCoordinate& levels, LevelMetric metric,
                                const io::RecordData& floor_depth) {
  io::RecordData field = floor_depth;
  field.cells.z = levels.get_level_count();
  field.conversion = {};
  field.compute_box = [=](const Box& box, std::vector<double>& values, int thread_count) {
    std::vector<double> depths;
    floor_depth.read_box({{box.start.x, box.start.y, 0}, {box.cells.x, box.cells.y, 1}}, depths);
    values.resize(box.size());
#pragma omp parallel for num_threads(thread_count)
    for (int k = 0; k < box.cells.z; ++k)
      for (std::size_t n = 0; n < depths.size(); ++n)
        values[k * depths.size() + n] = (levels.*metric)(depths[n], box.start.z + k);
  };
  return field;
}

double find_max_value(const io::RecordData& data) {
  double max_value = -HUGE_VAL;
  std::vector<double> values;
  for (const Box& band : exec::split_into_row_bands({{}, data.cells})) {
    data.read_box(band, values);
    for (const double value : values) max_value = std::max(max_value, value);
  }
  return max_value;
}

} // namespace

void read_roms_levels(const io::NetcdfFile& file, const io::RecordData& floor_depth, Mesh& mesh) {
  const SCoordinate levels(file);
  mesh.nz = levels.get_level_count();
  check_mesh_size(mesh.get_shape());
  mesh.floor_depth = floor_depth;
  mesh.gdept = make_level_field(levels, &SCoordinate::compute_centre_depth, floor_depth);
  mesh.e3w = make_level_field(levels, &SCoordinate::compute_centre_spacing, floor_depth);
  const io::RecordData thickness =
      make_level_field(levels, &SCoordinate::compute_thickness, floor_depth);
  mesh.e3t = thickness;
  mesh.e3u = average_to_faces(thickness, Axis::x, 1);
  mesh.e3v = average_to_faces(thickness, Axis::y, 1);
  // The reference levels are those of the deepest column.
  const double max_depth = find_max_value(floor_depth);
  for (int k = 0; k < mesh.nz; ++k) {
    mesh.level_depth.push_back(levels.compute_centre_depth(max_depth, k));
    mesh.level_thickness.push_back(levels.compute_thickness(max_depth, k));
    mesh.level_spacing.push_back(levels.compute_centre_spacing(max_depth, k));
  }
}

} // namespace barocline::ocean
