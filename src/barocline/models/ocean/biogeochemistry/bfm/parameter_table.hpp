#pragma once
// The table that relates each parameter of BFM to its key, its namelist entry and its default.

#include <barocline/models/ocean/biogeochemistry/bfm/table_entry.hpp>

namespace barocline::ocean::bfm {

/// The entries refer to `parameters`.
std::vector<TableEntry> make_parameter_table(Parameters<double>& parameters);

} // namespace barocline::ocean::bfm
