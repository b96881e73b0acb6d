#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string_view>

namespace barocline::io {

/// The contents of the files embedded in the program, by their path in the source tree.
const std::map<std::string_view, std::string_view>& get_embedded_files();

/// A case refers to an embedded file by this prefix followed by its path.
inline constexpr std::string_view built_in_prefix = "built-in:";

inline bool is_built_in(const std::filesystem::path& path) {
  return path.native().starts_with(built_in_prefix);
}

inline std::optional<std::string_view> find_built_in(const std::filesystem::path& path) {
  if (!is_built_in(path)) return {};
  const auto found = get_embedded_files().find(path.native().substr(built_in_prefix.size()));
  return found == get_embedded_files().end() ? std::nullopt : std::optional(found->second);
}

} // namespace barocline::io
