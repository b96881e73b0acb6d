#include <barocline/run/file_ownership.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/io/netcdf/stored_records.hpp>

#include <fstream>
#include <nlohmann/json.hpp>

namespace barocline::run {
namespace {

std::string read_first_mebibyte(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
  std::string bytes(std::size_t{1} << 20, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  return bytes;
}

} // namespace

bool is_record_file(const std::filesystem::path& path) try {
  const auto library_lock = io::NetcdfFile::lock_library();
  return std::filesystem::is_regular_file(path) &&
         io::StoredRecords(path).get_attribute("source").starts_with("Barocline");
} catch (const InputError&) {
  return false;
}

std::vector<std::string> list_user_streams(const std::filesystem::path& directory) {
  const auto library_lock = io::NetcdfFile::lock_library();
  std::vector<std::string> names;
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::directory_iterator(directory))
    if (const std::filesystem::path& path = entry.path();
        path.extension() == ".nc" && is_record_file(path) &&
        io::StoredRecords(path).get_attribute("stream") == path.stem())
      names.push_back(path.stem());
  std::ranges::sort(names);
  return names;
}

bool is_checkpoint_file(const std::filesystem::path& path) {
  const std::string header = read_first_mebibyte(path);
  return header.starts_with("CDF\x05") && header.contains("format_version") &&
         header.contains("model = \"");
}

std::optional<std::string> read_summary_status(const std::filesystem::path& path) {
  const auto summary = nlohmann::json::parse(read_first_mebibyte(path), nullptr, false);
  if (!summary.contains("cell_steps_per_second") || !summary.contains("status") ||
      !summary["status"].is_string())
    return {};
  return summary["status"].get<std::string>();
}

} // namespace barocline::run
