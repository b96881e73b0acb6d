#pragma once
// Distinguishes Barocline's files from a user's files of the same name. Each function follows
// symbolic links, and treats a missing or unreadable file as not Barocline's.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace barocline::run {

bool is_record_file(const std::filesystem::path& path);

/// The sorted names of the user-defined streams that have a record file in `directory`. A renamed
/// copy of such a file is not included.
std::vector<std::string> list_user_streams(const std::filesystem::path& directory);

/// Also true for a truncated or damaged checkpoint, if the start of its header is intact.
bool is_checkpoint_file(const std::filesystem::path& path);

/// "finished", "stopped" or "failed", if the file is a run's summary.json.
std::optional<std::string> read_summary_status(const std::filesystem::path& path);

} // namespace barocline::run
