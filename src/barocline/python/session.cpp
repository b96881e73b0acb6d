#include <barocline/python/session.hpp>

#include <barocline/cli/rank_agreement.hpp>
#include <barocline/config/array_files.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/input/input_files.hpp>

#include <fmt/format.h>

namespace barocline::python {
namespace {

namespace fs = std::filesystem;

/// The date of time 0, which is empty if time is dimensionless, and its calendar.
std::pair<std::string, std::string> find_epoch(const std::optional<fs::path>& name,
                                               const std::string& toml,
                                               const std::vector<std::string>& overrides) {
  const run::Plan plan(load_case(name, toml, overrides), overrides, cli::get_model_types());
  return {plan.get_description().epoch.date, plan.get_description().epoch.calendar};
}

/// Collective. Throws the lowest rank's non-empty `message` on all ranks.
void share_input_error(int communicator, const std::string& message) {
  parallel::make_from_fortran_handle(communicator)->together([&] {
    if (!message.empty()) throw InputError(message);
  });
}

std::shared_ptr<Session> open_session(const std::optional<fs::path>& name, const std::string& toml,
                                      const std::vector<std::string>& overrides,
                                      const std::optional<fs::path>& out, bool restart,
                                      bool overwrite, const std::string& device, int threads,
                                      std::optional<int> communicator) {
  auto ranks = communicator ? parallel::make_from_fortran_handle(*communicator)
                            : parallel::make_serial_communicator();
  std::optional<run::OutputRequest> request;
  // The caller may change the working directory during the run.
  if (out) request = {.out = fs::absolute(*out), .restart = restart, .overwrite = overwrite};
  io::CaseText text;
  ranks->together([&] { text = load_case(name, toml, overrides, request); });
  cli::require_same_properties(*ranks, {{"device", io::to_lower_case(device)}});
  cli::require_same_case(*ranks, text, overrides);
  cli::require_same_output(*ranks, request);
  // Closing the files is collective and could deadlock, so an unfinished parallel run is leaked.
  return {new Session(text, overrides, request, device, threads, std::move(ranks)),
          [](Session* session) {
            if (session->run.has_ended() || session->ranks->size() == 1) delete session;
          }};
}

/// Wraps a member function of the run so that it holds the session's lock.
template <class... Arguments> auto with_lock(void (run::Run::*function)(Arguments...)) {
  return [function](Session& session, Arguments... arguments) {
    const auto lock = session.lock_session();
    (session.run.*function)(arguments...);
  };
}

bool advance_until(Session& session, double time, std::int64_t step, double seconds,
                   bool defers_end) {
  const auto lock = session.lock_session();
  const bool is_paused = session.run.advance({time, step}, seconds, defers_end);
  session.is_end_deferred =
      defers_end && is_paused && session.run.get_simulation().compute_progress() == 1;
  return is_paused;
}

/// Collective. Ranks that pause at different steps would deadlock.
void require_same_stop_point(Session& session, double time, std::int64_t step, bool defers_end) {
  const auto lock = session.lock_session();
  const std::string limit = step == run::StopPoint{}.step ? "" : fmt::format(" or step {}", step);
  cli::require_same_properties(
      *session.ranks, {{"the next stop point",
                        fmt::format("t = {}{}{}", time, limit, defers_end ? " in every()" : "")}});
}

/// Collective. The highest signal number that any rank passes.
int reduce_signal(Session& session, int signal) {
  const auto lock = session.lock_session();
  return static_cast<int>(session.ranks->all_reduce_value<double>(signal, parallel::ReduceOp::max));
}

nb::bytes take_output_text(Session& session) {
  std::string text;
  {
    const EngineCall call;
    const auto lock = session.lock_session();
    text = std::move(session.output_text).str();
  }
  return nb::bytes(text.data(), text.size());
}

/// The paths of the array files that the case reads, by the names that its text gives them.
std::map<std::string, fs::path> list_array_files(Session& session) {
  std::map<std::string, fs::path> paths;
  for (const io::InputFile& file : io::list_input_files(session.plan->get_settings()))
    if (io::is_array_file(file.path)) paths.emplace(io::get_portable_path(file.path), file.path);
  return paths;
}

} // namespace

void bind_session(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<run::Description>(module, "Description")
      .def_ro("grid", &run::Description::grid)
      .def_prop_ro("date",
                   [](const run::Description& description) { return description.epoch.date; })
      .def_prop_ro("calendar",
                   [](const run::Description& description) { return description.epoch.calendar; });
  module.def("open_session", open_session, "name"_a, "toml"_a, "overrides"_a, "out"_a, "restart"_a,
             "overwrite"_a, "device"_a, "threads"_a, "communicator"_a, WithoutGil());
  module.def("find_epoch", find_epoch, "name"_a, "toml"_a, "overrides"_a, WithoutGil());
  module.def("share_input_error", share_input_error, WithoutGil());
  nb::class_<Session> session_class(module, "Session");
  bind_session_fields(module, session_class);
  session_class.def("advance_until", advance_until, WithoutGil())
      .def("require_same_stop_point", require_same_stop_point, WithoutGil())
      .def("reduce_signal", reduce_signal, WithoutGil())
      .def("stop_early", with_lock(&run::Run::stop_early), WithoutGil())
      .def("write_checkpoint", with_lock(&run::Run::write_checkpoint), WithoutGil())
      .def("wait_for_background_work", with_lock(&run::Run::wait_for_background_work), WithoutGil())
      .def("list_array_files", list_array_files)
      .def("take_output_text", take_output_text)
      .def("compute_next_multiple",
           [](Session& session, double interval) {
             return session.get_clock().compute_next_multiple(
                 interval, session.plan->get_description().start_time);
           })
      .def("has_reached",
           [](Session& session, double time) { return session.get_clock().has_reached(time); })
      .def("get_description", [](Session& session) { return session.plan->get_description(); })
      .def("get_case_text",
           [](Session& session) { return io::write_case(session.plan->get_settings()); })
      .def_prop_ro("time", [](Session& session) { return session.run.get_simulation().get_time(); })
      .def_prop_ro("step", [](Session& session) { return session.get_clock().get_step(); })
      .def_prop_ro("dt", [](Session& session) { return session.get_clock().dt(); })
      .def_prop_ro("rank_count", [](Session& session) { return session.ranks->size(); })
      .def_prop_ro("is_root", [](Session& session) { return session.ranks->is_root(); })
      .def_prop_ro("is_on_gpu",
                   [](Session& session) { return session.resources->device->is_gpu(); })
      .def_prop_ro(
          "is_end_deferred",
          [](Session& session) { return session.is_end_deferred && !session.run.has_ended(); })
      .def_prop_ro("has_ended", [](Session& session) { return session.run.has_ended(); })
      .def_prop_ro("summary", [](Session& session) { return session.run.get_summary(); });
}

} // namespace barocline::python
