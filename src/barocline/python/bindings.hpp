#pragma once
// barocline._core, the extension module below the public API in python/barocline.

#include <barocline/cli/model_registry.hpp>
#include <barocline/io/checkpoint/checkpoint.hpp>
#include <barocline/parallel/execution_resources.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace barocline::python {

namespace nb = nanobind;

/// Thrown in a thread that calls the engine while the interpreter exits. It becomes SystemExit.
struct InterpreterExit : std::exception {};

/// Releases the GIL for a call into the engine. CPython terminates a daemon thread that takes the
/// GIL back during finalisation, which would abort the process, so exit waits for these calls.
class EngineCall {
public:
  EngineCall();
  EngineCall(const EngineCall&) = delete;
  EngineCall& operator=(const EngineCall&) = delete;
  ~EngineCall();

private:
  std::optional<nb::gil_scoped_release> release_;
};

using WithoutGil = nb::call_guard<EngineCall>;

/// The local part of a field.
struct Array {
  /// Shared ownership of the device and the memory. A copy does not keep the simulation alive.
  std::shared_ptr<const void> device_owner, memory_owner;
  io::AnyArrayView field;
  std::vector<exec::Axis> axes; ///< of its dimensions, slowest first; the others have length 1
  /// The names of the coordinates along `axes`. Empty if it does not lie on the output's grid.
  std::vector<std::string> dimensions;

  /// A contiguous copy on the same device.
  Array copy() const;
};

/// The case with that name or path, or else the one that `toml` contains. Throws InputError.
io::CaseText load_case(const std::optional<std::filesystem::path>& name, const std::string& toml,
                       const std::vector<std::string>& overrides,
                       const std::optional<run::OutputRequest>& request = {});

/// `device` is "auto", "cpu" or "gpu"; `threads` is 0 for the default. Throws InputError.
parallel::ExecutionResources select_resources(parallel::Communicator& ranks,
                                              const std::string& device, int threads);

void bind_array(nb::module_& module);
void bind_ecosystem(nb::module_& module);
void bind_process(nb::module_& module);
void bind_session(nb::module_& module);
void bind_transform(nb::module_& module);

} // namespace barocline::python
