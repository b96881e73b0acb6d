#pragma once

#include <barocline/models/weather/config.hpp>

namespace barocline::weather {

/// Selects dt. A signal rate is (|u| + c) / Δ, in s-1.
class TimeStepRule {
public:
  /// Steps between updates of dt. To take the default Courant number past the stability limit, the
  /// wind would have to gain an eighth of the speed of sound within that interval.
  static constexpr int update_interval = 20;

  /// Throws InputError if the step is unstable in the background state. `config` must outlive the
  /// rule.
  explicit TimeStepRule(const Config& config);

  bool is_fixed() const { return fixed_dt_.has_value(); }

  /// In seconds. Throws InputError if the case fixes a step that is unstable at `max_signal_rate`.
  double compute_time_step(double max_signal_rate) const;

  /// For reports.
  const std::string& get_description() const { return description_; }

private:
  void check_stability(double dt, double signal_rate) const;

  const Config& config_;
  double courant_;
  double viscous_limit_;
  std::optional<double> fixed_dt_;
  std::string description_;
};

/// The signal rate in the jet, which acts in the first step, before it has changed any cell.
double compute_jet_signal_rate(const Config& config);

} // namespace barocline::weather
