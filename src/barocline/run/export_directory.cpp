#include <barocline/run/export_directory.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/input/input_files.hpp>
#include <barocline/io/temporary_file.hpp>

#include <cerrno>
#include <fmt/format.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sys/file.h>

namespace barocline::run {

namespace fs = std::filesystem;

namespace {

/// One JSON array on each line. Lines are only appended, so a killed export loses no entry.
constexpr const char* manifest_name = ".barocline-export";

std::int64_t get_modification_time(const fs::path& path) {
  return fs::last_write_time(path).time_since_epoch().count();
}

bool has_same_bytes(const fs::path& first, const fs::path& second) {
  if (!fs::is_regular_file(second) || fs::file_size(first) != fs::file_size(second)) return false;
  std::ifstream first_file(first, std::ios::binary), second_file(second, std::ios::binary);
  using Iterator = std::istreambuf_iterator<char>;
  return std::equal(Iterator(first_file), Iterator(), Iterator(second_file), Iterator());
}

} // namespace

ExportDirectory::ExportDirectory(const ExportRequest& request, const io::Case& settings,
                                 const std::atomic<bool>& interrupt)
    : result_{request.out.empty() ? request.run_directory : request.out},
      run_path_(fs::relative(request.run_directory, fs::absolute(result_.directory))),
      overwrites_(request.overwrite), interrupt_(interrupt) {
  if (fs::exists(result_.directory) && !fs::is_directory(result_.directory))
    throw InputError("--out: expected a directory, got the file " + result_.directory.string());
  for (const io::InputFile& input : io::list_input_files(settings))
    input_files_.insert(fs::weakly_canonical(input.path));
}

void ExportDirectory::open_manifest() {
  const fs::path path = result_.directory / manifest_name;
  std::error_code error;
  fs::create_directories(result_.directory, error);
  manifest_.reset(error ? nullptr : std::fopen(path.c_str(), "ae"));
  if (!manifest_)
    throw InputError(fmt::format("--out: expected a writable directory, got {}: {}",
                                 result_.directory.string(),
                                 error ? error.message() : std::generic_category().message(errno)));
  // Some cluster file systems have no locks, so only a lock that another export holds is an error.
  if (flock(fileno(manifest_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError("another export is writing to " + result_.directory.string());

  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line);) try {
      const auto [run_path, name, size, time, version] =
          nlohmann::json::parse(line)
              .get<std::tuple<std::string, std::string, std::uintmax_t, std::int64_t,
                              std::string>>();
      if (run_path == run_path_) entries_.emplace(name, ManifestEntry{size, time, version});
    } catch (const nlohmann::json::exception&) { // NOLINT(bugprone-empty-catch): a truncated line
    }
}

void ExportDirectory::append_manifest_entry(const fs::path& name, const fs::path& file,
                                            const std::string& version) {
  const ManifestEntry entry{fs::file_size(file), get_modification_time(file), version};
  entries_.emplace(name, entry);
  const std::string line =
      '\n' +
      nlohmann::json{run_path_, name.string(), entry.size, entry.modification_time, version}.dump(
          -1, ' ', false, nlohmann::json::error_handler_t::replace);
  if (std::fputs(line.c_str(), manifest_.get()) < 0 || std::fflush(manifest_.get()) != 0)
    throw std::system_error(errno, std::generic_category(),
                            "cannot write " + (result_.directory / manifest_name).string());
}

const ExportDirectory::ManifestEntry*
ExportDirectory::find_manifest_entry(const fs::path& name) const {
  const fs::path path = result_.directory / name;
  if (!fs::is_regular_file(path)) return nullptr;
  const ManifestEntry* latest = nullptr;
  for (auto [entry, end] = entries_.equal_range(name); entry != end; ++entry)
    if (entry->second.size == fs::file_size(path) &&
        entry->second.modification_time == get_modification_time(path))
      latest = &entry->second;
  return latest;
}

void ExportDirectory::check_interrupt() const {
  if (interrupt_) throw std::runtime_error("interrupted by a signal; export again to continue");
}

void ExportDirectory::write_file(const fs::path& name, const FileWriter& write,
                                 const std::string& version) {
  check_interrupt();
  if (!manifest_) open_manifest();
  const fs::path path = result_.directory / name;
  const ManifestEntry* entry = find_manifest_entry(name);
  if (input_files_.contains(fs::weakly_canonical(path)) ||
      (entry != nullptr && !version.empty() && entry->version == version)) {
    ++result_.unchanged_count;
    return;
  }
  fs::create_directories(path.parent_path());
  const io::TemporaryFile file(path);
  write(file.get_path());
  if (entry == nullptr && fs::exists(path) && !overwrites_) {
    // Copying a directory changes the modification times, but not the content.
    if (has_same_bytes(file.get_path(), path)) {
      append_manifest_entry(name, path, version);
      ++result_.unchanged_count;
    } else kept_files_.push_back(path);
    return;
  }
  io::flush_to_disk(file.get_path());
  append_manifest_entry(name, file.get_path(), version);
  file.commit();
  ++result_.written_count;
}

ExportResult ExportDirectory::finish_export() const {
  if (kept_files_.empty()) return result_;
  throw InputError(fmt::format(
      "--out: expected only unmodified files of this run's exports, got {}{}. Those files were "
      "kept, "
      "and {} others were written; give another --out, or add --overwrite to replace them",
      kept_files_.front().string(),
      kept_files_.size() > 1 ? fmt::format(" and {} more", kept_files_.size() - 1) : "",
      result_.written_count));
}

} // namespace barocline::run
