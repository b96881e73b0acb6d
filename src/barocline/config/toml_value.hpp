#pragma once
// Converts one TOML node to the value of a key. Private to config/, since it includes toml++.

#include <barocline/config/schema.hpp>

#include <array>
#include <filesystem>
#include <toml++/toml.h>
#include <utility>

namespace barocline::io {

/// The entries of `InputOptions` that are strings, by their names in TOML.
inline constexpr std::array<std::pair<std::string_view, std::string InputOptions::*>, 4>
    text_input_options{{{"units", &InputOptions::units},
                        {"coordinate", &InputOptions::coordinate},
                        {"interpolation", &InputOptions::interpolation},
                        {"missing", &InputOptions::missing}}};

/// Returns the validated value. Relative paths start at `directory`. Throws InputError.
Value parse_toml_value(const Key& key, const toml::node& node,
                       const std::filesystem::path& directory);

} // namespace barocline::io
