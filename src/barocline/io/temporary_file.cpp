#include <barocline/io/temporary_file.hpp>

#include <unistd.h>

namespace barocline::io {
namespace {

/// Unlike `canonical`, accepts a link to a file that does not exist yet.
std::filesystem::path resolve_symlinks(std::filesystem::path path) {
  constexpr int max_link_count = 40; // as in Linux
  for (int count = 0; count < max_link_count && std::filesystem::is_symlink(path); ++count)
    path = path.parent_path() / std::filesystem::read_symlink(path);
  return path;
}

std::filesystem::path get_temporary_path(const std::filesystem::path& target) {
  return target.string() + ".partial";
}

} // namespace

TemporaryFile::TemporaryFile(const std::filesystem::path& path)
    : target_(resolve_symlinks(path)), path_(get_temporary_path(target_)) {
  unlink(path_.c_str());
}

TemporaryFile::~TemporaryFile() { unlink(path_.c_str()); }

void remove_temporary_file(const std::filesystem::path& path) {
  unlink(get_temporary_path(resolve_symlinks(path)).c_str());
}

} // namespace barocline::io
