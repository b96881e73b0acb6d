#include <barocline/run/unsupported_features.hpp>

#include <barocline/core/text.hpp>
#include <barocline/run/schema.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::run {

using Names = std::vector<std::string>;

namespace {

/// Throws one InputError with all `messages`, unless there are none.
void throw_if_any(const Names& messages) {
  if (messages.size() == 1) throw InputError(messages.front());
  if (!messages.empty())
    throw InputError(fmt::format("the input has {} problems:\n  {}", messages.size(),
                                 fmt::join(messages, "\n  ")));
}

} // namespace

void UnsupportedFeatures::add_difference(const std::string& message) {
  if (!std::ranges::contains(differences, message)) differences.push_back(message);
}

void UnsupportedFeatures::add_error(const std::string& message) {
  constexpr std::size_t max_errors = 200;
  if (std::ranges::contains(errors, message)) return;
  if (errors.size() < max_errors) errors.push_back(message);
  else errors.back() = "further errors are omitted";
}

bool UnsupportedFeatures::try_step(const std::function<void()>& step) {
  try {
    step();
  } catch (const InputError& error) {
    add_error(error.what());
    return false;
  }
  return true;
}

void validate_draft(const io::CaseBuilder& draft, const std::string& source,
                    const std::string& model, const io::Schema& model_keys,
                    UnsupportedFeatures& features) {
  io::Schema schema = make_shared_schema({model});
  std::ranges::copy(model_keys, std::back_inserter(schema));
  // Each line is read as a case of its own, which needs neither defaults nor required keys.
  for (io::Key& key : schema) {
    key.required = false;
    key.fallback.clear();
  }
  const io::SchemaByModel schemas{{model, schema}};
  for (const std::string& line : io::split(draft.get_toml(), "\n"))
    if (!line.starts_with("model ="))
      features.try_step([&] {
        io::read_case({source, fmt::format("model = \"{}\"\n{}", model, line), {}, true}, {},
                      schemas);
      });
}

void require_dropped(const io::Case& settings, const std::string& code,
                     std::string_view replacement) {
  const Names missing = settings.find<Names>(code + ".missing").value_or(Names{});
  const Names not_needed = settings.find<Names>(code + ".not_needed").value_or(Names{});
  Names remaining = missing;
  for (const std::string& name : settings.find<Names>(code + ".drop").value_or(Names{})) {
    if (!std::ranges::contains(missing, io::to_lower_case(name)) &&
        !std::ranges::contains(not_needed, io::to_lower_case(name)))
      settings.reject(code + ".drop", fmt::format("expected one of {}.missing ({}), got {}", code,
                                                  fmt::join(missing, ", "), name));
    std::erase(remaining, io::to_lower_case(name));
  }
  if (!remaining.empty())
    settings.reject(code + ".missing",
                    fmt::format("the case needs physics that Barocline lacks: {}. To run without "
                                "it, {}, add --set {}.drop={}",
                                fmt::join(remaining, ", "), replacement, code,
                                fmt::join(missing, ",")));
}

void require_dropped(const io::Case& settings, const std::string& code,
                     std::string_view replacement, const std::function<void()>& set_up) {
  UnsupportedFeatures findings;
  findings.try_step([&] { require_dropped(settings, code, replacement); });
  findings.try_step(set_up);
  throw_if_any(findings.errors);
}

io::Schema make_unsupported_feature_keys(const std::string& code, const std::string& title) {
  io::Schema keys;
  for (const auto& [suffix, help] :
       {std::pair{
            ".missing",
            "Physics that the " + title +
                " input requests and this model does not support. The converter sets this key."},
        {".drop", "The entries of " + code +
                      ".missing that you choose to run without; every entry must be listed."},
        {".not_needed", "Input settings that have no effect here, because they concern only the "
                        "implementation of " +
                            title + ". The converter sets this key."},
        {".not_written",
         "Output that the " + title +
             " input requests and this model does not write. The converter sets this key."},
        {".differences", "The intentional differences from " + title +
                             " that apply to this case. The converter sets this key."}})
    keys.push_back({.name = code + suffix,
                    .type = io::Type::names,
                    .may_change_on_restart = true,
                    .help = help});
  return keys;
}

void store_unsupported_features(io::CaseBuilder& draft, const std::string& code,
                                const UnsupportedFeatures& features) {
  Names problems = features.errors;
  if (!problems.empty() && !features.missing.empty())
    problems.push_back(
        fmt::format("unless {}.drop names it, the case needs physics that Barocline lacks: {}.",
                    code, fmt::join(features.missing, ", ")));
  throw_if_any(problems);
  if (!features.differences.empty()) draft.set_key(code + ".differences", features.differences);
  for (const auto& [suffix, names] : {std::pair{".missing", features.missing},
                                      {".not_needed", features.not_needed},
                                      {".not_written", features.not_written}})
    if (!names.empty()) draft.set_key(code + suffix, Names(names.begin(), names.end()));
}

Names list_unsupported_feature_notes(const io::Case& settings, const std::string& code) {
  Names notes;
  for (const auto& [suffix, label] : {std::pair{".drop", "dropped"},
                                      {".not_needed", "not needed"},
                                      {".not_written", "not written"}})
    if (const Names names = settings.find<Names>(code + suffix).value_or(Names{}); !names.empty())
      notes.push_back(fmt::format("{}: {}", label, fmt::join(names, ", ")));
  for (const std::string& message : settings.find<Names>(code + ".differences").value_or(Names{}))
    notes.push_back("differs: " + message);
  return notes;
}

} // namespace barocline::run
