// Translates OGSTM's coupling of BFM. physical_forcing.cpp has the fields that come from FORCINGS.

#include <barocline/core/file_glob.hpp>
#include <barocline/io/input/dataset.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/variables.hpp>
#include <barocline/models/ocean/ogstm/conversion.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::ocean::ogstm {
namespace {

/// OGSTM passes the tracers to BFM by position.
void require_bfm_tracers(const std::vector<std::string>& tracers) {
  const std::vector<TracerSpec> expected = bfm::list_tracers();
  if (tracers.size() != expected.size()) {
    std::vector<std::string> others = tracers;
    std::erase_if(others, [&](const std::string& name) {
      return std::ranges::contains(expected, name, &TracerSpec::name);
    });
    throw InputError(
        fmt::format("namelist.passivetrc: expected the {} tracers of BFM's preset OGS_PELAGIC, got "
                    "{} tracers{}",
                    expected.size(), tracers.size(),
                    others.empty() ? "" : fmt::format(", including {}", fmt::join(others, ", "))));
  }
  for (std::size_t index = 0; index < tracers.size(); ++index)
    if (tracers[index] != expected[index].name)
      throw InputError(fmt::format("namelist.passivetrc: ctrcnm({}): expected {}, got {}",
                                   index + 1, expected[index].name, tracers[index]));
}

void require_supported_biology(Conversion& conversion) {
  require_bfm_tracers(conversion.tracers);
  if (conversion.release >= Release::v4_6_2)
    throw InputError(fmt::format("lbfm: expected a release of OGSTM before 4.6, got {}, whose "
                                 "spectral light model is not implemented",
                                 format_release(conversion.release)));
  // With the linear equations of state, OGSTM passes BFM an undefined density.
  if (const int scheme = conversion.find_setting<int>("nameos", "neos").value_or(0); scheme != 0)
    conversion.init.get_group("nameos").reject("neos", fmt::format("expected 0, got {}", scheme));
  std::ignore = bfm::Namelists(conversion.directory);
}

/// OGSTM measures the depth factor of R3c from the mesh's last level, and closes the sea floor in
/// the level above it.
void translate_last_level(Conversion& conversion) {
  const std::filesystem::path file = conversion.directory / "meshmask.nc";
  const auto records = io::Dataset({file}, {"gdept"}, false).find_records({"gdept"});
  if (records.empty()) throw InputError(file.string() + ": expected a variable gdept, got none");
  const io::RecordData& data = records.front().data;
  std::vector<double> depths;
  data.read_box({{0, 0, data.cells.z - 1}, {data.cells.x, data.cells.y, 1}}, depths);
  conversion.set_key(
      "biology.bfm.chemistry.semirefractory_decay_depth",
      std::ranges::fold_left(depths, 0.0, [](double a, double b) { return std::fmax(a, b); }));
  conversion.set_key("biology.bfm.ogstm_level_count", std::int64_t{data.cells.z});
}

} // namespace

void translate_biology(Conversion& conversion) {
  try {
    require_supported_biology(conversion);
  } catch (const InputError& error) {
    conversion.missing.insert("bfm");
    throw InputError(fmt::format("{}. To run the transport without the biology, add --set "
                                 "ogstm.drop=bfm",
                                 error.what()));
  }
  conversion.set_key("biology.model", "bfm");
  conversion.set_key("biology.bfm.namelists", ".");
  conversion.set_key("biology.bfm.ogstm_floor", conversion.is_enabled("lsnu"));
  for (const auto& [key, setting, fallback] : {std::tuple{"detritus", "vsed", 3.0},
                                               {"calcite", "vsedo5c", 30.0},
                                               {"bottom_flux", "bottom_flux", 0.0}}) {
    conversion.set_key(fmt::format("biology.bfm.sinking.{}", key),
                       conversion.find_setting<double>("natnum", setting).value_or(fallback));
    conversion.not_needed.erase(setting);
  }
  conversion.not_needed.erase("nameos");
  conversion.set_file_variable("biology.bfm.extinction", "KEXT/KextF_{../kextTimes}.nc",
                               "kextfact");
  conversion.set_file_variable("biology.bfm.co2_air", "BC/CO2_{../carbonTimes}.nc", "CO2");
  conversion.set_file_variable("biology.bfm.mask", "bfmmask.nc", "bfmmask");
  translate_biology_forcing(conversion);
  translate_last_level(conversion);
}

} // namespace barocline::ocean::ogstm
