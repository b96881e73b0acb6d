#include <barocline/run/export.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/run/file_ownership.hpp>
#include <barocline/run/restart_source.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::run {

ExportSource::ExportSource(const std::filesystem::path& directory,
                           const std::vector<ModelType>& models)
    : files_(directory), models_(models),
      checkpoint_(is_checkpoint_file(files_.get_checkpoint_path())
                      ? std::make_unique<io::CheckpointReader>(files_.get_checkpoint_path())
                      : nullptr),
      case_text_(read_case_text()),
      settings_(io::read_stored_case(case_text_, build_schemas(models))) {}

io::StoredCase ExportSource::read_case_text() const {
  if (checkpoint_)
    return extract_stored_case(checkpoint_->get_header(), files_.get_checkpoint_path());
  const std::filesystem::path path = files_.get_case_file_path();
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    throw InputError(fmt::format("{}: expected the output directory of a run, got a path without "
                                 "checkpoint.nc or case.toml",
                                 files_.get_directory().string()));
  return {.text = {path.string(), io::read_text_file(path, max_case_file_bytes),
                   files_.get_directory()}};
}

std::unique_ptr<Plan> ExportSource::make_plan() const {
  return std::make_unique<Plan>(case_text_.text, std::vector<std::string>{}, models_, nullptr,
                                case_text_);
}

ExportResult export_run(const ExportRequest& request, const std::vector<ModelType>& models,
                        const std::atomic<bool>& interrupt) {
  const ExportSource source(request.run_directory, models);
  const std::string& name = source.get_settings().text("model");
  const ModelType& model = *std::ranges::find(models, name, &ModelType::name);
  if (model.export_files == nullptr) {
    std::vector<std::string> supported_names;
    for (const ModelType& other : models)
      if (other.export_files != nullptr) supported_names.push_back(other.name);
    throw InputError(fmt::format("{}: expected a run of a model that has an exporter ({}), got {}",
                                 request.run_directory.string(), fmt::join(supported_names, ", "),
                                 name));
  }
  ExportDirectory directory(request, source.get_settings(), interrupt);
  model.export_files(source, directory);
  return directory.finish_export();
}

} // namespace barocline::run
