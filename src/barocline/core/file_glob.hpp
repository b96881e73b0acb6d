#pragma once
// Glob patterns and lists of file names.

#include <filesystem>
#include <vector>

namespace barocline::io {

/// Whether `path` contains `*`, `?`, `[]` or `{}`, and is not itself an existing file.
bool is_glob_pattern(const std::string& path);

/// Whether `pattern` contains `{LIST}` in its last component.
bool has_name_list(const std::string& pattern);

/// The lines of the file at `path`, without empty lines, quotes, or a leading line count.
std::vector<std::string> read_name_list(const std::filesystem::path& path);

/// The sorted, distinct files that match `patterns`. `*`, `?` and `[]` are shell wildcards.
/// `{LIST}` expands to each line of the file LIST, whose path is relative to the directory of the
/// braces. Throws InputError if a pattern matches nothing, or a listed file is missing.
std::vector<std::filesystem::path> find_files(const std::vector<std::string>& patterns);

} // namespace barocline::io
