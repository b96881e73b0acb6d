#pragma once

#include <barocline/parallel/exchange_backend.hpp>

namespace barocline::physics {

/// Halo rows along y whose exchange is postponed until a kernel needs them, so that they share one
/// message to each neighbour and travel while the interior rows are computed. The rows include
/// their halos along x, which must be filled before the exchange.
template <class Real> class DeferredHalos {
public:
  /// `max_row_count` bounds the rows of all fields on one side. The grid must be periodic along y.
  DeferredHalos(const parallel::Context& context, const exec::Layout& layout, int max_row_count);

  static double estimate_device_bytes(const parallel::Decomposition& grid,
                                      const exec::Layout& layout, int max_row_count);

  /// Adds the halo rows of `field` at distances above `filled_width` and up to `width`. The field
  /// must not change in its edge rows afterwards, unless it is added again.
  void add_rows(Real* field, int filled_width, int width);
  void discard_rows() { entries_.clear(); }

  /// Exchanges the rows, and calls `compute(begin, end)` for ranges that cover the local rows. Its
  /// stencils may extend over the whole halo. Collective.
  template <class Compute> void overlap_exchange(const Compute& compute) {
    const int row_count = layout_.cells.y;
    if (entries_.empty() || row_count < 4 * edge_row_count) {
      exchange_rows();
      compute(0, row_count);
      return;
    }
    start_exchange();
    compute(edge_row_count, row_count - edge_row_count);
    finish_exchange();
    compute(0, edge_row_count);
    compute(row_count - edge_row_count, row_count);
  }
  /// Exchanges the rows, if there are any. Collective.
  void exchange_rows();

private:
  /// At least the halo width, and a multiple of the rows of a GPU tile.
  static constexpr int edge_row_count = 8;
  struct Entry {
    Real* field;
    int filled_width, width;
  };

  void start_exchange();
  void finish_exchange();
  Real* get_message(parallel::Side side, bool is_incoming) const;
  /// Returns the number of values.
  std::size_t copy_message(parallel::Side side, bool is_incoming) const;

  const parallel::Context& context_;
  exec::Layout layout_;
  std::size_t message_capacity_;
  exec::Buffer<Real> messages_;
  parallel::ExchangeBackend backend_;
  std::vector<Entry> entries_;
};

} // namespace barocline::physics
