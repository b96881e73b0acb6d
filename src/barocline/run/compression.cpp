#include <barocline/run/compression.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/io/netcdf/repack.hpp>
#include <barocline/run/file_ownership.hpp>
#include <barocline/run/output_directory.hpp>

#include <fmt/format.h>

namespace barocline::run {

std::vector<CompressionResult> compress_run(const std::filesystem::path& directory,
                                            const std::atomic<bool>& interrupt) {
  const RunFiles files(directory);
  const DirectoryLock lock(directory);
  if (!read_summary_status(files.get_summary_path()))
    throw InputError(fmt::format(
        "{}: expected the directory of a completed run, got one without its summary.json",
        directory.string()));
  std::vector<std::string> names = list_user_streams(directory);
  files.remove_temporary_files(names);
  names.insert(names.begin(), default_stream_names.begin(), default_stream_names.end());
  std::vector<CompressionResult> results;
  for (const std::string& name : names) {
    const std::filesystem::path path = files.get_record_path(name);
    if (!is_record_file(path)) continue;
    const std::uintmax_t bytes_before = std::filesystem::file_size(path);
    io::convert_file_format(path, io::FileFormat::netcdf4, interrupt);
    results.push_back({path, bytes_before, std::filesystem::file_size(path)});
  }
  return results;
}

} // namespace barocline::run
