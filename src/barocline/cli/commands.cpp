#include <barocline/cli/commands.hpp>

#include <barocline/cli/model_registry.hpp>
#include <barocline/cli/signals.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/repack.hpp>
#include <barocline/run/compression.hpp>
#include <barocline/run/export.hpp>
#include <barocline/run/file_ownership.hpp>
#include <barocline/run/report.hpp>
#include <barocline/run/run.hpp>

#include <fmt/format.h>
#include <netcdf.h>
#include <unistd.h>

namespace barocline::cli {

namespace {

std::string describe_mpi(const parallel::Communicator& ranks) {
  const std::string library = parallel::get_mpi_library_version();
  if (library.empty()) return "not built in; a run has one rank";
  if (!ranks.is_mpi())
    return library + "; `mpirun -n 1 barocline info` reports whether it is GPU-aware";
  const auto is_gpu_aware = ranks.supports_device_pointers();
  if (!is_gpu_aware) return library + "; GPU awareness is unknown: see parallel.transport";
  return library + (*is_gpu_aware ? "; GPU-aware" : "; not GPU-aware");
}

} // namespace

void execute_run(const Options& options, const Job& job) {
  const std::atomic<bool>& interrupt = install_stop_handlers();
  const NamedCase named_case = find_case(options.case_name, options.output, options.overrides);
  const parallel::ExecutionResources resources =
      parallel::choose_resources(job.ranks, options.device, options.thread_count);
  run::OutputRequest request = options.output;
  request.case_name = named_case.name;
  if (request.restart && request.out.empty() && run::is_checkpoint_file(named_case.text.source))
    request.out = named_case.text.directory;
  const run::Plan plan(named_case.text, options.overrides, get_model_types(), &resources,
                       run::find_stored_case(request));
  const auto directory =
      run::run_case(plan, resources, request,
                    {job.out, isatty(STDOUT_FILENO) != 0 && !job.ranks.is_mpi()}, interrupt);
  job.out << "Results are in " << directory.string() << '\n';
}

void execute_compress(const Options& options, const Job& job) {
  const std::atomic<bool>& interrupt = install_stop_handlers();
  io::disable_hdf5_exit_handler();
  job.ranks.run_on_root([&] {
    for (const auto& [file, original_bytes, compressed_bytes] :
         run::compress_run(options.output.out, interrupt))
      job.out << fmt::format("{}: from {} to {}\n", file.string(),
                             io::format_bytes(static_cast<double>(original_bytes)),
                             io::format_bytes(static_cast<double>(compressed_bytes)));
  });
}

void execute_export(const Options& options, const Job& job) {
  const std::atomic<bool>& interrupt = install_stop_handlers();
  io::disable_hdf5_exit_handler();
  job.ranks.run_on_root([&] {
    const run::ExportResult result =
        run::export_run(options.export_request, get_model_types(), interrupt);
    for (const std::string& note : result.notes) job.out << "Note: " << note << '\n';
    job.out << fmt::format("Files in {}: {} written, {} already up to date\n",
                           result.directory.string(), result.written_count, result.unchanged_count);
  });
}

void execute_cases(const Job& job) {
  const io::SchemaByModel schemas = run::build_schemas(get_model_types());
  for (const std::string& name : list_built_in_cases())
    job.out << fmt::format("{:<30}{}\n", name,
                           io::read_case(find_case(name).text, {}, schemas).text("description"));
}

void execute_init(const Options& options, const Job& job) {
  const run::Plan plan(find_case(options.case_name, {}, options.overrides).text, options.overrides,
                       get_model_types());
  job.out << io::write_case(plan.get_settings());
}

void execute_check(const Options& options, const Job& job) {
  const parallel::ExecutionResources resources =
      parallel::choose_resources(job.ranks, options.device, options.thread_count);
  const run::Plan plan(find_case(options.case_name, {}, options.overrides).text, options.overrides,
                       get_model_types(), &resources);
  // Without mpirun, the check is for parallel.ranks ranks, each with a device like this one.
  const parallel::Context context =
      job.ranks.is_mpi()
          ? plan.make_context(resources)
          : parallel::Context{job.ranks, *resources.device,
                              plan.decompose_grid(plan.get_requested_rank_count(), 0)};
  if (!job.ranks.is_mpi()) plan.check_device_memory(context.grid, context.device, 1);
  const run::FirstStep first_step = plan.get_experiment().check_first_step(context);
  job.ranks.run_on_root([&] {
    job.out << run::describe_start(plan, resources, context, first_step)
            << "\nThe case is valid.\n";
  });
}

void execute_info(const Job& job) {
  const auto print_line = [&](std::string_view label, const std::string& content) {
    job.out << fmt::format("{:<11}{}\n", label, content);
  };
  const exec::GpuInventory survey = exec::query_gpus();
  const auto cpu = exec::open_cpu();
  print_line("version", "Barocline " BAROCLINE_VERSION);
  print_line("build", BAROCLINE_BUILD);
  print_line("CUDA", survey.build.empty() ? "not built in" : survey.build);
  print_line("MPI", describe_mpi(job.ranks));
  print_line("NetCDF", io::split(nc_inq_libvers(), " ").at(0));
  print_line("CPU", fmt::format("{}, {} threads, {} free", cpu->get_name(), cpu->threads(),
                                io::format_bytes(static_cast<double>(cpu->get_free_memory()))));
  for (std::size_t n = 0; n < survey.gpus.size(); ++n)
    print_line(fmt::format("GPU {}", n), survey.gpus[n]);
  print_line("runs use", survey.unavailable_reason.empty()
                             ? "GPU 0"
                             : "the CPU, because " + survey.unavailable_reason);
}

} // namespace barocline::cli
