#pragma once

#include <barocline/exec/stencil_kernel.hpp>
#include <barocline/parallel/exchange_backend.hpp>

namespace barocline::parallel {

/// A distribution of a grid over the ranks, and this rank's storage for it.
template <class Real> struct Distribution {
  std::vector<Box> parts; ///< indexed by rank
  exec::Layout layout;
  Real* data = nullptr;
};

/// Redistributes a field between two partitions of the grid. A rank exchanges messages only with
/// the ranks whose boxes intersect its own.
template <class Real> class Transpose {
public:
  /// `max_cell_count` bounds the cells that this rank has in either distribution, on the levels of
  /// one redistribution.
  Transpose(const Context& context, std::size_t max_cell_count);

  /// Starts to copy `levels`. Both distributions must outlive `finish_redistribution`, and kernels
  /// may meanwhile work on other levels.
  void start_redistribution(const Distribution<Real>& source, const Distribution<Real>& destination,
                            exec::LevelRange levels);
  void finish_redistribution();

private:
  Box find_common_box(int sender, int receiver) const;
  void copy_box(const Distribution<Real>& field, const Box& cells, void* message,
                bool is_unpacking);

  const Context& context_;
  std::size_t max_cell_count_;
  exec::Buffer<Real> messages_;
  ExchangeBackend backend_;
  std::vector<Message> sends_, receives_;
  // The redistribution in flight.
  const Distribution<Real>*source_ = nullptr, *destination_ = nullptr;
  exec::LevelRange levels_;
};

} // namespace barocline::parallel
