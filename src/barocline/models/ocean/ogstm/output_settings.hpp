#pragma once
// Translates the settings of OGSTM's time means into output streams, from which `export_files`
// writes OGSTM's files.

#include <barocline/models/ocean/ogstm/conversion.hpp>

namespace barocline::ocean::ogstm {

/// OGSTM's two sets of time means, in the order of 1.aveTimes and 2.aveTimes.
inline constexpr std::array mean_directories{"AVE_FREQ_1", "AVE_FREQ_2"};

/// OGSTM's name of each physical field, and the diagnostic that has it.
inline constexpr std::array<std::pair<std::string_view, std::string_view>, 9> physical_fields{
    {{"vosaline", "forcing_salinity"},
     {"votemper", "forcing_temperature"},
     {"sowindsp", "forcing_wind"},
     {"soshfldo", "forcing_light"},
     {"votkeavt", "forcing_diffusivity"},
     {"vozocrtx", "u_face"},
     {"vomecrty", "v_face"},
     {"vovecrtz", "w_face"},
     {"e3t", "cell_thickness"}}};

/// The 2-D fields that OGSTM writes without ever setting them.
inline constexpr std::array zero_field_names{"sowaflcd", "totsysc", "totsysn", "totsysp",
                                             "totsyss"};

/// The keys ogstm.means_directory and ogstm.zero_fields.
io::Schema make_export_keys();

/// `times` has the dates of each set of means after the start, and `end_time` is that of the run,
/// all in s from the start.
void translate_means(Conversion& conversion, std::array<std::vector<double>, 2> times,
                     double end_time);

} // namespace barocline::ocean::ogstm
