#include <barocline/cli/commands.hpp>
#include <barocline/cli/model_registry.hpp>
#include <barocline/core/embedded_files.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/numerics/random.hpp>
#include <barocline/numerics/spherical/transform.hpp>
#include <barocline/run/report.hpp>
#include <barocline/run/simulation.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <ranges>
#include <sys/resource.h>
#include <toml++/toml.h>

namespace barocline::cli {
namespace {

struct Benchmark {
  std::string name, case_name;
  std::vector<std::string> overrides, devices;
  std::vector<std::string> growing_keys; ///< the grid sizes that weak scaling multiplies
  int degree; ///< if positive, the benchmark times spherical transforms instead of a case
};

std::vector<std::string> get_string_list(toml::node_view<const toml::node> list) {
  std::vector<std::string> strings;
  if (list)
    for (const toml::node& item : *list.as_array()) strings.push_back(item.as_string()->get());
  return strings;
}

std::vector<Benchmark> select_benchmarks(const std::vector<std::string>& requested,
                                         const std::string& device) {
  const toml::table table = toml::parse(io::get_embedded_files().at("bench/benchmarks.toml"));
  std::vector<Benchmark> benchmarks;
  std::vector<std::string> names;
  for (const auto& [name, node] : table) {
    const toml::table& entry = *node.as_table();
    names.emplace_back(name.str());
    benchmarks.push_back({names.back(), entry["case"].value_or(""), get_string_list(entry["set"]),
                          get_string_list(entry["devices"]), get_string_list(entry["grow"]),
                          entry["degree"].value_or(0)});
  }
  if (requested.empty()) {
    std::erase_if(benchmarks, [&](const Benchmark& benchmark) {
      return !std::ranges::contains(benchmark.devices, device);
    });
    return benchmarks;
  }
  std::vector<Benchmark> selected;
  for (const std::string& name : requested) {
    const auto found = std::ranges::find(benchmarks, io::to_lower_case(name), &Benchmark::name);
    if (found == benchmarks.end())
      throw InputError(
          fmt::format("benchmark: expected one of {}, got {}", fmt::join(names, ", "), name));
    selected.push_back(*found);
  }
  return selected;
}

struct Measurement {
  double rate;
  std::string unit, precision, grid;
  /// Empty for the transforms. Messages and memory are those of the rank with the maximum.
  nlohmann::ordered_json details = nlohmann::ordered_json::object();
};

/// Work units per second. `work` synchronises the device, and returns the units that it completed.
double measure_rate(parallel::Communicator& ranks, double seconds,
                    const std::function<double()>& work) {
  double rate = 0;
  for (const double duration : {seconds / 4, seconds}) { // the first pass is a warm-up
    const exec::Stopwatch watch;
    double completed_units = 0;
    do completed_units += work();
    while (ranks.all_reduce_value(watch.get_elapsed_seconds(), parallel::ReduceOp::max) < duration);
    rate = completed_units / watch.get_elapsed_seconds();
  }
  return rate;
}

/// Multiplies the values of `keys` by factors whose product is `factor`, as evenly as possible.
std::vector<std::string> grow_grid(const io::Case& settings, const std::vector<std::string>& keys,
                                   int factor) {
  std::vector<int> multipliers(keys.size(), 1);
  for (int prime = 2; factor > 1; ++prime)
    for (; factor % prime == 0; factor /= prime) *std::ranges::min_element(multipliers) *= prime;
  std::vector<std::string> overrides;
  for (const auto& [key, multiplier] : std::views::zip(keys, multipliers))
    overrides.push_back(fmt::format("{}={}", key, settings.get<std::int64_t>(key) * multiplier));
  return overrides;
}

double get_peak_host_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

Measurement measure_case(const Benchmark& benchmark, const Options& options,
                         const parallel::ExecutionResources& resources) {
  parallel::Communicator& ranks = resources.ranks;
  std::vector<std::string> overrides = benchmark.overrides;
  overrides.append_range(options.overrides);
  overrides.insert(overrides.end(), {"time.end=", "time.steps=1e15"});
  const auto make_plan = [&] {
    return run::Plan(find_case(benchmark.case_name).text, overrides, get_model_types());
  };
  if (options.scaling == "weak")
    overrides.append_range(
        grow_grid(make_plan().get_settings(), benchmark.growing_keys, ranks.size()));
  const run::Plan plan = make_plan();
  const parallel::Context context = plan.make_context(resources);
  run::Simulation simulation(plan, context);
  simulation.advance({.step = 1}); // the first step may send more than the others
  const parallel::Traffic setup_traffic = count_traffic(context);
  const double step_rate = measure_rate(ranks, options.seconds, [&] {
    const std::int64_t first = simulation.get_clock().get_step();
    simulation.advance();
    return static_cast<double>(simulation.get_clock().get_step() - first);
  });

  const auto find_maximum = [&](double value) {
    return ranks.all_reduce_value(value, parallel::ReduceOp::max);
  };
  const auto find_maximum_per_step = [&](std::uint64_t count) {
    return find_maximum(static_cast<double>(count) /
                        static_cast<double>(simulation.get_clock().get_step() - 1));
  };
  const parallel::Traffic traffic = count_traffic(context);
  const exec::Index3 layout = context.grid.get_rank_counts();
  const run::Description& description = plan.get_description();
  return {step_rate * description.count_cells() * description.updates_per_cell,
          description.rate_unit,
          plan.get_settings().text("precision"),
          description.grid,
          {{"cells", description.count_cells()},
           {"step_seconds", 1 / step_rate},
           {"layout", {layout.x, layout.y, layout.z}},
           {"transport", get_transport_name(context)},
           {"bytes_per_step", find_maximum_per_step(traffic.bytes - setup_traffic.bytes)},
           {"messages_per_step",
            find_maximum_per_step(traffic.message_count - setup_traffic.message_count)},
           {"model_bytes", find_maximum(plan.estimate_model_bytes(context.grid))},
           {"peak_host_bytes", find_maximum(get_peak_host_bytes())}}};
}

/// Each rank transforms its own fields, without communication.
Measurement measure_transforms(int degree, const Options& options,
                               const parallel::ExecutionResources& resources) {
  constexpr int field_count = 256;
  exec::Device& device = *resources.device;
  const auto sphere = numerics::Sphere::dealiased(degree);
  std::vector<double> values(std::size_t{2} * sphere.count_modes() * field_count);
#pragma omp parallel for num_threads(device.threads())
  for (std::size_t n = 0; n < values.size(); ++n)
    values[n] = numerics::generate_uniform_noise(0, 0, 0, n);
  const exec::Buffer<double> coefficients(device, values),
      grid(device, sphere.count_points() * field_count);
  const auto spectra = numerics::Spectra{coefficients.data(), 1, field_count}.scalar(0);
  numerics::SphericalTransform transform(device, sphere, {field_count});
  const double pair_rate = measure_rate(resources.ranks, options.seconds, [&] {
    transform.synthesise(spectra, grid.data());
    transform.analyse(grid.data(), spectra);
    device.get_default_stream().synchronise();
    return field_count * resources.ranks.size();
  });
  return {pair_rate, "pairs/s", "double",
          fmt::format("{} fields on {} x {} points", field_count, sphere.latitude_count,
                      sphere.longitude_count)};
}

/// Runs `benchmark` on the ranks of `resources`, and returns its entry in the JSON output.
nlohmann::ordered_json run_benchmark(const Benchmark& benchmark, const Options& options,
                                     const parallel::ExecutionResources& resources) {
  const auto [rate, unit, precision, grid, details] =
      benchmark.degree > 0 ? measure_transforms(benchmark.degree, options, resources)
                           : measure_case(benchmark, options, resources);
  nlohmann::ordered_json result{{"name", benchmark.name},
                                {"device", resources.device->is_gpu() ? "gpu" : "cpu"},
                                {"precision", precision},
                                {"rate", rate},
                                {"unit", unit},
                                {"grid", grid},
                                {"ranks", resources.ranks.size()},
                                {"threads", resources.device->threads()}};
  result.update(details);
  return result;
}

std::string format_result(const nlohmann::ordered_json& result) {
  return fmt::format("{:<18}{:.2e} {}, {} precision, {}\n", result.value("name", ""),
                     result.value("rate", 0.0), result.value("unit", ""),
                     result.value("precision", ""), result.value("grid", ""));
}

std::string format_scaling_row(const nlohmann::ordered_json& result) {
  return fmt::format(
      "{:<18}{:>6}{:>12.2e}{:>12.2f}{:>12}{:>10.1f}  {:<12}{}\n", result.value("name", ""),
      result.value("ranks", 0), result.value("rate", 0.0), result.value("efficiency", 0.0),
      io::format_bytes(result.value("bytes_per_step", 0.0)), result.value("messages_per_step", 0.0),
      result.value("transport", ""), result.value("grid", ""));
}

/// Runs `benchmark` on the first 1, 2, 4, ... ranks and on all, each with `thread_count` threads.
/// Only the root's calls of `report_result` have all results.
void measure_scaling(const Benchmark& benchmark, const Options& options,
                     parallel::Communicator& ranks, int thread_count,
                     const std::function<void(nlohmann::ordered_json)>& report_result) {
  if (benchmark.degree > 0)
    throw InputError(
        fmt::format("--scaling: expected the benchmark of a model, got {}", benchmark.name));
  double one_rank_rate = 0;
  for (int rank_count = 1;; rank_count = std::min(2 * rank_count, ranks.size())) {
    const bool is_active = ranks.get_rank() < rank_count;
    const auto group = ranks.split_by_group(is_active ? 0 : 1);
    ranks.together([&] {
      if (!is_active) return;
      try {
        auto result = run_benchmark(
            benchmark, options, parallel::choose_resources(*group, options.device, thread_count));
        const double cell_rate = result.value("cells", 0.0) / result.value("step_seconds", 0.0);
        if (rank_count == 1) one_rank_rate = cell_rate;
        result["efficiency"] = cell_rate / (one_rank_rate * rank_count);
        report_result(std::move(result));
      } catch (const std::exception& error) {
        group->handle_failure(error);
        throw;
      }
    });
    if (rank_count == ranks.size()) return;
  }
}

} // namespace

void execute_bench(const Options& options, const Job& job) {
  const parallel::ExecutionResources resources =
      parallel::choose_resources(job.ranks, options.device, options.thread_count);
  const exec::Device& device = *resources.device;
  std::vector<Benchmark> benchmarks =
      select_benchmarks(options.benchmarks, device.is_gpu() ? "gpu" : "cpu");
  (options.prints_json ? job.err : job.out) << fmt::format(
      "{}{}; {}\n", job.ranks.is_mpi() ? fmt::format("MPI ranks: {}; ", job.ranks.size()) : "",
      run::describe_device(device), resources.reason);

  const bool is_scaling = !options.scaling.empty();
  if (is_scaling && options.benchmarks.empty())
    std::erase_if(benchmarks, [](const Benchmark& benchmark) { return benchmark.degree > 0; });
  if (is_scaling && !options.prints_json)
    job.out << fmt::format("{:<18}{:>6}{:>12}{:>12}{:>12}{:>10}  {:<12}{}\n", "benchmark", "ranks",
                           "rate", "efficiency", "sent/step", "messages", "transport", "grid");
  auto results = nlohmann::ordered_json::array();
  const auto report_result = [&](nlohmann::ordered_json result) {
    if (!options.prints_json)
      job.out << (is_scaling ? format_scaling_row(result) : format_result(result)) << std::flush;
    results.push_back(std::move(result));
  };
  for (const Benchmark& benchmark : benchmarks)
    if (is_scaling) measure_scaling(benchmark, options, job.ranks, device.threads(), report_result);
    else report_result(run_benchmark(benchmark, options, resources));
  if (options.prints_json) job.out << results.dump(2) << '\n';
}

} // namespace barocline::cli
