#include <barocline/parallel/transpose.hpp>

#include <barocline/parallel/pack.hpp>

#include <barocline/core/box.hpp>

namespace barocline::parallel {

template <class Real>
Transpose<Real>::Transpose(const Context& context, std::size_t max_cell_count)
    : context_(context), max_cell_count_(max_cell_count),
      messages_(context.device, 2 * max_cell_count),
      backend_(context, 2 * max_cell_count * sizeof(Real)) {}

template <class Real> Box Transpose<Real>::find_common_box(int sender, int receiver) const {
  const Box box = exec::intersect_boxes(source_->parts[sender], destination_->parts[receiver]);
  return exec::intersect_boxes(box, {{box.start.x, box.start.y, levels_.begin},
                                     {box.cells.x, box.cells.y, levels_.count()}});
}

template <class Real>
void Transpose<Real>::copy_box(const Distribution<Real>& field, const Box& cells, void* message,
                               bool is_unpacking) {
  if (cells.size() == 0) return;
  context_.device.run(PackBox<Real>{cells.cells,
                                    cells.start - field.parts[context_.ranks.get_rank()].start,
                                    cells.cells.z,
                                    field.layout,
                                    {field.data},
                                    static_cast<Real*>(message),
                                    is_unpacking});
}

template <class Real>
void Transpose<Real>::start_redistribution(const Distribution<Real>& source,
                                           const Distribution<Real>& destination,
                                           exec::LevelRange levels) {
  constexpr int tag = 2; // halos use 0 and 1
  const int rank = context_.ranks.get_rank();
  const int rank_count = context_.ranks.size();
  source_ = &source;
  destination_ = &destination;
  levels_ = levels;
  sends_.clear();
  receives_.clear();
  Real* send_buffer = messages_.data();
  Real* receive_buffer = messages_.data() + max_cell_count_;
  // Each rank starts with its neighbours, so that the first messages have different receivers.
  for (int distance = 1; distance < rank_count; ++distance) {
    const int receiver = (rank + distance) % rank_count;
    const int sender = (rank + rank_count - distance) % rank_count;
    if (const Box cells = find_common_box(rank, receiver); cells.size() > 0) {
      copy_box(source, cells, send_buffer, false);
      sends_.push_back({receiver, tag, send_buffer, cells.size() * sizeof(Real)});
      send_buffer += cells.size();
    }
    if (const std::size_t size = find_common_box(sender, rank).size(); size > 0) {
      receives_.push_back({sender, tag, receive_buffer, size * sizeof(Real)});
      receive_buffer += size;
    }
  }
  backend_.start_exchange(sends_, receives_);
  copy_box(source, find_common_box(rank, rank), send_buffer, false);
  copy_box(destination, find_common_box(rank, rank), send_buffer, true);
}

template <class Real> void Transpose<Real>::finish_redistribution() {
  backend_.finish_exchange();
  for (const Message& message : receives_)
    copy_box(*destination_, find_common_box(message.peer, context_.ranks.get_rank()), message.data,
             true);
}

template class Transpose<float>;
template class Transpose<double>;

} // namespace barocline::parallel
