#pragma once

#include <barocline/parallel/exchange_backend.hpp>

#include <algorithm>
#include <limits>

namespace barocline::parallel {

enum class Corners : bool { no, yes };

/// Fills the halos of fields from the neighbouring ranks, with one message per neighbour for all
/// fields. The halo width must not exceed the smallest local extent. Halos at closed boundaries are
/// left unchanged. The exchanges of several objects may overlap, as `ExchangeBackend` describes.
template <class Real> class HaloExchange {
public:
  /// All fields have `layout`. The packing and unpacking kernels run on `stream`, which must
  /// outlive this.
  HaloExchange(const Context& context, const exec::Layout& layout, std::size_t max_field_count,
               exec::Stream& stream);
  HaloExchange(const Context& context, const exec::Layout& layout, std::size_t max_field_count)
      : HaloExchange(context, layout, max_field_count, context.device.get_default_stream()) {}

  /// The size of the message buffers of one object, in bytes.
  static std::size_t estimate_device_bytes(const Decomposition& grid, const exec::Layout& layout,
                                           std::size_t max_field_count);

  /// Starts the exchange of `width` cells along `axis`, for which `Decomposition::is_exchanged`
  /// must be true. With `corners`, the messages include the halos of the lower axes. Until
  /// `finish_exchange`, kernels must neither access these halos nor modify `fields`.
  void start_exchange(Axis axis, int width, std::span<Real* const> fields,
                      Corners corners = Corners::no);
  /// Waits for the messages, and enqueues the kernels that unpack them into the halos.
  void finish_exchange();

  /// Exchanges halos, and calls `compute(begin, end)` for ranges that cover the local cells along
  /// `axis`. The interior range, if it is long enough, is computed while the messages are in
  /// flight.
  template <class Compute>
  void overlap_exchange(Axis axis, int width, std::span<Real* const> fields,
                        const Compute& compute) {
    const int cells = layout_.cells[axis];
    if (layout_.halo[axis] == 0) return compute(0, cells);
    const int boundary_width = std::max(width, context_.device.get_min_sweep_length());
    const int begin = context_.grid.find_neighbour_rank(axis, Side::low) ? boundary_width : 0;
    const int end =
        context_.grid.find_neighbour_rank(axis, Side::high) ? cells - boundary_width : cells;
    const bool has_interior = end - begin >= boundary_width;
    start_exchange(axis, width, fields);
    if (has_interior) compute(begin, end);
    finish_exchange();
    if (!has_interior) return compute(0, cells);
    if (begin > 0) compute(0, begin);
    if (end < cells) compute(end, cells);
  }

  /// Fills up to `width` cells of the halos along `axis`. A periodic axis that is not exchanged is
  /// copied within the subdomain.
  void fill(Axis axis, std::span<Real* const> fields, Corners corners, int width);

  /// Fills up to `width` cells of the halos along all axes.
  void fill(std::span<Real* const> fields, Corners corners,
            int width = std::numeric_limits<int>::max());

private:
  static std::size_t compute_message_size(const Decomposition& grid, const exec::Layout& layout,
                                          std::size_t fields);
  /// The halo width, at most `width`, that is filled by a local periodic copy; 0 if there is none.
  int get_periodic_width(Axis axis, int width) const;
  template <Axis row_axis>
  void fill_periodic(int x_width, int width, std::span<Real* const> fields, Corners corners) const;
  /// The local box, extended by the halos of the axes below `axis` if `corners` is set.
  Box extend_to_corners(Axis axis, Corners corners) const;
  Box get_message_box(Side side, bool is_halo) const;
  Real* get_message_buffer(Side side, bool is_incoming) const;
  void copy_message(const Box& cells, Real* message, bool is_unpacking) const;

  const Context& context_;
  exec::Stream& stream_;
  exec::Layout layout_;
  std::size_t message_size_;
  exec::Buffer<Real> messages_;
  ExchangeBackend backend_;
  // The exchange in flight.
  bool is_in_flight_ = false;
  std::vector<Real*> fields_;
  Axis axis_ = Axis::x;
  int width_ = 0;
  Corners corners_ = Corners::no;
};

} // namespace barocline::parallel
