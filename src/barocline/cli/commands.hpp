#pragma once
// The subcommands. Each reports errors by exceptions.

#include <barocline/parallel/execution_resources.hpp>
#include <barocline/run/export_directory.hpp>
#include <barocline/run/output_directory.hpp>

#include <ostream>

namespace barocline::cli {

struct Options {
  std::string case_name;
  std::vector<std::string> overrides;
  parallel::DeviceRequest device = parallel::DeviceRequest::automatic;
  int thread_count = 0;
  run::OutputRequest output;
  run::ExportRequest export_request;
  std::vector<std::string> benchmarks;
  double seconds = 2;
  std::string scaling; ///< "strong", "weak" or empty
  bool prints_json = false;
  std::vector<std::string> plot_arguments;
};

/// The ranks of this job, and their output streams. Only the root's streams are connected.
struct Job {
  parallel::Communicator& ranks;
  std::ostream &out, &err;
};

void execute_run(const Options& options, const Job& job);
void execute_compress(const Options& options, const Job& job);
void execute_export(const Options& options, const Job& job);
void execute_cases(const Job& job);
void execute_init(const Options& options, const Job& job);
void execute_check(const Options& options, const Job& job);
void execute_info(const Job& job);
void execute_bench(const Options& options, const Job& job);
/// Replaces this process with Python.
[[noreturn]] void execute_plot(const Options& options);

} // namespace barocline::cli
