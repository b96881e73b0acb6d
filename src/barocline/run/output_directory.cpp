#include <barocline/run/output_directory.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/input/input_files.hpp>
#include <barocline/io/temporary_file.hpp>
#include <barocline/run/array_files.hpp>
#include <barocline/run/file_ownership.hpp>
#include <barocline/run/restart_source.hpp>

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>
#include <sys/file.h>
#include <unistd.h>

namespace barocline::run {

namespace fs = std::filesystem;

namespace {

/// True also for a dangling symbolic link.
bool has_directory_entry(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

/// A power failure or a full disk can leave such a file, and replacing it loses nothing.
bool is_empty_file(const fs::path& path) { return fs::is_regular_file(path) && fs::is_empty(path); }

bool is_same_file(const fs::path& first, const fs::path& second) {
  std::error_code ignored;
  return fs::equivalent(first, second, ignored);
}

template <class Read> auto try_reading(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError&) {
    return {};
  }
}

std::optional<std::string> read_case_file(const RunFiles& files) {
  if (!fs::is_regular_file(files.get_case_file_path())) return {};
  return try_reading(
      [&] { return io::read_text_file(files.get_case_file_path(), max_case_file_bytes); });
}

std::optional<std::string> read_checkpoint_case(const RunFiles& files) {
  if (!is_checkpoint_file(files.get_checkpoint_path())) return {};
  return try_reading(
      [&] { return io::CheckpointReader(files.get_checkpoint_path()).get_header().case_toml; });
}

std::optional<io::Case> parse_case(const Plan& plan, const RunFiles& files,
                                   const std::optional<std::string>& text) {
  if (!text) return {};
  return try_reading([&] { return plan.parse_earlier_case(*text, files.get_case_file_path()); });
}

[[noreturn]] void reject_user_file(const fs::path& path) {
  throw InputError(fmt::format(
      "--out: this run would replace {}, which is {}; move it or give another --out", path.string(),
      fs::is_symlink(path) ? "a symbolic link" : "not a file that a run wrote"));
}

} // namespace

fs::path OutputRequest::get_directory() const {
  return out.empty() ? fs::path("runs") / case_name : out;
}

std::optional<io::StoredCase> find_stored_case(const std::optional<OutputRequest>& request) {
  if (!request || !request->restart) return {};
  const fs::path path = RunFiles(request->get_directory()).get_checkpoint_path();
  if (!fs::exists(path)) return {};
  return extract_stored_case(io::CheckpointReader(path).get_header(), path);
}

void RunFiles::remove_temporary_files(const std::vector<std::string>& stream_names) const {
  for (const char* name : default_stream_names) io::remove_temporary_file(get_record_path(name));
  for (const std::string& name : stream_names) io::remove_temporary_file(get_record_path(name));
  for (const fs::path& path : {get_checkpoint_path(), get_case_file_path(), get_summary_path()})
    if (!fs::is_symlink(path)) io::remove_temporary_file(path);
}

OutputDirectory::OutputDirectory(const OutputRequest& request, const Plan& plan)
    : request_(request), plan_(plan), files_(request.get_directory()),
      is_numbered_(request.out.empty() && !request.restart && !request.overwrite) {
  if (is_numbered_) return;
  const std::string name = files_.get_directory().string();
  if (request.out.empty() && fs::exists(name + "-2"))
    throw InputError(fmt::format("--out: expected a directory, since there are several runs of "
                                 "this case ({0}, {0}-2), got none",
                                 name));
  if (request.restart && is_checkpoint_file(plan.get_case_source()) &&
      !fs::exists(files_.get_checkpoint_path()))
    throw InputError(fmt::format("--restart: there is no {}; copy {} there to continue from it",
                                 files_.get_checkpoint_path().string(), plan.get_case_source()));
  if (!fs::exists(name)) return;
  if (!fs::is_directory(name))
    throw InputError(fmt::format("--out: expected a directory, got the file {}", name));
  lock_.emplace(files_.get_directory());
  is_restart_ = request.restart && fs::exists(files_.get_checkpoint_path());
  check_contents();
}

void OutputDirectory::create() {
  try {
    const std::string base_name = files_.get_directory().string();
    for (int number = 2; !fs::create_directories(files_.get_directory()) && is_numbered_; ++number)
      files_ = RunFiles(fmt::format("{}-{}", base_name, number));
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot create the directory {}: {}",
                                 files_.get_directory().string(), error.code().message()));
  }
  if (!lock_) lock_.emplace(files_.get_directory());
  // During the set-up, another run may have used the directory or the user may have added a file.
  check_contents();
  for (const fs::path& path : list_stored_files()) fs::remove(path);
  remove_unused_array_files(plan_.get_settings(), files_.get_directory());
  mark_running();
}

void OutputDirectory::mark_running() const {
  copy_array_files(plan_.get_settings(), files_.get_directory());
  fs::remove(files_.get_summary_path());
  files_.remove_temporary_files(plan_.get_output_config().list_stream_names());
  if (!keeps_case_file_)
    io::write_text_file(files_.get_case_file_path(), io::write_case(plan_.get_settings()));
}

