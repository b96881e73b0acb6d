#pragma once
// The formats and units that the keys of a case require of their input files.

#include <barocline/config/case.hpp>
#include <barocline/io/netcdf/units.hpp>

namespace barocline::io {

/// Whether the extension of `path` is that of a text file with named columns, such as ".csv".
bool is_text_table(const std::filesystem::path& path);

/// False if `input.metadata` asks for fields to be read by index, without conversion.
bool applies_metadata(const Case& settings);

/// For a field of the tracer whose keys start with `prefix`, such as "tracers.dye.". `factor`
/// multiplies the tracer's unit, and is empty for the tracer's value itself.
ExpectedUnit get_tracer_unit(const Case& settings, const std::string& prefix, std::string factor);

/// From `Key::unit`. The keys of a tracer are also scaled by the tracer's `unit`.
ExpectedUnit get_expected_unit(const Case& settings, const std::string& key);

} // namespace barocline::io
