#pragma once

#include <barocline/config/case.hpp>

namespace barocline::les::palm {

/// Converts the `_p3d` file `path` with contents `text` to TOML, reading the `_static` and `_topo`
/// files in its directory. Returns nullopt for any other file. Throws InputError.
std::optional<std::string> convert_p3d_file(const std::filesystem::path& path,
                                            const std::string& text,
                                            const std::vector<std::string>& overrides);

} // namespace barocline::les::palm
