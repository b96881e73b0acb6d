#pragma once

#include <barocline/config/case.hpp>
#include <barocline/io/input/dataset.hpp>

namespace barocline::ocean {

/// Whether the key is a component of the flow, and the variable is a volume transport.
bool is_volume_transport(const std::string& key, const io::RecordData& data);

/// The unit in which the model uses the key's value, unless that is a volume transport. `variable`
/// names the tracer for a key of `held`.
io::ExpectedUnit get_field_unit(const io::Case& settings, const std::string& key,
                                const std::string& variable = "");

/// Sets each record's conversion to the unit in which the model uses the key. With
/// `assumes_density`, an amount per mass of sea water is converted to one per volume. Throws
/// InputError.
void convert_units(std::vector<io::Record>& records, const io::Case& settings,
                   const std::string& key, bool assumes_density);

} // namespace barocline::ocean
