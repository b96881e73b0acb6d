#pragma once

#include <string>

namespace barocline::cli {

/// The reference page of all keys, in Markdown, with a section for each model and TOML table.
std::string format_key_reference_page();

} // namespace barocline::cli
