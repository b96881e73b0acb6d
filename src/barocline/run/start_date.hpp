#pragma once
// `time.start`, for a model whose physics does not depend on the date.

#include <barocline/config/key_origin.hpp>
#include <barocline/config/schema.hpp>
#include <barocline/io/netcdf/record_file.hpp>

namespace barocline::run {

using StartDate = io::Setting<std::optional<std::string>>;

io::Key declare_start_date();

/// The epoch of the output files. Throws InputError if the key is not a date.
io::Epoch parse_start_date(const StartDate& start_date);

} // namespace barocline::run
