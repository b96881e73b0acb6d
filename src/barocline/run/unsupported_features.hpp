#pragma once
// What the converters from older codes report: errors, unsupported features and differences.

#include <barocline/config/toml_case.hpp>
#include <barocline/core/errors.hpp>

#include <functional>

namespace barocline::run {

/// The findings of one conversion. Features have the names that the original code uses.
struct UnsupportedFeatures {
  std::set<std::string> missing, not_needed, not_written;
  /// The deliberate differences from the older code that apply to this input.
  std::vector<std::string> differences;
  /// Messages of invalid input, in the order found.
  std::vector<std::string> errors;

  /// Both ignore a duplicate message.
  void add_difference(const std::string& message);
  void add_error(const std::string& message);

  /// Calls `step`, and adds an InputError that it throws to `errors`. Returns whether it completed.
  bool try_step(const std::function<void()>& step);
};

/// The keys under `code` in which a converted case stores the findings, and `<code>.drop`.
/// `title` is the name of the original code in help texts.
io::Schema make_unsupported_feature_keys(const std::string& code, const std::string& title);

/// Adds an error for each setting of `draft` that the keys of `model` reject.
void validate_draft(const io::CaseBuilder& draft, const std::string& source,
                    const std::string& model, const io::Schema& model_keys,
                    UnsupportedFeatures& features);

/// Stores the findings in `draft`. If there are errors, throws one InputError that lists them all,
/// and the missing physics too.
void store_unsupported_features(io::CaseBuilder& draft, const std::string& code,
                                const UnsupportedFeatures& features);

/// Throws InputError, with the full list, unless `<code>.drop` contains all of `<code>.missing`.
/// `replacement` describes what a run does without that physics.
void require_dropped(const io::Case& settings, const std::string& code,
                     std::string_view replacement);

/// As above, and also calls `set_up`. If both fail, one InputError contains both messages.
void require_dropped(const io::Case& settings, const std::string& code,
                     std::string_view replacement, const std::function<void()>& set_up);

/// The lines to print at the start of a run.
std::vector<std::string> list_unsupported_feature_notes(const io::Case& settings,
                                                        const std::string& code);

} // namespace barocline::run
