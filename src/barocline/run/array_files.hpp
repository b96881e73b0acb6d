#pragma once
// The copies of a case's array files in the output directory; see config/array_files.hpp.

#include <barocline/config/case.hpp>

namespace barocline::run {

/// Copies each array file of `settings` that `output_directory` lacks, atomically.
void copy_array_files(const io::Case& settings, const std::filesystem::path& output_directory);

/// Removes the array files in `output_directory` that `settings` does not refer to.
void remove_unused_array_files(const io::Case& settings,
                               const std::filesystem::path& output_directory);

} // namespace barocline::run
