#pragma once
// Checks that all ranks have the same arguments and case. Each function is collective, and throws
// an InputError that names the first difference on all ranks.

#include <barocline/config/toml_case.hpp>
#include <barocline/parallel/communicator.hpp>
#include <barocline/run/output_directory.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace barocline::cli {

/// Values by name, as text for the error message.
using RankProperties = std::map<std::string, std::string>;

void require_same_properties(parallel::Communicator& ranks, const RankProperties& properties);

/// Compares every key after overrides and defaults. Input files are compared by their contents, so
/// each node may read a copy of its own.
void require_same_case(parallel::Communicator& ranks, const io::CaseText& text,
                       const std::vector<std::string>& overrides);

void require_same_output(parallel::Communicator& ranks,
                         const std::optional<run::OutputRequest>& request);

} // namespace barocline::cli
