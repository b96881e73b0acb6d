#pragma once
// The migration of checkpoint format 1, which versions 0.5.0 and 0.6.0 wrote.

#include <barocline/config/case.hpp>
#include <barocline/io/checkpoint/checkpoint.hpp>

namespace barocline::io {

/// Converts the header and the entries of the format-1 checkpoint at `path` to format 2, in memory.
/// On entry, `locations` has each variable under its stored name. Throws InputError if a variable
/// that is stored by position does not match `declarations`.
void migrate_format_1(const std::filesystem::path& path, const RestartDeclarations& declarations,
                      CheckpointHeader& header, std::map<std::string, EntryLocation>& locations);

/// Converts the input checksums among the `stored` header numbers, so that they compare with the
/// `current` ones of `settings`. It reads the input files.
void migrate_format_1_input_checksums(const Case& settings,
                                      const std::map<std::string, double>& current,
                                      std::map<std::string, double>& stored);

} // namespace barocline::io
