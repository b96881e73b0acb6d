#include <barocline/run/report.hpp>

#include <barocline/core/text.hpp>
#include <barocline/parallel/transport.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace barocline::run {
namespace {

using Json = nlohmann::ordered_json;
using Phase = exec::Timers::Phase;

double compute_cell_step_rate(const Plan& plan, const RunResult& result) {
  const auto stepping = std::ranges::find(result.phases, stepping_phase, &Phase::name);
  if (result.steps_taken == 0 || stepping == result.phases.end()) return 0;
  return plan.get_description().count_cells() * static_cast<double>(result.steps_taken) /
         stepping->seconds;
}

Phase sum_phases(const RunResult& result) {
  Phase total{.name = "total"};
  for (const Phase& phase : result.phases) {
    total.seconds += phase.seconds;
    total.transfers.to_device += phase.transfers.to_device;
    total.transfers.to_host += phase.transfers.to_host;
  }
  return total;
}

std::string format_table_row(const Phase& phase) {
  return fmt::format("{:<12}{:>10.3f}{:>16}{:>16}\n", phase.name, phase.seconds,
                     io::format_bytes(static_cast<double>(phase.transfers.to_device)),
                     io::format_bytes(static_cast<double>(phase.transfers.to_host)));
}

Json to_json(exec::TransferCounts transfers) {
  return {{"host_to_device", transfers.to_device}, {"device_to_host", transfers.to_host}};
}

} // namespace

std::string describe_device(const exec::Device& device) {
  if (device.is_gpu()) return "GPU, " + device.get_name();
  return fmt::format("CPU, {}, {} thread{}", device.get_name(), device.threads(),
                     device.threads() == 1 ? "" : "s");
}

std::string describe_start(const Plan& plan, const parallel::ExecutionResources& resources,
                           const parallel::Context& context, const FirstStep& first_step) {
  const io::Case& settings = plan.get_settings();
  const Description& description = plan.get_description();
  std::vector<std::string> stop_conditions;
  if (const auto end = settings.find<double>("time.end"))
    stop_conditions.push_back("t = " + description.epoch.format_time(*end));
  if (const auto steps = settings.find<std::int64_t>("time.steps"))
    stop_conditions.push_back(fmt::format("step {}", *steps));

  std::string text;
  const auto add_line = [&](std::string_view label, const std::string& content) {
    text += fmt::format("{:<11}{}\n", label, content);
  };
  add_line("model",
           fmt::format("{}, {} precision", settings.text("model"), settings.text("precision")));
  add_line("grid", description.grid);
  add_line("time step",
           description.epoch.format_time(first_step.dt) + ", " + description.time_step_rule);
  add_line("ends at", fmt::format("{}", fmt::join(stop_conditions, " or ")));
  const exec::Index3 ranks = context.grid.get_rank_counts();
  const bool has_multiple_ranks = exec::volume(ranks) > 1;
  const double memory = plan.estimate_device_bytes(context.grid);
  add_line(
      "memory",
      fmt::format("{}{} ({:.1f} bytes a cell)", io::format_bytes(memory),
                  has_multiple_ranks ? " a rank" : "",
                  memory / static_cast<double>(std::max<std::int64_t>(
                               1, description.splitting.count_active_cells(context.grid.part())))));
  if (!first_step.limit.empty()) add_line("note", first_step.limit);
  for (const std::string& note : description.notes) add_line("note", note);
  for (const std::string& setting : plan.get_kept_settings())
    add_line("kept", setting + ", as in the stored run");
  add_line("device", describe_device(context.device));
  add_line("because", resources.reason);
  if (has_multiple_ranks || context.ranks.is_mpi())
    add_line("ranks",
             fmt::format("{}, as [{}, {}, {}]", exec::volume(ranks), ranks.x, ranks.y, ranks.z));
  if (!context.ranks.is_mpi()) return text;
  for (const std::string& host : parallel::describe_placements(resources.placements))
    add_line("", host);
  if (context.transport)
    for (const parallel::Route& route : context.transport->routes)
      add_line("messages", route.description);
  return text;
}

std::string describe_end(const Plan& plan, const RunResult& result) {
  std::string text = fmt::format("\n{:<12}{:>10}{:>16}{:>16}\n", "phase", "seconds",
                                 "host to device", "device to host");
  for (const Phase& phase : result.phases) text += format_table_row(phase);
  text += format_table_row(sum_phases(result)) + '\n';
  for (const std::string& remark : result.remarks) text += remark + '\n';
  if (result.message_bytes > 0)
    text += fmt::format("The ranks sent {} in messages.\n",
                        io::format_bytes(static_cast<double>(result.message_bytes)));
  text += fmt::format("Reached t = {} in {} steps, at {:.3g} cell-steps/s.\n",
                      plan.get_description().epoch.format_time(result.time), result.steps,
                      compute_cell_step_rate(plan, result));
  if (result.status == RunResult::Status::stopped)
    text += fmt::format("Stopped early by {}{}.\n", result.cause,
                        result.has_checkpoint ? "; continue with --restart" : "");
  return text;
}

std::string format_summary_json(const Plan& plan, const parallel::ExecutionResources& resources,
                                const parallel::Context& context, const RunResult& result) {
  const exec::Device& device = context.device;
  const exec::Index3 ranks = context.grid.get_rank_counts();
  constexpr std::array status_names{"finished", "stopped", "failed"};
  const Phase total = sum_phases(result);
  Json summary{{"version", BAROCLINE_VERSION},
               {"model", plan.get_settings().text("model")},
               {"status", status_names.at(static_cast<std::size_t>(result.status))},
               {"precision", plan.get_settings().text("precision")},
               {"device", device.is_gpu() ? "gpu" : "cpu"},
               {"device_name", device.get_name()},
               {"device_reason", resources.reason},
               {"ranks", context.ranks.size()},
               {"layout", {ranks.x, ranks.y, ranks.z}},
               {"transport", parallel::get_transport_name(context)},
               {"message_bytes", result.message_bytes},
               {"threads", device.threads()},
               {"steps", result.steps},
               {"time", result.time},
               {"cells", std::llround(plan.get_description().count_cells())},
               {"memory_bytes", std::llround(plan.estimate_device_bytes(context.grid))},
               {"cell_steps_per_second", compute_cell_step_rate(plan, result)},
               {"timers", {{"total", total.seconds}}},
               {"transfers", to_json(total.transfers)}};
  for (const Phase& phase : result.phases) {
    summary["timers"][std::string(phase.name)] = phase.seconds;
    summary["transfers_by_phase"][std::string(phase.name)] = to_json(phase.transfers);
  }
  if (context.transport) summary["message_bytes_by_path"] = result.message_bytes_by_path;
  if (!result.remarks.empty()) summary["remarks"] = result.remarks;
  if (!result.cause.empty()) summary["cause"] = result.cause;
  return summary.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace barocline::run
