#pragma once
// The model types and built-in cases of the command.

#include <barocline/config/toml_case.hpp>
#include <barocline/run/model.hpp>
#include <barocline/run/output_directory.hpp>

namespace barocline::cli {

const std::vector<run::ModelType>& get_model_types();
/// Adds `user_models` to `get_model_types()`. Each replaces the built-in model of the same name.
/// Throws std::logic_error if two of them have the same name.
void register_model_types(const std::vector<run::ModelType>& user_models);

std::vector<std::string> list_built_in_cases();

struct NamedCase {
  std::string name; ///< of the default output directory, below runs/
  io::CaseText text;
};

/// Loads a built-in case, a TOML file, the input of PALM, OGSTM or Rayleigh, or the case in a
/// checkpoint. Throws InputError; for a restart `request`, the message explains how to continue
/// from the checkpoint instead. `overrides` are passed to the converters, and not applied.
NamedCase find_case(const std::string& name_or_path,
                    const std::optional<run::OutputRequest>& request = {},
                    const std::vector<std::string>& overrides = {});

} // namespace barocline::cli
