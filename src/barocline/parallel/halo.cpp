#include <barocline/parallel/halo.hpp>

#include <barocline/parallel/pack.hpp>
#include <barocline/parallel/periodic_halo_fill.hpp>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace barocline::parallel {
namespace {

constexpr std::array sides{Side::low, Side::high};
constexpr std::size_t message_count = 4; // one send and one receive buffer per side

Side get_opposite_side(Side side) { return side == Side::low ? Side::high : Side::low; }

} // namespace

template <class Real>
std::size_t HaloExchange<Real>::compute_message_size(const Decomposition& grid,
                                                     const exec::Layout& layout,
                                                     std::size_t fields) {
  std::int64_t max_cells = 0;
  for (const Axis axis : exec::all_axes) {
    if (!grid.is_exchanged(axis)) continue;
    Index3 cells = layout.cells + layout.halo + layout.halo;
    cells[axis] = layout.halo[axis];
    max_cells = std::max(max_cells, exec::volume(cells));
  }
  return max_cells * fields;
}

template <class Real>
std::size_t HaloExchange<Real>::estimate_device_bytes(const Decomposition& grid,
                                                      const exec::Layout& layout,
                                                      std::size_t max_field_count) {
  return message_count * compute_message_size(grid, layout, max_field_count) * sizeof(Real);
}

template <class Real>
HaloExchange<Real>::HaloExchange(const Context& context, const exec::Layout& layout,
                                 std::size_t max_field_count, exec::Stream& stream)
    : context_(context), stream_(stream), layout_(layout),
      message_size_(compute_message_size(context.grid, layout, max_field_count)),
      messages_(message_size_ > 0
                    ? exec::Buffer<Real>(context.device, message_count * message_size_)
                    : exec::Buffer<Real>()),
      backend_(context, estimate_device_bytes(context.grid, layout, max_field_count)) {
  // The default stream initialises the message buffers.
  if (exec::Stream& default_stream = context.device.get_default_stream();
      &stream != &default_stream)
    default_stream.synchronise();
}

template <class Real> Box HaloExchange<Real>::extend_to_corners(Axis axis, Corners corners) const {
  Box cells{{}, layout_.cells};
  for (const Axis lower : exec::all_axes) {
    if (lower >= axis || corners == Corners::no) break;
    const auto get_halo_width = [&](Side end) {
      return context_.grid.find_neighbour_rank(lower, end) ? layout_.halo[lower] : 0;
    };
    cells.start[lower] = -get_halo_width(Side::low);
    cells.cells[lower] += get_halo_width(Side::low) + get_halo_width(Side::high);
  }
  return cells;
}

template <class Real> Box HaloExchange<Real>::get_message_box(Side side, bool is_halo) const {
  Box cells = extend_to_corners(axis_, corners_);
  const int boundary = side == Side::low ? 0 : layout_.cells[axis_];
  cells.start[axis_] = is_halo == (side == Side::low) ? boundary - width_ : boundary;
  cells.cells[axis_] = width_;
  return cells;
}

template <class Real>
Real* HaloExchange<Real>::get_message_buffer(Side side, bool is_incoming) const {
  // Without MPI the only neighbour is this rank, so the opposite send buffer is the receive buffer.
  if (is_incoming && !context_.ranks.is_mpi())
    return messages_.data() + static_cast<int>(get_opposite_side(side)) * message_size_;
  return messages_.data() + (static_cast<int>(side) + (is_incoming ? 2 : 0)) * message_size_;
}

template <class Real>
void HaloExchange<Real>::copy_message(const Box& cells, Real* message, bool is_unpacking) const {
  const auto [columns, rows, levels] = cells.cells;
  const std::size_t batch_size =
      std::min(PackBox<Real>::max_field_count, std::numeric_limits<int>::max() / levels);
  for (std::size_t first = 0; first < fields_.size(); first += batch_size) {
    const auto count = static_cast<int>(std::min(batch_size, fields_.size() - first));
    PackBox<Real> kernel{{columns, rows, levels * count}, cells.start, levels, layout_, {},
                         message + first * cells.size(),  is_unpacking};
    std::copy_n(fields_.begin() + first, count, kernel.fields.begin());
    context_.device.run(kernel, stream_);
  }
}

