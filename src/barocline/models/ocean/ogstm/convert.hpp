#pragma once

#include <barocline/config/case.hpp>

#include <functional>

namespace barocline::ocean::ogstm {

/// Converts the OGSTM run directory `path`, or its namelist.init, to TOML. Returns nullopt for any
/// other `path`. If `overrides` drop bfm, the case has only the transport. Throws InputError.
std::optional<std::string> convert_run_directory(const std::filesystem::path& path,
                                                 const std::string& text,
                                                 const std::vector<std::string>& overrides);

/// Calls `set_up`. Throws one InputError with its error, any physics that the case lacks and the
/// user has not dropped, and all missing input files of a converted case.
void report_all_problems(const io::Case& settings, const std::function<void()>& set_up);

/// Returns the log lines that list the differences between a converted case and its run directory.
std::vector<std::string> list_notes(const io::Case& settings);

} // namespace barocline::ocean::ogstm
