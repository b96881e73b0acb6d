#include <barocline/cli/rank_agreement.hpp>

#include <barocline/cli/model_registry.hpp>
#include <barocline/core/embedded_files.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/io/checkpoint/checkpoint.hpp>
#include <barocline/run/plan.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sstream>

namespace barocline::cli {
namespace {

namespace fs = std::filesystem;

RankProperties broadcast_properties(parallel::Communicator& ranks, const RankProperties& local) {
  std::string text;
  for (const auto& [name, value] : local) text += fmt::format("{1}{0}{2}{0}", '\0', name, value);
  std::istringstream stream(ranks.broadcast(text, 0));
  RankProperties received;
  for (std::string name; std::getline(stream, name, '\0');)
    std::getline(stream, received[name], '\0');
  return received;
}

std::string get_property(const RankProperties& properties, const std::string& name) {
  const auto found = properties.find(name);
  return found == properties.end() ? "no value" : found->second;
}

/// The paths or patterns in the value of `key`; empty if it names no files.
std::vector<std::string> get_file_patterns(const io::Key& key, const io::Value& value) {
  if (const auto* field = std::get_if<io::FileVariable>(&value)) return {field->file};
  if (key.type == io::Type::path) return {std::get<std::string>(value)};
  if (key.type == io::Type::paths) return std::get<std::vector<std::string>>(value);
  return {};
}

/// Equal stamps mean equal contents, so ranks on a shared file system need not read the file.
std::string get_file_stamp(const fs::path& file) {
  return fmt::format("{} {} {}", file.string(), fs::file_size(file),
                     fs::last_write_time(file).time_since_epoch().count());
}

std::string get_file_checksum(const fs::path& file) {
  return fmt::format("a file with checksum {:x}",
                     static_cast<std::uint64_t>(io::compute_file_fingerprint(file)));
}

using FileDescriber = std::string (*)(const fs::path&);

std::string describe_files(const std::string& pattern, FileDescriber describe_file) try {
  if (io::is_built_in(pattern)) return pattern;
  std::vector<std::string> descriptions;
  for (const fs::path& file : io::find_files({pattern}))
    descriptions.push_back(fs::is_regular_file(file) ? describe_file(file) : file.string());
  return fmt::format("{}", fmt::join(descriptions, ", "));
} catch (const std::runtime_error& error) {
  // If all ranks lack the file, the model reports it.
  return fmt::format("no file ({})", error.what());
}

RankProperties describe_case(const io::Case& settings, FileDescriber describe_file) {
  RankProperties properties;
  for (const io::Key& key : settings.get_keys()) {
    const io::Value* value = settings.find_value(key.name);
    if (value == nullptr) continue;
    std::vector<std::string> parts;
    if (const auto* field = std::get_if<io::FileVariable>(value))
      parts.push_back(io::to_toml(io::FileVariable{"...", field->variable, field->options}) +
                      " with");
    for (const std::string& pattern : get_file_patterns(key, *value))
      parts.push_back(describe_files(pattern, describe_file));
    properties[key.name] =
        parts.empty() ? io::to_toml(*value) : fmt::format("{}", fmt::join(parts, " "));
  }
  return properties;
}

} // namespace

void require_same_properties(parallel::Communicator& ranks, const RankProperties& properties) {
  const RankProperties root_properties = broadcast_properties(ranks, properties);
  ranks.together([&] {
    for (const RankProperties* source : {&properties, &root_properties})
      for (const auto& [name, _] : *source) {
        const std::string expected = get_property(root_properties, name);
        if (const std::string actual = get_property(properties, name); actual != expected)
          throw InputError(fmt::format(
              "{}: expected the same value on all ranks, got {} on rank 0 and {} on rank {}; the "
              "ranks of a job compute one run, so launch different runs separately",
              name, expected, actual, ranks.get_rank()));
      }
  });
}

void require_same_case(parallel::Communicator& ranks, const io::CaseText& text,
                       const std::vector<std::string>& overrides) {
  if (ranks.size() == 1) return;
  std::unique_ptr<io::Case> settings;
  ranks.together([&] {
    settings = std::make_unique<io::Case>(
        io::read_case(text, overrides, run::build_schemas(get_model_types())));
  });
  require_same_properties(ranks, {{"model", settings->text("model")}});
  const RankProperties stamps = describe_case(*settings, get_file_stamp);
  const double differs = broadcast_properties(ranks, stamps) == stamps ? 0 : 1;
  if (ranks.all_reduce_value(differs, parallel::ReduceOp::max) > 0)
    require_same_properties(ranks, describe_case(*settings, get_file_checksum));
}

void require_same_output(parallel::Communicator& ranks,
                         const std::optional<run::OutputRequest>& request) {
  RankProperties properties;
  if (request) {
    const fs::path directory = request->get_directory();
    std::error_code ignored; // the run reports a directory that it cannot access
    properties = {{"--out", fs::weakly_canonical(fs::absolute(directory) / "", ignored) / ""},
                  {"--restart", fmt::format("{}", request->restart)},
                  {"--overwrite", fmt::format("{}", request->overwrite)}};
  }
  require_same_properties(ranks, properties);
}

} // namespace barocline::cli
