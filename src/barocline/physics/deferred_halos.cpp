#include <barocline/physics/deferred_halos.hpp>

#include <barocline/parallel/pack.hpp>

#include <algorithm>

namespace barocline::physics {
namespace {

using parallel::Side;

constexpr std::size_t deferred_message_count = 4; // one send and one receive buffer per side

std::size_t get_message_capacity(const parallel::Decomposition& grid, const exec::Layout& layout,
                                 int max_row_count) {
  if (!grid.is_exchanged(exec::Axis::y)) return 0;
  return exec::volume({layout.cells.x + 2 * layout.halo.x, max_row_count, layout.cells.z});
}

} // namespace

template <class Real>
DeferredHalos<Real>::DeferredHalos(const parallel::Context& context, const exec::Layout& layout,
                                   int max_row_count)
    : context_(context), layout_(layout),
      message_capacity_(get_message_capacity(context.grid, layout, max_row_count)),
      messages_(context.device, deferred_message_count * message_capacity_),
      backend_(context, deferred_message_count * message_capacity_ * sizeof(Real)) {
  entries_.reserve(max_row_count);
}

template <class Real>
double DeferredHalos<Real>::estimate_device_bytes(const parallel::Decomposition& grid,
                                                  const exec::Layout& layout, int max_row_count) {
  return static_cast<double>(deferred_message_count * sizeof(Real) *
                             get_message_capacity(grid, layout, max_row_count));
}

template <class Real> void DeferredHalos<Real>::add_rows(Real* field, int filled_width, int width) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.field == field; });
  entries_.push_back({field, filled_width, width});
}

template <class Real> Real* DeferredHalos<Real>::get_message(Side side, bool is_incoming) const {
  return messages_.data() + (static_cast<int>(side) + (is_incoming ? 2 : 0)) * message_capacity_;
}

template <class Real>
std::size_t DeferredHalos<Real>::copy_message(Side side, bool is_incoming) const {
  const auto [column_count, row_count, level_count] = layout_.cells;
  std::size_t size = 0;
  // One launch copies consecutive entries with equal rows.
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const int filled_width = entry->filled_width;
    const int width = entry->width;
    const int edge = side == Side::low ? 0 : row_count;
    parallel::PackBox<Real> kernel{
        {column_count + 2 * layout_.halo.x, width - filled_width, 0},
        {-layout_.halo.x, edge + (is_incoming == (side == Side::low) ? -width : filled_width), 0},
        level_count,
        layout_,
        {},
        get_message(side, is_incoming) + size,
        is_incoming};
    for (Real*& field : kernel.fields) {
      if (entry == entries_.end() || entry->filled_width != filled_width || entry->width != width)
        break;
      field = (entry++)->field;
      kernel.cells.z += level_count;
    }
    size += exec::volume(kernel.cells);
    assert(size <= message_capacity_);
    context_.device.run(kernel);
  }
  return size;
}

template <class Real> void DeferredHalos<Real>::start_exchange() {
  constexpr int first_tag = 6; // other halos and the pressure solver use 0 to 5
  std::array<parallel::Message, 2> sends{};
  std::array<parallel::Message, 2> receives{};
  for (const Side side : {Side::low, Side::high}) {
    const int index = static_cast<int>(side);
    const int peer = context_.grid.find_neighbour_rank(exec::Axis::y, side).value_or(0);
    const std::size_t bytes = copy_message(side, false) * sizeof(Real);
    sends.at(index) = {peer, first_tag + index, get_message(side, false), bytes};
    receives.at(1 - index) = {peer, first_tag + 1 - index, get_message(side, true), bytes};
  }
  backend_.start_exchange(sends, receives);
}

template <class Real> void DeferredHalos<Real>::finish_exchange() {
  backend_.finish_exchange();
  for (const Side side : {Side::low, Side::high}) copy_message(side, true);
  discard_rows();
}

template <class Real> void DeferredHalos<Real>::exchange_rows() {
  if (entries_.empty()) return;
  start_exchange();
  finish_exchange();
}

template class DeferredHalos<float>;
template class DeferredHalos<double>;

} // namespace barocline::physics
