#pragma once
// The keys biology.bfm.*, and the parameters that result from them and from the namelists.

#include <barocline/config/case.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/namelists.hpp>

namespace barocline::ocean::bfm {

struct Config {
  std::optional<Namelists> namelists;
  Parameters<double> parameters{};

  bool has_floor = true; ///< whether OGSTM's coupling replaces values <= 0
};

io::Schema make_schema();

/// A key that is set overrides the namelists, which override the preset. Throws InputError.
Config parse_config(const io::Case& settings);

} // namespace barocline::ocean::bfm
