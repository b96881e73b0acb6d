#include <barocline/numerics/spherical/series_transpose.hpp>

#include <barocline/numerics/spherical/kernels.hpp>

namespace barocline::numerics {

double SeriesTranspose::estimate_bytes(const Sphere& sphere, const TransformLayout& layout,
                                       int batch_count, int max_column_count) {
  const double order_count = layout.orders.count_orders(sphere),
               ring_row_count =
                   static_cast<double>(layout.list_rows(sphere, layout.orders.index).size());
  const double local_row_count = order_count * ring_row_count;
  const double remote_row_count = order_count * sphere.count_rows() +
                                  sphere.count_orders() * ring_row_count - 2 * local_row_count;
  // A back end may have its own buffer for the remote rows.
  return (local_row_count + 2 * remote_row_count) * std::min(batch_count, max_batches_in_flight) *
             max_column_count * sizeof(Term) +
         (2 * local_row_count + remote_row_count) * sizeof(int);
}

// The message buffer has three sections: the rows of the local orders at other ranks' latitudes,
// those at the local latitudes, and the rows of other ranks' orders at the local latitudes. Both
// routes include the middle section, which therefore needs no message.
SeriesTranspose::SeriesTranspose(const parallel::Context& context, const Sphere& sphere,
                                 const TransformLayout& layout, const LegendreSums& sums,
                                 int batch_count, int max_column_count)
    : device_(context.device) {
  const auto [group_size, own_index] = layout.orders;
  auto& [order_route, latitude_route] = routes_;
  std::vector<int> order_rows, latitude_rows, order_counts(sphere.count_rows());
  for (int row = 0; row < sphere.count_rows(); ++row)
    order_counts[row] = sums.count_orders_at(row % sphere.count_hemisphere_nodes());

  std::size_t buffer_row_count = 0;
  const auto append_block = [&](int order_owner, int latitude_owner) {
    const OrderPartition orders{group_size, order_owner};
    const std::vector<int> rows = layout.list_rows(sphere, latitude_owner);
    const int row_count = static_cast<int>(rows.size());
    const std::size_t first_row = buffer_row_count;
    for (int n = 0; n < orders.count_orders(sphere); ++n)
      for (int k = 0; k < row_count; ++k) {
        if (orders.get_order_index(n) >= order_counts[rows[k]]) continue;
        ++buffer_row_count;
        if (order_owner == own_index) order_rows.push_back(n * sphere.count_rows() + rows[k]);
        if (latitude_owner == own_index)
          latitude_rows.push_back(orders.get_order_index(n) * row_count + k);
      }
    if (order_owner == latitude_owner || buffer_row_count == first_row) return;
    const bool has_local_orders = order_owner == own_index;
    (has_local_orders ? order_route : latitude_route)
        .blocks.push_back({layout.first_rank + (has_local_orders ? latitude_owner : order_owner),
                           first_row, buffer_row_count - first_row});
  };
  // Each rank starts with its neighbours, so that the first messages have different receivers.
  for (int distance = 1; distance < group_size; ++distance)
    append_block(own_index, (own_index + distance) % group_size);
  latitude_route.first_row = buffer_row_count;
  for (int distance = 0; distance < group_size; ++distance)
    append_block((own_index + group_size - distance) % group_size, own_index);

  order_route.row_count = static_cast<int>(order_rows.size());
  order_route.array_rows = {device_, order_rows};
  latitude_route.row_count = static_cast<int>(latitude_rows.size());
  latitude_route.array_rows = {device_, latitude_rows};
  const std::size_t term_count = buffer_row_count * max_column_count;
  const std::size_t local_term_count =
      (order_rows.size() - latitude_route.first_row) * max_column_count;
  for (int slot = 0; slot < std::min(batch_count, max_batches_in_flight); ++slot)
    slots_.push_back({{device_, term_count},
                      std::make_unique<parallel::ExchangeBackend>(
                          context, (term_count - local_term_count) * sizeof(Term))});
  sends_.reserve(group_size);
  receives_.reserve(group_size);
}

void SeriesTranspose::copy_rows(const Slot& slot, Side side, Term* terms) {
  const Route& route = get_route(side);
  device_.run(PackRows{{slot.column_count, route.row_count, 1},
                       route.array_rows.data(),
                       terms,
                       slot.buffer.data() + route.first_row * slot.column_count,
                       side == slot.destination});
}

void SeriesTranspose::list_messages(const Slot& slot, Side side,
                                    std::vector<parallel::Message>& messages) const {
  constexpr int tag = 3;
  messages.clear();
  if (slot.column_count == 0) return;
  for (const Block& block : get_route(side).blocks)
    messages.push_back({block.peer, tag, slot.buffer.data() + block.first_row * slot.column_count,
                        block.row_count * slot.column_count * sizeof(Term)});
}

void SeriesTranspose::start_batch(int batch, Side source, Term* terms, int column_count) {
  Slot& slot = slots_[batch % slots_.size()];
  slot.destination = source == Side::by_order ? Side::by_latitude : Side::by_order;
  slot.column_count = column_count;
  copy_rows(slot, source, terms);
  list_messages(slot, source, sends_);
  list_messages(slot, slot.destination, receives_);
  slot.backend->start_exchange(sends_, receives_);
}

void SeriesTranspose::finish_batch(int batch, Term* terms) {
  const Slot& slot = slots_[batch % slots_.size()];
  slot.backend->finish_exchange();
  copy_rows(slot, slot.destination, terms);
}

} // namespace barocline::numerics
