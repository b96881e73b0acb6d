#include <barocline/cli/model_registry.hpp>

#include <barocline/core/embedded_files.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/les/les.hpp>
#include <barocline/models/ocean/ocean.hpp>
#include <barocline/models/shell/shell.hpp>
#include <barocline/models/weather/weather.hpp>
#include <barocline/run/file_ownership.hpp>

#include <algorithm>
#include <fmt/format.h>

namespace barocline::cli {

namespace fs = std::filesystem;

namespace {

std::vector<run::ModelType>& get_mutable_model_types() {
  static std::vector<run::ModelType> model_types{
      weather::model_type(),
#ifndef BAROCLINE_WEATHER_ONLY
      les::make_model_type(),
      ocean::model_type(),
      shell::make_model_type(),
#endif
  };
  return model_types;
}

} // namespace

const std::vector<run::ModelType>& get_model_types() { return get_mutable_model_types(); }

void register_model_types(const std::vector<run::ModelType>& user_models) {
  std::vector<run::ModelType>& types = get_mutable_model_types();
  for (const run::ModelType& model : user_models) {
    if (std::ranges::count(user_models, model.name, &run::ModelType::name) > 1)
      throw std::logic_error("run_program: expected distinct model names, got " + model.name +
                             " twice");
    const auto existing = std::ranges::find(types, model.name, &run::ModelType::name);
    if (existing == types.end()) types.push_back(model);
    else *existing = model;
  }
}

std::vector<std::string> list_built_in_cases() {
  std::vector<std::string> names;
  for (const auto& [path, text] : io::get_embedded_files())
    if (path.starts_with("cases/") && path.ends_with(".toml"))
      names.push_back(fs::path(path).lexically_relative("cases").replace_extension());
  std::ranges::sort(names);
  return names;
}

namespace {

/// The checkpoint that `path` names: directly, by its directory, or by a missing case.toml there.
std::optional<fs::path> find_checkpoint(const fs::path& path) {
  fs::path checkpoint = path;
  if (fs::is_directory(path)) checkpoint = run::RunFiles(path).get_checkpoint_path();
  else if (path.filename() == "case.toml" && !fs::exists(path))
    checkpoint = run::RunFiles(path.parent_path()).get_checkpoint_path();
  return run::is_checkpoint_file(checkpoint) ? std::optional(checkpoint) : std::nullopt;
}

fs::path get_case_directory(const fs::path& path) {
  return fs::canonical(fs::is_directory(path) ? path : fs::absolute(path).parent_path());
}

/// A directory, and a run's own case.toml, are named after the directory.
std::string get_case_name(const fs::path& path) {
  const fs::path directory = get_case_directory(path);
  const bool uses_directory = fs::is_directory(path) || path.filename() == "case.toml";
  return uses_directory && directory.has_filename() ? directory.filename() : path.stem();
}

NamedCase read_checkpoint_case(const fs::path& path) {
  const fs::path directory = get_case_directory(path);
  return {directory.filename(),
          {path.string(), io::CheckpointReader(path).get_header().case_toml, directory, true}};
}

NamedCase load_case(const std::string& name_or_path, const std::vector<std::string>& overrides) {
  const fs::path path = name_or_path;
  std::error_code error;
  const bool exists = fs::exists(path, error);
  const auto checkpoint = error ? std::nullopt : find_checkpoint(path);
  if (exists && checkpoint != path) {
    const bool is_directory_path = fs::is_directory(path);
    const fs::path directory = get_case_directory(path);
    const std::string name = get_case_name(path);
    const std::string text = is_directory_path ? "" : io::read_text_file(path);
    for (const run::ModelType& model : get_model_types())
      if (const auto toml =
              model.convert != nullptr ? model.convert(path, text, overrides) : std::nullopt)
        return {name, {name_or_path, *toml, directory, true, true}};
    if (!is_directory_path) return {name, {name_or_path, text, directory}};
  }
  if (checkpoint) return read_checkpoint_case(*checkpoint);

  const std::string name = io::to_lower_case(name_or_path);
  const auto file = io::get_embedded_files().find(fmt::format("cases/{}.toml", name));
  if (file != io::get_embedded_files().end())
    return {
        name,
        {.source = name,
         .toml = std::string(file->second),
         .directory = fs::path(fmt::format("{}{}", io::built_in_prefix, file->first)).parent_path(),
         .is_generated = true}};
  throw InputError(
      fmt::format("case: expected a file, an OGSTM run directory or a built-in case, got {}; the "
                  "nearest built-in case is {}",
                  name_or_path, io::find_closest_match(name, list_built_in_cases())));
}

} // namespace

NamedCase find_case(const std::string& name_or_path,
                    const std::optional<run::OutputRequest>& request,
                    const std::vector<std::string>& overrides) try {
  return load_case(name_or_path, overrides);
} catch (const InputError& error) {
  std::optional named_request = request;
  if (std::error_code ignored; named_request && fs::exists(name_or_path, ignored))
    named_request->case_name = get_case_name(name_or_path);
  const auto stored = run::find_stored_case(named_request);
  if (!stored) throw;
  throw InputError(fmt::format("{}\n{}", error.what(),
                               run::explain_restart_from_checkpoint(stored->text.source)));
}

} // namespace barocline::cli
