#pragma once

#include <barocline/config/toml_case.hpp>
#include <barocline/parallel/execution_resources.hpp>
#include <barocline/run/model.hpp>
#include <barocline/run/output_config.hpp>
#include <barocline/run/run_config.hpp>

namespace barocline::run {

/// The schema of each model: the shared keys, followed by the model's own.
io::SchemaByModel build_schemas(const std::vector<ModelType>& models);

/// A case that the engine and its model have validated. It allocates no field and writes no file.
class Plan {
public:
  /// Throws InputError. If `resources` is given, a grid that is far too large for its memory is
  /// rejected before the model validates the case. A restart passes the `stored` case, whose
  /// numerical schemes it keeps.
  Plan(const io::CaseText& text, const std::vector<std::string>& overrides,
       const std::vector<ModelType>& models,
       const parallel::ExecutionResources* resources = nullptr,
       const std::optional<io::StoredCase>& stored = {});
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  const io::Case& get_settings() const { return settings_; }
  const RunConfig& get_config() const { return config_; }
  const OutputConfig& get_output_config() const { return output_config_; }
  const Experiment& get_experiment() const { return *experiment_; }
  const Description& get_description() const { return description_; }
  const diagnostics::DiagnosticRegistry& get_diagnostics() const { return diagnostics_; }
  const std::vector<diagnostics::OutputStream>& get_streams() const { return streams_; }
  /// The path or name by which the case was given.
  const std::string& get_case_source() const { return case_source_; }
  /// "key = value" for each setting of the stored run that a new run of the case would not have.
  const std::vector<std::string>& get_kept_settings() const { return kept_settings_; }

  /// The product of the counts in `parallel.ranks` if all three are given, and otherwise 1.
  int get_requested_rank_count() const;

  /// One rank's part of the grid. Throws InputError if the grid cannot be decomposed.
  parallel::Decomposition decompose_grid(int rank_count, int rank) const;

  /// The device memory that one rank allocates for the model.
  double estimate_model_bytes(const parallel::Decomposition& grid) const;
  /// The same for the model and the time means.
  double estimate_device_bytes(const parallel::Decomposition& grid) const;

  /// Throws InputError if `ranks_on_device` parts of that size exceed the device's free memory.
  void check_device_memory(const parallel::Decomposition& grid, const exec::Device& device,
                           int ranks_on_device) const;

  /// Decomposes the grid, checks the memory, and selects the message transport. Collective.
  parallel::Context make_context(const parallel::ExecutionResources& resources) const;

  /// Parses the case of an earlier run, read from `source`. Throws InputError.
  io::Case parse_earlier_case(const std::string& toml, const std::filesystem::path& source) const;
  io::Case read_stored_case(const io::StoredCase& stored) const;

private:
  std::unique_ptr<Experiment> make_experiment(const ModelType& model,
                                              const parallel::ExecutionResources* resources) const;

  io::SchemaByModel schemas_;
  io::Case settings_;
  RunConfig config_;
  OutputConfig output_config_;
  std::unique_ptr<Experiment> experiment_;
  Description description_;
  diagnostics::DiagnosticRegistry diagnostics_;
  std::vector<diagnostics::OutputStream> streams_;
  std::string case_source_;
  std::vector<std::string> kept_settings_;
};

/// The sentence that ends an error about the case of a restart.
std::string explain_restart_from_checkpoint(const std::filesystem::path& checkpoint_path);

} // namespace barocline::run
