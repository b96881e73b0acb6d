#include <barocline/run/array_files.hpp>

#include <barocline/config/array_files.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/input/input_files.hpp>

#include <map>
#include <vector>

namespace barocline::run {

namespace fs = std::filesystem;

namespace {

/// The source of each array file of `settings`, by the path of its copy in `output_directory`.
std::map<fs::path, fs::path> list_array_files(const io::Case& settings,
                                              const fs::path& output_directory) {
  std::map<fs::path, fs::path> sources;
  for (const io::InputFile& file : io::list_input_files(settings))
    if (io::is_array_file(file.path))
      sources.emplace(output_directory / io::get_portable_path(file.path), file.path);
  return sources;
}

} // namespace

void copy_array_files(const io::Case& settings, const fs::path& output_directory) {
  for (const auto& [copy, source] : list_array_files(settings, output_directory)) {
    if (fs::exists(copy)) continue;
    const fs::path temporary_path = copy.string() + ".partial";
    fs::create_directory(copy.parent_path());
    fs::copy_file(source, temporary_path, fs::copy_options::overwrite_existing);
    io::flush_to_disk(temporary_path);
    fs::rename(temporary_path, copy);
    io::flush_to_disk(copy.parent_path());
  }
}

void remove_unused_array_files(const io::Case& settings, const fs::path& output_directory) {
  const fs::path directory = output_directory / io::array_directory_name;
  // A linked directory may belong to another run.
  if (!fs::is_directory(fs::symlink_status(directory))) return;
  const auto used_files = list_array_files(settings, output_directory);
  for (const fs::path& path : std::vector<fs::path>(fs::directory_iterator(directory), {}))
    if (io::is_array_file(path) && !used_files.contains(path)) fs::remove(path);
}

} // namespace barocline::run
