#include <barocline/models/ocean/mesh/ghost_exchange.hpp>

#include <barocline/models/ocean/mesh/copy_kernels.hpp>

namespace barocline::ocean {

GhostExchange::GhostExchange(const DeviceMesh& device_mesh, const GhostPayloads& payloads)
    : device_mesh_(device_mesh), unit_size_(device_mesh.layout.packing.slot) {
  parallel::Communicator& ranks = device_mesh.context.ranks;
  // The nodes of a cluster may have different SIMD widths.
  std::array<double, 2> extremes{1.0 * unit_size_, -1.0 * unit_size_};
  ranks.all_reduce(extremes, parallel::ReduceOp::max);
  if (extremes[0] != -extremes[1]) unit_size_ = 1;

  std::size_t capacity_bytes = 0;
  for (const auto& [role, bytes_per_cell] : payloads) {
    const auto [sources, destinations] = plan_ghost_exchange(device_mesh.layout, ranks, role);
    const Pattern& pattern =
        patterns_[role] = {list_units(sources, false), list_units(destinations, false),
                           list_units(sources, true), list_units(destinations, true)};
    capacity_bytes = std::max<std::size_t>(
        capacity_bytes, (pattern.sends.size + pattern.receives.size) * unit_size_ * bytes_per_cell);
    messages_.reserve(pattern.sends.peers.size() + pattern.receives.peers.size());
  }
  if (capacity_bytes > 0) message_buffer_ = {device_mesh.device, capacity_bytes};
  backend_ = std::make_unique<parallel::ExchangeBackend>(device_mesh.context, capacity_bytes);
}

auto GhostExchange::list_units(const parallel::ListsByRank<int>& columns, bool is_local) const
    -> UnitList {
  UnitList list;
  std::vector<int> cells;
  for (const auto& [rank, indices] : columns) {
    if ((rank == device_mesh_.context.ranks.get_rank()) != is_local) continue;
    const auto first = std::ssize(cells);
    for (const int index : indices) {
      const ColumnSegment& column = device_mesh_.layout.all.segments[index];
      for (int cell = column.first_cell / unit_size_ * unit_size_;
           cell < column.first_cell + column.level_count; cell += unit_size_)
        cells.push_back(cell);
    }
    const auto has_gap = [](int index, int next) { return next != index + 1; };
    list.peers.push_back({rank, first, std::ssize(cells) - first, cells[first],
                          std::ranges::adjacent_find(indices, has_gap) == indices.end()});
  }
  list.cells = exec::Buffer(device_mesh_.device, cells);
  list.size = std::ssize(cells);
  return list;
}

template <class T> bool GhostExchange::allows_messages_in_place(Fields<T> fields) const {
  const Tracers<T>& field = *fields.begin();
  return fields.size() == 1 && field.count == field.stored && field.chunk == unit_size_;
}

template <class T>
Tracers<T> GhostExchange::get_buffer(Fields<T> fields, std::int64_t first) const {
  int component_count = 0;
  for (const Tracers<T>& field : fields) component_count += field.count;
  return {reinterpret_cast<T*>(message_buffer_.data()) + first * unit_size_ * component_count,
          component_count, unit_size_};
}

template <class T>
void GhostExchange::copy_units(std::int64_t count, Tracers<T> from, const int* from_cells,
                               Tracers<T> to, const int* to_cells) const {
  exec::Device& device = device_mesh_.device;
  if (count == 0) return;
  if (unit_size_ > 1) device.run(CopyChunks<T>{count, from, from_cells, to, to_cells});
  else device.run(CopyCells<T>{count * from.count, from, from_cells, to, to_cells});
}

/// The message buffer has the sends, followed by the receives.
template <class T>
void GhostExchange::copy_messages(const Pattern& pattern, Fields<T> fields, bool packs) const {
  const UnitList& list = packs ? pattern.sends : pattern.receives;
  const auto copy_range = [&](std::int64_t first, std::int64_t count) {
    const Tracers<T> buffer = get_buffer(fields, first + (packs ? 0 : pattern.sends.size));
    const int* cells = list.cells.data() + first;
    for (int component = 0; const Tracers<T>& field : fields) {
      const Tracers<T> packed = buffer.get_subview(component, field.count);
      component += field.count;
      if (packs) copy_units(count, field, cells, packed, nullptr);
      else copy_units(count, packed, nullptr, field, cells);
    }
  };
  if (list.size == 0) return;
  if (!allows_messages_in_place(fields)) return copy_range(0, list.size);
  for (const UnitList::PeerRange& peer : list.peers)
    if (!peer.is_contiguous) copy_range(peer.first, peer.count);
}

template <class T> void GhostExchange::start_exchange(const Pattern& pattern, Fields<T> fields) {
  copy_messages(pattern, fields, true);
  messages_.clear();
  for (const UnitList* list : {&pattern.sends, &pattern.receives})
    for (const UnitList::PeerRange& peer : list->peers) {
      const Tracers<T> buffer =
          get_buffer(fields, peer.first + (list == &pattern.sends ? 0 : pattern.sends.size));
      const bool is_in_place = peer.is_contiguous && allows_messages_in_place(fields);
      messages_.push_back({peer.rank, 0,
                           is_in_place ? &(*fields.begin())(peer.first_cell) : buffer.data,
                           peer.count * unit_size_ * buffer.stored * sizeof(T)});
    }
  const std::span messages(messages_);
  if (!messages.empty())
    backend_->start_exchange(messages.first(pattern.sends.peers.size()),
                             messages.last(pattern.receives.peers.size()));
  for (const Tracers<T>& field : fields)
    copy_units(pattern.copy_sources.size, field, pattern.copy_sources.cells.data(), field,
               pattern.copy_destinations.cells.data());
}

template <class T> void GhostExchange::finish_exchange(const Pattern& pattern, Fields<T> fields) {
  if (!messages_.empty()) backend_->finish_exchange();
  copy_messages(pattern, fields, false);
}

template void GhostExchange::start_exchange(const Pattern&, Fields<float>);
template void GhostExchange::start_exchange(const Pattern&, Fields<double>);
template void GhostExchange::finish_exchange(const Pattern&, Fields<float>);
template void GhostExchange::finish_exchange(const Pattern&, Fields<double>);

} // namespace barocline::ocean
