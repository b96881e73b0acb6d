#pragma once
// The checkpoint entries of the shell. The radial eigenfunctions are stored with their
// coefficients, so that a checkpoint can be read by any build and projected onto any grid.

#include <barocline/exec/devices.hpp>
#include <barocline/fields/any_field_store.hpp>
#include <barocline/models/shell/equations/time_stepper.hpp>

#include <set>

namespace barocline::shell {

/// Gives checkpoints access to the spectral coefficients and to the multistep history.
class CheckpointFields {
public:
  /// `steady_state` must be set before a checkpoint is read.
  CheckpointFields(SpectralState& state, TimeStepper& stepper,
                   const std::optional<SteadyState>& steady_state)
      : state_(state), stepper_(stepper), steady_state_(steady_state) {}

  /// Declares the header, and for each unknown its coefficients, two previous forcings and
  /// eigenfunctions.
  static std::vector<fields::ExternalFieldId> declare_fields(const Config& config,
                                                             fields::FieldRegistry& registry);
  /// `ids` is the result of `declare_fields`. This object must outlive every checkpoint of `store`.
  void bind_fields(fields::AnyFieldStore& store, const std::vector<fields::ExternalFieldId>& ids);

private:
  struct Entry {
    std::string name;
    std::function<io::NamedField(CheckpointFields&)> make_view;
  };

  /// All entries, in the order in which they must be read.
  static std::vector<Entry> list_entries(const Config& config);
  io::NamedField make_header_view();
  io::NamedField make_layout_view();
  /// The rows of `unknown` in the coefficients (`age` 0) or in the forcing `age` steps ago.
  double* get_array(const Unknown& unknown, int age) const;
  io::NamedField make_coefficient_view(const Unknown& unknown, int age);
  io::NamedField make_eigenfunction_view(const Unknown& unknown);
  /// The Chebyshev series of this build's eigenfunctions, for the local degrees.
  std::vector<double> collect_local_series(const Unknown& unknown) const;

  SpectralState& state_;
  TimeStepper& stepper_;
  const std::optional<SteadyState>& steady_state_;
  std::unique_ptr<exec::Device> host_ = exec::open_cpu(1);
  std::vector<double> header_, layout_, series_;
};

/// The checkpoint that `initial.checkpoint` names as the initial condition.
class InitialCheckpoint {
public:
  /// Throws InputError unless it is a shell checkpoint with the same radii.
  explicit InitialCheckpoint(const Config& config);

  double get_time() const { return time_; }
  bool contains(const Unknown& unknown) const { return stored_names_.contains(unknown.name); }
  /// A one-line description for the log.
  std::string format_summary() const;

  /// Projects the stored unknowns onto the basis of `state`, with its boundary conditions.
  /// Collective.
  void load_state(SpectralState& state, const SteadyState& steady_state) const;

private:
  std::string path_;
  int nr_ = 0, coefficient_pitch_ = 0, core_term_count_ = 0;
  std::vector<double> edges_;
  std::vector<int> term_counts_; ///< of the subdomains
  numerics::Sphere sphere_;
  std::set<std::string> stored_names_; ///< those of the case's unknowns that the file contains
  std::vector<std::string> missing_names_;
  double time_ = 0;
};

} // namespace barocline::shell
