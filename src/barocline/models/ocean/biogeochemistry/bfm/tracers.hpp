#pragma once
// The indices of BFM's tracers, in OGSTM's order. Carbon and chlorophyll are in mg/m3, and all
// other tracers in mmol/m3.

namespace barocline::ocean::bfm {

namespace tracer {
inline constexpr int oxygen = 0, phosphate = 1, nitrate = 2, ammonium = 3, dinitrogen = 4,
                     silicate = 5, reduction_equivalents = 6;
/// Carbon tracers; `get_carbon_tracer` gives those of all living groups.
inline constexpr int bacteria = 7, diatoms = 10, flagellates = 15, carnivorous_mesozooplankton = 27,
                     labile_matter = 39, detritus = 44;
inline constexpr int diatom_silicon = 14, semilabile_carbon = 42, semirefractory_carbon = 43,
                     detritus_silicon = 47, inorganic_carbon = 48, alkalinity = 49, calcite = 50;
inline constexpr int count = 51;
} // namespace tracer

/// The offset of a tracer from the carbon tracer of its group.
struct Constituent {
  static constexpr int nitrogen = 1, phosphorus = 2, chlorophyll = 3;
};

/// The living groups are numbered in the order of their tracers: the bacteria B1, the phytoplankton
/// P1 to P4, the mesozooplankton Z3 and Z4, and the microzooplankton Z5 and Z6.
inline constexpr int phytoplankton_count = 4, mesozooplankton_count = 2, microzooplankton_count = 2,
                     zooplankton_count = mesozooplankton_count + microzooplankton_count;
inline constexpr int bacteria_group = 0, first_phytoplankton_group = 1,
                     first_zooplankton_group = first_phytoplankton_group + phytoplankton_count,
                     first_microzooplankton_group = first_zooplankton_group + mesozooplankton_count,
                     group_count = first_zooplankton_group + zooplankton_count;

/// Returns the index of the carbon tracer of a living group.
constexpr int get_carbon_tracer(int group) {
  if (group == bacteria_group) return tracer::bacteria;
  if (group == first_phytoplankton_group) return tracer::diatoms;
  if (group < first_zooplankton_group)
    return tracer::flagellates + 4 * (group - first_phytoplankton_group - 1);
  return tracer::carnivorous_mesozooplankton + 3 * (group - first_zooplankton_group);
}

/// The mass of carbon in mg/mmol, as BFM rounds it.
inline constexpr double carbon_molar_mass = 12;

} // namespace barocline::ocean::bfm