/// The files of the stored run, except case.toml, in a safe order for deletion. A means.nc that
/// neither run writes belongs to the user, even if Barocline created it.
std::vector<fs::path> OutputDirectory::list_stored_files() const {
  std::set<std::string> names(std::from_range, plan_.get_output_config().list_stream_names());
  for (const auto& text : {read_checkpoint_case(files_), read_case_file(files_)})
    if (const auto stored = parse_case(plan_, files_, text))
      names.insert_range(parse_output_config(*stored).list_stream_names());
  std::vector<fs::path> paths;
  const auto add_file = [&](const fs::path& path, bool is_generated) {
    if (is_generated || is_empty_file(path)) paths.push_back(path);
  };
  add_file(files_.get_summary_path(), read_summary_status(files_.get_summary_path()).has_value());
  add_file(files_.get_checkpoint_path(), is_checkpoint_file(files_.get_checkpoint_path()));
  for (const std::string& name : names)
    add_file(files_.get_record_path(name), is_record_file(files_.get_record_path(name)));
  return paths;
}

void OutputDirectory::check_contents() {
  const std::vector<fs::path> stored_files = list_stored_files();
  const bool has_run = !stored_files.empty();
  const bool is_input = is_same_file(plan_.get_case_source(), files_.get_case_file_path());
  keeps_case_file_ = has_directory_entry(files_.get_case_file_path()) &&
                     !is_case_file_generated(has_run, is_input);
  if (is_restart_) {
    if (fs::is_symlink(files_.get_summary_path()) ||
        (fs::exists(files_.get_summary_path()) &&
         !std::ranges::contains(stored_files, files_.get_summary_path())))
      reject_user_file(files_.get_summary_path());
    return;
  }
  if (has_run && request_.restart) check_restart_without_checkpoint();
  else if (has_run && !request_.overwrite)
    throw InputError(fmt::format("{} already contains {}; add --restart to continue that run or "
                                 "--overwrite to replace it",
                                 files_.get_directory().string(),
                                 stored_files.front().filename().string()));
  if (keeps_case_file_ && !(has_run && is_input)) reject_user_file(files_.get_case_file_path());
  check_user_files_preserved(stored_files);
}

/// Whether case.toml is unedited, so that replacing it loses none of the user's work.
bool OutputDirectory::is_case_file_generated(bool has_run, bool is_input) const {
  const auto text = read_case_file(files_);
  if (!text || fs::is_symlink(files_.get_case_file_path())) return false;
  const std::string new_text = io::write_case(plan_.get_settings());
  const auto checkpoint_text = read_checkpoint_case(files_);
  if (text->empty() || text == new_text || text == checkpoint_text) return true;
  if (!has_run || (is_input && !request_.restart)) return false;
  if (const auto stored = parse_case(plan_, files_, text);
      stored && io::write_case(*stored) == text)
    return true;
  // Another release wrote other keys, but the same first line.
  return !checkpoint_text && !is_input &&
         text->starts_with(new_text.substr(0, new_text.find('\n')));
}

/// --restart repeats a run that was interrupted before its first checkpoint, and no other.
void OutputDirectory::check_restart_without_checkpoint() const {
  if (fs::exists(files_.get_checkpoint_path()))
    throw InputError(fmt::format("another run wrote to {} during the set-up of this one",
                                 files_.get_directory().string()));
  const auto stored = parse_case(plan_, files_, read_case_file(files_));
  if (!stored || read_summary_status(files_.get_summary_path()).value_or("failed") != "failed")
    throw InputError(
        fmt::format("--restart: there is no {}", files_.get_checkpoint_path().string()));
  if (const auto changes = list_forbidden_changes(*stored, plan_.get_settings()); !changes.empty())
    throw InputError(fmt::format("--restart: the case differs from the one in {}: {}; use "
                                 "--overwrite to replace that run, which has no checkpoint",
                                 files_.get_case_file_path().string(), fmt::join(changes, "; ")));
}

void OutputDirectory::check_user_files_preserved(const std::vector<fs::path>& stored_files) const {
  std::vector outputs{files_.get_summary_path(), files_.get_checkpoint_path()};
  for (const fs::path& path : outputs)
    if (fs::is_symlink(path)) reject_user_file(path);
  // A record file is written through a dangling link, which may point to a larger disk.
  for (const diagnostics::OutputStream& stream : plan_.get_streams())
    outputs.push_back(files_.get_record_path(stream.name));
  for (const fs::path& path : outputs)
    if (fs::exists(path) && !std::ranges::contains(stored_files, path)) reject_user_file(path);
  if (stored_files.empty()) return;

  const std::vector<io::InputFile> inputs = io::list_input_files(plan_.get_settings());
  for (const fs::path& path : stored_files) {
    if (fs::is_symlink(path)) reject_user_file(path);
    for (const io::InputFile& input : inputs)
      if (is_same_file(input.path, path))
        throw InputError(fmt::format("--out: a new run would delete {}, which {} reads; move it or "
                                     "give another --out",
                                     path.string(), input.key));
  }
}

DirectoryLock::DirectoryLock(const fs::path& directory)
    : descriptor_(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  // Some cluster file systems have no locks, so only a lock that another run holds is an error.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(descriptor_);
  throw InputError(fmt::format("another run is writing to {}", directory.string()));
}

DirectoryLock::~DirectoryLock() {
  // A forked child shares the lock, and closing alone would leave it held.
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

} // namespace barocline::run
