#include <barocline/core/file_glob.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <fmt/format.h>
#include <fnmatch.h>
#include <map>
#include <set>

namespace barocline::io {
namespace {

namespace fs = std::filesystem;

bool path_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// A path component that names an existing entry is literal, even if it contains wildcards.
std::vector<fs::path> expand_wildcards(const fs::path& pattern) {
  std::vector<fs::path> matches{{}};
  for (const fs::path& component : pattern) {
    std::vector<fs::path> children;
    std::error_code ignored;
    for (const fs::path& directory : matches)
      if (path_exists(directory / component)) children.push_back(directory / component);
      else
        for (const fs::path& entry : fs::directory_iterator(directory, ignored))
          if (fnmatch(component.c_str(), entry.filename().c_str(), FNM_PERIOD) == 0)
            children.push_back(entry);
    matches = std::move(children);
  }
  if (matches.empty())
    throw InputError(
        fmt::format(fmt::runtime(is_glob_pattern(pattern) ? "no file matches {}" : "{} is missing"),
                    pattern.string()));
  return matches;
}

std::vector<fs::path> expand_name_list(const std::string& pattern) {
  const std::size_t open = pattern.rfind('{');
  const std::size_t close = pattern.find('}', open);
  const std::string prefix = pattern.substr(0, open);
  const fs::path list =
      (fs::path(prefix).parent_path() / pattern.substr(open + 1, close - open - 1))
          .lexically_normal();
  // With wildcards in the directory, each listed name is looked up among the files of all matches.
  std::map<fs::path, fs::path> files_by_name;
  if (const fs::path directory = fs::path(prefix).parent_path(); is_glob_pattern(directory))
    for (const fs::path& file : expand_wildcards(directory / "*"))
      files_by_name[file.filename()] = file;
  std::vector<fs::path> files;
  for (const std::string& line : read_name_list(list)) {
    const fs::path file =
        (line.starts_with('/') ? line : prefix + line) + pattern.substr(close + 1);
    const auto match = files_by_name.find(file.filename());
    files.push_back(match != files_by_name.end() ? match->second : file);
    if (!path_exists(files.back()))
      throw InputError(
          fmt::format("{} is missing, which {} lists", files.back().string(), list.string()));
  }
  if (files.empty())
    throw InputError(list.string() + ": expected at least one file name, got none");
  return files;
}

} // namespace

bool is_glob_pattern(const std::string& path) {
  return path.find_first_of("*?[{") != std::string::npos && !path_exists(path);
}

bool has_name_list(const std::string& pattern) {
  const std::size_t close = pattern.find('}', pattern.rfind('{'));
  return close != std::string::npos && pattern.find('/', close) == std::string::npos &&
         !path_exists(pattern);
}

std::vector<std::string> read_name_list(const fs::path& path) {
  constexpr std::size_t max_list_bytes = std::size_t{16} << 20;
  std::vector<std::string> lines;
  for (const std::string& line : split(read_text_file(path, max_list_bytes), "\n"))
    if (const auto words = split(trim(line), "'\""); !words.empty())
      lines.emplace_back(trim(words.front()));
  if (!lines.empty() && parse_number<std::size_t>(lines.front()) == lines.size() - 1)
    lines.erase(lines.begin());
  return lines;
}

std::vector<fs::path> find_files(const std::vector<std::string>& patterns) {
  std::set<fs::path> files;
  for (const std::string& pattern : patterns)
    for (fs::path& file :
         has_name_list(pattern) ? expand_name_list(pattern) : expand_wildcards(pattern))
      files.insert(std::move(file));
  return {files.begin(), files.end()};
}

} // namespace barocline::io
