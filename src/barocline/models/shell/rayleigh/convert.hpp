#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace barocline::shell::rayleigh {

/// Converts a `main_input` file with contents `text`, or a directory that contains one, to TOML.
/// Returns nullopt for any other `path`. Throws InputError.
std::optional<std::string> convert_main_input(const std::filesystem::path& path,
                                              const std::string& text,
                                              const std::vector<std::string>& overrides);

} // namespace barocline::shell::rayleigh
