#include <barocline/models/ocean/ogstm/conversion.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::ocean::ogstm {
namespace {

class ForcingTranslator {
public:
  explicit ForcingTranslator(Conversion& conversion)
      : conversion_(conversion), is_monthly_(conversion.has_monthly_forcing()) {}

  void translate_flow() const {
    const bool is_release_2 = conversion_.release < Release::v3_0;
    if (conversion_.is_enabled("ladv")) {
      set_field("u", 'U', "vozocrtx");
      set_field("v", 'V', "vomecrty");
      if (conversion_.find_setting<bool>("general_io", "read_w_from_file")
              .value_or(is_release_2 && has_field('W', "vovecrtz")))
        set_field("w", 'W', "vovecrtz");
      else if (is_release_2)
        conversion_.add_difference("vovecrtz: OGSTM 2 requires it; w follows from continuity");
    }
    if (conversion_.is_enabled("is_free_surface", !is_release_2)) {
      set_field("ssh", 'T', "sossheig");
      conversion_.add_difference("is_free_surface: OGSTM loses one step's change of thickness at a "
                                 "restart; a restart here is bitwise identical");
      if (conversion_.find_setting<int>("namrun", "nsptint") == 0)
        conversion_.add_difference("nsptint = 0: with a free surface OGSTM repeats one dilution at "
                                   "every step; content is conserved here");
    }
    if (is_release_2 && has_field('T', "sowaflcd")) conversion_.missing.insert("sowaflcd");
    conversion_.set_key("forcing.correct", false);
  }

  void translate_diffusivity() const {
    if (!conversion_.is_enabled("lzdf")) {
      conversion_.add_difference("lzdf = .false.: OGSTM replaces each tracer by its tendency; only "
                                 "vertical mixing is off here");
      return conversion_.set_key("forcing.diffusivity", "0");
    }
    const bool has_mld_flag = conversion_.release >= Release::v4_6_2;
    if (conversion_.find_setting<bool>("general_io", "mld_flag").value_or(has_mld_flag)) {
      const auto get_parameter = [&](const char* name, double fallback) {
        return conversion_.find_setting<double>("general_io", name).value_or(fallback);
      };
      set_field("mixed_layer_depth", 'T', "somxl010");
      conversion_.set_key("forcing.diffusivity", get_parameter("dvbackground", 1e-7));
      conversion_.set_key("mixing.mixed_layer_diffusivity", get_parameter("dvmld", 1));
      conversion_.set_key("mixing.mixed_layer_sigma", get_parameter("sigma", 0.3));
      return;
    }
    set_field("diffusivity", 'W', "votkeavt");
    if (has_mld_flag) conversion_.set_key("mixing.deep_filter", true);
    else
      conversion_.notes.emplace_back(
          "votkeavt is used as it is (OGSTM 4.6.1 also needs mixing.deep_filter = true, and later "
          "releases need mld_flag in namelist.init)");
  }

  void translate_column_shift() const {
    if (conversion_.release < Release::v3_0) return;
    constexpr int default_shift = 222;
    const int shift =
        conversion_.find_setting<int>("general_io", "ingv_lon_shift").value_or(default_shift);
    const auto width = conversion_.find_width(format_pattern('U'), "vozocrtx");
    if (shift == 0) return;
    if (shift < 0 || (width && width != conversion_.find_width("meshmask.nc", "e1t")))
      conversion_.set_key("forcing.skip_columns", std::int64_t{shift});
    else if (width)
      conversion_.add_difference(fmt::format("ingv_lon_shift = {}: OGSTM stops, as the forcing is "
                                             "no wider than the mesh; no column is skipped here",
                                             shift));
  }

  void translate_biology_fields() const {
    set_field("temperature", 'T', "votemper");
    set_field("salinity", 'T', "vosaline");
    set_field("light", 'T', "soshfldo");
    const bool reads_stress =
        conversion_.find_setting<bool>("general_io", "ingv_files_direct_reading").value_or(true);
    conversion_.not_needed.erase("ingv_files_direct_reading");
    if (!reads_stress) return set_field("wind", 'T', "sowindsp");
    set_field("stress_x", 'U', "sozotaux");
    set_field("stress_y", 'V', "sometauy");
  }

  /// OGSTM deposits only these two tracers.
  void translate_deposition() const {
    if (!conversion_.is_enabled("latmosph", conversion_.release < Release::v3_0 &&
                                                conversion_.has_file("AtmTimes")))
      return;
    for (const std::string tracer : {"N1p", "N3n"})
      if (std::ranges::contains(conversion_.tracers, tracer))
        conversion_.set_file_variable(format_tracer_key(tracer, "surface_flux"),
                                      "BC/ATM_{../AtmTimes}.nc", "atm_" + tracer);
  }

private:
  std::string format_pattern(char grid) const {
    return is_monthly_ ? fmt::format("FORCINGS/*/*/{}{{{}}}.nc", grid,
                                     (conversion_.directory / "forcingsTimes").string())
                       : fmt::format("FORCINGS/{}{{../forcingsTimes}}.nc", grid);
  }
  bool has_field(char grid, const char* variable) const {
    return conversion_.find_width(format_pattern(grid), variable).has_value();
  }
  void set_field(const std::string& name, char grid, const char* variable) const {
    conversion_.set_file_variable("forcing." + name, format_pattern(grid), variable);
  }

  Conversion& conversion_;
  bool is_monthly_;
};

} // namespace

void translate_forcing(Conversion& conversion) {
  const ForcingTranslator translator(conversion);
  translator.translate_flow();
  translator.translate_diffusivity();
  translator.translate_column_shift();
  translator.translate_deposition();
}

void translate_biology_forcing(Conversion& conversion) {
  ForcingTranslator(conversion).translate_biology_fields();
}

} // namespace barocline::ocean::ogstm
