#pragma once
// Rayleigh's kinds of output. In a converted case, each is a stream with the name of its directory,
// and all but the last are a reduction with the name of its namelist prefix.

#include <barocline/config/case.hpp>

#include <array>

namespace barocline::shell::rayleigh {

enum class Layout : std::uint8_t {
  volume_means,
  sphere_moments,
  zonal_means,
  spheres,
  equator,
  meridians,
  probes,
  spectra,
  modes,
  volumes
};

struct OutputKind {
  Layout layout;
  const char *prefix, *directory, *reduction_type;

  /// The suffixes that the statistics of a quantity have after its name and the prefix.
  std::vector<std::string> list_part_suffixes() const;
  /// The name of the variable of `code` in the stream, without a part's suffix.
  std::string get_variable_name(int code) const;
};

inline constexpr std::array<OutputKind, 10> output_kinds{
    {{Layout::volume_means, "globalavg", "G_Avgs", "volume-mean"},
     {Layout::sphere_moments, "shellavg", "Shell_Avgs", "moments"},
     {Layout::zonal_means, "azavg", "AZ_Avgs", "zonal-mean"},
     {Layout::spheres, "shellslice", "Shell_Slices", "points"},
     {Layout::equator, "equatorial", "Equatorial_Slices", "points"},
     {Layout::meridians, "meridional", "Meridional_Slices", "points"},
     {Layout::probes, "point_probe", "Point_Probes", "points"},
     {Layout::spectra, "shellspectra", "Shell_Spectra", "harmonics"},
     {Layout::modes, "sph_mode", "SPH_Modes", "harmonics"},
     {Layout::volumes, "full3d", "Spherical_3D", ""}}};

/// What an export needs besides the streams.
struct ExportParameters {
  struct Directory {
    std::string name;
    int record_count; ///< per file
  };

  std::int64_t first_iteration = 1;
  std::vector<double> radii; ///< descending; empty unless the case was converted
  std::optional<int> latitude_count;
  std::vector<Directory> directories;
};

io::Schema make_export_schema();
ExportParameters parse_export_parameters(const io::Case& settings);

/// The codes that a variable of the default streams equals, with its name. `thermal_name` is
/// "temperature" or "entropy". Only the layouts of means and of volumes have their own; that of
/// volumes applies to their sections too.
std::map<int, std::string> list_default_variables(Layout layout, const std::string& thermal_name);

} // namespace barocline::shell::rayleigh
