#pragma once

#include <barocline/cli/model_registry.hpp>
#include <barocline/python/bindings.hpp>
#include <barocline/run/run.hpp>

#include <mutex>
#include <sstream>

namespace barocline::python {

/// The start and stop indices of dimensions, by name.
using IndexRanges = std::map<std::string, std::pair<int, int>>;

/// A run, with the communicator, device and plan that it refers to.
struct Session : std::enable_shared_from_this<Session> {
  Session(const io::CaseText& text, const std::vector<std::string>& overrides,
          const std::optional<run::OutputRequest>& request, const std::string& device, int threads,
          std::unique_ptr<parallel::Communicator> communicator)
      : ranks(std::move(communicator)), resources(std::make_shared<parallel::ExecutionResources>(
                                            select_resources(*ranks, device, threads))),
        plan([&] {
          std::unique_ptr<run::Plan> result;
          ranks->together([&] {
            result = std::make_unique<run::Plan>(text, overrides, cli::get_model_types(),
                                                 resources.get(), run::find_stored_case(request));
          });
          return result;
        }()),
        run(*plan, *resources, request, {output_text}, is_interrupted) {}

  /// Excludes other threads, and waits for GPU work that other libraries have submitted.
  std::unique_lock<std::mutex> lock_session() {
    std::unique_lock lock(mutex, std::try_to_lock);
    if (!lock) throw std::runtime_error("another thread is using this simulation");
    resources->device->synchronise();
    return lock;
  }

  const run::Clock& get_clock() { return run.get_simulation().get_clock(); }

  std::mutex mutex;
  std::ostringstream output_text;
  std::atomic<bool> is_interrupted = false; ///< always false, as Python has its own signal handlers
  bool is_end_deferred = false; ///< the last step is taken, and the state can still be edited
  std::unique_ptr<parallel::Communicator> ranks;
  std::shared_ptr<parallel::ExecutionResources> resources;
  std::unique_ptr<run::Plan> plan;
  run::Run run;
  std::map<std::string, exec::Axis> dimension_axes; ///< filled on first use
  /// The results of `get_coordinates`, which may have been read from files.
  std::map<IndexRanges, std::vector<io::Coordinate>> coordinates;
};

/// Adds the methods that read and edit fields and diagnostics.
void bind_session_fields(nb::module_& module, nb::class_<Session>& session_class);

} // namespace barocline::python
