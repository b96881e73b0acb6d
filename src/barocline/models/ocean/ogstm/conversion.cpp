#include <barocline/models/ocean/ogstm/conversion.hpp>

#include <barocline/core/file_glob.hpp>
#include <barocline/io/input/dataset.hpp>

#include <fmt/format.h>

namespace barocline::ocean::ogstm {
namespace {

int read_width(const io::FileVariable& source) {
  const std::filesystem::path file = io::find_files({source.file}).front();
  const auto records = io::Dataset({file}, {source.variable}).find_records({source.variable});
  if (records.empty())
    throw InputError(
        fmt::format("{}: expected a variable {}, got none", file.string(), source.variable));
  return records.front().data.cells.x;
}

} // namespace

bool Conversion::has_monthly_forcing() const try {
  const std::string date = io::read_name_list(directory / "forcingsTimes").at(0);
  return !has_file(fmt::format("FORCINGS/U{}.nc", date)) &&
         has_file(fmt::format("FORCINGS/{:.4}", date));
} catch (const std::exception&) {
  return false; // an invalid list is reported once the case uses it
}

void Conversion::set_file_variable(const std::string& key, const std::string& pattern,
                                   const std::string& variable) {
  if (!file_variables.emplace(key, io::FileVariable{directory / pattern, variable}).second)
    throw InputError(
        fmt::format("{}: expected one boundary that sets it, got a second in {}", key, pattern));
  set_key(key, io::FileVariable{pattern, variable});
}

std::optional<int> Conversion::find_width(const std::string& pattern,
                                          const std::string& variable) const try {
  return read_width({directory / pattern, variable});
} catch (const InputError&) {
  return {};
}

std::string format_tracer_key(const std::string& tracer, std::string_view name) {
  return fmt::format("tracers.{}.{}", io::to_toml(tracer), name);
}

std::vector<std::string> list_missing_inputs(const FileVariables& variables) {
  run::UnsupportedFeatures findings;
  for (const auto& entry : variables) findings.try_step([&] { read_width(entry.second); });
  return findings.errors;
}

} // namespace barocline::ocean::ogstm
