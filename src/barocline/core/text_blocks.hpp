#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace barocline::io {

/// Like `read_text_file`, but passes the text to `consume_block` in consecutive blocks of bounded
/// size.
void read_text_blocks(const std::filesystem::path& path, std::size_t max_bytes,
                      const std::function<void(std::string_view)>& consume_block);

} // namespace barocline::io
