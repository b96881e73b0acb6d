#pragma once

#include <barocline/config/key_origin.hpp>
#include <barocline/core/errors.hpp>

#include <optional>

namespace barocline::les {

/// Calls `read_file(path)` if `setting` has a path, and attributes any InputError to its key.
template <class ReadFile>
void read_optional_file(const io::Setting<std::optional<std::string>>& setting,
                        const ReadFile& read_file) try {
  if (const std::optional<std::string>& path = *setting) read_file(*path);
} catch (const InputError& error) {
  setting.reject(error.what());
}

} // namespace barocline::les
