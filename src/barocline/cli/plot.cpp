// `barocline plot` runs the embedded Python sources in an external interpreter.

#include <barocline/cli/commands.hpp>
#include <barocline/core/embedded_files.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace barocline::cli {
namespace {

/// Reads the sources from the file descriptor in the first argument, and imports them from a
/// temporary directory. That replaces the current directory, which `-c` puts on `sys.path`.
constexpr const char* plot_launcher = R"(import sys
sys.path = [entry for entry in sys.path if entry]
import json, pathlib, tempfile
with open(int(sys.argv.pop(1)), "rb") as file, tempfile.TemporaryDirectory() as directory:
    for name, source in json.load(file).items():
        path = pathlib.Path(directory, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source, "utf-8")
    sys.path.insert(0, directory)
    from barocline.plotting.command import main
sys.exit(main()))";

/// Writes the sources, as a JSON object keyed by path, to an anonymous file that survives exec.
/// Returns its descriptor.
int write_python_sources() {
  constexpr std::string_view prefix = "python/";
  nlohmann::json sources{{"barocline/__init__.py", ""}}; // the real one imports the compiled engine
  for (const auto& [path, text] : io::get_embedded_files())
    if (path.starts_with(prefix)) sources[path.substr(prefix.size())] = text;
  const std::string text = sources.dump();
  const int descriptor = memfd_create("barocline-plot", 0);
  if (descriptor < 0 || pwrite(descriptor, text.data(), text.size(), 0) != std::ssize(text))
    throw std::system_error(errno, std::generic_category(),
                            "plot: cannot write the Python sources");
  return descriptor;
}

std::string find_python_interpreter() {
  if (const char* requested = std::getenv("BAROCLINE_PYTHON")) return requested;
  return access(BAROCLINE_PYTHON, X_OK) == 0 ? BAROCLINE_PYTHON : "python3";
}

} // namespace

void execute_plot(const Options& options) {
  std::vector<std::string> arguments{find_python_interpreter(), "-c", plot_launcher,
                                     std::to_string(write_python_sources())};
  arguments.append_range(options.plot_arguments);
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& text) { return text.data(); });
  execvp(pointers[0], pointers.data());
  throw std::system_error(errno, std::generic_category(),
                          "plot: cannot start the Python interpreter " + arguments[0] +
                              " (set BAROCLINE_PYTHON to select another)");
}

} // namespace barocline::cli
