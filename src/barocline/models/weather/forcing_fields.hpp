#pragma once

#include <barocline/fields/field_store.hpp>
#include <barocline/models/weather/field_ids.hpp>
#include <barocline/run/clock.hpp>

namespace barocline::weather {

/// Fills the fields of the forcing, the tracer sources and the sponge.
template <class Real> class ForcingFields {
public:
  /// Does not communicate. The arguments must outlive the object.
  ForcingFields(const Config& config, const FieldIds& ids, fields::FieldStore<Real>& store);

  /// Halo cells take part in the early stages of a sweep, so they need these fields. Collective.
  void fill_halos();

  /// Whether a field varies in both space and time, and so changes with each step.
  bool needs_resampling() const { return !resampled_terms_.empty(); }
  /// Sets those fields for the step with index `step`, counted from the clock's. Collective.
  void resample_fields(const run::Clock& clock, int step);

  /// The factor of a source's field in that step.
  double compute_factor(const io::ForcingSource& source, const run::Clock& clock, int step) const;

private:
  struct Term {
    const io::ForcingSource* source;
    fields::FieldId id;
    bool is_density_weighted;
  };

  void add_term(const Term& term);
  /// Multiplies the values of a slab by ρ̄, if the term requires that.
  void apply_weights(const Term& term, const exec::Box& slab, std::vector<double>& values) const;
  /// The start and end of the interval over which inputs are averaged, in seconds.
  std::pair<double, double> get_sampling_interval(const run::Clock& clock, int step) const;

  const Config& config_;
  const FieldIds& ids_;
  fields::FieldStore<Real>& store_;
  std::vector<double> densities_; ///< ρ̄ by global level
  std::vector<Term> resampled_terms_;
  std::vector<double> profile_;
  exec::Buffer<double> device_profile_;
};

} // namespace barocline::weather
