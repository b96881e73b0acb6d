#include <barocline/io/writer.hpp>

#include <algorithm>

namespace barocline::io {
namespace {

/// Large enough for a collective write to be efficient.
constexpr std::int64_t cells_per_write = 1 << 20;

template <class Buffer> StagingPool::Allocator make_allocator(exec::Device& device) {
  return [&device](std::size_t bytes) {
    const auto buffer = std::make_shared<Buffer>(device, bytes);
    return std::shared_ptr<std::byte>(buffer, buffer->data());
  };
}

} // namespace

Writer::Writer(parallel::Communicator& ranks, exec::Device& device, StagingLimits limits)
    : ranks_(ranks), job_ranks_(ranks.duplicate()), device_(device),
      host_pool_(make_allocator<exec::HostBuffer>(device), limits.host_bytes),
      device_pool_(make_allocator<exec::Buffer<std::byte>>(device), limits.device_bytes) {
  // MPI busy-waits, so on a shared core every job would delay all ranks by a time slice.
  const bool has_idle_core = device.is_gpu() && device.threads() > 1;
  if (ranks.supports_threads() && (ranks.size() == 1 || has_idle_core)) worker_.emplace();
}

void Writer::submit_job(Job job) {
  if (worker_) worker_->submit_job([this, queued_job = std::move(job)] { run_job(queued_job); });
  else run_job(job);
}

void Writer::submit_field(const numerics::AnyFieldView& field, const SlabJob& job) {
  std::visit([&](const auto& view) { submit_slabs(view, job); }, field);
}

template <class Real>
void Writer::submit_slabs(const numerics::FieldView<Real>& field, const SlabJob& job) {
  std::vector<exec::Box> slabs = numerics::slabs_of(field.part(), cells_per_write);
  slabs.resize(ranks_.all_reduce_value<std::uint64_t>(slabs.size(), parallel::ReduceOp::max));
  for (const exec::Box& slab : slabs) {
    const auto memory =
        host_pool_.acquire_buffer(std::max<std::size_t>(1, slabs.front().size()) * sizeof(Real));
    auto* values = reinterpret_cast<Real*>(memory.get());
    if (slab.size() > 0) field.download(slab, values);
    submit_job([job, slab, memory, values] { job(slab, static_cast<const Real*>(values)); });
  }
}

void Writer::submit_gathered_field(const std::shared_ptr<const ActiveCells>& cells,
                                   const numerics::AnyFieldView& field, double scale,
                                   Precision precision, const ListJob& job) {
  const auto gather_values = [&](auto* list) {
    std::visit([&](const auto& view) { cells->gather_values(view, scale, list); }, field);
  };
  if (precision == Precision::float32) submit_list<float>(cells, gather_values, job);
  else submit_list<double>(cells, gather_values, job);
}

void Writer::submit_cell_indices(const std::shared_ptr<const ActiveCells>& cells,
                                 const ListJob& job) {
  submit_list<std::int64_t>(
      cells, [&](std::int64_t* list) { cells->compute_global_indices(list); }, job);
}

template <class T>
void Writer::submit_list(const std::shared_ptr<const ActiveCells>& cells,
                         const std::function<void(T*)>& fill_list, const ListJob& job) {
  const std::size_t bytes = cells->get_local_count() * sizeof(T);
  const auto memory = device_pool_.acquire_buffer(std::max(bytes, sizeof(T)));
  T* const list = reinterpret_cast<T*>(memory.get());
  fill_list(list);
  device_.get_default_stream().synchronise();
  device_.count_transfer(exec::Direction::to_host, bytes);
  for (const ActiveCells::Chunk& chunk : cells->get_chunks())
    submit_job([this, cells, &chunk, memory, list, job] {
      if (!copy_stream_) {
        device_.synchronise(); // selects the GPU for this thread
        copy_stream_ = device_.make_stream();
      }
      const std::size_t chunk_bytes = chunk.count * sizeof(T);
      // The chunks differ slightly in length, and allocating pinned memory stalls a GPU.
      if (chunk_buffer_.size() < chunk_bytes) chunk_buffer_ = {device_, 2 * chunk_bytes};
      if (chunk_bytes > 0)
        device_.copy_uncounted(exec::Direction::to_host, chunk_buffer_.data(), list + chunk.offset,
                               chunk_bytes, *copy_stream_);
      job(chunk.ranges, reinterpret_cast<const T*>(chunk_buffer_.data()));
    });
}

void Writer::run_job(const Job& job) {
  if (has_failed()) return;
  try {
    job_ranks_->together(job);
  } catch (const std::exception& error) {
    // After the start of the run, an InputError also means a failed run (exit status 1).
    const std::scoped_lock lock(mutex_);
    failure_ = std::make_exception_ptr(std::runtime_error(error.what()));
  }
}

bool Writer::has_failed() {
  const std::scoped_lock lock(mutex_);
  return failure_ != nullptr;
}

void Writer::wait() {
  if (worker_) worker_->wait();
}

void Writer::finish_jobs() {
  wait();
  if (has_failed()) std::rethrow_exception(failure_);
}

} // namespace barocline::io
