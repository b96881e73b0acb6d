#pragma once

#include <barocline/exec/device.hpp>

#include <algorithm>
#include <chrono>
#include <string_view>
#include <vector>

namespace barocline::exec {

class Stopwatch {
public:
  double get_elapsed_seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Wall time and host-device transfers for each phase of a run.
class Timers {
public:
  struct Phase {
    std::string_view name;
    double seconds = 0;
    TransferCounts transfers;
  };

  explicit Timers(const Device& device) : device_(device) {}

  /// Adds the time and transfers of its lifetime to the phase `name`. The timed work must end with
  /// a copy or a reduction, which synchronises with the device.
  class Scope {
  public:
    Scope(Timers& timers, std::string_view name)
        : timers_(timers), index_(timers.find_or_add_phase(name)),
          initial_counts_(timers.device_.get_transfer_counts()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      Phase& phase = timers_.phases_[index_];
      const TransferCounts final_counts = timers_.device_.get_transfer_counts();
      phase.seconds += stopwatch_.get_elapsed_seconds();
      phase.transfers.to_device += final_counts.to_device - initial_counts_.to_device;
      phase.transfers.to_host += final_counts.to_host - initial_counts_.to_host;
    }

  private:
    Timers& timers_;
    std::size_t index_;
    TransferCounts initial_counts_;
    Stopwatch stopwatch_;
  };

  const std::vector<Phase>& get_phases() const { return phases_; }

private:
  std::size_t find_or_add_phase(std::string_view name) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(phases_, name, &Phase::name) - phases_.begin());
    if (index == phases_.size()) phases_.push_back({.name = name});
    return index;
  }

  const Device& device_;
  std::vector<Phase> phases_;
};

} // namespace barocline::exec
