#pragma once

#include <barocline/models/ocean/diagnostics/tracer_budget.hpp>
#include <barocline/models/ocean/sources/source_kernels.hpp>

#include <functional>

namespace barocline::ocean {

/// A cell subset, with a device copy of its segments.
struct DeviceSubset {
  DeviceSubset(exec::Device& device, CellSubset cells)
      : subset(std::move(cells)), segments(device, subset.segments) {}

  CellSubset subset;
  exec::Buffer<ColumnSegment> segments;
};

/// One time step, as the source terms need it. Times are in s.
template <class Real> struct SourceStep {
  double start, dt;
  double evaluation_time; ///< at which inputs are evaluated
  TracerState<Real> state;
  const Real *volume, *area; ///< of each cell in m3, and of each column in m2
};

/// The instances of one kind of source term, which are applied in as few launches as possible.
template <class Term> class SourceTermList {
public:
  using Real = typename Term::Real;
  using TermFactory = std::function<Term(const SourceStep<Real>&)>;

  /// The arguments must outlive this object.
  SourceTermList(exec::Device& device, const TracerBudget& budget)
      : device_(device), budget_(budget) {}

  /// Adds a term that acts on `cells`, which must outlive this object. `make_term` is called once
  /// in each step. The terms of one tracer are applied in the order of these calls.
  void add_term(int tracer, BudgetTerm budget_term, const DeviceSubset& cells,
                TermFactory make_term) {
    const std::size_t round = term_counts_[tracer]++;
    if (round == rounds_.size()) rounds_.emplace_back();
    rounds_[round].push_back(
        {tracer, &cells, budget_.get_term_columns(tracer, budget_term), std::move(make_term)});
  }

  void apply_terms(const SourceStep<Real>& step) const {
    using Kernel = ApplySourceTerm<Term>;
    for (const std::vector<Entry>& round : rounds_)
      for (auto entry = round.begin(); entry != round.end();) {
        Kernel kernel{.state = step.state, .volume = step.volume, .area = step.area};
        for (; entry != round.end() && kernel.job_count < Kernel::max_job_count; ++entry) {
          const auto segment_count = static_cast<int>(entry->cells->subset.segments.size());
          kernel.jobs.at(kernel.job_count++) = {entry->cells->segments.data(), segment_count,
                                                entry->tracer, entry->budget_columns,
                                                entry->make_term(step)};
          kernel.count = std::max<std::int64_t>(kernel.count, segment_count);
        }
        kernel.count *= kernel.job_count;
        device_.run(kernel);
      }
  }

private:
  struct Entry {
    int tracer;
    const DeviceSubset* cells;
    double* budget_columns;
    TermFactory make_term;
  };

  exec::Device& device_;
  const TracerBudget& budget_;
  /// Round n has the n-th term of each tracer, so that no launch updates a tracer twice.
  std::vector<std::vector<Entry>> rounds_;
  std::map<int, std::size_t> term_counts_; ///< by tracer
};

} // namespace barocline::ocean
