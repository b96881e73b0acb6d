#pragma once

#include <barocline/run/model.hpp>

namespace barocline::cli {

/// Runs the `barocline` command with `user_models` in addition to the built-in models, and returns
/// the exit status. A user model replaces the built-in model of the same name. Under an MPI
/// launcher, it initialises and finalises MPI.
int run_program(int argc, const char* const* argv,
                const std::vector<run::ModelType>& user_models = {});

} // namespace barocline::cli