template <class Real>
void HaloExchange<Real>::start_exchange(Axis axis, int width, std::span<Real* const> fields,
                                        Corners corners) {
  assert(width <= layout_.halo[axis] && width <= context_.grid.get_min_local_extent(axis));
  if (std::exchange(is_in_flight_, true))
    throw std::logic_error(
        "HaloExchange::start_exchange: the previous exchange has not been finished");
  fields_.assign(fields.begin(), fields.end());
  axis_ = axis;
  width_ = width;
  corners_ = corners;
  std::array<Message, 2> sends{};
  std::array<Message, 2> receives{};
  std::size_t count = 0;
  for (const Side side : sides) {
    const auto peer = context_.grid.find_neighbour_rank(axis, side);
    if (!peer) continue;
    const Box cells = get_message_box(side, false);
    assert(cells.size() * fields.size() <= message_size_);
    copy_message(cells, get_message_buffer(side, false), false);
    // Both neighbours may be the same rank, so the tag identifies the direction.
    const std::size_t bytes = cells.size() * fields.size() * sizeof(Real);
    sends[count] = {*peer, static_cast<int>(side), get_message_buffer(side, false), bytes};
    receives[count++] = {*peer, static_cast<int>(get_opposite_side(side)),
                         get_message_buffer(side, true), bytes};
  }
  if (context_.ranks.is_mpi())
    backend_.start_exchange(std::span(sends).first(count), std::span(receives).first(count),
                            stream_);
}

template <class Real> void HaloExchange<Real>::finish_exchange() {
  if (!std::exchange(is_in_flight_, false))
    throw std::logic_error("HaloExchange::finish_exchange: no exchange is in flight");
  if (context_.ranks.is_mpi()) backend_.finish_exchange();
  for (const Side side : sides)
    if (context_.grid.find_neighbour_rank(axis_, side))
      copy_message(get_message_box(side, true), get_message_buffer(side, true), true);
}

template <class Real> int HaloExchange<Real>::get_periodic_width(Axis axis, int width) const {
  const bool wraps =
      !context_.grid.is_exchanged(axis) && context_.grid.find_neighbour_rank(axis, Side::low);
  return wraps ? std::min(width, layout_.halo[axis]) : 0;
}

template <class Real>
template <Axis row_axis>
void HaloExchange<Real>::fill_periodic(int x_width, int width, std::span<Real* const> fields,
                                       Corners corners) const {
  using Kernel = PeriodicHaloFill<Real, row_axis>;
  Kernel kernel{.layout = layout_, .x_width = x_width, .width = width};
  kernel.box = x_width > 0 ? Box{{}, layout_.cells} : extend_to_corners(row_axis, corners);
  if (x_width > 0)
    kernel.x_halo_row_count = layout_.cells[row_axis] + (corners == Corners::yes ? 2 * width : 0);
  kernel.segment_length = context_.device.get_min_sweep_length();
  kernel.segment_count = exec::ceil_divide(kernel.box.cells.x, kernel.segment_length);
  kernel.count = std::int64_t{kernel.count_items_per_plane()} *
                 kernel.box.cells[row_axis == Axis::y ? Axis::z : Axis::y];
  for (; !fields.empty(); fields = fields.subspan(kernel.field_count)) {
    kernel.field_count =
        static_cast<int>(std::min<std::size_t>(Kernel::max_field_count, fields.size()));
    std::copy_n(fields.begin(), kernel.field_count, kernel.fields.begin());
    context_.device.run(kernel, stream_);
  }
}

template <class Real>
void HaloExchange<Real>::fill(Axis axis, std::span<Real* const> fields, Corners corners,
                              int width) {
  width = std::min(width, layout_.halo[axis]);
  if (width == 0 || fields.empty()) return;
  if (context_.grid.is_exchanged(axis)) {
    start_exchange(axis, width, fields, corners);
    finish_exchange();
  } else if (get_periodic_width(axis, width) > 0) {
    if (axis == Axis::x) fill_periodic<Axis::y>(width, 0, fields, corners);
    else if (axis == Axis::y) fill_periodic<Axis::y>(0, width, fields, corners);
    else fill_periodic<Axis::z>(0, width, fields, corners);
  }
}

template <class Real>
void HaloExchange<Real>::fill(std::span<Real* const> fields, Corners corners, int width) {
  const int x_width = get_periodic_width(Axis::x, width);
  const int y_width = get_periodic_width(Axis::y, width);
  if (x_width > 0 && y_width > 0) fill_periodic<Axis::y>(x_width, y_width, fields, corners);
  else
    for (const Axis axis : {Axis::x, Axis::y}) fill(axis, fields, corners, width);
  fill(Axis::z, fields, corners, width);
}

template class HaloExchange<float>;
template class HaloExchange<double>;

} // namespace barocline::parallel
