#include <barocline/cli/program.hpp>

#include <barocline/cli/commands.hpp>
#include <barocline/cli/key_reference.hpp>
#include <barocline/cli/model_registry.hpp>
#include <barocline/cli/rank_agreement.hpp>
#include <barocline/core/errors.hpp>

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <iostream>

namespace barocline::cli {
namespace {

void add_override_option(CLI::App& command, Options& options) {
  command
      .add_option_function<std::string>(
          "--set", [&](const std::string& text) { options.overrides.push_back(text); },
          "Override one key of the case, as in --set grid.nx=200; may be repeated")
      ->type_name("KEY=VALUE")
      ->trigger_on_parse();
}

void add_case_options(CLI::App& command, Options& options) {
  command
      .add_option("CASE", options.case_name,
                  "A built-in case, a TOML file, a run's checkpoint, or the input of PALM, OGSTM "
                  "or Rayleigh")
      ->required();
  add_override_option(command, options);
}

void add_device_options(CLI::App& command, Options& options) {
  using enum parallel::DeviceRequest;
  const auto select_device = [&](const std::string& name) {
    options.device = name == "gpu" ? gpu : (name == "cpu" ? cpu : automatic);
  };
  command
      .add_option_function<std::string>(
          "--device", select_device,
          "Compute device; auto, the default, selects a GPU if one is usable and otherwise the CPU")
      ->type_name("DEVICE")
      ->transform(CLI::IsMember({"auto", "cpu", "gpu"}, CLI::ignore_case));
  command
      .add_option("--threads", options.thread_count,
                  "CPU threads per rank; by default the node's cores are divided among its ranks")
      ->type_name("N")
      ->check(CLI::Range(1, 4096));
}

/// A Markdown section for each visible subcommand of `app`, with a table of its options.
std::string format_option_reference(const CLI::App& app) {
  std::string text;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (command->get_group().empty()) continue;
    text += fmt::format("## {}\n\n{}.\n\n", command->get_name(), command->get_description());
    std::string rows;
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      // CLI11 appends the validators to the type name, in a form that depends on its version.
      const std::string type_name = option->get_type_name();
      const bool has_value = option->nonpositional() && option->get_expected_min() > 0;
      rows += fmt::format("| `{}{}` | {}. |\n", option->get_name(),
                          has_value ? ' ' + type_name.substr(0, type_name.find(':')) : "",
                          option->get_description());
    }
    if (!rows.empty()) text += "| Argument | Meaning |\n|---|---|\n" + rows + '\n';
  }
  return text;
}

void define_commands(CLI::App& app, Options& options, const Job& job) {
  const auto add_command = [&](const char* name, const char* help,
                               const std::function<void()>& action) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback(action);
  };
  CLI::App& run = add_command("run", "Run a case", [&] { execute_run(options, job); });
  add_case_options(run, options);
  add_device_options(run, options);
  run.add_option("--out", options.output.out,
                 "Output directory; by default, a new one below runs/ that is named after the case")
      ->type_name("DIR");
  auto* restart = run.add_flag("--restart", options.output.restart,
                               "Continue from the checkpoint in the output directory");
  run.add_flag("--overwrite", options.output.overwrite, "Replace the run in the output directory")
      ->excludes(restart);

  add_command("cases", "List the built-in cases", [&] { execute_cases(job); });
  add_case_options(
      add_command("init", "Print a case as commented TOML", [&] { execute_init(options, job); }),
      options);
  add_command("keys", "Print the reference of all keys, as Markdown",
              [&] { job.out << format_key_reference_page(); });
  add_command("options", "Print the reference of all commands, as Markdown", [&] {
    job.out << format_option_reference(app);
  }).group(""); // hidden: it serves scripts/update-reference

  CLI::App& check =
      add_command("check", "Validate a case, and print its grid, time step and memory",
                  [&] { execute_check(options, job); });
  add_case_options(check, options);
  add_device_options(check, options);

  CLI::App& bench =
      add_command("bench", "Measure throughput", [&] { execute_bench(options, job); });
  bench.add_option("NAME", options.benchmarks, "Benchmarks to run; by default, all for the device");
  add_override_option(bench, options);
  add_device_options(bench, options);
  bench.add_option("--seconds", options.seconds, "Duration of each measurement, in seconds")
      ->type_name("S")
      ->check(CLI::Range(0.0, 3600.0));
  bench
      .add_option("--scaling", options.scaling,
                  "Repeat on 1, 2, 4, ... ranks, with a fixed (strong) or growing (weak) grid")
      ->transform(CLI::IsMember({"strong", "weak"}, CLI::ignore_case));
  bench.add_flag("--json", options.prints_json, "Print the results as JSON");

  // The Python script parses its own options, and prints its own help.
  CLI::App* plot = app.add_subcommand("plot", "Plot the output of a run")->prefix_command();
  plot->set_help_flag();
  plot->callback([&options, plot] {
    options.plot_arguments = plot->remaining();
    execute_plot(options);
  });

  add_command("compress", "Convert the output files of a finished run to compressed NetCDF-4",
              [&] { execute_compress(options, job); })
      .add_option("DIR", options.output.out, "Output directory of the run")
      ->required();

  CLI::App& export_command = add_command(
      "export", "Write the output of a run as the files of the code that its model replaces",
      [&] { execute_export(options, job); });
  export_command
      .add_option("DIR", options.export_request.run_directory, "Output directory of the run")
      ->required();
  export_command
      .add_option("--out", options.export_request.out,
                  "Destination directory; by default, that of the run")
      ->type_name("DIR");
  export_command.add_flag(
      "--overwrite", options.export_request.overwrite,
      "Also replace files that no export of this run wrote, except the run's input");

  add_command("info", "Print the build options and the available devices",
              [&] { execute_info(job); });
}

