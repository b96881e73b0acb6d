#include <barocline/cli/model_registry.hpp>
#include <barocline/cli/program.hpp>
#include <barocline/config/array_files.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/python/bindings.hpp>
#include <barocline/run/plan.hpp>

namespace barocline::python {
namespace {

void set_python_error(const char* type_name, const std::exception& error) {
  // A message may quote a file that is not UTF-8.
  const nb::object message = nb::bytes(error.what()).attr("decode")("utf-8", "replace");
  PyErr_SetObject(nb::module_::import_("barocline.errors").attr(type_name).ptr(), message.ptr());
}

void translate_exception(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const nb::builtin_exception&) {
    throw;
  } catch (const InterpreterExit&) {
    PyErr_SetNone(PyExc_SystemExit);
  } catch (const InputError& error) {
    set_python_error("InputError", error);
  } catch (const std::runtime_error& error) {
    set_python_error("RunError", error);
  }
}

int run_command(const std::vector<nb::bytes>& encoded_arguments) {
  std::vector<const char*> arguments(encoded_arguments.size());
  std::ranges::transform(encoded_arguments, arguments.begin(), &nb::bytes::c_str);
  return cli::run_program(static_cast<int>(arguments.size()), arguments.data());
}

/// The keys of all models that take a field, a profile or a factor. `*` matches a table's name.
std::vector<std::string> list_field_keys() {
  std::vector<std::string> names;
  for (const auto& [model, schema] : run::build_schemas(cli::get_model_types()))
    for (const io::Key& key : schema)
      if (key.type == io::Type::field) names.push_back(key.name);
  return names;
}

} // namespace

io::CaseText load_case(const std::optional<std::filesystem::path>& name, const std::string& toml,
                       const std::vector<std::string>& overrides,
                       const std::optional<run::OutputRequest>& request) {
  return name ? cli::find_case(*name, request, overrides).text
              : io::CaseText{"the case", toml, std::filesystem::current_path(), true};
}

parallel::ExecutionResources select_resources(parallel::Communicator& ranks,
                                              const std::string& device, int threads) {
  using enum parallel::DeviceRequest;
  const std::map<std::string, parallel::DeviceRequest> requests{
      {"auto", automatic}, {"cpu", cpu}, {"gpu", gpu}};
  const auto request = requests.find(io::to_lower_case(device));
  if (request == requests.end())
    throw InputError("device: expected auto, cpu or gpu, got " + device);
  if (threads < 0 || threads > 4096)
    throw InputError("threads: expected 1 to 4096, got " + std::to_string(threads));
  return parallel::choose_resources(ranks, request->second, threads);
}

} // namespace barocline::python

NB_MODULE(_core, module) {
  using namespace barocline;
  using namespace python;
  nb::register_exception_translator(translate_exception);
  // Arrays that other libraries hold may outlive the interpreter's own objects.
  nb::set_leak_warnings(false);
  module.attr("version") = BAROCLINE_VERSION;
  module.attr("array_file_suffix") = std::string(io::array_file_suffix);
  module.def("list_field_keys", list_field_keys);
  module.def("run_command", python::run_command);
  module.def("cases", cli::list_built_in_cases);
  module.def("parse_duration", [](const std::string& text) { return io::parse_duration(text); });
  bind_array(module);
  bind_ecosystem(module);
  bind_process(module);
  bind_session(module);
  bind_transform(module);
}