/// Collective. Throws InputError on all ranks unless they were given the same command.
void require_same_command(const std::string& command, const Options& options, const Job& job) {
  if (job.ranks.size() == 1) return;
  require_same_properties(job.ranks, {{"command", command}});
  constexpr std::array device_names{"auto", "cpu", "gpu"};
  require_same_properties(
      job.ranks, {{"--device", device_names.at(static_cast<std::size_t>(options.device))},
                  {"--seconds", fmt::format("{}", options.seconds)},
                  {"benchmarks", fmt::format("{}", options.benchmarks)},
                  {"--set", command == "bench" ? fmt::format("{}", options.overrides) : ""}});
  if (command == "compress") require_same_output(job.ranks, options.output);
  if (command != "run" && command != "check") return;
  NamedCase named_case;
  job.ranks.together(
      [&] { named_case = find_case(options.case_name, options.output, options.overrides); });
  require_same_case(job.ranks, named_case.text, options.overrides);
  if (command != "run") return;
  run::OutputRequest request = options.output;
  request.case_name = named_case.name;
  require_same_output(job.ranks, request);
}

int execute_command_line(int argc, const char* const* argv, const Job& job) {
  CLI::App app("Barocline: geophysical flows on GPUs and CPUs", "barocline");
  app.set_version_flag("--version", "Barocline " BAROCLINE_VERSION);
  app.require_subcommand(0, 1);
  Options options;
  define_commands(app, options, job);
  // CLI11 calls this after parsing, and before the subcommand's callback.
  app.parse_complete_callback([&] {
    const auto commands = app.get_subcommands();
    require_same_command(commands.empty() ? "none" : commands.front()->get_name(), options, job);
  });
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    require_same_command(fmt::format("not run ({})", error.what()), {}, job);
    return app.exit(error, job.out, job.err) == 0 ? 0 : invalid_input_exit_status;
  }
  if (app.get_subcommands().empty()) {
    job.err << app.help();
    return invalid_input_exit_status;
  }
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
  return 0;
}

} // namespace

int run_program(int argc, const char* const* argv, const std::vector<run::ModelType>& user_models) {
  std::unique_ptr<parallel::Communicator> ranks = parallel::make_serial_communicator();
  try {
    ranks = parallel::make_world_communicator();
    register_model_types(user_models);
    std::ostream null_stream(nullptr);
    return execute_command_line(argc, argv,
                                {*ranks, ranks->is_root() ? std::cout : null_stream,
                                 ranks->is_root() ? std::cerr : null_stream});
  } catch (const std::exception& error) {
    ranks->handle_failure(error);
    if (ranks->is_root()) std::cerr << error_prefix << error.what() << '\n';
    return get_exit_status(error);
  }
}

} // namespace barocline::cli
